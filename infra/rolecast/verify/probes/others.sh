# The name, path and real path of each command on PATH that matches one of the patterns "$@".
IFS=:
for place in $PATH; do
    case $place in /*) ;; *) continue ;; esac
    for pattern do
        for file in "$place"/$pattern; do
            [ ! -f "$file" ] || [ ! -x "$file" ] || row "${file##*/}" "$file" "$(real "$file")"
        done
    done
done
