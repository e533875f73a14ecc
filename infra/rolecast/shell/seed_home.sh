# seed_home.sh UID GID HOME KEPT FOLDER...
# Brings the files of the image's home into the kept one, and makes the folders there. A file that the user has
# changed stays, and is printed if the image has changed it too.
set -e
uid=$1 gid=$2 home=$3 kept=$4
shift 4
old=$kept/.rolecast-seeded new=$kept.sums
touch "$old"
chown "$uid:$gid" "$kept" "$old"
cd "$home"
find . -type f -exec sha256sum {} + | LC_ALL=C sort > "$new"
find . -type l -printf '%p %l\n' | LC_ALL=C sort | sha256sum >> "$new"

# Prints the files of the kept home whose sums, read from the input, give this verdict.
judged() {
  (cd "$kept" && grep -v ' -$' | LC_ALL=C sha256sum --check 2> /dev/null | sed -n "s/: $1\$//p")
}

if ! cmp -s "$old" "$new"; then
  { judged OK < "$old"; find . -type l; } | (cd "$kept" && while IFS= read -r path; do
    [ -d "$path" ] && [ ! -L "$path" ] || rm -f -- "$path"
  done)
  tar -cf - --numeric-owner --owner="$uid" --group="$gid" . | tar -xf - -C "$kept" --skip-old-files
  grep -vxFf "$old" "$new" | judged FAILED
  cat "$new" > "$old"
fi

# An engine would make a mount's missing parents as root.
make_folder() {
  [ -e "$1" ] || [ -L "$1" ] || { make_folder "${1%/*}" && mkdir "$1" && chown "$uid:$gid" "$1"; }
}
for folder; do make_folder "$kept${folder#"$home"}"; done
