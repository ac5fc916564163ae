language-name = English

## The screens

title = ARENA
title-line = Eight waves. The Lich King is last.
best-win = Your best: a win in { $time }
best-wave = Your best: wave { $n }
help-keyboard = Arrows or WASD walk   { $fire } or a click fires   1-{ $last } cast   { $pause } pauses
help-gamepad = The stick walks   { $fire } fires   The other buttons cast   { $pause } pauses
help-touch = The stick walks. Hold FIRE. Tap a power to cast it.
help-join = Friends join at any time, with a gamepad or with IJKL and /
paused = PAUSED
won = VICTORY
won-line = The Lich King is dust, after { $time }.
lost = YOU FELL
lost-line = { $blow }, in wave { $wave }.
points = { $n } points
record-win = Won in { $time }
record-wizards = { $n ->
    [one] One wizard
   *[other] { $n } wizards
  }
player = Player { $n }
bot = Bot { $n }

## The menus

new-game = New game
continue = Continue
difficulty = Difficulty
difficulty-easy = Easy
difficulty-normal = Normal
difficulty-hard = Hard
bots = Bots
play-online = Play online
options = Options
quit = Quit
host = Host a game
link = A friend's link
join = Join
back = Back
connecting = Connecting…
online-help = Host a game and give your friends its link, or paste a friend's link and join.
invitation = Friends join by this link. In a window, Ctrl+C copies it.
drop-out = Drop out
go-on = Go on
save = Save
give-up = Give up
give-up-warning = All since your last save will be lost.
leave = Leave
try-again = Retry, for half the points
fight-on = Fight another night
save-note = Wave { $wave }, { $score } points
slot-auto = Autosave
slot-arena = Saved game

## The options

action-left = Left
action-right = Right
action-up = Up
action-down = Down
action-fire = Fire
action-click = Aim and fire
action-cast = Cast
action-right_click = Aim and cast
action-next = Next
action-previous = Previous
action-pause = Pause
action-power_1 = Power 1
action-power_2 = Power 2
action-power_3 = Power 3
action-power_4 = Power 4
action-power_5 = Power 5
action-power_6 = Power 6
action-power_7 = Power 7
action-power_8 = Power 8

## A battle

hud-health = Health { $n }
hud-mana = Mana { $n }
hud-stats = Wisdom { $wisdom }  Agility { $agility }
hud-wave = Wave { $n } of { $last }
hud-to-go = { $n } to go
hud-lich = The Lich King
hud-locked = Wave { $n }
hud-fallen = You have fallen. A friend who stands by your hat can raise you.
hud-raise-me = Stand by my hat!

## `translated` makes the rest of the keys from the English in the breeds and the scripts.

banner-wave-n = WAVE { $n }
banner-the-lich-king = THE LICH KING
banner-choose-a-boon = CHOOSE A BOON
banner-choose-a-boon-n = CHOOSE A BOON: { $n }

gift-n-health = +{ $n } health
gift-n-wisdom = +{ $n } wisdom
gift-n-agility = +{ $n } agility
gift-up-to-n = up to { $n }
gift-stronger-spells-and-more-mana = stronger spells, and more mana
gift-quicker-feet-and-bolts = quicker feet and bolts
gift-fan = Fan
gift-two-weak-bolts-beside-each = two weak bolts beside each
gift-pierce = Pierce
gift-bolts-go-through-two-more-monsters = bolts go through two more monsters
gift-burst = Burst
gift-bolts-explode = bolts explode
gift-chill = Chill
gift-one-bolt-in-five-freezes = one bolt in five freezes
gift-familiar = Familiar
gift-a-flame-circles-you = a flame circles you

power-sky-launch = Sky Launch
power-leap-and-land-hard = leap, and land hard
power-mend = Mend
power-heal-by-half-of-your-agility-and-wisdom = heal by half of your agility and wisdom
power-frost-nova = Frost Nova
power-freeze-all-around-you = freeze all around you
power-blink = Blink
power-flash-through-your-enemies = flash through your enemies
power-lightning = Lightning
power-strike-five-in-a-chain = strike five in a chain
power-meteor = Meteor
power-bring-the-sky-down-on-them = bring the sky down on them

blow-a-rat-nips-your-ankle = A rat nips your ankle
blow-a-bat-tangles-itself-in-your-beard = A bat tangles itself in your beard
blow-a-boar-gores-you = A boar gores you
blow-a-slime-burns-through-your-robe = A slime burns through your robe
blow-a-slimelet-stings-your-toes = A slimelet stings your toes
blow-a-skeleton-slashes-you = A skeleton slashes you
blow-an-archer-puts-an-arrow-through-your-hat = An archer puts an arrow through your hat
blow-an-imp-sets-your-robe-alight = An imp sets your robe alight
blow-a-troll-flattens-you-with-its-club = A troll flattens you with its club
blow-a-troll-shaman-calls-fire-down-on-you = A troll shaman calls fire down on you
blow-the-lich-king-withers-you = The Lich King withers you
blow-the-lich-king-hurls-you-away = The Lich King hurls you away
blow-the-lich-king-rains-fire-on-you = The Lich King rains fire on you
