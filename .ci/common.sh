# shellcheck shell=bash
# What the scripts here share. They have gone to the repository's root.

# Each crate is built once here, so incremental state would only cost time and disk.
export CARGO_INCREMENTAL=0
target=$(mkdir -p "${CARGO_TARGET_DIR:-target}" && cd "${CARGO_TARGET_DIR:-target}" && pwd)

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

install_test_tools() {
    # An X server, tools to work it, the libraries that a window loads, and a software GPU.
    local packages=(xvfb xdotool x11-utils libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 libvulkan1 mesa-vulkan-drivers)
    # An input method and keyboard layouts, and a shaper with fonts to compare ours with.
    packages+=(ibus ibus-hangul x11-xkb-utils libharfbuzz-bin fonts-noto-core)
    # A sound server with its recorder, a browser, and a reader of our zips.
    install_packages "${packages[@]}" pulseaudio pulseaudio-utils chromium unzip
    command -v npm >/dev/null || install_packages npm
    # An editor, as a client of the language server.
    [[ -x $target/nvim/bin/nvim ]] || micromamba create --yes --quiet --prefix "$target/nvim" -c conda-forge nvim
    [[ -x $target/mdbook/bin/mdbook ]] || micromamba create --yes --quiet --prefix "$target/mdbook" -c conda-forge mdbook=0.5
    npm ci --no-audit --no-fund
}

# Whether Rust has a target's standard library, or rustup can add it.
has_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1" >/dev/null 2>&1
}

# Checks and lints the code that only another system compiles.
type_check() {
    local rust
    rust=$(rust_for "$1")
    PATH=$rust:$PATH cargo clippy --target "$1" --target-dir "$target/cross" \
        -p runewheel -p blocks --features runewheel/engine --locked -- -D warnings
}

# Prints the folder of a `cargo` that can build for a target: the usual one if rustup can add that, or else conda-forge's.
rust_for() {
    if has_target "$1"; then
        dirname "$(command -v cargo)"
    else
        local version=1.96.0
        [[ $1 != *windows* ]] || version=1.95.0
        local prefix=$target/rust/$version
        if [[ ! -d $prefix/lib/rustlib/$1 ]]; then
            local verb=create
            [[ ! -d $prefix ]] || verb=install
            micromamba "$verb" --yes --quiet --prefix "$prefix" -c conda-forge "rust=$version" "rust-std-$1=$version" >&2 || return
        fi
        echo "$prefix/bin"
    fi
}
