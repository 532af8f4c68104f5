# shellcheck shell=bash
# What the scripts share: installing packages, and building and testing a CMake preset.
# Their own words go to stderr and they read no input, so that `./dev run` can stand in a pipe.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
unchecked_packages=()

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
    say "$*"
    exit 1
}

# The Debian packages of these groups in packages.txt.
packages_of() {
    local group
    for group in "$@"; do
        grep "^$group:" "$root/tools/dev/packages.txt" || die "no group of packages named $group"
    done | cut -d: -f2 | xargs -n1 | sort -u
}

# need GROUP...: installs what is missing. Without apt, a failed build names the packages instead.
need() {
    local wanted missing as_root=()
    wanted=$(packages_of build "$@")
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        mapfile -t unchecked_packages <<<"$wanted"
        return
    fi
    mapfile -t missing < <(grep -vxFf <(dpkg-query -Wf '${db:Status-Status} ${Package}\n' |
        sed -n 's/^installed //p') <<<"$wanted")
    ((${#missing[@]})) || return 0

    local advice="as root, run: apt-get install ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "packages are missing; $advice"
        as_root=(sudo)
    fi
    say "installing ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=300)
    # One unreachable source fails the update, and the install may not need that source.
    quietly "${apt[@]}" update || say "apt-get update failed; trying the lists at hand"
    quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
        die "could not install them; $advice"
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    printf '%s\n' "$output" >&2
    return 1
}

build_failed() {
    ((${#unchecked_packages[@]} == 0)) ||
        say "install your system's equivalents of these Debian packages: ${unchecked_packages[*]}"
    die "the $1 build failed"
}

# configure PRESET [CMAKE OPTION...]
configure() {
    quietly cmake -S "$root" --preset "$@" || build_failed "$1"
}

# build PRESET [TARGET...]
build() {
    [[ -d $root/build/$1 ]] || say "building in build/$1"
    configure "$1"
    local targets=("${@:2}")
    quietly cmake --build "$root/build/$1" -j "$jobs" --target "${targets[@]:-all}" ||
        build_failed "$1"
}

# run_tests PRESET [CTEST OPTION...]
run_tests() {
    (cd "$root" && ctest -j "$jobs" --preset "$@")
}

# Keeps Wine's server running until the script ends. If a test started it, the server would hold
# that test's output open, and CTest would wait for it.
start_wine() {
    export WINEPREFIX=$root/build/wine
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill' EXIT
    wineserver --kill || true # one that an interrupted run left in this prefix
    wineserver --wait
    wineserver --persistent >/dev/null 2>&1
    "$root/cmake/toolchains/wine" wineboot >/dev/null 2>&1 || die "Wine does not start"
}

# Puts Zig on the PATH, for its headers of macOS and the BSDs. Debian 12 has no package of it.
use_zig() {
    local version=0.15.2 prefix=$root/build/zig
    PATH=$PATH:$prefix/bin
    [[ $(zig version 2>/dev/null) != "$version" ]] || return 0
    command -v micromamba >/dev/null ||
        die "this needs Zig $version on the PATH, or micromamba to install it from conda-forge"
    say "installing Zig $version in build/zig"
    quietly micromamba create -y -p "$prefix" -c conda-forge "zig=$version"
    PATH=$prefix/bin:$PATH
}

# The C and C++ files of the project, each ended by a NUL, relative to its root.
list_sources() {
    (cd "$root" && find include src tools examples bench tests -type f \
        \( -name '*.[ch]' -o -name '*.[ch]pp' \) -print0 | sort -z)
}

# Prints the shared library's interface: its functions, and the public types that they reach.
# abidw knows a public header by its name alone, so no header in src/ that defines a bobbin_ struct
# may have the name of a public one.
describe_abi() {
    [[ $(uname -m) == x86_64 ]] || die "the baseline of the interface is for x86-64"
    need abi
    build abi bobbin_shared
    abidw --headers-dir "$root/include" --drop-private-types --exported-interfaces-only \
        --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --short-locs \
        --no-parameter-names --type-id-style hash "$root/build/abi/src/libbobbin.so"
}
