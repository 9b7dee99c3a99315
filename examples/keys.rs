//! Shows what the default policy makes of each name on standard input, one line for each:
//!
//! ```text
//! ok<TAB>display<TAB>name_key<TAB>look_key
//! refused<TAB>code<TAB>message
//! ```
//!
//! Try `printf 'BOB\nB0B\n<b>\n' | cargo run --example keys`.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::process::ExitCode;

use name_registry::name::{MAX_NAME_BYTES, NameError, NamePolicy};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// Enough for the longest name with a byte order mark and CRLF. The rest of a line is not kept.
const MAX_LINE_BYTES: usize = BYTE_ORDER_MARK.len() + MAX_NAME_BYTES + 2;

fn main() -> ExitCode {
    match print_keys(io::stdin().lock(), io::stdout().lock()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("keys: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn print_keys(mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let policy = NamePolicy::default();
    loop {
        let mut line = Vec::new();
        let mut limited = input.by_ref().take(MAX_LINE_BYTES as u64);
        if limited.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let parsed = if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Err(NameError::TooManyBytes)
        } else if let Ok(text) = str::from_utf8(&line) {
            policy.parse(text.trim_start_matches(BYTE_ORDER_MARK).trim_end_matches(['\r', '\n']))
        } else {
            writeln!(output, "refused\tnot_utf8\tthe line is not UTF-8; save the input as UTF-8")?;
            continue;
        };
        match parsed {
            Ok(name) => writeln!(output, "ok\t{name}\t{}\t{}", name.name_key(), name.look_key()),
            Err(refusal) => writeln!(output, "refused\t{}\t{refusal}", refusal.code()),
        }?;
    }
}
