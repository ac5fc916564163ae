language-name = English

## The screens

title = ARENA
title-line = One wizard. Eight waves. The Lich King is last.
best-win = Your best: a win in { $time }
best-wave = Your best: wave { $n }
help-keyboard = Arrows or WASD walk   { $fire } or a click fires   1-{ $last } cast   { $pause } pauses or quits
help-gamepad = The stick walks   { $fire } fires   { $next } picks a power   { $cast } casts it   { $pause } pauses
help-touch = The stick walks. Hold FIRE. NEXT picks a power, and CAST casts it.
paused = PAUSED
won = VICTORY
won-line = The Lich King is dust, after { $time }.
lost = YOU FELL
lost-line = { $blow }, in wave { $wave }.

## A battle

hud-health = Health { $n }
hud-mana = Mana { $n }
hud-stats = Wisdom { $wisdom }  Agility { $agility }
hud-wave = Wave { $n } of { $last }
hud-to-go = { $n } to go
hud-lich = The Lich King
hud-locked = Wave { $n }
hud-cost = { $mana } mp

## `translated` makes the rest of the keys from the English in the breeds and the scripts.

menu-new-game = New game
menu-continue = Continue
menu-go-on = Go on
menu-save = Save
menu-give-up = Give up
menu-leave = Leave
menu-try-this-wave-again = Try this wave again

notice-saved = Saved
notice-all-since-your-last-save-will-be-lost = All since your last save will be lost.

banner-wave-n = WAVE { $n }
banner-the-lich-king = THE LICH KING
banner-choose-a-boon = CHOOSE A BOON
banner-choose-a-boon-n = CHOOSE A BOON: { $n }

gift-n-health = +{ $n } health
gift-n-wisdom = +{ $n } wisdom
gift-n-agility = +{ $n } agility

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
