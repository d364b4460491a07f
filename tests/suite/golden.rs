//! What scripts and stored approvals rely on, as an earlier release gave it: exit codes, JSON
//! reports and fingerprints. Wording is free to change, and fields may be added.
//!
//! Never regenerate the data. Edit a line by hand, and only where the old answer was wrong.

use std::collections::BTreeSet;
use std::process::Command;

use regex::Regex;
use serde_json::Value;

use crate::real_cli::state::frozen;
use crate::support::{GUARD, Outcome, Ran, Workspace, read, repository};

/// A paragraph of a transcript is `$ arguments`, `exit N`, and then in JSON the report without
/// its findings, and each finding on a line. Returns the commands.
fn replay(transcript: &str) -> Vec<String> {
    let text = read(repository(&format!("tests/fixtures/golden/{transcript}.txt")));
    let (mut commands, mut faults) = (Vec::new(), Vec::new());
    for paragraph in text.split("\n\n") {
        let mut lines = paragraph.lines();
        let command = lines.next().unwrap().strip_prefix("$ ").unwrap();
        let code = lines.next().unwrap().strip_prefix("exit ").unwrap().parse().unwrap();
        let ran = Ran::from(
            Command::new(GUARD)
                .current_dir(repository("tests/fixtures"))
                .env_clear()
                .args(command.split(' '))
                .arg("--format=json"),
        );
        let mut values = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
        if ran.code != Some(code) {
            faults.push(format!("{command}: exits {:?}, not {code}. {}", ran.code, ran.stderr));
        } else if let Some(mut report) = values.next() {
            report["findings"] = values.collect();
            faults.extend(differences(&format!("{command}: "), &report, Some(&ran.json())));
        }
        commands.push(command.to_owned());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    commands
}

/// Fields that only `actual` has are no difference.
fn differences(place: &str, pinned: &Value, actual: Option<&Value>) -> Vec<String> {
    match (pinned, actual) {
        (Value::Object(pinned), Some(Value::Object(actual))) => pinned
            .iter()
            .flat_map(|(key, value)| differences(&format!("{place}.{key}"), value, actual.get(key)))
            .collect(),
        (Value::Array(pinned), Some(Value::Array(actual))) if pinned.len() == actual.len() => {
            pinned
                .iter()
                .enumerate()
                .flat_map(|(at, value)| {
                    differences(&format!("{place}[{at}]"), value, actual.get(at))
                })
                .collect()
        }
        (_, Some(actual)) if actual == pinned => Vec::new(),
        (_, Some(actual)) => vec![format!("{place} is {actual}, not {pinned}")],
        (_, None) => vec![format!("{place} is missing")],
    }
}

#[test]
fn check_on_each_plan() {
    assert!(replay("plans").len() >= 90);
}

#[test]
fn check_with_options() {
    replay("options");
}

#[test]
fn diff() {
    replay("diff");
}

#[test]
fn lint() {
    replay("lint");
}

mod tools {
    use super::*;

    /// Runs on the real CLI.
    #[test]
    fn the_provider_prints_the_same_fingerprints() {
        let fingerprint = Regex::new("[ac]7[0-9a-f]{14}").unwrap();
        let mut printed = String::new();
        let mut note = |case: &str, outcome: Outcome| {
            let text = outcome.text();
            let found: BTreeSet<&str> =
                fingerprint.find_iter(&text).map(|at| at.as_str()).collect();
            let verdict = if outcome.succeeded { "passes" } else { "fails" };
            let words: Vec<&str> = [verdict].into_iter().chain(found).collect();
            printed += &format!("{case}: {}\n", words.join(" "));
        };

        let instances = frozen("instances-v0");
        note("guard_instances guard_removed", instances.plan_with(&["-destroy"], &[]));
        for (rule, owners) in [
            ("index_shift", r#"-var=owners=["alice", "carol"]"#),
            ("destroy", r#"-var=owners=["alice", "bob"]"#),
        ] {
            note(&format!("guard_instances {rule}"), instances.plan_with(&[owners], &[]));
        }

        let others = Workspace::new();
        others.copy("tests/fixtures/golden/provider").init();
        for guard in
            ["guard_keys.missing", "guard_keys.invalid", "guard_keys.few", "guard_lint.this"]
        {
            note(guard, others.plan_with(&[&format!("-target={guard}")], &[]));
        }

        let pinned = read(repository("tests/fixtures/golden/provider.txt"));
        assert!(printed == pinned, "printed:\n{printed}\npinned:\n{pinned}");
    }
}
