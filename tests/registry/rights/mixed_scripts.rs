//! What an impostor could do where scripts may be mixed.

use name_registry::name::Permission;

use crate::game::*;

#[test]
fn a_word_cannot_be_swapped_for_its_twin_in_the_other_script() {
    let policy = NamePolicy::builder().mixed_scripts(Permission::Allowed).build().unwrap();
    let game = Game::with(Rules::default().with_policy(policy));
    let impostors = [
        ("Dark Ace", "Dark \u{410}\u{441}\u{435}"),
        // Capitals have other twins than small letters, so these have no key in common.
        ("Dark Kim", "Dark \u{41A}\u{406}\u{41C}"),
        ("Big Tim", "BIG \u{3A4}\u{399}\u{39C}"),
        ("xXMikeXx", "xX\u{41C}\u{406}\u{41A}\u{435}Xx"),
        ("Иван Нева", "Иван HEBA"),
        ("Иван Ветров", "Иван BETP0B"),
        ("Артём Тёма", "Артём TËMA"),
    ];
    for ((victim, impostor), id) in impostors.into_iter().zip(1..) {
        assert_eq!(game.check(impostor), None, "{impostor}");
        game.create(id, victim);
        assert_eq!(code(game.claim(&game.newcomer(99), impostor)), "taken", "{impostor}");
    }
    for (name, id) in ["Вася", "DJ Вася", "xXВасяXx", "DJ Vasya", "Dark Ким"].into_iter().zip(20..)
    {
        game.create(id, name);
    }
}
