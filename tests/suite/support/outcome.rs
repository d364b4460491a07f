//! What a command did, with assertions that show all of it when they fail.

use std::process::Command;

use serde_json::Value;

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|e| panic!("{command:?}: {e}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(all.contains(text), "no {text:?} in:\n{all}");
        self
    }

    /// One field of every finding in `--format json`.
    #[track_caller]
    pub fn each(&self, field: &str) -> Vec<String> {
        let findings = self.json()["findings"].as_array().unwrap().clone();
        findings
            .iter()
            .map(|finding| {
                finding[field].as_str().map_or_else(|| finding[field].to_string(), str::to_owned)
            })
            .collect()
    }

    /// The first fix of this kind in `--format json`.
    #[track_caller]
    pub fn fix(&self, kind: &str) -> Value {
        let report = self.json();
        let findings = report["findings"].as_array().unwrap().iter();
        let mut fixes = findings.flat_map(|finding| finding["fixes"].as_array().unwrap());
        fixes
            .find(|fix| fix["kind"] == kind)
            .unwrap_or_else(|| panic!("no {kind}: {self:?}"))
            .clone()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|e| panic!("{e}: {self:?}"))
    }
}

/// A `plan`, `apply` or `validate`, read from its `-json` output.
#[derive(Debug, Default)]
pub struct Outcome {
    pub succeeded: bool,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    /// Such as `delete terraform_data.b[1]`, sorted, without moves and without the guards' own.
    pub changes: Vec<String>,
}

impl From<Ran> for Outcome {
    fn from(ran: Ran) -> Self {
        let mut outcome = Self { succeeded: ran.code == Some(0), ..Self::default() };
        if !ran.stderr.is_empty() {
            outcome.errors.push(ran.stderr.clone());
        }
        for event in serde_json::Deserializer::from_str(&ran.stdout).into_iter::<Value>() {
            let event = event.unwrap_or_else(|e| panic!("{e}: {ran:?}"));
            let listed = event["diagnostics"].as_array().into_iter().flatten();
            for diagnostic in listed.chain(event.get("diagnostic")) {
                let [severity, summary, detail, code] =
                    ["/severity", "/summary", "/detail", "/snippet/code"].map(|at| {
                        diagnostic.pointer(at).and_then(Value::as_str).unwrap_or_default()
                    });
                let list =
                    if severity == "error" { &mut outcome.errors } else { &mut outcome.warnings };
                list.push(format!("{summary}\nat: {}\n{detail}\n", code.trim()));
            }
            let change = &event["change"];
            if let (Some(action), Some(address)) =
                (change["action"].as_str(), change["resource"]["addr"].as_str())
                && event["type"] == "planned_change"
                && !["move", "noop", "read"].contains(&action)
                && !address.contains("guard_")
            {
                outcome.changes.push(format!("{action} {address}"));
            }
        }
        outcome.changes.sort();
        outcome
    }
}

// The `is_` methods assert, and chain.
#[allow(clippy::wrong_self_convention)]
impl Outcome {
    #[track_caller]
    pub fn passes(self) -> Self {
        assert!(self.succeeded && self.errors.is_empty(), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn is_silent(self) -> Self {
        assert!(self.warnings.is_empty(), "{}", self.text());
        self.passes()
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        assert!(!self.succeeded, "{self:?}");
        self
    }

    #[track_caller]
    pub fn is_refused_by(self, rules: &[&str]) -> Self {
        assert_eq!(rules_of(&self.errors), rules, "{}", self.text());
        self.fails()
    }

    #[track_caller]
    pub fn is_warned_by(self, rules: &[&str]) -> Self {
        assert_eq!(rules_of(&self.warnings), rules, "{}", self.text());
        self.passes()
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text().contains(text), "no {text:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn changes(self, expected: &[&str]) -> Self {
        assert_eq!(self.changes, expected, "{}", self.text());
        self.passes()
    }

    pub fn text(&self) -> String {
        [&self.errors[..], &self.warnings].concat().join("\n")
    }

    /// The indented paragraphs that begin with `start`, as a user would copy them.
    #[track_caller]
    pub fn paste(&self, start: &str) -> String {
        let text = self.text();
        let wanted = |paragraph: &&str| paragraph.starts_with(&format!("  {start}"));
        let found: Vec<&str> = text.split("\n\n").filter(wanted).collect();
        assert!(!found.is_empty(), "no {start:?} to paste in:\n{text}");
        found.join("\n") + "\n"
    }
}

fn rules_of(diagnostics: &[String]) -> Vec<&str> {
    let mut rules: Vec<&str> = diagnostics
        .iter()
        .map(|diagnostic| {
            diagnostic.rsplit("\nRule: ").next().unwrap().split(". Fingerprint").next().unwrap()
        })
        .collect();
    rules.sort();
    rules
}
