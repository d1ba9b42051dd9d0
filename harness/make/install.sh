#!/bin/sh
# Usage: install.sh BUILD PREFIX DESTDIR, with the variable VERSION
set -eu
build=$1
case $2 in
/*) prefix=$2 ;;
"~/"*) prefix=$HOME/${2#??} ;;
*) prefix=$(pwd)/$2 ;;
esac
root=$3$prefix

# Usage: put MODE FOLDER FILE...
put() {
    mode=$1 folder=$root/$2
    shift 2
    install -d "$folder"
    install -m "$mode" "$@" "$folder"
}

put 755 bin "$build/gputune"
put 755 lib "$build/lib/libgputune.so.1"
ln -sf libgputune.so.1 "$root/lib/libgputune.so"
put 644 lib "$build/lib/libgputune.a"
put 644 include/gputune harness/include/gputune/*.h
put 644 share/man/man1 docs/gputune.1
put 644 share/gputune/configs configs/*.ini
put 755 share/gputune configs/slurm-sweep.sh
for table in results/*.json; do
    [ "$table" = results/tuning.json ] || put 644 share/gputune/tables "$table"
done
install -D -m 644 harness/commands/completion.bash "$root/share/bash-completion/completions/gputune"

is_here() {
    case $(${CC:-cc} -print-file-name="$1" 2>/dev/null) in /*) ;; *) false ;; esac
}

# The small libraries that the build carries, unless this machine has the same version, ready to link.
for library in "$build"/lib/lib*.so.*; do
    name=${library##*/}
    case $name in libgputune.* | libcmocka.*) continue ;; esac
    ! { is_here "$name" && is_here "${name%%.so.*}.so"; } || continue
    put 755 lib/gputune "$library"
    ln -sf "$name" "$root/lib/gputune/${name%%.so.*}.so"
done

install -d "$root/lib/pkgconfig"
{
    printf 'prefix=%s\n' "$prefix" | sed 's/ /\\ /g'
    sed 1d "$build/lib/gputune.pc.in"
} >"$root/lib/pkgconfig/gputune.pc"
chmod 644 "$root/lib/pkgconfig/gputune.pc"
put 644 lib/cmake/gputune harness/make/gputuneConfig.cmake
sed "s/@VERSION@/$VERSION/" harness/make/gputuneConfigVersion.cmake.in >"$root/lib/cmake/gputune/gputuneConfigVersion.cmake"
chmod 644 "$root/lib/cmake/gputune/gputuneConfigVersion.cmake"
echo "Installed gputune in $root"
