//! `--moved FILE` and `--state-mv FILE`.

use std::path::{Path, PathBuf};

use crate::base::address::moved_blocks;
use crate::base::failure::Failure;
use crate::base::words::{count, listed, shown, visible};
use crate::change::model::Plan;
use crate::finding::fix::Fix;
use crate::finding::{Advice, Finding, Part};
use crate::fix::state_mv::Rearrangement;
use crate::fix::state_mv::rearrange::state_moves;
use crate::host::new_file;
use crate::host::terminal::{note, print};
use crate::policy::Decision;

pub struct FixFiles {
    pub moved: Option<PathBuf>,
    pub state_mv: Option<PathBuf>,
}

impl FixFiles {
    pub fn are_wanted(&self) -> bool {
        self.moved.is_some() || self.state_mv.is_some()
    }

    /// Whether a fix takes standard output, so that the report must go elsewhere.
    pub fn take_stdout(&self) -> anyhow::Result<bool> {
        let takers = [&self.moved, &self.state_mv].into_iter().flatten();
        let takers = takers.filter(|path| is_stdout(path)).count();
        anyhow::ensure!(takers < 2, "only one of --moved and --state-mv can be `-`");
        Ok(takers > 0)
    }

    /// What cannot be written becomes a failure of the decision.
    pub fn write(&self, decision: &mut Decision, plan: &Plan, cli: Option<&Path>) {
        let findings = &Vec::from_iter(decision.findings.iter().map(|reported| &reported.finding));
        let moved = self.moved.as_ref().map(|path| write_moved(path, findings));
        let script =
            self.state_mv.as_ref().map(|path| write_script(path, state_moves(plan, findings), cli));
        decision.failures.extend([moved, script].into_iter().flatten().filter_map(Result::err));
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

fn name(path: &Path) -> String {
    if is_stdout(path) { "standard output".to_owned() } else { visible(&shown(path)) }
}

fn write_moved(path: &Path, findings: &[&Finding]) -> Result<(), Failure> {
    let lacks_moves =
        |part: &Part| matches!(part, Part::Advice(Advice::MovesNeedPlan | Advice::MovesNeedValues));
    let missing = findings.iter().filter(|finding| finding.parts().any(lacks_moves));
    let missing = listed(missing.map(|finding| visible(&finding.subject.to_string())));
    if !missing.is_empty() {
        note(format!(
            "The moved blocks for {missing} are missing, since their keys are unknown here. Plan with -out=tfplan, and run `terraform-provider-guard check tfplan --moved more-moved.tf`."
        ));
    }
    let fixes = findings
        .iter()
        .flat_map(|finding| finding.fixes())
        .filter(|fix| !fix.ready_moves().is_empty());
    let fixes: Vec<&Fix> = fixes.collect();
    if fixes.is_empty() {
        note(format!(
            "No moved blocks can be pasted as they are, so {} was not written.",
            name(path)
        ));
        return Ok(());
    }
    let section = |fix: &&Fix| match fix {
        Fix::ReplaceMoves(moves) => {
            format!(
                "# Delete the other moved blocks from these addresses.\n{}",
                moved_blocks(moves)
            )
        }
        other => other.code(),
    };
    let text = fixes.iter().map(section).collect::<Vec<_>>().join("\n");
    let total = fixes.iter().map(|fix| fix.len()).sum();
    deliver(path, &text, new_file::PLAIN, &count(total, "moved block"))
}

fn write_script(
    path: &Path,
    request: Result<Rearrangement, String>,
    cli: Option<&Path>,
) -> Result<(), Failure> {
    let procedure = match request.and_then(|request| request.procedure()) {
        Ok(procedure) => procedure,
        Err(reason) => {
            note(format!("There is no safe script, so {} was not written: {reason}.", name(path)));
            return Ok(());
        }
    };
    // The script runs in the folder that was planned, which need not be this one.
    let cli = match cli.unwrap_or(Path::new("terraform")) {
        cli if cli.components().count() > 1 => std::path::absolute(cli).unwrap_or(cli.into()),
        cli => cli.into(),
    };
    let content = format!("a script of {}", count(procedure.steps.len(), "move"));
    deliver(path, &procedure.script(&cli.to_string_lossy()), new_file::EXECUTABLE, &content)
}

fn deliver(path: &Path, text: &str, mode: u32, content: &str) -> Result<(), Failure> {
    let written = if is_stdout(path) { print(text) } else { new_file::create(path, text, mode) };
    written.map_err(|error| Failure::of(name(path), error))?;
    note(format!("Wrote {content} to {}.", name(path)));
    Ok(())
}
