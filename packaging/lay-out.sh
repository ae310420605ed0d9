#!/bin/sh
# lay-out.sh BUILT FOLDER: makes FOLDER anew, with Belay's files as they lie under a prefix such as /usr.
set -eu
umask 022
built=$1 to=$2
rm -rf "$to"

# put FILE PLACE
put() {
  mkdir -p "$(dirname "$to/$2")"
  cat "$1" > "$to/$2"
}

for program in belay belay-desktop; do
  put "$built/$program" "bin/$program"
  chmod 755 "$to/bin/$program"
done
put packaging/belay.desktop share/applications/belay.desktop
put assets/icon/icon.svg share/icons/hicolor/scalable/apps/belay.svg
for size in 32 128 256 512; do
  put "assets/icon/$size.png" "share/icons/hicolor/${size}x$size/apps/belay.png"
done

mkdir -p "$to/share/bash-completion/completions" "$to/share/zsh/vendor-completions" \
  "$to/share/fish/vendor_completions.d" "$to/share/man/man1"
"$built/belay" completions bash > "$to/share/bash-completion/completions/belay"
"$built/belay" completions zsh > "$to/share/zsh/vendor-completions/_belay"
"$built/belay" completions fish > "$to/share/fish/vendor_completions.d/belay.fish"
"$built/belay" manual "$to/share/man/man1"
gzip -9n "$to"/share/man/man1/*.1
ln -s belay.1.gz "$to/share/man/man1/belay-desktop.1.gz"

put LICENSE share/doc/belay/copyright
# As they lie in the source, so that their links hold.
for file in README.md CHANGELOG.md LICENSE docs/*.md docs/*/*.md docs/guide/pictures/*.png; do
  put "$file" "share/doc/belay/$file"
done
node packaging/notices.js > "$to/share/doc/belay/NOTICES"
