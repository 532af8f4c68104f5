#!/bin/sh
# bobbin mesh --check must agree with admesh on which STL files are sound, and on their parts and
# volume. Usage: admesh_test.sh BOBBIN MESH-FOLDER
set -eu

bobbin=$1 files=$2/files
if ! command -v admesh > /dev/null || [ ! -d "$files" ]; then
    echo "skipped: this needs admesh and the meshes in $2"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LC_ALL=C

# Every mesh with faces goes through binary STL, so that both programs see the same floats.
# admesh takes its volume from the stored normals, which some files have wrong.
for file in "$files"/*; do
    "$bobbin" mesh --center --normals -o "$work/in.stl" "$file" > /dev/null 2>&1 || continue
    "$bobbin" mesh --check "$work/in.stl" > "$work/ours"
    [ "$(wc -c < "$work/in.stl")" -ge 284 ] || continue # admesh needs four facets
    admesh --exact --normal-directions "$work/in.stl" | awk -v file="$file" '
        NR == FNR { ours[$1] = $2; next }
        /^Total disconnected facets/ { open = $5 }
        /^Number of parts/ { parts = $5; volume = $8 }
        /^Facets reversed/ { reversed = $4 }
        /^Backwards edges/ { backwards = $4 }
        END {
            if (ours["nonmanifold_edges"] > 0)
                exit # admesh pairs such edges in the order of the file
            agreed = (open == 0) == (ours["open_edges"] == 0)
            if (ours["watertight"] == "yes") {
                size = ours["volume"] < 0 ? -ours["volume"] : ours["volume"]
                agreed = agreed && backwards == 0 && parts == ours["parts"] &&
                    (volume - size) ^ 2 <= (1e-4 * size + 1e-6) ^ 2
                print file
            } else if (open == 0) {
                agreed = agreed && reversed + backwards > 0
            }
            if (!agreed) { print "admesh disagrees on " file > "/dev/stderr"; exit 1 }
        }' "$work/ours" - >> "$work/sound"
done
echo "$(wc -l < "$work/sound") sound meshes agree"
test -s "$work/sound"
