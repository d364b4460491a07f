//! `run`: plans once, judges that plan, and applies no other.

use std::process::ExitCode;

use super::{check, flags};
use crate::host::terminal::note;
use crate::run::wrapper::Wrapper;

/// Run plan, apply or destroy, and stop it if check would fail its plan
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard run -- terraform apply -var-file=prod.tfvars
  terraform-provider-guard run -- tofu plan -out=tfplan
  terraform-provider-guard run --moved moved.tf -- terraform plan

Exit codes: those of the CLI, or 1 if guard refuses the plan or cannot judge it.")]
pub struct Arguments {
    #[command(flatten)]
    planned: check::Planned,
    #[command(flatten)]
    verdict: flags::Verdict,
    /// The CLI and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
}

/// Never 2 for a failure, which a pipeline takes for "there are changes, go ahead".
pub fn run(arguments: &Arguments) -> ExitCode {
    wrap(arguments).unwrap_or_else(|error| {
        note(format!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

fn wrap(Arguments { planned, verdict, command }: &Arguments) -> anyhow::Result<ExitCode> {
    let (policies, fix_files) = (&verdict.policies(), &verdict.fix_files());
    let fix_takes_stdout = fix_files.take_stdout()?;
    let [program, arguments @ ..] = &command[..] else { anyhow::bail!("name the CLI after --") };
    let check = planned.check(policies, fix_files);
    check.expect_source()?;
    let reserves_stdout = fix_takes_stdout || verdict.output.is_a_document();
    Wrapper { program, arguments, check, reserves_stdout }.run(&|decision, venue, on_stderr| {
        verdict.output.finish(decision, venue, on_stderr || fix_takes_stdout).map(drop)
    })
}
