language-name = 한국어

## The title screen

title = 스쿼드론
title-advice = 연속으로 명중하면 점수 배율이 올라갑니다
title-tap = 화면을 눌러 시작
title-press = { $key } 키를 누르세요
title-second-ship = 2P 참가: J L I 또는 게임패드
habit-drone = 줄지어 행진
habit-bomber = 무기를 마비시킴
habit-wasp = 급강하 공격
habit-ace = 끈질기게 추격
habit-saucer = 트윈 건을 떨어뜨림

## What the keys do

hint = { $key }: { $deed }
move = 이동
fire = 발사
pause = 일시 정지
quit = 종료
go-on = 계속하기
start-again = 처음부터
play-again = 다시 하기

## A battle

wave = 웨이브 { $n }
hud-score = 점수 { $score }
hud-best = 최고 { $score }
hud-jammed = 마비
hud-twin = 트윈 건
paused = 일시 정지
game-over = 게임 오버
new-best = 신기록: { $score }점
final-score = 점수: { $score }점

## `translated` makes these keys from the English in the scripts.

caption-twin-guns = 트윈 건
ending-they-have-landed = 적이 착륙했습니다
ending-you-were-rammed = 적과 충돌했습니다
ending-the-pilot-has-left = 조종사가 떠났습니다
