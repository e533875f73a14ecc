# Read by login shells and interactive ones in `rolecast shell`: the PATH, the prompt, history and completion.
. /opt/rolecast-shell/facts.sh
case ":$PATH:" in
  *":$rolecast_lent/bin:"*) ;;
  *) PATH="${rolecast_python:+$rolecast_venv/bin:}$rolecast_lent/bin:$PATH" ;;
esac

# It runs before each prompt, since the user's own files are read after this one and may set PS1.
rolecast_prompt() {
  set -- $?
  case $PS1 in *"($rolecast_image) "*) ;; *) PS1="($rolecast_image) $PS1" ;; esac
  [ -z "${BASH_VERSION-}" ] || history -a
  return "$1"
}

case $-/${BASH_VERSION:+bash}${ZSH_VERSION:+zsh} in
  *i*/bash)
    shopt -s histappend
    case ${PROMPT_COMMAND-} in
      *rolecast_prompt*) ;;
      *) PROMPT_COMMAND="rolecast_prompt${PROMPT_COMMAND:+;$PROMPT_COMMAND}" ;;
    esac
    for rolecast_file in /usr/share/bash-completion/bash_completion /usr/share/bash-completion/completions/git; do
      if [ -r $rolecast_file ] && ! shopt -oq posix; then
        [ -n "${BASH_COMPLETION_VERSINFO-}" ] || . $rolecast_file
        break
      fi
    done
    ;;
  *i*/zsh)
    eval 'precmd_functions+=(rolecast_prompt)'
    [ -n "${HISTFILE-}" ] || HISTFILE=~/.zsh_history HISTSIZE=10000 SAVEHIST=10000
    setopt inc_append_history
    autoload -Uz compinit && compinit -u
    ;;
  *i*/) rolecast_prompt ;;
esac
