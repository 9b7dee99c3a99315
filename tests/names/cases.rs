//! Names and pairs with their right outcome under the default policy, one test each.

use name_registry::name::{Name, NamePolicy};

use crate::support::{Relation, refusal, relation};

fn same(a: &str, b: &str) {
    assert_eq!(relation(&NamePolicy::default(), a, b), Relation::Same);
}

fn twin(a: &str, b: &str) {
    assert_eq!(relation(&NamePolicy::default(), a, b), Relation::Twin);
}

fn distinct(a: &str, b: &str) {
    assert_eq!(relation(&NamePolicy::default(), a, b), Relation::Distinct);
}

fn accept(input: &str) {
    let name = NamePolicy::default().parse(input);
    assert_eq!(name.as_ref().map(Name::display), Ok(input));
}

fn refuse(input: &str, code: &str) {
    assert_eq!(refusal(&NamePolicy::default(), input), code);
}

macro_rules! cases {
    ($($test:ident: $check:expr;)*) => {
        $(#[test] fn $test() { $check; })*
    };
}

cases! {
    same_case_and_spacing: same("Knight One", "  knight   ONE ");
    same_ideographic_space: same("Knight One", "Knight\u{3000}One");
    same_full_width_letters: same("Knight", "Ｋｎｉｇｈｔ");
    same_folding_not_lower_casing: same("Straße", "STRASSE");
    same_final_sigma: same("ΟΔΟΣ", "οδοσ");
    same_turkish_dotless_i: same("IŞIK", "ışık");
    same_turkish_dotted_i: same("İpek", "ipek");
    same_case_variants_whose_looks_differ: same("JOIN", "join");
    same_decomposed_hangul_as_macos_produces: same("한글", "\u{1112}\u{1161}\u{11AB}\u{1100}\u{1173}\u{11AF}");
    same_composed_and_decomposed_accent: same("Zoë", "Zoe\u{308}");
    same_half_width_kana: same("ガンダム", "ｶﾞﾝﾀﾞﾑ");
    same_loose_jamo_that_spell_a_syllable: same("가나", "ㄱㅏ나");
    same_folding_must_be_followed_by_composition: same("J\u{30C}an", "ǰan");
    same_persian_joiner_is_kept_for_display_ignored_in_keys: same("علیرضا", "علی\u{200C}رضا");
    twin_capital_i_and_small_l: twin("Illidan", "lllidan");
    twin_digit_one: twin("Kill", "Ki11");
    twin_digit_zero: twin("BOB", "B0B");
    twin_rn_and_m: twin("Arnie", "Amie");
    twin_barcode_names: twin("IlIlIl", "lIlIlI");
    twin_all_cyrillic: twin("coco", "сосо");
    twin_cyrillic_capitals: twin("BOT", "ВОТ");
    twin_greek_capitals: twin("ZEN", "ΖΕΝ");
    twin_long_vowel_mark_and_han_one: twin("ルー", "ル一");
    twin_katakana_and_han: twin("カイ", "力イ");
    twin_han_and_jamo: twin("口수", "ㅁ수");
    twin_latin_and_jamo: twin("용사l", "용사ㅣ");
    twin_latin_and_jamo_2: twin("o수o", "ㅇ수ㅇ");
    twin_apostrophes: twin("D'Arc", "D’Arc");
    distinct_small_i_is_not_l: distinct("Maria", "Marla");
    distinct_capital_i_is_not_capital_l: distinct("Ian", "Lan");
    distinct_accents_count: distinct("José", "Jose");
    distinct_separators_count_by_default: distinct("Knight_One", "KnightOne");
    distinct_syllables_stay_whole: distinct("아까", "악가");
    distinct_syllables_stay_whole_2: distinct("오빠", "옵바");
    distinct_syllables_stay_whole_3: distinct("아랑", "아라0");
    accept_jamo_displayed_as_typed: accept("ㅋㅋㅠㅠ");
    accept_hangul_and_digits: accept("검은기사99");
    accept_latin_and_hangul: accept("Dark기사");
    accept_one_han_character: accept("王");
    accept_one_syllable: accept("별");
    accept_han_outside_the_basic_plane: accept("𠮷田");
    accept_three_japanese_scripts: accept("さくらチャン桜");
    accept_cyrillic_with_a_space: accept("Иван Грозный");
    accept_vietnamese: accept("Nguyễn Văn");
    accept_thai_sara_am: accept("น้ำฝน");
    accept_sinhala_joiner_after_a_virama: accept("ශ්\u{200D}රී");
    accept_allowed_punctuation_stays_text: accept("x'--y");
    refuse_hangul_filler: refuse("기사\u{3164}", "invisible_character");
    refuse_fillers_only: refuse("\u{3164}\u{3164}", "invisible_character");
    refuse_leading_filler: refuse("기\u{115F}사", "invisible_character");
    refuse_zero_width_space: refuse("Kni\u{200B}ght", "invisible_character");
    refuse_joiner_out_of_context: refuse("Kni\u{200D}ght", "misplaced_joiner");
    refuse_grapheme_joiner: refuse("Kni\u{34F}ght", "invisible_character");
    refuse_direction_override: refuse("\u{202E}Knight", "invisible_character");
    refuse_braille_blank: refuse("Knight\u{2800}", "invisible_character");
    refuse_nul: refuse("Kni\u{0}ght", "invisible_character");
    refuse_marks_with_no_letter: refuse("\u{E3A}\u{E3A}", "misplaced_mark");
    refuse_stacked_marks: refuse("Kq\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}m", "stacked_marks");
    refuse_one_cyrillic_letter_among_latin: refuse("Kn\u{456}ght", "mixed_scripts");
    refuse_modifier_letters: refuse("ᴮᴵᴳᴮᴵᴿᴰ", "character_not_allowed");
    refuse_expands_to_18_characters: refuse("a\u{FDFA}", "character_not_allowed");
    refuse_not_assigned_in_unicode_16: refuse("a\u{A7CE}", "character_not_allowed");
    refuse_colour_markup: refuse("§cKnights", "character_not_allowed");
    refuse_markup: refuse("<b>Kim</b>", "character_not_allowed");
    refuse_too_short: refuse("A", "too_short");
    refuse_too_long: refuse("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "too_long");
    refuse_no_letter_or_digit: refuse("--", "no_letter_or_digit");
    refuse_blank: refuse("   ", "blank");
}
