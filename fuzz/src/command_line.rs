//! Holds guard's reading of a CLI's arguments against a plain model of the CLIs' own.

use terraform_provider_guard::fuzzing::command_line::{CommandLine, Flag, Goal};

const WITH_VALUE: [&str; 8] =
    ["var", "var-file", "target", "replace", "backup", "state", "state-out", "lock-timeout"];
const SWITCHES: [&str; 5] = ["destroy", "refresh-only", "refresh", "auto-approve", "input"];

/// The first line is `TF_CLI_ARGS`, and each other line a word after `apply`.
pub fn command_line(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.split('\n').map(str::to_owned);
    let environment = lines.next().unwrap_or_default();
    let words = Vec::from_iter(["apply".to_owned()].into_iter().chain(lines));
    let read =
        CommandLine::read(&words, |name| (name == "TF_CLI_ARGS").then(|| environment.clone()));
    let Ok(CommandLine::Planning(planning)) = read else { return };
    planning.shown("terraform");

    // What guard passes on reads the same again.
    let again = Vec::from_iter(
        ["apply".to_owned()].into_iter().chain(planning.flags.iter().map(Flag::word)),
    );
    match CommandLine::read(&again, |_| None) {
        Ok(CommandLine::Planning(again)) => assert_eq!(again.flags, planning.flags),
        other => assert_eq!(other, Ok(CommandLine::Other(None))),
    }

    if let Some((flags, file)) = as_the_cli_reads(&words[1..]).filter(|_| environment.is_empty()) {
        assert_eq!(planning.goal, file.map_or(Goal::Apply, Goal::ApplySaved));
        let ours = planning.flags.iter().filter(|flag| flag.name != "no-color");
        assert_eq!(Vec::from_iter(ours.cloned()), flags);
    }
}

/// Nothing if it would refuse them.
fn as_the_cli_reads(words: &[String]) -> Option<(Vec<Flag>, Option<String>)> {
    let mut words = words.iter().filter(|word| *word != "-no-color").peekable();
    let mut flags = Vec::new();
    while let Some(word) = words.next_if(|word| word.len() > 1 && word.starts_with('-')) {
        if word == "--" {
            break;
        }
        let mut parts = word[1..].strip_prefix('-').unwrap_or(&word[1..]).splitn(2, '=');
        let (name, mut value) = (parts.next()?, parts.next().map(str::to_owned));
        match WITH_VALUE.contains(&name) {
            true if value.is_none() => value = Some(words.next()?.clone()),
            false if !SWITCHES.contains(&name) => return None,
            _ => {}
        }
        flags.push(Flag { name: name.to_owned(), value });
    }
    let file = words.next().cloned().filter(|file| !file.is_empty());
    words.next().is_none().then_some((flags, file))
}
