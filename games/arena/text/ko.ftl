language-name = 한국어

## The screens

title = 아레나
title-line = 마법사 하나, 여덟 번의 웨이브. 그 끝에 리치 왕이 기다립니다.
best-win = 최고 기록: { $time } 만에 승리
best-wave = 최고 기록: 웨이브 { $n }
help-keyboard = 방향키/WASD: 이동   { $fire }/클릭: 공격   1-{ $last }: 마법   { $pause }: 일시 정지/종료
help-gamepad = 스틱: 이동   { $fire }: 공격   { $next }: 마법 선택   { $cast }: 시전   { $pause }: 일시 정지
help-touch = 스틱: 이동   FIRE 꾹 누르기: 공격   NEXT: 마법 선택   CAST: 시전
paused = 일시 정지
won = 승리
won-line = { $time } 만에 리치 왕을 먼지로 만들었습니다.
lost = 패배
lost-line = 웨이브 { $wave }에서 { $blow }.

## A battle

hud-health = 체력 { $n }
hud-mana = 마나 { $n }
hud-stats = 지혜 { $wisdom }  민첩 { $agility }
hud-wave = 웨이브 { $n }/{ $last }
hud-to-go = 남은 적 { $n }
hud-lich = 리치 왕
hud-locked = 웨이브 { $n }
hud-cost = { $mana } MP

## `translated` makes the rest of the keys from the English in the breeds and the scripts.

menu-new-game = 새 게임
menu-continue = 이어 하기
menu-go-on = 계속하기
menu-save = 저장하기
menu-give-up = 포기하기
menu-leave = 나가기
menu-try-this-wave-again = 이번 웨이브 재도전

notice-saved = 저장했습니다
notice-all-since-your-last-save-will-be-lost = 저장하지 않은 진행 상황은 사라집니다.

banner-wave-n = 웨이브 { $n }
banner-the-lich-king = 리치 왕
banner-choose-a-boon = 축복을 고르세요
banner-choose-a-boon-n = 축복을 고르세요: { $n }

gift-n-health = 체력 +{ $n }
gift-n-wisdom = 지혜 +{ $n }
gift-n-agility = 민첩 +{ $n }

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
