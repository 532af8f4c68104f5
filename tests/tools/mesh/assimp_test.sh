#!/bin/sh
# assimp must open what bobbin mesh writes, and find the same triangles and the scaled bounds.
# Usage: assimp_test.sh BOBBIN MESH-FOLDER
set -eu

bobbin=$1 files=$2/files
if ! command -v assimp > /dev/null || [ ! -d "$files" ]; then
    echo "skipped: this needs assimp (Debian: assimp-utils) and the meshes in $2"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LC_ALL=C

# check INPUT OUTPUT [OPTION...]
check() {
    input=$1 output=$work/$2
    shift 2
    "$bobbin" mesh --scale 2,-3,4 --triangulate "$@" -o "$output" "$files/$input" 2> /dev/null \
        > "$work/ours"
    assimp info "$output" --raw > "$work/theirs"
    tr -d '()' < "$work/theirs" | awk -v what="$input to $output $*" '
        function near(a, b) { return (a - b) ^ 2 <= 1e-10 * (1 + b ^ 2) }
        NR == FNR { ours[$1] = $2; ours[$1, 1] = $3; ours[$1, 2] = $4; next }
        /^Faces:/ { agreed += $2 == ours["triangles"] }
        /^M(in|ax)imum point/ {
            key = tolower(substr($1, 1, 3))
            agreed += near($3, ours[key]) && near($4, ours[key, 1]) && near($5, ours[key, 2])
        }
        END { if (agreed != 3) { print "assimp disagrees on " what; exit 1 } }' "$work/ours" -
}

for model in spider.obj quadknot.obj fuze.ply platonic_faces_first_le.ply torus.STL; do
    check $model out.obj
    check $model out.obj --weld --normals
    for format in stl ply; do
        check $model out.$format
        check $model out.$format --ascii
    done
    check $model out.ply --byte-order big --normals
    check $model out.ply --split --float
    check $model out.glb
    check $model out.glb --weld --crease 30
done
