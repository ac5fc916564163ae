#!/usr/bin/env bash
# Writes the stored files of a format that has not been released yet. Its folder holds the games and their input.
set -euo pipefail
cd "$(dirname "$0")/${1:?give the folder of the format}"

# The games have faults on purpose, and so exit with 1.
runewheel() { cargo run --quiet -p runewheel -- "$@" || true; }

[[ ! -f operators.spell ]] || runewheel compile operators.spell -o operators.spellc
for folder in */; do (
    cd "$folder"
    rm -rf data game/game.lock
    runewheel pack game -o packed && rm packed
    runewheel run game --headless --seed 1 --ticks 400 --input input.txt --data data --save played.save --record played.replay \
        --screenshot played.png >played.txt
    runewheel run game --headless --ticks 300 --load played.save >resumed.txt
) done
