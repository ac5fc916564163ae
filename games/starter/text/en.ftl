# What the player reads. For another language, copy this to a file such as ko.ftl, and the options offer it.
language-name = English

play = Play
options = Options
quit = Quit
pause = Pause
paused = Paused
resume = Resume
back-to-title = Back to the title

score = Score { $n }
time = Time { $n }
time-up = Time is up! Press { $key } for more.
