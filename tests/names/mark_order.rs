//! Thai and Lao marks look the same in any order, so a player must type the usual one.

use name_registry::name::NamePolicy;

use crate::support::assert_outcomes;

#[test]
fn the_usual_order_is_accepted() {
    let names = "น้ำฝน,น\u{E49}\u{E4D}าฝน,พี่หมี,ศักดิ์,พันธุ์,รุ่ง,ร\u{E48}\u{E38}ง,ก็ดี,ນ້ຳຝົນ,ບໍ່ແກ້ວ,ເຫຼົ້າ,ຫຼຸ້ຍ";
    for name in names.split(',') {
        assert_outcomes(&NamePolicy::default(), &[(name, "ok")]);
    }
}

#[test]
fn any_other_order_is_refused_at_its_first_mark() {
    for name in [
        "น\u{E4D}\u{E49}าฝน",
        "นำ\u{E49}ฝน",
        "น\u{E4D}า\u{E49}ฝน",
        "พ\u{E48}\u{E35}หมี",
        "ด\u{E4C}\u{E34}",
        "ธ\u{E4C}\u{E38}",
        "ນ\u{ECD}\u{EC9}າຝົນ",
        "ບ\u{EC8}\u{ECD}",
        "ຫ\u{EBB}\u{EBC}\u{EC9}າ",
        "ຫ\u{EB8}\u{EBC}ຍ",
    ] {
        let error = NamePolicy::default().parse(name).unwrap_err();
        let position = error.character().unwrap().position;
        assert_eq!((error.code(), position), ("misplaced_mark", 2), "{name:?}");
    }
}
