//! Whatever the registry makes up fits a field of so many bytes or UTF-16 units.

use name_registry::name::{Length, Tags};

use crate::game::*;

#[test]
fn tags_placeholders_and_suggestions_fit() {
    let bytes: fn(&str) -> usize = str::len;
    let units: fn(&str) -> usize = |text| text.encode_utf16().count();
    let limits = [
        (Length::default().with_max_utf8_bytes(15), bytes, "Алиса"),
        (Length::default().with_max_utf16_units(15), units, "𠮷𠮷𠮷𠮷𠮷"),
    ];
    for (length, size, name) in limits {
        // NFC takes U+0958 apart, which makes it longer.
        for prefix in ["Игрок", "𠮷𠮷𠮷𠮷𠮷𠮷", "\u{958}\u{958}\u{958}"] {
            let builder = NamePolicy::builder().length(length).tags(Tags::drawn(4));
            let rules = Rules::default().with_policy(builder.build().unwrap());
            let game = Game::with(rules.with_placeholder_prefix(prefix));
            let (names, conn) = (&game.names, &mut game.connect());

            assert_eq!(size(&game.create(1, name).new_name.unwrap()), 15);
            assert_eq!(code(game.claim(&game.newcomer(2), &format!("{name}1"))), "too_long");

            let guest = names.create_unnamed(conn, &game.newcomer(3), &request()).unwrap();
            let placeholder = guest.into_inner().new_name.unwrap();
            assert!(size(&placeholder) <= 15, "{placeholder}");

            let suggestions = names.suggest(conn, &game.world, name, 5).unwrap();
            assert!(!suggestions.is_empty());
            assert!(suggestions.iter().all(|it| size(it.display()) + "#0000".len() <= 15));
        }
    }
}
