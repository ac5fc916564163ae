language-name = 한국어

## Menus

title = 등불
your-name = 이름
nameless = 심지
play = 시작하기
daily = 오늘의 지하실
load = 불러오기
save = 저장하기
options = 설정
quit = 끝내기
paused = 일시 정지
resume = 계속하기
to-title = 처음 화면으로
whereabouts = { $name }, 지하 { $depth }층
slot-descent = 마지막 계단
not-loaded = [color=#ff6b6b]불러오지 못했습니다: { $cause }[/color]

action-left = 왼쪽
action-right = 오른쪽
action-up = 위
action-down = 아래
action-confirm = 쉬기
action-bag = 가방
action-cancel = 메뉴
action-click = 누른 곳으로 이동

## The HUD and the bag

health = 체력
oil = 기름
    .hint = 기름이 줄면 시야도 좁아집니다
depth = 지하 { $depth }/{ $floors }층
menu = 메뉴
prompts = { $bag }: 가방   { $rest }: 쉬기   { $menu }: 메뉴
bag = 가방
    .heading = { $name }의 가방
damage = 공격력 { $n }
empty = 빈칸
use = 사용
    .hint = 물건을 여기에 놓으세요
close = 닫기

## Items and foes. `.object` and `.subject` have the particle that fits the word.

item-bread = 빵
    .short = 빵{ $n }
    .hint = 체력을 { $n } 회복합니다
    .object = [color=#7fd0ff]빵[/color]을
    .used = { $name }, [color=#7fd0ff]빵[/color]을 먹고 기운을 차렸다.
item-oil = 기름
    .short = 기{ $n }
    .hint = 등불을 { $n }턴 동안 밝힙니다
    .object = [color=#7fd0ff]기름[/color]을
    .used = { $name }, 등불에 [color=#7fd0ff]기름[/color]을 채웠다.
item-flare = 조명탄
    .short = 탄{ $n }
    .hint = 보이는 모든 적에게 피해 { $n }
    .object = [color=#7fd0ff]조명탄[/color]을
    .used = { $name }, [color=#7fd0ff]조명탄[/color]을 터뜨렸다.
item-whetstone = 숫돌
    .short = 돌{ $n }
    .hint = 공격력이 { $n } 오릅니다
    .object = [color=#7fd0ff]숫돌[/color]을
    .used = { $name }, [color=#7fd0ff]숫돌[/color]에 칼을 갈았다.

foe-rat = 쥐
    .subject = 쥐가
foe-moth = 불나방
    .subject = 불나방이
foe-ghoul = 구울
    .subject = 구울이

## The log. A player's name may end in any letter, so it only takes particles that have one form.

log-entered = [color=#ffb347]{ $name }, 지하 { $depth }층에 들어섰다. (총 { $floors }층)[/color]
log-found = { $name }, { $item } 주웠다.
log-hit = { $name }의 공격! { $foe }에게 피해를 [color=#ffe680]{ $n }[/color] 입혔다.
log-felled = [color=#7fd88f]{ $foe } 쓰러졌다.[/color]
log-bitten = [color=#ff6b6b]{ $foe } 물었다! { $name }의 체력이 { $n } 줄었다.[/color]
log-gutters = [color=#ffb347][wave]불꽃이 가물거린다.[/wave][/color]
log-not-saved = [color=#ff6b6b]저장하지 못했습니다: { $cause }[/color]

## Cut-scenes

skip = 건너뛰기
go-on = 계속
opening-lighthouse = 등대의 불이 꺼졌다.
opening-boats = 배들은 아직 바다에 있는데.
opening-ember = [color=#ffb347]불씨[/color]는 지하 3층에 잠들어 있다.
opening-oil = 기름을 아껴라.
homecoming-ember = 손안의 [color=#ffb347]불씨[/color]가 따스하다.
homecoming-boats = 하나둘, [wave]배들이 돌아온다[/wave].
darkness-rolls = 등불이 저만치 굴러가더니
darkness-out = 이내 꺼지고 만다.
