//! Helpers that several topics share.

use name_registry::name::NamePolicy;

#[derive(Debug, PartialEq)]
pub enum Relation {
    /// One name key.
    Same,
    /// Two name keys and one look key.
    Twin,
    Distinct,
}

#[track_caller]
pub fn relation(policy: &NamePolicy, a: &str, b: &str) -> Relation {
    let (a, b) = (policy.parse(a).unwrap(), policy.parse(b).unwrap());
    if a.name_key() == b.name_key() {
        Relation::Same
    } else if a.look_key() == b.look_key() {
        Relation::Twin
    } else {
        Relation::Distinct
    }
}

#[track_caller]
pub fn refusal(policy: &NamePolicy, input: &str) -> &'static str {
    policy.parse(input).unwrap_err().code()
}
