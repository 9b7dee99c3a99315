//! Connecting, and finding out which namespaces a database has.

use diesel::prelude::*;
use name_registry::schema::current_names;
use name_registry::{MAX_LIST_LENGTH, Namespace, NamespaceState, Page, PgNameRegistry};

use crate::failure::{Exit, Failure, Result};
use crate::output::{SAMPLE_SIZE, joined};
use crate::passwords;

/// Without a limit, a host that does not answer holds a command up for minutes.
const CONNECT_TIMEOUT: &str = "connect_timeout=10";

pub fn connect(url: &str) -> Result<PgConnection> {
    let separator = match url.rsplit('@').next() {
        _ if !url.contains("://") => ' ',
        Some(rest) if rest.contains('?') => '&',
        _ => '?',
    };
    let url = url.trim();
    let has_timeout =
        url.contains("connect_timeout") || std::env::var_os("PGCONNECT_TIMEOUT").is_some();
    let limited =
        if has_timeout { url.to_owned() } else { format!("{url}{separator}{CONNECT_TIMEOUT}") };

    PgConnection::establish(&limited).map_err(|error| {
        let reason = if passwords::could_be_misread(url) {
            "the reason is not shown, since it could show a part of the password. Put the password in \
             PGPASSWORD, or percent-encode characters such as @, / and % in it"
                .to_owned()
        } else {
            passwords::hide(error.to_string().trim_end(), url)
        };
        Failure::new(Exit::Failure, "no_connection", format!("cannot connect to the database: {reason}"))
    })
}

/// For the calls whose answers no rule can change.
pub fn any_rules() -> PgNameRegistry {
    PgNameRegistry::default()
}

/// Reads a list to its end. `read` is given the last item so far.
pub fn all_pages<T>(
    mut read: impl FnMut(Option<&T>) -> name_registry::Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    loop {
        let page = read(items.last())?;
        let is_last = page.len() < MAX_LIST_LENGTH;
        items.extend(page);
        if is_last {
            return Ok(items);
        }
    }
}

pub fn page_after<Cursor>(last: Option<Cursor>) -> Page<Cursor> {
    last.map_or(Page::first(MAX_LIST_LENGTH), |last| Page::after(last, MAX_LIST_LENGTH))
}

pub fn namespaces(conn: &mut PgConnection) -> Result<Vec<Namespace>> {
    all_pages(|last| any_rules().namespaces(conn, page_after(last)))
}

/// Those that were asked for, or all if none was.
pub fn chosen_namespaces(conn: &mut PgConnection, asked: &[Namespace]) -> Result<Vec<Namespace>> {
    asked.iter().try_for_each(|namespace| require_known(conn, namespace))?;
    if asked.is_empty() { namespaces(conn) } else { Ok(asked.to_vec()) }
}

pub fn state(conn: &mut PgConnection, namespace: &Namespace) -> Result<NamespaceState> {
    Ok(any_rules().health(conn, namespace)?.state)
}

/// To the library a misspelt namespace is a new world, in which every name is free.
pub fn require_known(conn: &mut PgConnection, namespace: &Namespace) -> Result {
    match nearest_if_new(conn, namespace)? {
        None => Ok(()),
        Some(nearest) => Err(Failure::usage(
            "unknown_namespace",
            format!("this database has no namespace {namespace}. {nearest}"),
        )),
    }
}

/// For a namespace that the database does not have, a sentence that names the most similar ones.
pub fn nearest_if_new(conn: &mut PgConnection, namespace: &Namespace) -> Result<Option<String>> {
    if state(conn, namespace)? != NamespaceState::Unknown {
        return Ok(None);
    }
    let mut known = namespaces(conn)?;
    let typed = namespace.as_str().to_lowercase();
    known.sort_by_cached_key(|it| strsim::damerau_levenshtein(&it.as_str().to_lowercase(), &typed));
    Ok(Some(match &known[..known.len().min(3)] {
        [] => "It has no namespace at all yet.".to_owned(),
        [only] => format!("The nearest is {only}."),
        nearest => format!("The nearest are {}.", joined(nearest)),
    }))
}

/// How many current names a namespace has, and the first few with their owners.
pub fn census(
    conn: &mut PgConnection,
    namespace: &Namespace,
) -> Result<(u64, Vec<(String, String)>)> {
    let names = current_names::table.filter(current_names::namespace.eq(namespace.as_str()));
    let count: i64 = names.count().get_result(conn)?;
    let sample =
        names.select((current_names::owner, current_names::name)).limit(SAMPLE_SIZE.into());
    Ok((count.unsigned_abs(), sample.load(conn)?))
}
