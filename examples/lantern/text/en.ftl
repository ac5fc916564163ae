language-name = English

## Menus

title = Lantern
your-name = Your name
nameless = Wick
play = Play
daily = Today's cellars
load = Load
save = Save
options = Options
quit = Quit
paused = Paused
resume = Resume
to-title = Quit to title
whereabouts = { $name }, cellar { $depth }
slot-descent = Last stairs
not-loaded = [color=#ff6b6b]Not loaded: { $cause }[/color]

action-left = Left
action-right = Right
action-up = Up
action-down = Down
action-confirm = Rest
action-bag = Bag
action-cancel = Menu
action-click = Walk to pointer

## The HUD and the bag

health = Health
oil = Oil
    .hint = The less there is, the less you see
depth = Cellar { $depth }/{ $floors }
menu = Menu
prompts = { $bag }: bag   { $rest }: rest   { $menu }: menu
bag = Bag
    .heading = { $name }'s bag
damage = Damage { $n }
empty = Empty
use = Use
    .hint = Drop an item here
close = Close

## Items and foes. A sentence takes `.object` or `.subject`, since some languages inflect them.

item-bread = Bread
    .short = B{ $n }
    .hint = Heals { $n }
    .object = bread
    .used = { $name } eats the [color=#7fd0ff]bread[/color].
item-oil = Oil
    .short = O{ $n }
    .hint = Fills the lantern for { $n } turns
    .object = oil
    .used = { $name } fills the lantern with [color=#7fd0ff]oil[/color].
item-flare = Flare
    .short = F{ $n }
    .hint = Burns all in sight for { $n }
    .object = a flare
    .used = { $name } lights the [color=#7fd0ff]flare[/color].
item-whetstone = Whetstone
    .short = W{ $n }
    .hint = Adds { $n } to your damage
    .object = a whetstone
    .used = { $name } hones the knife on the [color=#7fd0ff]whetstone[/color].

foe-rat = the rat
    .subject = The rat
foe-moth = the lamp moth
    .subject = The lamp moth
foe-ghoul = the ghoul
    .subject = The ghoul

## The log

log-entered = [color=#ffb347]{ $name } enters cellar { $depth } of { $floors }.[/color]
log-found = { $name } finds [color=#7fd0ff]{ $item }[/color].
log-hit = { $name } hits { $foe } for [color=#ffe680]{ $n }[/color].
log-felled = [color=#7fd88f]{ $foe } falls.[/color]
log-bitten = [color=#ff6b6b]{ $foe } bites { $name } for { $n }.[/color]
log-gutters = [color=#ffb347][wave]The flame gutters.[/wave][/color]
log-not-saved = [color=#ff6b6b]Not saved: { $cause }[/color]

## Cut-scenes

skip = Skip
go-on = Go on
opening-lighthouse = The lighthouse has gone out,
opening-boats = and the boats are still at sea.
opening-ember = Its [color=#ffb347]ember[/color] lies three cellars down.
opening-oil = Mind your oil.
homecoming-ember = The [color=#ffb347]ember[/color] is warm in your hand.
homecoming-boats = One by one, [wave]the boats come home[/wave].
darkness-rolls = The lantern rolls away
darkness-out = and goes out.
