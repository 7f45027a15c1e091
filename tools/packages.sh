#!/bin/sh
# Checks for, or installs, the packages that packages.txt lists for some purposes.
#
#   tools/packages.sh check PURPOSE...     names what is missing, and then fails
#   tools/packages.sh install PURPOSE...   says what is missing, and installs it
set -eu

action=$1
shift
purposes=" $* "
compiler=${CC:-cc}

is_present() {
  # shellcheck disable=SC2086 # The compiler and its flags are lists of words.
  case $1 in
    *.h) echo "#if !__has_include(<$1>)
#error
#endif" | $compiler ${CPPFLAGS:-} -E -x c - ;;
    /*) test -e "$1" ;;
    cc) $compiler --version ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

missing=
while read -r package purpose evidence; do
  case $package in '#'* | '') continue ;; esac
  case $purposes in *" $purpose "*) is_present "$evidence" || missing="$missing $package" ;; esac
done <"$(dirname "$0")/../packages.txt"
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo

if [ "$action" = check ] || ! command -v apt-get >/dev/null; then
  echo "These Debian packages, or your system's equivalents, are missing:$missing" >&2
  echo "On Debian, install them with: ${sudo:+sudo }apt-get install$missing" >&2
  exit 1
fi

echo "Installing missing packages with ${sudo:+sudo }apt-get:$missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086 # One word a package.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
