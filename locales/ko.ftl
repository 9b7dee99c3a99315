### Korean messages for players, one for each code of a refusal.
### They are model-written, and no native speaker has reviewed them.

## The name itself

too_many_bytes = 이름이 너무 깁니다.
expands_too_far = 이름이 너무 깁니다.
blank = 이름을 입력해 주세요.
too_short =
    { $unit ->
        [weight] 이름은 영문 기준 { $limit }자 이상이어야 합니다. 한글은 한 글자를 2자로 셉니다.
       *[code_points] 이름은 { $limit }자 이상이어야 합니다.
    }
too_long =
    { $unit ->
        [weight] 이름은 영문 기준 { $limit }자까지 쓸 수 있습니다. 한글은 한 글자를 2자로 셉니다.
        [utf8_bytes] 이름이 너무 깁니다. { $limit }바이트까지 쓸 수 있는데 지금은 { $length }바이트입니다.
        [utf16_units] 이름은 { $limit }자까지 쓸 수 있습니다. 일부 드문 문자는 한 글자를 2자로 셉니다.
       *[code_points] 이름은 { $limit }자까지 쓸 수 있습니다.
    }
no_letter_or_digit = 이름에는 글자나 숫자가 하나 이상 있어야 합니다.
invisible_character = { $position }번째 자리에 보이지 않는 문자가 있습니다. 붙여 넣지 말고 직접 입력해 주세요.
character_not_allowed = 이름에 쓸 수 없는 문자가 있습니다: { $character }
space_not_allowed = 이름에는 공백을 쓸 수 없습니다.
script_not_allowed = 이름에 쓸 수 없는 언어의 문자가 있습니다: { $character }
loose_jamo = 자음이나 모음만 따로 쓸 수 없습니다: { $character }
mixed_scripts = { $position }번째 문자는 앞의 문자와 다른 언어의 문자여서 함께 쓸 수 없습니다: { $character }
misplaced_mark = { $position }번째 자리의 부호는 글자 뒤에 올바른 순서로만 쓸 수 있습니다. 태국어와 라오어는 글자 위나 아래의 모음, 성조 부호, “ำ” 또는 “ຳ” 순서로 입력해 주세요.
stacked_marks = { $position }번째 자리에 부호가 너무 많이 겹쳐 있습니다.
misplaced_joiner = { $position }번째 자리에 보이지 않는 연결 문자가 있습니다. 붙여 넣지 말고 직접 입력해 주세요.
banned_word = 사용할 수 없는 단어가 들어 있습니다.
reserved_word = 운영상 사용이 제한된 단어가 들어 있습니다.
invalid_tag = 태그는 # 뒤에 숫자 { $limit }자리로 입력해 주세요.
tag_not_allowed = 태그는 직접 정할 수 없습니다. # 앞의 이름만 입력해 주세요.

## Whether it can be had

taken = 이미 사용 중이거나 사용할 수 없는 이름입니다.
held =
    { $end ->
        [known] { $until }까지 사용할 수 없는 이름입니다.
       *[secret] 아직 사용할 수 없는 이름입니다.
    }
no_free_tag = 이 이름을 쓰는 사용자가 너무 많습니다. 다른 이름을 입력해 주세요.
no_free_placeholder = 사용할 수 있는 임시 이름이 없습니다. 이름을 직접 입력해 주세요.
unchanged = 현재 이름과 같습니다.
cooldown = { $until } 이후에 이름을 다시 변경할 수 있습니다.
quota_reached = 이름은 계정당 { $quota }개까지만 선점할 수 있습니다.
not_held = 선점된 이름이 아닙니다.
not_borne = 현재 사용 중인 이름만 판매할 수 있습니다.

## The request

invalid_token = 이름 예약이 유효하지 않습니다. 이름을 다시 선택해 주세요.
expired = 이름 예약 시간이 지났습니다. 이름을 다시 선택해 주세요.
revoked = 처리 시간이 초과되어 요청이 취소되었습니다. 이름을 다시 선택해 주세요.
request_mismatch = 요청을 처리할 수 없습니다. 처음부터 다시 시도해 주세요.
erased = 이미 처리된 요청이며, 결과는 삭제되었습니다.
rate_limited = 시도 횟수가 너무 많습니다. { $retry_after_seconds }초 후에 다시 시도해 주세요.
paused = 지금은 이름을 만들거나 변경할 수 없습니다. 잠시 후 다시 시도해 주세요.
pending = 이전 변경을 처리하고 있습니다. 잠시 후 다시 시도해 주세요.

## The character or guild

owner_busy = 다른 사용자가 이 이름을 변경하고 있습니다.
stale_version = 그사이 이름이 변경되었습니다. 확인한 후 다시 시도해 주세요.
unknown_owner = 캐릭터나 길드를 찾을 수 없습니다.
owner_exists = 이미 존재하는 캐릭터 또는 길드입니다.
released = 삭제된 캐릭터 또는 길드입니다.
not_released = 삭제된 캐릭터나 길드가 아닙니다.

## Any other code, such as that of a rule of your own

refused = 사용할 수 없는 이름입니다.
