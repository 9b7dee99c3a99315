//! Every public call, made once and measured. The test of query plans and the benchmark share this list.

#![allow(dead_code, reason = "each program that shares this folder uses a part of it")]

mod calls;
mod lists;
pub mod meter;
pub mod scene;

pub use self::calls::every_call;
pub use self::lists::every_list_call;

/// Far less than a scan of any table.
pub const MOST_ROWS_READ: i64 = 400;

/// The calls that the list leaves out, and why.
pub const LEFT_OUT: [(&str, &str); 8] = [
    ("audit", "It reads a whole namespace. The case `jobs` times it."),
    ("sweep", "It goes through every namespace. The case `upkeep` times it."),
    ("begin_move", "It copies a whole namespace. The benchmark `import` times it."),
    ("finish_move", "It deletes a whole namespace. The benchmark `import` times it."),
    ("abandon_move", "It deletes a whole copy, in the steps of `finish_move`."),
    ("wipe", "It deletes a whole namespace, in the steps of `finish_move`."),
    ("pass_time", "It is for tests, and rewrites a whole namespace."),
    ("mark_test_database", "It is for tests, and takes only an empty database."),
];

/// The case of a claim that finds all tags in use. It alone may read more, since it must see each tag.
pub const NO_FREE_TAG: &str = "no free tag";
