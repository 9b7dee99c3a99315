//! The names to measure on, sorted into sets by script.

use std::{env, fs};

/// Model-written, for when `NAMES_FILE` is not set.
const BUILT_IN: &str = "\
    Arin,DarkKnight,xX_Sniper_Xx,Maria,Illidan,Storm Bringer,bob99,O'Neil,Moonwhisper,TANK,Jean-Luc,\
    Kim,Thunderfury,lucky7,Night Watch,Emma,Wolfgang,NoScope360,Zed,Anastasia,\
    검은기사,별빛,김민준,하늘바라기,용사99,달,Dark기사,불꽃남자,서연,바람의나라,초코우유,전설의검,ㅋㅋ루삥뽕,새벽,\
    さくら,ガンダム,田中,ゆうき,カイト,山本太郎,ルーク,黒の剣士,ひなた,ドラゴン,佐々木,ミカ,あおい,勇者ロト,\
    Иван,Мария,Тёмный Рыцарь,Волк,Александр,Олексій,Снайпер77,Кузнецова,Богатырь,Ярослав,Љубица,Тень,\
    José,Zoë,Müller,Nguyễn Văn,Łukasz,Işık,François,Þórður,Dvořák,Søren,Straße,João,Ștefan,Kārlis,\
    अर्जुन,प्रिया,लक्ष्मी,রাহুল,সৌরভ,கார்த்திக்,தமிழ்,ਸਿੰਘ,પાર્થ,ಕಿರಣ್,శ్రీను,සුනිල්,น้ำฝน,สมชาย";

pub const SETS: [&str; 6] = ["ascii", "hangul", "japanese", "cyrillic", "latin", "indic"];

/// Every name of `NAMES_FILE` (lines of `locale<TAB>name`), or else the built-in sample. They are
/// shuffled, since sorted names would let the processor predict what players will not.
pub fn names() -> Vec<(&'static str, String)> {
    let file = env::var_os("NAMES_FILE")
        .map(|path| fs::read_to_string(path).expect("NAMES_FILE is a readable UTF-8 file"));
    let rows: Vec<(&str, &str)> = match &file {
        Some(text) => text.lines().filter_map(|line| line.split_once('\t')).collect(),
        None => BUILT_IN.split(',').map(|name| ("ja", name)).collect(),
    };
    let sorted = rows.into_iter().filter_map(|(locale, name)| Some((set_of(locale, name)?, name)));
    let mut names: Vec<_> = sorted.collect();
    fastrand::Rng::with_seed(1).shuffle(&mut names);
    names.into_iter().map(|(set, name)| (set, name.to_owned())).collect()
}

/// The first character outside ASCII decides. Thai counts as Indic: it has the same kind of marks.
fn set_of(locale: &str, name: &str) -> Option<&'static str> {
    let Some(character) = name.chars().find(|c| !c.is_ascii()) else {
        return Some("ascii");
    };
    match character {
        '\u{C0}'..='\u{2FF}' | '\u{1E00}'..='\u{1EFF}' => Some("latin"),
        '\u{400}'..='\u{52F}' => Some("cyrillic"),
        '\u{900}'..='\u{E7F}' => Some("indic"),
        '\u{3131}'..='\u{318E}' | '\u{AC00}'..='\u{D7A3}' => Some("hangul"),
        '\u{3005}'..='\u{30FF}' | '\u{4E00}'..='\u{9FFF}' if locale.starts_with("ja") => {
            Some("japanese")
        }
        _ => None,
    }
}
