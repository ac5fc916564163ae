language-name = English

score = SCORE
level = LEVEL
lines = LINES
best = BEST
next = NEXT
no-preview = NO PREVIEW

action-left = Left
action-right = Right
action-drop = Drop
action-turn = Turn
action-turn_clockwise = Turn back
action-turn_randomly = Random
action-speed_up = Speed up
action-preview = Preview
action-pause = Pause
quit-hint = { $key } quits

ready = Get Ready
    .key = Press any key
    .tap = Tap to start
paused = Paused
    .hint = { $key } goes on
over = Game Over
    .hint = { $key } plays again
