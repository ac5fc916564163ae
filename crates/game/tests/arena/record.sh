#!/usr/bin/env bash
# Records victory.replay anew after a change to Arena. Its tests have a player that wins, and a mod notes what that presses.
set -euo pipefail
cd "$(dirname "$0")/../../../.."

runewheel() { cargo run --quiet -- "$@"; }
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

runewheel test games/arena "can be won" --mod crates/game/tests/arena/scribe | grep -E '^[0-9]+ (press|release) ' >"$scratch/input"
last=$(tail -n 1 "$scratch/input" | cut -d ' ' -f 1)
runewheel run games/arena --headless --input "$scratch/input" --ticks $((last + 120)) --record crates/game/tests/arena/victory.replay
