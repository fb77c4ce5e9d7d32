# shellcheck shell=bash
# Sourced by the other scripts. MSTOOL_BUILD_ROOT relocates their build directories and .venv.
set -euo pipefail

build_root=$(realpath -m "${MSTOOL_BUILD_ROOT:-$(dirname "${BASH_SOURCE[0]}")/..}")
export MSTOOL_BUILD_ROOT=$build_root
venv=$build_root/.venv
cd "$(dirname "${BASH_SOURCE[0]}")/.."

print_heading() {
    printf '\n== %s\n' "$*"
}

run_apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends \
        -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300 "$@"
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

is_available() {
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# install_packages PACKAGE...: installs the missing ones, and skips those that this release of the
# distribution lacks. CMake then reports the feature that is lost.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "apt-get was not found, so these must already be installed: $*"
        return
    fi
    local package missing=() available=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    print_heading "Installing ${missing[*]}"
    run_apt_get update || echo "Continuing with the cached package lists."
    for package in "${missing[@]}"; do
        if is_available "$package"; then
            available+=("$package")
        else
            echo "$package is not available."
        fi
    done
    run_apt_get install "${available[@]}"
}

# GCC and CMake must already be installed. build-essential provides make, and a g++ for nvcc.
install_build_tools() {
    install_packages build-essential pkg-config curl ca-certificates zlib1g-dev libxxhash-dev \
        libisal-dev libarchive-dev libigraph-dev libcairo2-dev fonts-dejavu-core libopenblas0 \
        libopenmpi-dev
}

install_test_tools() {
    install_build_tools
    install_packages git file dpkg-dev python3 python3-dev python3-venv shellcheck ccache \
        poppler-utils clang-22 libclang-rt-22-dev clang-format-22 clang-tidy-22
    cmp -s scripts/requirements.txt "$venv/requirements.txt" && return
    print_heading "Installing the Python tools in $venv"
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r scripts/requirements.txt
    cp scripts/requirements.txt "$venv"
}

# build_project DIRECTORY [CMAKE_OPTION...]
build_project() {
    print_heading "Building in $build_root/$1"
    cmake -S . -B "$build_root/$1" "${@:2}"
    cmake --build "$build_root/$1" --parallel "$(nproc)"
}
