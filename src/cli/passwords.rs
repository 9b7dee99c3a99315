//! Keeping passwords out of messages. Both libpq and clap repeat what they could not read.

/// The starts of the keywords that can follow a password in a connection string.
const KEYWORDS: [&str; 9] =
    ["host", "port", "dbname", "user", "ssl", "connect_", "application_", "options", "target_"];

/// A password as the operator may have meant it, which can be more than libpq takes.
struct Password<'a> {
    /// Its `:` or its keyword, with the `=`.
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

/// That in `user:password@host`, even with a `;` for the `:`, and that in `password=…`.
fn find(url: &str) -> impl Iterator<Item = Password<'_>> {
    let authority = url.split_once("://").map_or(url, |(_, rest)| rest);
    let in_authority = authority
        .rsplit_once('@')
        .and_then(|(user, _)| user.split_at_checked(user.find([':', ';'])?));
    let in_authority =
        in_authority.map(|(_, rest)| Password { before: &rest[..1], text: &rest[1..], after: "@" });

    let after_keywords = url.match_indices("password").filter_map(|(at, keyword)| {
        let rest = url[at + keyword.len()..].trim_start().strip_prefix('=')?.trim_start();
        let is_end =
            |at: &usize| KEYWORDS.iter().any(|keyword| rest[at + 1..].starts_with(keyword));
        let end = rest.match_indices([' ', '&']).map(|(at, _)| at).find(is_end);
        let text = rest[..end.unwrap_or(rest.len())].trim_end();
        Some(Password { before: &url[at..url.len() - rest.len()], text, after: "" })
    });
    in_authority.into_iter().chain(after_keywords)
}

/// Whether libpq might take a part of the password for a host, a port or a keyword, and so name it in an error.
pub fn could_be_misread(url: &str) -> bool {
    let starts_with_escape = |rest: &str| {
        rest.get(..2).is_some_and(|hex| hex != "00" && hex.bytes().all(|it| it.is_ascii_hexdigit()))
    };
    find(url).any(|Password { before, text, .. }| {
        let has_bad_escape = !text.split('%').skip(1).all(starts_with_escape);
        let quoted = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        match (before, quoted) {
            (";", _) => true,
            (":", _) => text.contains(['@', '/', ' ']) || has_bad_escape,
            _ if url.contains("://") => text.contains(['@', '&', ' ']) || has_bad_escape,
            (_, Some(quoted)) => quoted.contains('\''),
            (_, None) => text.contains([' ', '\'']),
        }
    })
}

pub fn hide(message: &str, url: &str) -> String {
    find(url).fold(message.to_owned(), |message, Password { before, text, after }| {
        message.replace(&format!("{before}{text}{after}"), &format!("{before}***{after}"))
    })
}

/// For a URL that was typed in the wrong place, such as where a namespace belongs.
pub fn hide_those_in_arguments(message: &str) -> String {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let urls =
        arguments.filter(|it| ["postgres", "://", "password"].iter().any(|sign| it.contains(sign)));
    urls.fold(message.to_owned(), |message, url| hide(&message, &url))
}
