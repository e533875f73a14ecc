# Succeeds only if no file of the image can read any of the variables in $1, which has a name on each line.
# In text a name must be a whole word. Linkers, Go and Rust join strings, so in other files any match counts.
export LC_ALL=C
batch='
names=$1
shift
files=$(grep -lF -e "$names" -- "$@")
case $? in 1) exit 0 ;; 0) ;; *) exit 255 ;; esac
printf "%s\n" "$files" | while IFS= read -r file; do
    grep -Iq . "$file" || exit 1
    grep -qwF -e "$names" "$file"
    [ $? = 1 ] || exit 1
done || exit 255
'
# If find fails, grep is given a file that does not exist. The status 255 stops xargs.
{
    find / \( -path /proc -o -path /sys -o -path /dev -o -path /.rolecast \
        -o -path /usr/share/doc -o -path /usr/share/man -o -path /usr/share/info \
        -o -path '/etc/rolecast/*.json' -o -path /etc/profile.d/rolecast.sh \) -prune \
        -o -type f -print0 || printf '/dev/null/unlisted\0'
} | xargs -0 -P 4 -n 2000 /bin/sh -c "$batch" sh "$1"
