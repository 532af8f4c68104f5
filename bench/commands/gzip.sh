#!/bin/sh
# Compares `bobbin gzip` with pigz and bgzip on a tar of this machine's own text and binaries, and
# prints the tables of docs/gzip.md.
#
# Usage: bench/commands/gzip.sh BOBBIN
# Environment: THREADS (2), ROUNDS (10), MEGABYTES (100), TMPDIR
set -eu

if [ $# -ne 1 ] || [ ! -x "$1" ]; then
    echo "Usage: $0 PATH-TO-BOBBIN" >&2
    exit 2
fi
for tool in hyperfine pigz bgzip gzip /usr/bin/time; do
    if ! command -v $tool > /dev/null; then
        echo "$0: $tool is missing; on Debian: apt-get install hyperfine pigz tabix time" >&2
        exit 1
    fi
done

export LC_ALL=C
threads=${THREADS:-2} rounds=${ROUNDS:-10} bytes=$((${MEGABYTES:-100} * 1000000))
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
ln -s "$(realpath "$1")" "$work/bobbin"
cd "$work"
PATH=$work:$PATH

# Half of the bytes, from files under 4 MB, so that no one file decides the result.
list_half() {
    find "$@" -type f -readable -size -4000000c -printf '%s %p\n' 2> /dev/null | sort -k 2 |
        awk -v most=$((bytes / 2)) 'sum < most { sum += $1 + 768; sub(/^[0-9]+ /, ""); print }'
}

make_input() {
    list_half /usr/include /usr/share \( -name '*.h' -o -name '*.hpp' -o -name '*.p[lmy]' \
        -o -name '*.txt' -o -name '*.rst' -o -name '*.html' -o -name copyright \) > list
    list_half /usr/bin /usr/lib \( -path '/usr/bin/*' -o -name '*.so*' \) >> list
    tar -cPf input.tar -T list
    size=$(wc -c < input.tar)
    gzip -6 -c input.tar > gzip.gz
    bobbin gzip -qc input.tar > bobbin.gz
    bobbin gzip -qc --members input.tar > members.gz
    pigz -c input.tar > pigz.gz
    bgzip -c input.tar > bgzip.gz
}

# Each round runs every command once, so that a change in the machine's speed touches all alike.
measure() {
    hyperfine -N --runs 1 --style none "$@"
    : > timings
    for _ in $(seq "$rounds"); do
        hyperfine -N --runs 1 --style none --export-csv round.csv "$@"
        tail -n +2 round.csv >> timings
    done
}

sorted_seconds() {
    awk -F, -v command="$1" '$1 == command { print $2 }' timings | sort -n
}

median_seconds() {
    sorted_seconds "$1" |
        awk '{ t[NR] = $1 } END { print (t[int((NR + 1) / 2)] + t[int(NR / 2) + 1]) / 2 }'
}

range_seconds() {
    sorted_seconds "$1" | awk 'NR == 1 { least = $1 } END { printf "%.3f to %.3f", least, $1 }'
}

# table FILTER COMMAND...: FILTER turns a command's output back into the input, to check it.
table() {
    filter=$1
    shift
    measure "$@"
    printf '\n| command | seconds | range | MB/s | time against the first | peak MiB |'
    if [ "$filter" = cat ]; then
        printf '\n|---|--:|--:|--:|--:|--:|\n'
    else
        printf ' size against gzip -6 |\n|---|--:|--:|--:|--:|--:|--:|\n'
    fi
    for command in "$@"; do
        /usr/bin/time -f %M -o memory sh -c "exec $command" > output
        $filter < output | cmp - input.tar
        awk -v command="$command" -v t="$(median_seconds "$command")" -v filter="$filter" \
            -v first="$(median_seconds "$1")" -v kib="$(cat memory)" -v size="$size" \
            -v range="$(range_seconds "$command")" \
            -v out="$(wc -c < output)" -v reference="$(wc -c < gzip.gz)" 'BEGIN {
            printf "| `%s` | %.3f | %s | %.0f | %.2f | %.1f |", command, t, range, size / t / 1e6,
                t / first, kib / 1024
            if (filter != "cat")
                printf " %+.2f%% |", 100 * (out / reference - 1)
            print ""
        }'
    done
}

make_input
echo "input.tar: $size bytes in $(wc -l < list) files; gzip -6 makes it $(wc -c < gzip.gz) bytes."
echo "Median of $rounds interleaved runs on$(sed -n '/^model name/ { s/.*://p; q }' /proc/cpuinfo)," \
    "$(nproc) CPUs; $(pigz --version 2>&1), $(bgzip --version | head -n 1)."

# bgzip's level 5 is libdeflate's level 6, which is ours; its level 6 is libdeflate's 7.
table "gzip -d" "bobbin gzip -q -j$threads -6 -c input.tar" "pigz -p$threads -6 -c input.tar" \
    "bobbin gzip -q -j$threads -6 -c --members input.tar" \
    "bgzip -@$threads -l6 -c input.tar" "bgzip -@$threads -l5 -c input.tar"
table "gzip -d" "bobbin gzip -q -j$threads -1 -c input.tar" "pigz -p$threads -1 -c input.tar"
table cat "bobbin gzip -q -j$threads -dc members.gz" "bgzip -@$threads -dc bgzip.gz" \
    "pigz -p$threads -dc pigz.gz" "bobbin gzip -q -j$threads -dc bobbin.gz" "gzip -dc gzip.gz"
