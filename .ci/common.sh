# shellcheck shell=bash
# What `run` and `release` share. They have gone to the repository's root.

# Each crate is built once here, so incremental state would only cost time and disk.
export CARGO_INCREMENTAL=0
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

step() {
    printf '\n== [%d s] %s\n' "$SECONDS" "$*"
    "$@"
}

install_packages() {
    local installed
    installed=$(dpkg-query --show --showformat '${Status}\n' "$@" 2>/dev/null | grep -c 'ok installed' || true)
    if ((installed != $#)); then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"
    fi
}

# Prints the folder of a `cargo` that can build for a target: the usual one if rustup can add that, or else conda-forge's.
rust_for() {
    if [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1" >/dev/null 2>&1; then
        dirname "$(command -v cargo)"
    else
        local version=1.96.0
        [[ $1 != *windows* ]] || version=1.95.0
        local prefix=$target/rust/$version
        if [[ ! -d $prefix/lib/rustlib/$1 ]]; then
            local verb=create
            [[ ! -d $prefix ]] || verb=install
            micromamba "$verb" --yes --quiet --prefix "$prefix" -c conda-forge "rust=$version" "rust-std-$1=$version" >&2
        fi
        echo "$prefix/bin"
    fi
}
