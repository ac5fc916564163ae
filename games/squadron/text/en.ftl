language-name = English

## The title screen

title = SQUADRON
title-advice = Hit without missing to multiply your score
title-tap = Tap to start
title-press = Press { $key }
title-second-ship = Second ship: J L I, or a gamepad
habit-drone = marches
habit-bomber = jams your gun
habit-wasp = dives
habit-ace = hunts you
habit-saucer = drops twin guns

## What the keys do

hint = { $key }: { $deed }
move = move
fire = fire
pause = pause
quit = quit
go-on = go on
start-again = start again
play-again = play again

## A battle

wave = WAVE { $n }
hud-score = SCORE { $score }
hud-best = BEST { $score }
hud-jammed = JAMMED
hud-twin = TWIN
paused = PAUSED
game-over = GAME OVER
new-best = New best: { $score }
final-score = Score: { $score }

## `translated` makes these keys from the English in the scripts.

caption-twin-guns = TWIN GUNS
ending-they-have-landed = They have landed
ending-you-were-rammed = You were rammed
ending-the-pilot-has-left = The pilot has left
