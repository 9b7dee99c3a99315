//! Generates each character's kind, flags and scripts. The default repertoire is defined here.

use std::collections::{HashMap, HashSet};

use super::{array, intern, ucd};
use crate::name::script::{Script, ScriptSet};
use crate::name::unicode::{Kind, Properties};

const UNLISTED_SCRIPT: ScriptSet = ScriptSet(1 << 31);

/// Letters and symbols by category that fonts draw as nothing: the blank braille pattern, the
/// object replacement character, two blank hieroglyphs, the Khitan filler and the null notehead.
const BLANKS: [u32; 6] = [0x2800, 0xFFFC, 0x1_3441, 0x1_3442, 0x1_6FE4, 0x1_D159];

/// Everyday letters that `Identifier_Status` leaves out only because NFKC changes them: Hangul
/// jamo, Armenian և, Thai and Lao am, and the half-width sound marks.
fn is_everyday_letter(code_point: u32) -> bool {
    matches!(code_point, 0x3131..=0x3163 | 0x0587 | 0x0E33 | 0x0EB3 | 0xFF9E | 0xFF9F)
}

/// What `Identifier_Status` leaves out though CLDR has it among a living language's main letters, with
/// the capitals; and the ordinal signs of `Mª` and `Nº`.
const MAIN_LETTERS: &str = "ƒƑƙƘƴƳǂǝƎɓƁɔƆɖƉɗƊɛƐɣƔɨƗɩƖɲƝʉɄʊƱʋƲʷꞌꞋªº\
    \u{5B7}\u{5B8}\u{5BC}\u{5BF}\u{5C2}\u{659}\u{65B}\u{951}\u{952}\u{DDF}ໜໝ\u{F77}\u{F79}\
    \u{1DC6}\u{1DC7}ꧠꧣꧤ\u{A9E5}";

/// Symbols by category that spell part of a word in their script: the Hebrew geresh and gershayim,
/// a Bengali sign and three of Myanmar.
const WORD_SYMBOLS: [u32; 6] = [0x5F3, 0x5F4, 0x9FA, 0x104F, 0x109E, 0x109F];

/// The Han zero is a number by category, and is written as any other Han character.
const HAN_ZERO: u32 = 0x3007;

pub(super) fn source() -> String {
    let data = Data::read();
    let (mut distinct, mut runs, mut previous) = (Vec::new(), Vec::new(), None);
    for code_point in 0..=u32::from(char::MAX) {
        let properties = data.properties(code_point);
        if previous.replace(properties) != Some(properties) {
            runs.push(format!("(0x{code_point:X}, {})", intern(&mut distinct, properties)));
        }
    }
    let distinct: Vec<_> = distinct.into_iter().map(literal).collect();
    [
        "use crate::name::script::ScriptSet;\nuse crate::name::unicode::{Kind, Properties};\n",
        &array(
            "Every combination of properties that occurs.",
            "DISTINCT",
            "Properties",
            &distinct,
            1,
        ),
        &array(
            "The first code point of each run of equal properties, and their index in `DISTINCT`.",
            "RUNS",
            "(u32, u8)",
            &runs,
            8,
        ),
    ]
    .join("\n")
}

fn literal(Properties { kind, flags, scripts }: Properties) -> String {
    format!(
        "Properties {{ kind: Kind::{kind:?}, flags: {flags:#07b}, scripts: ScriptSet({:#010x}) }}",
        scripts.0
    )
}

struct Data {
    /// The rows of UnicodeData.txt, and the row of each assigned code point.
    rows: Vec<Vec<String>>,
    row_of: HashMap<u32, usize>,
    scripts: HashMap<u32, ScriptSet>,
    ignorable: HashSet<u32>,
    allowed: HashSet<u32>,
}

impl Data {
    fn read() -> Self {
        let rows = ucd::rows("UnicodeData.txt");
        let mut row_of = HashMap::new();
        for (index, row) in rows.iter().enumerate() {
            let first = if row[1].ends_with("Last>") { &rows[index - 1] } else { row };
            let code_points = ucd::code_point(&first[0])..=ucd::code_point(&row[0]);
            row_of.extend(code_points.map(|code_point| (code_point, index)));
        }
        Self {
            rows,
            row_of,
            scripts: read_scripts(),
            ignorable: having("DerivedCoreProperties.txt", "Default_Ignorable_Code_Point"),
            allowed: having("IdentifierStatus.txt", "Allowed"),
        }
    }

