# settle.sh UID GID HOME PASSWD GROUP FOLDER...
# Gives a user an account, the folders and what is in lent/. Prints a tar archive of what that changed.
set -e
uid=$1 gid=$2 home=$3
printf %s "$4" > /etc/passwd
printf %s "$5" > /etc/group
shift 5
lent=/opt/rolecast-shell
changed=$lent.changed

make_folder() {
  [ -d "$1" ] || { make_folder "$(dirname "$1")" && mkdir -m 755 "$1" && chown "$uid:$gid" "$1"; }
}

# A layer that leaves out a parent may reset that folder's owner and mode.
with_parents() {
  [ -z "$1" ] || { with_parents "${1%/*}" && printf '%s\n' "$1"; }
}

# append FILE LINE...
append() {
  file=$1
  shift
  mkdir -p "${file%/*}"
  printf '%s\n' "$@" >> "$file"
  with_parents "$(readlink -f "$file")" >> $changed
}

umask 022
printf '%s\n' /etc /etc/passwd /etc/group > $changed

# bash passes on variables with names such as a.b, which other shells drop. -p keeps it from reading BASH_ENV.
if bash=$(command -v bash); then sed -i "1i #!$bash -p" $lent/enter; else sed -i '1i #!/bin/sh' $lent/enter; fi
chmod 755 $lent/enter $lent/bin/*
mkdir -m 1777 $lent/run
append /etc/profile.d/zz-rolecast-shell.sh ". $lent/profile.sh"
for file in /etc/bash.bashrc /etc/zsh/zshrc; do
  [ ! -f $file ] || append $file ". $lent/profile.sh"
done

if command -v sudo > /dev/null && [ -d /etc/sudoers.d ]; then
  rm $lent/bin/sudo
  append /etc/sudoers.d/zz-rolecast-shell 'Defaults !fqdn' "#$uid ALL=(ALL:ALL) NOPASSWD: ALL" \
    "Defaults:#$uid !env_reset, !env_delete, !env_check, !secure_path, always_set_home"
  chmod 440 /etc/sudoers.d/zz-rolecast-shell
elif setpriv=$(command -v setpriv); then
  install -m 4750 -g "$gid" "$setpriv" $lent/setpriv
fi

if [ -x /usr/bin/apt-get ]; then
  ln -s apt-get $lent/bin/apt
  dpkg-query --show --showformat='${Package}\n' > $lent/packages
  append /etc/apt/apt.conf.d/99rolecast-shell "DPkg::Post-Invoke {\"touch $lent/run/apt-ran\";};"
else
  rm $lent/bin/apt-get
fi

# A git or gdb from conda-forge has its settings under its own prefix.
file=$(GIT_EDITOR=echo git config --system --edit 2> /dev/null) || true
append "${file:-/etc/gitconfig}" '[include]' 'path = /run/rolecast/git/config'
file=$(gdb --configuration 2> /dev/null | sed -n 's/.*--with-system-gdbinit=\([^ ]*\).*/\1/p')
append "${file:-/etc/gdb/gdbinit}" "source $lent/gdbinit"

if [ ! -d "$home" ]; then
  make_folder "$home"
  [ ! -d /etc/skel ] || cp -a /etc/skel/. "$home"
fi
for folder in "$home" "$@"; do
  make_folder "$folder"
  chown "$uid:$gid" "$folder"
  with_parents "$(readlink -f "$folder")"
done >> $changed
with_parents "$(readlink -f $lent)" >> $changed
find "$(readlink -f $lent)" >> $changed

# 1 means that a time changed during the reading, as it does when fuse-overlayfs catches up with a copied folder.
LC_ALL=C sort -u $changed | sed 's|^|.|' |
  tar -cf - -C / --numeric-owner --no-recursion --format=gnu --mtime=@946684800 -T - || [ $? = 1 ]
