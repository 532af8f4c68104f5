#!/bin/sh
# Compares `bobbin mesh` with tinyobjloader and assimp, measures how it grows from 20 to 200 MB, and
# prints the tables of docs/mesh.md.
#
# Usage: bench/commands/mesh.sh BOBBIN
# Environment: THREADS (2), RUNS (5), TMPDIR (needs 1.5 GB)
set -eu

if [ ! -x "${1:-}" ]; then
    echo "Usage: $0 PATH-TO-BOBBIN" >&2
    exit 2
fi
if ! { hash hyperfine assimp cc c++ && [ -x /usr/bin/time ] && pkg-config tinyobjloader; }; then
    echo "$0: on Debian: apt-get install hyperfine time assimp-utils g++ libtinyobjloader-dev" >&2
    exit 1
fi

here=$(dirname "$(realpath "$0")") bobbin=$(realpath "$1") runs=${RUNS:-5}
mesh="bobbin mesh -j${THREADS:-2}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM
cd "$scratch"
ln -s "$bobbin" bobbin
export LC_ALL=C PATH="$scratch:$PATH"

cc -O2 -o mesh_generate "$here/mesh_generate.c" -lm
# shellcheck disable=SC2046 # the flags are several words
c++ -O2 -o tinyobjloader "$here/mesh_tinyobj.cpp" $(pkg-config --cflags --libs tinyobjloader)
for megabytes in 20 40 200; do
    mesh_generate $megabytes > $megabytes.obj
done

# measure COMMAND: sets `seconds` to the median time, and `mebibytes` to the peak memory. Outputs
# are named out.*, and are removed between runs so that no run pays for freeing the last one.
measure() {
    sync
    hyperfine -N --warmup 1 --runs "$runs" --prepare 'rm -f out.obj out.stl out.ply out.glb out.ply.gz' \
        --export-csv times.csv --command-name timed "$1" > log 2>&1 || { cat log >&2 && exit 1; }
    seconds=$(awk -F, 'NR == 2 { print $4 }' times.csv)
    # shellcheck disable=SC2086 # the command is several words
    /usr/bin/time -f %M -o peak $1 > log 2>&1
    mebibytes=$(awk '{ print $1 / 1024 }' peak)
}

# compare INPUT COMMAND...: a row for each command.
compare() {
    bytes=$(wc -c < "$1") ours=
    shift
    for command in "$@"; do
        measure "$command"
        ours=${ours:-$seconds}
        echo "$seconds $bytes $ours $mebibytes" | awk -v command="$command" '{
            printf "| `%s` | %.3f | %.0f | %.1f | %.0f |\n", command, $1, $2 / $1 / 1e6, $1 / $3, $4
        }'
    done
}

# grow EXTENSION OPTIONS: one row, with the same work on the small file and on the large one.
grow() {
    printf '| %s%s |' "$1" "${2:+, \`$2\`}"
    for megabytes in 20 200; do
        measure "$mesh $2 $megabytes.$1"
        echo "$(wc -c < "$megabytes.$1") $seconds $mebibytes" |
            awk '{ printf " %.0f | %.3f | %.0f |", $1 / 1e6, $2, $3 }'
    done
    echo
}

# Both readers must have done the same work.
$mesh --json 200.obj | grep -qF "$(tinyobjloader 200.obj)"

echo "Median of $runs runs on$(sed -n 's/^model name.*://p' /proc/cpuinfo | head -n 1), $(nproc) CPUs;" \
    "tinyobjloader $(pkg-config --modversion tinyobjloader)," \
    "assimp $(assimp version | awk '/^Version/ { print $2 }')."
printf '\n| command | seconds | MB/s | time against bobbin | peak MiB |\n|---|--:|--:|--:|--:|\n'
compare 200.obj "$mesh 200.obj" "tinyobjloader 200.obj"
compare 40.obj "$mesh --scale 25.4 -o out.obj 40.obj" "assimp export 40.obj out.obj"

printf '\n| input and options | MB | seconds | peak MiB | MB | seconds | peak MiB |\n'
printf '|---|--:|--:|--:|--:|--:|--:|\n'
for megabytes in 20 200; do
    for format in stl ply; do
        $mesh -o $megabytes.$format $megabytes.obj > log 2>&1
        $mesh --ascii -o $megabytes.ascii.$format $megabytes.obj > log 2>&1
    done
done
for extension in obj stl ascii.stl ply ascii.ply; do
    grow $extension ""
done
grow obj "--scale 25.4 -o out.obj"
grow obj "-o out.stl"
grow stl "--weld --normals -o out.ply"
grow stl --check
grow obj "-o out.glb"
grow obj "--crease 10 -o out.glb"
grow obj "--split --float -o out.ply"
grow ply "-o out.ply.gz"
for megabytes in 20 200; do
    $mesh -o $megabytes.ply.gz $megabytes.ply > log 2>&1
done
grow ply.gz ""
