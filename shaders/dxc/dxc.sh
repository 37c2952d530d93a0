#!/bin/sh
# The dxc command, for a Linux that has only DXC's Windows library: runs dxc.exe under Wine.
#
# Each call has a Wine prefix and a wineserver of its own, which take a few milliseconds to make. So
# calls share nothing, the user's own Wine is left alone, and no process outlives the call.
set -eu

wine=/usr/lib/wine
[ -x $wine/wine64 ] || { echo "dxc: Wine is missing; install Debian's wine64 package" >&2; exit 127; }

self=$0
[ ! -L "$self" ] || self=$(realpath -- "$self")
case $self in /*) ;; *) self=$PWD/$self ;; esac
export DXC_WORKING_DIRECTORY="$PWD"

prefix= server= server_folder= compiler=
clean_up() {
    set +e
    kill -KILL $compiler $server 2>/dev/null
    wait $compiler $server 2>/dev/null
    rm -rf "$prefix"
    # Where the user has a folder in /run/user, Wine puts its socket there.
    [ ! -d "$server_folder" ] || rm -fd "$server_folder/socket" "$server_folder/lock" "$server_folder"
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 141' PIPE
trap 'exit 143' TERM

prefix=$(mktemp -d --tmpdir dxc.XXXXXXXX)
cd -P "$prefix"
prefix=$PWD
# A folder in wineboot's place keeps Wine from running it, and so from starting any service. In
# bootstrap mode Wine takes its libraries from its own folder, although the prefix has none.
mkdir -p dosdevices/c:/windows/system32/wineboot.exe
export WINEPREFIX="$prefix" TMPDIR="$prefix" WINEARCH=win64 WINEBOOTSTRAPMODE=1 WINEDEBUG=-all \
    WINEDLLOVERRIDES='advapi32,ole32,oleaut32=n' WINELOADERNOEXEC=1 LC_ALL=C.UTF-8
unset WINESERVERSOCKET WINEDLLPATH

# Started by Wine, the server would leave our process group. Its working directory holds its socket.
$wine/wineserver64 --foreground --persistent >&2 &
server=$!
until sleep 0.002 && cd -P /proc/$server/cwd 2>/dev/null && [ -S socket ]; do
    [ -e /proc/$server ] || { echo "dxc: wineserver did not start" >&2; exit 1; }
done
server_folder=$PWD
cd "$prefix"

# Into files, since Wine starts a console host for a terminal.
# Through the dynamic loader, since Linux puts the heap at random in the gigabyte after a program.
# After wine64 itself, it covers a page that Windows fixes once in 8,000 runs, and Wine gives up.
/lib64/ld-linux-x86-64.so.2 $wine/wine64 "${self%/*}/dxc.exe" "$@" >stdout 2>stderr &
compiler=$!
status=0
wait $compiler || status=$?
compiler=
[ ! -s stderr ] || cat stderr >&2
[ ! -s stdout ] || cat stdout
# Wine ends a program whose stack overflows with status 1, and says nothing.
if [ $status -gt 1 ] || { [ $status = 1 ] && [ ! -s stderr ]; }; then
    echo "dxc: the compiler crashed, with status $status" >&2
fi
exit $status