    fn properties(&self, code_point: u32) -> Properties {
        let flag_if = |condition: bool, flag: u8| if condition { flag } else { 0 };
        let ignorable = flag_if(self.ignorable.contains(&code_point), Properties::IGNORABLE);
        let Some(row) = self.row(code_point) else {
            return Properties {
                kind: Kind::Unassigned,
                flags: ignorable,
                scripts: ScriptSet::EMPTY,
            };
        };
        let (category, decomposition) = (row[2].as_str(), row[5].as_str());
        let kind = match category.as_bytes() {
            _ if matches!(code_point, 0x9..=0xD | 0x85) => Kind::WhiteSpace,
            [b'Z', _] => Kind::WhiteSpace,
            _ if ignorable != 0 || BLANKS.contains(&code_point) => Kind::Invisible,
            [b'C', _] => Kind::Invisible,
            _ if code_point == HAN_ZERO => Kind::Letter,
            [b'L', _] => Kind::Letter,
            [b'M', _] => Kind::Mark,
            b"Nd" => Kind::Digit,
            _ => Kind::Symbol,
        };
        let mut scripts = self.scripts.get(&code_point).copied().unwrap_or(ScriptSet::EMPTY);
        if code_point < 0x80 && kind == Kind::Letter {
            scripts = scripts.or(ScriptSet::of(Script::Ascii));
        }

        let usual_width = ["<wide> ", "<narrow> "]
            .iter()
            .find_map(|tag| decomposition.strip_prefix(tag))
            .map(ucd::code_point);
        let recommended = matches!(kind, Kind::Letter | Kind::Mark | Kind::Digit)
            && category != "Me"
            && (self.is_listed(code_point) || usual_width.is_some_and(|it| self.is_listed(it)));
        let recommended = recommended || WORD_SYMBOLS.contains(&code_point);
        let syllable = self.is_syllable(code_point);
        let east_asian = kind == Kind::Letter
            && !scripts.contains(Script::Latin)
            && !scripts.is_empty()
            && !scripts.writings().and(ScriptSet::EAST_ASIAN).is_empty();
        let wide = decomposition.starts_with("<wide>")
            || east_asian && !decomposition.starts_with("<narrow>");
        let jamo = kind == Kind::Letter && scripts.contains(Script::Hangul) && !syllable;
        let flags = ignorable
            | flag_if(recommended, Properties::RECOMMENDED)
            | flag_if(wide, Properties::WIDE)
            | flag_if(syllable, Properties::SYLLABLE)
            | flag_if(jamo, Properties::JAMO);
        Properties { kind, flags, scripts }
    }

    fn row(&self, code_point: u32) -> Option<&[String]> {
        self.row_of.get(&code_point).map(|&index| self.rows[index].as_slice())
    }

    fn is_listed(&self, code_point: u32) -> bool {
        self.allowed.contains(&code_point)
            || self.is_syllable(code_point)
            || is_everyday_letter(code_point)
            || MAIN_LETTERS.chars().any(|letter| u32::from(letter) == code_point)
    }

    fn is_syllable(&self, code_point: u32) -> bool {
        let prefixes = ["<CJK Ideograph", "CJK COMPATIBILITY IDEOGRAPH", "<Hangul Syllable"];
        self.row(code_point)
            .is_some_and(|row| prefixes.iter().any(|prefix| row[1].starts_with(prefix)))
    }
}

fn having(file: &str, property: &str) -> HashSet<u32> {
    let rows = ucd::rows(file);
    let listed = rows.iter().filter(|row| row[1] == property);
    listed.flat_map(|row| ucd::range(&row[0])).collect()
}

/// `Script_Extensions`, which defaults to `Script`.
fn read_scripts() -> HashMap<u32, ScriptSet> {
    let set_of = |code: &str| match code {
        "Zyyy" | "Zinh" => ScriptSet::EMPTY,
        _ => Script::from_code(code).map_or(UNLISTED_SCRIPT, ScriptSet::of),
    };
    let by_long_name: HashMap<String, ScriptSet> = ucd::rows("PropertyValueAliases.txt")
        .iter()
        .filter(|row| row[0] == "sc")
        .map(|row| (row[2].clone(), set_of(&row[1])))
        .collect();
    let mut scripts = HashMap::new();
    for row in ucd::rows("Scripts.txt") {
        let set = by_long_name[&row[1]];
        scripts.extend(ucd::range(&row[0]).map(|code_point| (code_point, set)));
    }
    for row in ucd::rows("ScriptExtensions.txt") {
        let set = row[1].split(' ').map(set_of).fold(ScriptSet::EMPTY, ScriptSet::or);
        scripts.extend(ucd::range(&row[0]).map(|code_point| (code_point, set)));
    }
    scripts
}
