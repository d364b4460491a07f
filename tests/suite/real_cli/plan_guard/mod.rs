//! Estates and edits under `guard_plan`. Each plan gets a stated verdict, which is `check`'s too.

mod approvals;
mod losses;
mod marks;
mod places;
mod quiet;
mod random;
mod repairs;
mod secrets;
#[cfg(unix)]
mod terragrunt;
mod values;

use crate::support::{Outcome, Ran, Workspace, undated};

const BLOCK: &str = "resource \"guard_plan\" \"this\" {}\n";
const HOLDS_DATA: &str = "protect = ['terraform_data']\n";
const DATABASES: &str = "protect = ['*terraform_data.db*']\n";
const UNJUDGED: (&str, &str) = ("GUARD_LOOK_AHEAD", "0");
const NOTHING: &[&str] = &[];

/// Someone else's module, with no outputs.
const THEIRS: &str = r#"
variable "name" {}
variable "engine" { default = "one" }
variable "note" { default = "" }
variable "create" { default = true }
resource "terraform_data" "db" {
  count            = var.create ? 1 : 0
  input            = { name = var.name, note = var.note }
  triggers_replace = var.engine
}
"#;

const OURS: &str = r#"
resource "terraform_data" "db" { triggers_replace = "one" }
module "inner" {
  source = "THEIRS"
  name   = "inner"
}
"#;

/// Has the block and these settings, and is not yet initialised.
fn guarded(settings: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("guard.tf", BLOCK).write(".guard.toml", settings);
    workspace
}

/// `main` may call a downloaded module as `THEIRS`, and a local one as `./ours`.
fn write_estate<'a>(workspace: &'a Workspace, main: &str) -> &'a Workspace {
    workspace.write("../theirs/main.tf", THEIRS).commit("../theirs");
    let theirs = workspace.path("../theirs").canonicalize().unwrap();
    for (file, code) in [("main.tf", main), ("ours/main.tf", OURS)] {
        workspace.write(file, code.replace("THEIRS", &format!("git::file://{}", theirs.display())));
    }
    workspace
}

fn applied(settings: &str, main: &str) -> Workspace {
    let workspace = guarded(settings);
    write_estate(&workspace, main).init().apply_unjudged();
    workspace
}

/// A `terraform_remote_state`, the one data source that needs no provider. It reads `other.json`.
const OTHER: &str = r#"
data "terraform_remote_state" "other" {
  backend   = "local"
  config    = { path = "other.json" }
  workspace = "default"
}
"#;

/// A state whose output `names` is this list.
fn other_state(names: &str) -> String {
    format!(
        r#"{{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "x", "resources": [],
            "outputs": {{"names": {{"value": {names}, "type": ["list", "string"]}}}}}}"#
    )
}

/// The one error that names the address.
#[track_caller]
fn error_about<'a>(refusal: &'a Outcome, address: &str) -> &'a str {
    let found: Vec<&String> =
        refusal.errors.iter().filter(|error| error.contains(address)).collect();
    assert_eq!(found.len(), 1, "errors about {address} in:\n{}", refusal.text());
    found[0]
}

/// A test's shell knows the CLI under test as `terraform`.
fn on_any_cli(text: &str) -> String {
    text.replace("-- tofu ", "-- terraform ")
}

/// For a snapshot: without its date, or its fingerprint, which is made from random ids.
#[track_caller]
fn steady_error(refusal: &Outcome, address: &str) -> String {
    let (error, _) = error_about(refusal, address).rsplit_once(" Fingerprint:").unwrap();
    on_any_cli(&undated(error))
}

