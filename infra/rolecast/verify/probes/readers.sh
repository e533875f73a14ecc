# Succeeds only if no file of the image can read some variables. Each argument has a pattern on each line:
# $1, fixed strings, picks the files to look at; $2 is sought in those that are text, and $3 in the others.
export LC_ALL=C
batch='
starts=$1 in_text=$2 in_others=$3
shift 3
files=$(grep -lF -e "$starts" -- "$@")
case $? in 1) exit 0 ;; 0) ;; *) exit 255 ;; esac
printf "%s\n" "$files" | while IFS= read -r file; do
    grep -Iq . "$file" && patterns=$in_text || patterns=$in_others
    grep -qE -e "$patterns" "$file"
    [ $? = 1 ] || exit 1
done || exit 255
'
# If find fails, grep is given a file that does not exist. The status 255 stops xargs.
{
    find / \( -path /proc -o -path /sys -o -path /dev -o -path /.rolecast \
        -o -path /usr/share/doc -o -path /usr/share/man -o -path /usr/share/info \
        -o -path '/etc/rolecast/*.json' -o -path /etc/profile.d/rolecast.sh \) -prune \
        -o -type f -print0 || printf '/dev/null/unlisted\0'
} | xargs -0 -P 4 -n 2000 /bin/sh -c "$batch" sh "$1" "$2" "$3"
