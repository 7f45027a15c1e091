#!/bin/sh
# Makes a Debian package of what `make install PREFIX=/usr` has put in FOLDER/debian/sonde.
#
#   packaging/deb.sh FOLDER VERSION OUTPUT_FOLDER
set -eu
umask 022

output=$(realpath "$3")
version=$2
cd "$1"
root=debian/sonde
mkdir "$root/DEBIAN"

# Symbols stay, so that perf can name the VM's own functions.
binaries=$(find "$root" -type f \( -path '*/bin/*' -o -name '*.so.*' \))
# shellcheck disable=SC2086 # One word a file.
strip --strip-debug $binaries
gzip -9n "$root"/usr/share/man/man1/*

rm "$root/usr/share/doc/sonde/COPYING"
cat >"$root/usr/share/doc/sonde/copyright" <<END
Sonde is free software, under the GNU General Public License, version 3 or later.
On Debian, its text is in /usr/share/common-licenses/GPL-3.
END

# Only `sonde upload` and `sonde serve` load the recommended libraries, so they are not linked.
cat >debian/control <<END
Source: sonde
Section: lisp
Priority: optional
Maintainer: The Sonde project <sonde@example.org>

Package: sonde
Architecture: any
Depends: \${shlibs:Depends}, guile-3.0-libs
Recommends: ca-certificates, libcurl4, libmicrohttpd12
Suggests: bash-completion, elpa-geiser, linux-perf, xdg-utils
Description: Scheme system that traces and profiles programs
 Sonde runs R7RS-small and everyday Guile on an interpreter and an x86-64 JIT.
 Its REPL traces, profiles and debugs the optimised program as it really runs.
END
cat >debian/changelog <<END
sonde ($version) unstable; urgency=medium

  * Sonde $version.

 -- The Sonde project <sonde@example.org>  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
gzip -9n <debian/changelog >"$root/usr/share/doc/sonde/changelog.gz"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"

# shellcheck disable=SC2086 # One word a file.
dpkg-shlibdeps $binaries
dpkg-gencontrol -P"$root"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$output"
