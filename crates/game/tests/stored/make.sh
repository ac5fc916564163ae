#!/usr/bin/env bash
# Writes the stored files of a format that has not been released yet, into a folder that holds `game` and `input.txt`.
set -euo pipefail
cd "$(dirname "$0")/${1:?give the folder of the format}"

# The game has faults on purpose, and so exits with 1.
play() { cargo run --quiet -p runewheel -- run game --headless "$@" || true; }

rm -rf data
play --seed 1 --ticks 400 --input input.txt --data data --save played.save --record played.replay >played.txt
play --ticks 300 --load played.save >resumed.txt
