language-name = 한국어

## The screens

title = 아레나
title-line = 여덟 번의 웨이브. 그 끝에 리치 왕이 기다립니다.
best-win = 최고 기록: { $time } 만에 승리
best-wave = 최고 기록: 웨이브 { $n }
help-keyboard = 방향키/WASD: 이동   { $fire }/클릭: 공격   1-{ $last }: 마법   { $pause }: 일시 정지
help-gamepad = 스틱: 이동   { $fire }: 공격   나머지 버튼: 마법   { $pause }: 일시 정지
help-touch = 스틱: 이동   FIRE 꾹 누르기: 공격   마법 누르기: 시전
help-join = 게임패드나 IJKL, / 키로 언제든 함께할 수 있습니다
paused = 일시 정지
won = 승리
won-line = { $time } 만에 리치 왕을 먼지로 만들었습니다.
lost = 패배
lost-line = 웨이브 { $wave }에서 { $blow }.
points = { $n }점
record-win = { $time } 승리
record-wizards = 마법사 { $n }명
player = 플레이어 { $n }
bot = 봇 { $n }

## The menus

new-game = 새 게임
continue = 이어 하기
difficulty = 난이도
difficulty-easy = 쉬움
difficulty-normal = 보통
difficulty-hard = 어려움
bots = 봇
play-online = 온라인 플레이
options = 설정
quit = 종료
host = 방 만들기
link = 초대 링크
join = 참가하기
back = 뒤로
connecting = 연결 중…
online-help = 방을 만들어 친구에게 링크를 알려 주거나, 받은 링크를 붙여 넣고 참가하세요.
invitation = 이 링크로 참가할 수 있습니다. 창에서는 Ctrl+C로 복사합니다.
drop-out = 나만 나가기
go-on = 계속하기
save = 저장하기
give-up = 포기하기
give-up-warning = 저장하지 않은 진행 상황은 사라집니다.
leave = 나가기
try-again = 점수 절반을 내고 재도전
fight-on = 하룻밤 더 싸우기
save-note = 웨이브 { $wave }, { $score }점
slot-auto = 자동 저장
slot-arena = 저장한 게임

## The options

action-left = 왼쪽
action-right = 오른쪽
action-up = 위
action-down = 아래
action-fire = 공격
action-click = 조준 공격
action-cast = 시전
action-right_click = 조준 시전
action-next = 다음 마법
action-previous = 이전 마법
action-pause = 일시 정지
action-power_1 = 마법 1
action-power_2 = 마법 2
action-power_3 = 마법 3
action-power_4 = 마법 4
action-power_5 = 마법 5
action-power_6 = 마법 6
action-power_7 = 마법 7
action-power_8 = 마법 8

## A battle

hud-health = 체력 { $n }
hud-mana = 마나 { $n }
hud-stats = 지혜 { $wisdom }  민첩 { $agility }
hud-wave = 웨이브 { $n }/{ $last }
hud-to-go = 남은 적 { $n }
hud-lich = 리치 왕
hud-locked = 웨이브 { $n }
hud-fallen = 쓰러졌습니다. 동료가 모자 곁에 서면 다시 일어납니다.
hud-raise-me = 모자 곁에 서 줘!

## `translated` makes the rest of the keys from the English in the breeds and the scripts.

banner-wave-n = 웨이브 { $n }
banner-the-lich-king = 리치 왕
banner-choose-a-boon = 축복을 고르세요
banner-choose-a-boon-n = 축복을 고르세요: { $n }

gift-n-health = 체력 +{ $n }
gift-n-wisdom = 지혜 +{ $n }
gift-n-agility = 민첩 +{ $n }
gift-up-to-n = 최대 { $n }
gift-stronger-spells-and-more-mana = 마법이 강해지고 마나가 늘어납니다
gift-quicker-feet-and-bolts = 이동과 공격이 빨라집니다
gift-fan = 부채꼴
gift-two-weak-bolts-beside-each = 약한 탄 두 발을 함께 쏩니다
gift-pierce = 관통
gift-bolts-go-through-two-more-monsters = 탄이 적을 둘 더 꿰뚫습니다
gift-burst = 폭발
gift-bolts-explode = 탄이 폭발합니다
gift-chill = 냉기
gift-one-bolt-in-five-freezes = 다섯 발에 한 발꼴로 적을 얼립니다
gift-familiar = 사역마
gift-a-flame-circles-you = 불꽃이 주위를 맴돕니다

power-sky-launch = 하늘 도약
power-leap-and-land-hard = 높이 뛰어올라 내리찍습니다
power-mend = 치유
power-heal-by-half-of-your-agility-and-wisdom = 민첩과 지혜를 합한 값의 절반만큼 회복합니다
power-frost-nova = 서리 폭발
power-freeze-all-around-you = 주변의 적을 모두 얼립니다
power-blink = 점멸
power-flash-through-your-enemies = 순식간에 적을 꿰뚫고 지나갑니다
power-lightning = 연쇄 번개
power-strike-five-in-a-chain = 적 다섯을 잇달아 공격합니다
power-meteor = 운석
power-bring-the-sky-down-on-them = 적의 머리 위로 운석을 떨어뜨립니다

blow-a-rat-nips-your-ankle = 쥐에게 발목을 물렸습니다
blow-a-bat-tangles-itself-in-your-beard = 박쥐가 수염에 엉켜 붙었습니다
blow-a-boar-gores-you = 멧돼지에게 들이받혔습니다
blow-a-slime-burns-through-your-robe = 슬라임이 로브를 녹였습니다
blow-a-slimelet-stings-your-toes = 꼬마 슬라임에게 발가락을 쏘였습니다
blow-a-skeleton-slashes-you = 해골의 칼에 베였습니다
blow-an-archer-puts-an-arrow-through-your-hat = 궁수의 화살이 모자를 꿰뚫었습니다
blow-an-imp-sets-your-robe-alight = 임프가 로브에 불을 붙였습니다
blow-a-troll-flattens-you-with-its-club = 트롤의 몽둥이에 납작해졌습니다
blow-a-troll-shaman-calls-fire-down-on-you = 트롤 주술사의 불벼락을 맞았습니다
blow-the-lich-king-withers-you = 리치 왕에게 생기를 빼앗겼습니다
blow-the-lich-king-hurls-you-away = 리치 왕에게 내동댕이쳐졌습니다
blow-the-lich-king-rains-fire-on-you = 리치 왕이 불의 비를 퍼부었습니다
