#!/bin/sh
# Stands in for lantern-shaderc in a test's second build. The native build has made the same package
# with the same compiler, at the same place in its folder, and compiling again is much of the build.
# Usage: reuse_shader.sh NATIVE_BUILD COMPILER ARGUMENTS...
set -eu
native=$1
shift
previous='' output='' depfile=''
for argument; do
    case $previous in
    -o) output=$argument ;;
    --depfile) depfile=$argument ;;
    esac
    previous=$argument
done
[ -n "$depfile" ] && [ -f "$native/$output" ] || exec "$@"
cp "$native/$output" "$output"
printf '%s: %s\n' "$output" "$(printf %s "$native/$output" | sed 's/ /\\ /g')" >"$depfile"
