language-name = 한국어

score = 점수
level = 레벨
lines = 줄
best = 최고 기록
next = 다음
no-preview = 미리 보기 꺼짐

action-left = 왼쪽
action-right = 오른쪽
action-drop = 낙하
action-turn = 회전
action-turn_clockwise = 반대 회전
action-turn_randomly = 임의 회전
action-speed_up = 속도 올림
action-preview = 미리 보기
action-pause = 일시 정지
quit-hint = { $key }: 종료

ready = 준비
    .key = 아무 키나 누르세요
    .tap = 탭하여 시작
paused = 일시 정지
    .hint = { $key }: 계속
over = 게임 오버
    .hint = { $key }: 다시 하기
