# Makes a new git repository of each folder, so that build backends find a version.
# The arguments come in threes: the folder, its tag or nothing, and "past" if a commit is to follow the tag.
command -v git || exit 0
for name in $(git rev-parse --local-env-vars); do unset "$name"; done
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null HOME=/dev/null XDG_CONFIG_HOME=/dev/null
export GIT_AUTHOR_NAME=rolecast GIT_AUTHOR_EMAIL=rolecast@localhost GIT_AUTHOR_DATE='946684800 +0000'
export GIT_COMMITTER_NAME=rolecast GIT_COMMITTER_EMAIL=rolecast@localhost GIT_COMMITTER_DATE='946684800 +0000'
while [ $# -gt 0 ]; do
    (
        cd "./$1" && git init --quiet --template= && git config gc.auto 0 && git config maintenance.auto false &&
            git -c core.compression=0 -c core.bigFileThreshold=0 add --all --force &&
            git commit --quiet --allow-empty --message 'The checkout' &&
            { [ -z "$2" ] || git tag --message "$2" -- "$2"; } &&
            { [ -z "$3" ] || git commit --quiet --allow-empty --message 'After the tag'; }
    )
    shift 3
done
