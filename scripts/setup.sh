#!/bin/sh
# Installs whatever is missing for some of: engine, window, lint, test, bench, linux, agents, warnings, overview,
# readers, scores, package, keychain.
# On systems without apt it lists what is missing, and installs nothing.
# shellcheck disable=SC2086 # Lists of packages are split into words on purpose.
set -eu
cd "$(dirname "$0")/.."

RUST=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
NODE=24
parts=" $* "
missing_packages=''
missing_list=''

wants() { case $parts in *" $1 "*) ;; *) return 1 ;; esac; }
has() { command -v "$1" > /dev/null 2>&1; }
with_tools() { sh scripts/with-tools.sh "$@"; }
fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# need DESCRIPTION PACKAGE CHECK...: notes a thing as missing if the check fails.
# PACKAGE is its name for apt, "new|old" if releases differ, or empty if apt has none that will do.
need() {
  description=$1 package=$2
  shift 2
  "$@" > /dev/null 2>&1 && return
  missing_packages="$missing_packages $package"
  missing_list="$missing_list
  - $description"
}

has_rust() {
  with_tools cargo --version || return
  minor=$(with_tools rustc --version | cut -d. -f2)
  [ "${minor:-0}" -ge "$(echo "$RUST" | cut -d. -f2)" ] || return
  ! wants lint || { with_tools cargo clippy --version && with_tools cargo fmt --version; }
}

# The releases that Vite, ESLint and jsdom all support.
has_node() {
  with_tools npm --version && with_tools node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major >= 24 || (major === 22 && minor >= 13) || (major === 20 && minor >= 19) ? 0 : 1);'
}

has_package() { ! has dpkg-query || dpkg-query -W -f '${Status}' "$1" | grep -q 'ok installed'; }
has_font() { [ -n "$(fc-list "$1")" ]; }

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  [ "$(id -u)" -eq 0 ] || has sudo ||
    fail "Installing needs root, and sudo is not here. As root, run this and then try again:" \
      "  apt-get update && apt-get install $(echo "$*" | sed 's/[^ ]*|//g')"
  echo "Updating apt's package lists"
  # One unreachable source fails the update, though the others may have all that is needed.
  as_root apt-get update -qq || echo "Going on with the package lists as they are."
  chosen=''
  for names; do
    package=${names%%|*}
    LC_ALL=C apt-cache policy "$package" | grep -q 'Candidate: [0-9]' || package=${names##*|}
    chosen="$chosen $package"
  done
  echo "Installing with apt:$chosen"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 $chosen ||
    fail "apt could not install:$chosen" "The window needs Debian 12, Ubuntu 22.04 or later. Its message is above."
}

download() {
  curl --proto '=https' --fail --silent --show-error --location --retry 3 --output "$2" "$1" ||
    fail "$1 could not be downloaded. Check the network, or install it yourself, and try again."
}

# The user's default toolchain and shell profile stay as they are.
install_rust() {
  if ! with_tools rustup --version > /dev/null 2>&1; then
    echo "Installing rustup in ${CARGO_HOME:-$HOME/.cargo}"
    download https://sh.rustup.rs "$scratch/rustup.sh"
    RUSTUP_INIT_SKIP_PATH_CHECK=yes sh "$scratch/rustup.sh" -y --quiet --no-modify-path \
      --profile minimal --default-toolchain "$RUST"
  fi
  echo "Installing Rust $RUST with rustup"
  with_tools rustup toolchain install "$RUST" --no-self-update --profile minimal --component clippy,rustfmt
  compiler=$(with_tools rustup which --toolchain "$RUST" rustc)
  ln -sfn "${compiler%/bin/rustc}" .tools/rust
}

install_node() {
  case $(uname -m) in
    x86_64) platform=linux-x64 ;;
    aarch64) platform=linux-arm64 ;;
    *) fail "Install Node.js $NODE for this processor yourself, and try again." ;;
  esac
  echo "Installing Node.js $NODE in $PWD/.tools/node"
  releases=https://nodejs.org/dist/latest-v$NODE.x
  download "$releases/SHASUMS256.txt" "$scratch/sums"
  sum=$(grep -- "-$platform\.tar\.gz\$" "$scratch/sums") || fail "Node.js $NODE has no build for $platform."
  archive=${sum##* }
  download "$releases/$archive" "$scratch/$archive"
  (cd "$scratch" && echo "$sum" | sha256sum --check --quiet) || fail "The download of Node.js is damaged. Try again."
  tar -xzf "$scratch/$archive" -C "$scratch" --no-same-owner
  rm -rf .tools/node
  mv "$scratch/${archive%.tar.gz}" .tools/node
}

# No package needs its install script, and two would download browser drivers.
install_npm_packages() {
  cmp -s package-lock.json node_modules/.installed-lock && return
  echo "Installing the packages in package-lock.json with npm"
  if [ -d node_modules ]; then how='install --no-save'; else how=ci; fi
  with_tools npm $how --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  cp package-lock.json node_modules/.installed-lock
}

# Debian has neither.
install_peers() {
  [ -x .tools/peers/bin/jj ] || { has jj && has qsv; } && return
  has micromamba || fail "The benchmarks race jj and qsv. Put both on the PATH, or micromamba, which can install them."
  echo "Installing jj and qsv in $PWD/.tools/peers"
  micromamba create --yes --quiet --prefix "$PWD/.tools/peers" --channel conda-forge jujutsu qsv
}

