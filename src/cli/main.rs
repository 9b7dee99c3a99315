//! The program `name-registry`, for operators. It uses only the library's public API, so a host can do
//! whatever it does.

#![forbid(unsafe_code)]

mod arguments;
mod commands;
mod database;
mod failure;
mod options;
mod output;
mod passwords;
mod spreadsheet;

use std::process::ExitCode;

use clap::Parser;

use self::commands::Command;
use self::failure::{Exit, Failure};
use self::options::Options;
use self::output::Format;

const AFTER_HELP: &str = "\
A namespace is written scope:class, such as world-1:character, and an owner kind:id, such as character:1001.
Run `name-registry COMMAND --help` for a command's options and an example.

Exit codes:
  0  It succeeded.
  1  It was refused or not confirmed, or it found something that you should look at.
  2  The command line or a file is wrong, or the database has never had that namespace.
  3  It failed, as when the database cannot be reached.";

/// Looks after the names of a live game.
#[derive(Parser)]
#[command(name = "name-registry", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of every command")]
    options: Options,
}

fn main() -> ExitCode {
    let exit = match Arguments::try_parse() {
        Ok(Arguments { command, options }) => command
            .run(&options)
            .and_then(|answer| answer.print(options.format()))
            .unwrap_or_else(|failure| failure.print(options.format())),
        Err(help) if !help.use_stderr() => {
            help.print().ok();
            Exit::Success
        }
        Err(error) => {
            let wants_json = std::env::args_os().any(|argument| argument == "--json");
            Failure::from(error).print(if wants_json { Format::Json } else { Format::Text })
        }
    };
    ExitCode::from(exit as u8)
}
