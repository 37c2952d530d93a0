#!/usr/bin/env bash
# Makes FOLDER/dxc, which runs Microsoft's Windows build of DXC under Wine. It downloads DXC once,
# and does nothing if the folder is up to date. Needs Debian's wine64, mingw-w64's gcc and npm.
# Usage: setup.sh FOLDER
set -euo pipefail

# Debian has no DXC, but this package of Microsoft's holds version 1.8.2502.8.
package=onnxruntime-node@1.31.1
member=package/bin/napi-v6/win32/x64/dxcompiler.dll
sha256=430eed027979399769a325b60319aca4e4afa4daebe475d3c763dcf2a0190a72

say() { echo "dxc: $*" >&2; }
die() { say "$1"; exit 1; }
hash() { sha256sum | cut -d ' ' -f 1; }

[ $# = 1 ] || die "usage: setup.sh FOLDER"
sources=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
folder=$(realpath -m "$1")
stamp=$(cat "$sources"/*.{c,def,h,sh} | hash)

have_library() { [ -f "$folder/dxcompiler.dll" ] && [ "$(hash <"$folder/dxcompiler.dll")" = $sha256 ]; }
if have_library && [ -x "$folder/dxc" ] && grep -qsx "$stamp" "$folder/lantern.stamp"; then
    exit 0
fi

mkdir -p "$(dirname "$folder")"
scratch=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir ready

if have_library; then
    cp "$folder/dxcompiler.dll" ready
else
    say "downloading the npm package $package (115 MB), for its dxcompiler.dll"
    # Unlike `npm install`, this runs nothing from the package.
    npm pack $package --ignore-scripts --no-update-notifier --loglevel=error --cache npm >/dev/null ||
        die "cannot download $package"
    tar -xzOf ./*.tgz $member >ready/dxcompiler.dll || die "$package has no $member"
    found=$(hash <ready/dxcompiler.dll)
    [ "$found" = $sha256 ] ||
        die "the dxcompiler.dll in $package is not the pinned one: its SHA-256 is $found, not $sha256"
fi

cc=(x86_64-w64-mingw32-gcc -std=c11 -O2 -s -Wall -Wextra)
# The compiler recurses as deeply as a shader's expressions nest.
"${cc[@]}" -municode -Wl,--stack,0x4000000 "$sources/main_win32.c" -o ready/dxc.exe
"${cc[@]}" -shared "$sources/system_win32.c" "$sources/system.def" -luuid -o system.dll
# Spelled as dxcompiler.dll imports them.
for name in ADVAPI32 OLEAUT32 ole32; do
    cp system.dll ready/$name.dll
done
install -m 755 "$sources/dxc.sh" ready/dxc
ready/dxc --version >/dev/null || die "DXC does not run under this machine's Wine"

mkdir -p "$folder"
mv ready/* "$folder"
echo "$stamp" >"$folder/lantern.stamp"