install_readers() {
  [ -x .tools/readers/bin/nbdiff ] && return
  echo "Installing other programs' readers of notebooks, workbooks and documents in $PWD/.tools/readers"
  python3 -m venv .tools/readers
  .tools/readers/bin/pip install --quiet --only-binary=:all: --requirement tests/formats/requirements.txt
}

install_difftastic() {
  [ -x .tools/peers/bin/difft ] || has difft && return
  echo "Building difftastic, which the benchmarks race, in $PWD/.tools/peers"
  with_tools cargo install --locked --quiet --root .tools/peers difftastic@0.72.0
}

lacks_rust=false lacks_node=false
if wants engine && ! has_rust > /dev/null 2>&1; then lacks_rust=true; fi
if wants window && ! has_node > /dev/null 2>&1; then lacks_node=true; fi
if $lacks_rust; then need "Rust $RUST or later, with clippy and rustfmt (https://rustup.rs)" '' false; fi
if $lacks_node; then need "Node.js $NODE, with npm (https://nodejs.org)" '' false; fi
if has apt-get && { $lacks_rust || $lacks_node; }; then
  need curl curl has curl
  need 'root certificates' ca-certificates test -s /etc/ssl/certs/ca-certificates.crt
fi

if wants engine; then need 'a C compiler' build-essential sh -c 'echo "#include <stdio.h>" | cc -E -'; fi
if [ "$(uname -s)" = Linux ]; then
  if wants engine; then
    need pkg-config pkg-config has pkg-config
    need "OpenSSL's development files" libssl-dev pkg-config --exists libcrypto
    need 'bubblewrap, for the sandbox' bubblewrap has bwrap
  fi
  if wants window; then
    need "WebKitGTK 4.1's development files" libwebkit2gtk-4.1-dev pkg-config --exists webkit2gtk-4.1
    need "D-Bus's development files" libdbus-1-dev pkg-config --exists dbus-1
  fi
fi
if wants test; then
  need WebKitWebDriver 'webkitgtk-webdriver|webkit2gtk-driver' has WebKitWebDriver
  need Xvfb xvfb has Xvfb
  need xdotool xdotool has xdotool
  need "Python's GTK bindings" python3-gi /usr/bin/python3 -c 'import gi'
  need "Mesa's software renderer" libgl1-mesa-dri has_package libgl1-mesa-dri
  need 'a font for Chinese, Japanese and Korean' fonts-noto-cjk has_font :lang=ja
  need 'a colour emoji font' fonts-noto-color-emoji has_font :color=true
  need git git has git
  need ps procps has ps
  need strace strace has strace
  need mount mount has mount
  need 'bindfs, for a FUSE mount' bindfs has bindfs
  need 'Git LFS' git-lfs has git-lfs
  need git-crypt git-crypt has git-crypt
  need fusermount fuse3 has fusermount
  need sqlite3 sqlite3 has sqlite3
  need setfacl acl has setfacl
  need setfattr attr has setfattr
  need vim vim has vim
  need htop htop has htop
  need dbus-daemon 'dbus-daemon|dbus' has dbus-daemon
fi
if wants agents; then
  need unshare util-linux has unshare
  need ip iproute2 env PATH="$PATH:/usr/sbin" ip -V
  need 'Python 3.10 to 3.12, with venv' python3-venv python3 -c 'import ensurepip'
fi
if wants package && [ "$(uname -s)" = Linux ]; then need dpkg-shlibdeps dpkg-dev has dpkg-shlibdeps; fi
if wants keychain; then
  need dbus-daemon 'dbus-daemon|dbus' has dbus-daemon
  need dbus-send 'dbus-bin|dbus' has dbus-send
  need 'GNOME Keyring' gnome-keyring has gnome-keyring-daemon
fi
if wants warnings; then
  need dos2unix dos2unix has dos2unix
  need 'Python 3, with venv' python3-venv python3 -c 'import ensurepip'
fi
if wants overview; then
  need gofmt golang-go has gofmt
  need 'Python 3, with venv' python3-venv python3 -c 'import ensurepip'
fi
if wants readers; then
  need sqldiff sqlite3-tools has sqldiff
  need 'Python 3, with venv' python3-venv python3 -c 'import ensurepip'
fi
if wants scores; then
  need pdftotext poppler-utils has pdftotext
  need 'LibreOffice Calc' libreoffice-calc-nogui has soffice
fi
if wants bench; then
  [ -n "${BELAY_BENCH_TREE:-}" ] ||
    need "Debian 12's golang-1.19-src, or BELAY_BENCH_TREE set to a folder of source code" \
      golang-1.19-src test -d /usr/share/go-1.19/src
  need tmux tmux has tmux
fi
if wants linux; then
  need "Debian 12's linux-source-6.1" linux-source-6.1 test -f /usr/src/linux-source-6.1.tar.xz
  need xz xz-utils has xz
fi

if [ -n "$missing_list" ]; then
  has apt-get || fail "Install these, and try again:$missing_list"
  echo "This machine lacks:$missing_list"
  set -- $missing_packages
  [ $# -eq 0 ] || install_packages "$@"
fi
if $lacks_rust || $lacks_node; then
  mkdir -p .tools
  scratch=$(mktemp -d "$PWD/.tools/download.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  if $lacks_rust; then install_rust; fi
  if $lacks_node; then install_node; fi
fi
if wants window; then install_npm_packages; fi
if wants bench; then install_peers; fi
if wants bench; then install_difftastic; fi
if wants readers; then install_readers; fi
