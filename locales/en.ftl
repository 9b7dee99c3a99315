### English messages for players, one for each code of a refusal.
### They are model-written, and no native speaker has reviewed them.

## The name itself

too_many_bytes = That name is far too long.
expands_too_far = That name is too long.
blank = Enter a name.
too_short =
    { $unit ->
        [weight] The name needs a length of at least { $limit }. A Korean, Chinese or Japanese character counts as 2.
       *[code_points] The name needs at least { $limit } characters.
    }
too_long =
    { $unit ->
        [weight] The name can have a length of at most { $limit }. A Korean, Chinese or Japanese character counts as 2.
        [utf8_bytes] The name is too long. It takes { $length } bytes, and there is room for { $limit }.
        [utf16_units] The name can have at most { $limit } characters. Some rare characters count as 2.
       *[code_points] The name can have at most { $limit } characters.
    }
no_letter_or_digit = The name needs at least one letter or digit.
invisible_character = There is an invisible character at position { $position }. Try typing the name instead of pasting it.
character_not_allowed = “{ $character }” cannot be used in a name.
space_not_allowed = A name cannot have spaces.
script_not_allowed = “{ $character }” is from an alphabet that names cannot use.
loose_jamo = “{ $character }” is not a whole Korean syllable.
mixed_scripts = “{ $character }” at position { $position } is from a different alphabet than the letters before it.
misplaced_mark = The accent or mark at position { $position } must follow a letter, in the usual order. In Thai and Lao, type a vowel above or below the letter first, then the tone mark, and “ำ” or “ຳ” last.
stacked_marks = There are too many accents or marks at position { $position }.
misplaced_joiner = There is an invisible joining character at position { $position }. Try typing the name instead of pasting it.
banned_word = The name has a word that is not allowed.
reserved_word = That name, or a word in it, is reserved.
invalid_tag =
    { $limit ->
        [one] A tag is one digit after the # sign.
       *[other] A tag is { $limit } digits after the # sign.
    }
tag_not_allowed = You cannot choose a tag. Leave out the # sign and what follows it.

## Whether it can be had

taken = That name is not available.
held =
    { $end ->
        [known] That name is not available until { $until }.
       *[secret] That name is not available yet.
    }
no_free_tag = Too many players have that name. Choose another.
no_free_placeholder = No temporary name is free. Choose a name instead.
unchanged = That is already the current name.
cooldown = The name cannot be changed again until { $until }.
quota_reached =
    { $quota ->
        [one] An account can keep only one name on hold.
       *[other] An account can keep at most { $quota } names on hold.
    }
not_held = That name is not on hold.
not_borne = Only the current name can be sold.

## The request

invalid_token = The reservation is no longer valid. Choose the name again.
expired = The reservation has expired. Choose the name again.
revoked = The request took too long and was called off. Choose the name again.
request_mismatch = The request could not be carried out. Start again.
erased = This request was already carried out, and its result has been erased.
rate_limited =
    { $retry_after_seconds ->
        [one] Too many attempts. Try again in a second.
       *[other] Too many attempts. Try again in { $retry_after_seconds } seconds.
    }
paused = Names cannot be changed just now. Try again later.
pending = An earlier change is still being completed. Try again shortly.

## The character or guild

owner_busy = Someone else is already changing this name.
stale_version = The name was changed in the meantime. Check it and try again.
unknown_owner = That character or guild was not found.
owner_exists = That character or guild already exists.
released = That character or guild has been deleted.
not_released = That character or guild has not been deleted.

## Any other code, such as that of a rule of your own

refused = That name cannot be used.