/// Such as `error index_shift a7f3cc6c1734b592`, sorted. The CLI's own warnings are left out.
fn verdict_of(plan: &Outcome) -> Vec<String> {
    let mut verdict = Vec::new();
    for (severity, diagnostics) in [("error", &plan.errors), ("warning", &plan.warnings)] {
        for diagnostic in diagnostics {
            match diagnostic.rsplit_once("\nRule: ") {
                Some((_, end)) => {
                    let end = end.trim().replace(". Fingerprint:", "");
                    verdict.push(format!("{severity} {end}"));
                }
                None => assert_eq!(severity, "warning", "{diagnostic}"),
            }
        }
    }
    verdict.sort();
    verdict
}

/// Asserts that the findings are these, in any order. Each is given by its start.
#[track_caller]
fn assert_findings(found: &[String], expected: &[impl AsRef<str>], plan: &Outcome) {
    let mut left = found.to_vec();
    for start in expected.iter().map(AsRef::as_ref) {
        let at = left.iter().position(|finding| finding.starts_with(start));
        left.remove(at.unwrap_or_else(|| panic!("no {start:?} in {found:#?}\n{}", plan.text())));
    }
    assert!(left.is_empty(), "also {left:#?}\n{}", plan.text());
}

impl Workspace {
    /// Sets an estate up at the cost of one plan.
    #[track_caller]
    fn apply_unjudged(&self) -> &Self {
        let mut apply = self.command(&["apply", "-no-color", "-auto-approve"]);
        Ran::from(apply.envs([UNJUDGED])).exits(0);
        self
    }

    /// Plans, and asserts that `check` gives that plan the same verdict. Returns the findings too:
    /// `RULE ADDRESS` for an error, and `warning RULE ADDRESS`. It leaves the plan as `tfplan`,
    /// even if it was refused.
    #[track_caller]
    fn plan_and_check(&self, flags: &[&str], variables: &[(&str, &str)]) -> (Outcome, Vec<String>) {
        let plan = self.plan_with(flags, variables);
        let verdict = verdict_of(&plan);
        if !plan.succeeded {
            self.plan_with(flags, &[variables, &[UNJUDGED]].concat()).passes();
        }
        let check = self.guard(&["check", "tfplan", "--format=json", "--cli", self.cli()]);
        let [severities, rules, fingerprints, addresses] =
            ["severity", "rule", "fingerprint", "address"].map(|field| check.each(field));
        let (mut checked, mut findings) = (Vec::new(), Vec::new());
        for (at, severity) in severities.iter().enumerate() {
            checked.push(format!("{severity} {} {}", rules[at], fingerprints[at]));
            let prefix = if severity == "error" { "" } else { "warning " };
            findings.push(format!("{prefix}{} {}", rules[at], addresses[at]));
        }
        checked.sort();
        assert_eq!(verdict, checked, "{}\n{}", plan.text(), check.stdout);
        check.exits(i32::from(!plan.succeeded));
        (plan, findings)
    }

    /// Both `guard_plan` and `check` find exactly these.
    #[track_caller]
    fn gets(&self, expected: &[impl AsRef<str>]) -> Outcome {
        self.gets_with(&[], &[], expected)
    }

    #[track_caller]
    fn gets_with(
        &self,
        flags: &[&str],
        variables: &[(&str, &str)],
        expected: &[impl AsRef<str>],
    ) -> Outcome {
        let (plan, findings) = self.plan_and_check(flags, variables);
        assert_findings(&findings, expected, &plan);
        plan
    }

    /// Neither finds anything, and the plan has no warning of any kind.
    #[track_caller]
    fn gets_silence(&self) -> Outcome {
        self.gets(NOTHING).is_silent()
    }

    /// Makes `.guard.toml` these settings and every approval that the refusal printed.
    #[track_caller]
    fn approve_all(&self, settings: &str, refusal: &Outcome) -> &Self {
        let pasted = |start: &str| {
            let is_printed = refusal.text().contains(&format!("\n\n  {start}"));
            if is_printed { refusal.paste(start) } else { String::new() }
        };
        let fingerprints = pasted("approve = ").replace("]\n  approve = [", ", ");
        self.write(".guard.toml", [settings, &fingerprints, &pasted("[[approval]]")].concat())
    }
}
