//! Thai and Lao names whose marks are typed in another order.

use name_registry::name::{NamePolicyBuilder, Normalization, Tags};

use crate::game::*;

/// The usual spelling, and then the odd one.
const SPELLINGS: [(&str, &str); 10] = [
    ("น้ำฝน", "น\u{E4D}\u{E49}าฝน"),
    ("น้ำใส", "นำ\u{E49}ใส"),
    ("น\u{E49}\u{E4D}าตาล", "น\u{E4D}า\u{E49}ตาล"),
    ("พี่หมี", "พ\u{E48}\u{E35}หมี"),
    ("ศักดิ์", "ศักด\u{E4C}\u{E34}"),
    ("พันธุ์", "พันธ\u{E4C}\u{E38}"),
    ("ນ້ຳຝົນ", "ນ\u{ECD}\u{EC9}າຝົນ"),
    ("ບໍ່ແກ້ວ", "ບ\u{EC8}\u{ECD}ແກ້ວ"),
    ("ເຫຼົ້າ", "ເຫ\u{EC9}\u{EBB}\u{EBC}າ"),
    // It has too many spellings to list.
    ("พี่น้ำ ที่นี่ชื่อนี้ตั้งชั้น", "พ\u{E48}\u{E35}น้ำ ที่นี่ชื่อนี้ตั้งช\u{E49}\u{E31}น"),
];

fn game(builder: NamePolicyBuilder) -> Game {
    Game::with(Rules::default().with_policy(builder.build().unwrap()))
}

#[test]
fn a_player_cannot_have_the_odd_spelling_before_or_after_the_usual_one() {
    let game = Game::new();
    for ((usual, odd), id) in SPELLINGS.into_iter().zip(1..) {
        assert_eq!(code(game.claim(&game.newcomer(99), odd)), "misplaced_mark");
        game.create(id, usual);
        assert!(game.claim(&game.newcomer(99), odd).is_err(), "{odd:?}");
    }
}

#[test]
fn an_imported_odd_spelling_keeps_the_usual_one_out_and_still_works() {
    for normalization in [Normalization::Nfkc, Normalization::Nfc] {
        let game = game(NamePolicy::builder().normalization(normalization));
        game.import(&game.world, (1..).zip(SPELLINGS.map(|(_, odd)| odd.to_owned())));
        for ((usual, odd), id) in SPELLINGS.into_iter().zip(1..) {
            assert_eq!(game.check(usual), Some(Refusal::Taken), "{usual}");
            assert_eq!(code(game.claim(&game.newcomer(99), usual)), "taken", "{usual}");
            assert!(game.names.lookup(&mut *game.conn(), &game.world, odd).unwrap().is_some());
            game.rename(id, usual).unwrap();
        }
        // Other marks, or the same ones on another letter, make another name.
        game.create(50, "พี้หมี");
        game.create(51, "พีหมี่");
    }
}

#[test]
fn with_tags_only_the_same_tag_is_taken() {
    let game = game(NamePolicy::builder().tags(Tags::drawn(1).or_chosen()));
    game.import(&game.world, (0..9).map(|tag| (tag + 10, format!("พ\u{E48}\u{E35}หมี#{tag}"))));
    assert_eq!(game.check("พี่หมี#3"), Some(Refusal::Taken));
    assert_eq!(game.create(1, "พี่หมี").new_name.unwrap(), "พี่หมี#9");
}
