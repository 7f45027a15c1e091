#!/bin/sh
# Unpacks the libraries of packages.txt, as Debian builds them for another CPU, into a folder.
#
#   packaging/sysroot.sh ARCHITECTURE FOLDER
#
# It asks the machine's own mirrors, but keeps apt's lists and state in the folder, so it needs no
# privilege and leaves the machine's packages alone.
set -eu

architecture=$1
root=$(realpath -m "$2")
state=$root/apt

apt() {
  apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
    -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "$@"
}

rm -rf "$root"
mkdir -p "$state/lists/partial" "$state/archives/partial"
touch "$state/status"

libraries=$(awk '$2 ~ /^(build|test)$/ && $3 ~ /\.h$/ { print $1 }' "$(dirname "$0")/../packages.txt")
apt update
# shellcheck disable=SC2086 # One word a package.
apt install --download-only --no-install-recommends $libraries
for package in "$state"/archives/*.deb; do
  dpkg-deb --extract "$package" "$root"
done
rm -rf "$state"

# An absolute link would lead out of the folder.
find "$root" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$root$(readlink "$link")" "$link"
done
