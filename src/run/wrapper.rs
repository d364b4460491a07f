//! `run`: plans once, judges that plan, and applies no other.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::{env, fs};

use anyhow::{Context, anyhow, bail, ensure};

use super::check::Check;
use super::planner::{HAS_CHANGES, Planner, RUN};
use crate::base::words::{quoted, visible};
use crate::change::model::{Change, Plan};
use crate::host::disk::Disk;
use crate::host::interrupts::{Interrupts, Signal};
use crate::host::paths::real;
use crate::host::terminal::note;
use crate::host::{new_file, supervisor};
use crate::lang::command_line::{CommandLine, Flag, Goal, Planning, Role};
use crate::lang::eval;
use crate::lang::load::{Dialect, Kind, Module};
use crate::lang::syntax::ExprKind;
use crate::policy::Decision;
use crate::report::Venue;

pub struct Wrapper<'a> {
    pub program: &'a str,
    pub arguments: &'a [String],
    pub check: Check<'a>,
    /// Standard output is for a report or a fix that a program reads, so the CLI gets standard error.
    pub reserves_stdout: bool,
}

/// Prints a decision. The last argument asks for standard error.
pub type Report<'a> = &'a dyn Fn(&Decision, &Venue, bool) -> anyhow::Result<()>;

impl Wrapper<'_> {
    pub fn run(&self, report: Report<'_>) -> anyhow::Result<ExitCode> {
        let program = which::which(self.program)
            .with_context(|| format!("cannot run {}", quoted(self.program)))?;
        let line = CommandLine::read(self.arguments, |name| env::var(name).ok());
        let planning = match line.map_err(|cause| anyhow!("{cause}. Nothing was run."))? {
            CommandLine::Planning(planning) => planning,
            CommandLine::Other(_) => return hand_over(Command::new(program).args(self.arguments)),
        };
        expect_fitting_flags(&planning)?;
        let planner = Planner::new(&program, Path::new("."), &planning)?;
        let (folder, mut interrupts) = (planner.folder(), Interrupts::hold()?);
        let workspace = planner.workspace();
        let code = match &planning.goal {
            // The copy cannot change between the verdict and the apply.
            Goal::ApplySaved(file) => {
                let saved = fs::read(folder.join(file))
                    .with_context(|| format!("cannot read {}", quoted(file)))?;
                fs::write(planner.file.path(), saved).map(|()| HAS_CHANGES)?
            }
            _ => match self.plan(&planner, &mut interrupts)? {
                status if matches!(status.code(), Some(0 | HAS_CHANGES)) => {
                    status.code().unwrap_or_default()
                }
                status => return Ok(supervisor::exit_code(status)),
            },
        };
        let (plan, needs_variables) = match (code, &planning.goal) {
            // Under -target, only the state shows that guard_plan has left the code.
            (0, Goal::Plan) if planner.exit_code_holds() && !planning.is_targeted() => {
                (Plan::default(), false)
            }
            _ => planner
                .show(&mut interrupts)
                .context("cannot judge the plan, so it is neither saved nor applied")?,
        };
        let check = Check { cli: self.check.cli.or(Some(Path::new(self.program))), ..self.check };
        let decision = check.made(&plan, &folder, workspace)?;
        let prints_events = planning.is_on("json") && !self.reserves_stdout;
        report(&decision, &Venue::run(self.program, &planning), prints_events)?;
        ensure!(!interrupts.came(), "it was interrupted");
        if !decision.has_passed() {
            return Ok(ExitCode::FAILURE);
        }
        let has_changes = code == HAS_CHANGES || plan.changes.iter().any(Change::alters);
        if planning.goal == Goal::Plan {
            save(&planner)?;
            return Ok(
                if has_changes && planning.is_on("detailed-exitcode") { 2 } else { 0 }.into()
            );
        }
        let asks = planning.goal == Goal::Apply && has_changes && !planning.is_on("auto-approve");
        if asks && !self.confirm(&planner, &mut interrupts)? {
            note(if planning.is_on("destroy") { "Destroy cancelled." } else { "Apply cancelled." });
            return Ok(ExitCode::FAILURE);
        }
        self.apply(&planner, needs_variables || has_ephemeral_variable(&folder))
    }

    fn stdout(&self) -> Stdio {
        if self.reserves_stdout { io::stderr().into() } else { Stdio::inherit() }
    }

    fn plan(
        &self,
        planner: &Planner<'_>,
        interrupts: &mut Interrupts,
    ) -> anyhow::Result<ExitStatus> {
        let flags =
            planner.planning.with_roles(&[Role::Plan, Role::Variable, Role::Both, Role::Manner]);
        let mut command = planner.prepare_plan(supervisor::attached(planner.program)?, RUN);
        // The CLI would otherwise advise its reader to apply the private file.
        command.args(flags.map(Flag::word)).env("TF_IN_AUTOMATION", "1").stdout(self.stdout());
        let (mut child, mut is_interrupted) = (command.spawn()?, false);
        let process = child.id();
        let status = interrupts.during(
            || child.wait(),
            |signal: Signal| {
                is_interrupted = true;
                signal.pass_to(process);
            },
        )?;
        ensure!(!is_interrupted, "it was interrupted");
        Ok(status)
    }

    fn confirm(&self, planner: &Planner<'_>, interrupts: &mut Interrupts) -> io::Result<bool> {
        let workspace = planner.workspace().filter(|name| name != "default");
        let place =
            workspace.map(|name| format!(" in workspace {}", quoted(&name))).unwrap_or_default();
        let question = match planner.planning.is_on("destroy") {
            true => {
                format!("Do you really want to destroy these resources{place}? There is no undo.")
            }
            false => format!("Do you want to perform these actions{place}?"),
        };
        let mut prompt: Box<dyn Write> =
            if self.reserves_stdout { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
        write!(
            prompt,
            "\n{question}\n  Only 'yes' will be accepted to approve.\n\n  Enter a value: "
        )?;
        prompt.flush()?;
        let mut answer = String::new();
        interrupts.during(
            || io::stdin().read_line(&mut answer),
            |_| {
                // Nothing else can end the read.
                planner.file.folder().map(fs::remove_dir_all);
                std::process::exit(1)
            },
        )?;
        writeln!(prompt)?;
        Ok(answer.trim_end() == "yes")
    }

    fn apply(&self, planner: &Planner<'_>, needs_variables: bool) -> anyhow::Result<ExitCode> {
        let mut command = planner.prepare(Command::new(planner.program), "apply");
        match planner.planning.goal {
            Goal::ApplySaved(_) => command.args(planner.planning.flags.iter().map(Flag::word)),
            _ => command
                .args(
                    planner
                        .planning
                        .with_roles(&[Role::Both, Role::Manner, Role::Apply])
                        .map(Flag::word),
                )
                .args(if needs_variables { planner.variables() } else { Vec::new() }),
        };
        #[cfg(target_os = "linux")]
        planner.file.hand_over()?;
        hand_over(command.arg("--").arg(planner.file.path()).stdout(self.stdout()))
    }
}

/// The CLI would refuse these, and never sees them.
fn expect_fitting_flags(planning: &Planning) -> anyhow::Result<()> {
    let is_plan = planning.goal == Goal::Plan;
    let (command, foreign) = match is_plan {
        true => ("plan", &["auto-approve", "backup", "state-out"][..]),
        false => ("apply", &["out", "detailed-exitcode", "generate-config-out"][..]),
    };
    if let Some(name) = foreign.iter().find(|name| planning.get(name).is_some()) {
        bail!("{command} takes no -{name}. Nothing was run.");
    }
    let asks = planning.goal == Goal::Apply && !planning.is_on("auto-approve");
    ensure!(
        !(asks && planning.is_on("json")),
        "-json needs -auto-approve or a saved plan. Nothing was run."
    );
    Ok(())
}

/// Carries out `-out`, which takes the place of any earlier plan.
fn save(planner: &Planner<'_>) -> anyhow::Result<()> {
    let out = planner.planning.get("out").and_then(|flag| flag.value.as_deref());
    let Some(out) = out.filter(|out| !out.is_empty()) else { return Ok(()) };
    let path = real(&planner.folder().join(out));
    let write = || {
        let plan = fs::read(planner.file.path())?;
        if path.exists() && !path.is_file() {
            return fs::write(&path, plan);
        }
        let draft = new_file::draft(path.parent().unwrap_or(&path), &plan, new_file::PLAIN)?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot save the plan to {}", quoted(out)))?;
    note(format!("Saved the plan to: {}", visible(out)));
    Ok(())
}

/// A plan does not keep its value, so the apply needs it again.
fn has_ephemeral_variable(folder: &Path) -> bool {
    let files = Disk::for_plan(folder);
    let root = eval::with_deep_stack(|| Module::load(&files, folder, Dialect::of(&files, folder)));
    root.is_ok_and(|(root, _)| {
        let mut marks = root.all(Kind::Variable).filter_map(|variable| variable.get("ephemeral"));
        marks.any(|mark| !matches!(mark.kind, ExprKind::Bool(false)))
    })
}

/// On Linux the CLI takes this process over, so that it gets each signal exactly once.
fn hand_over(command: &mut Command) -> anyhow::Result<ExitCode> {
    #[cfg(target_os = "linux")]
    return Err(std::os::unix::process::CommandExt::exec(command).into());
    #[cfg(not(target_os = "linux"))]
    {
        let (mut interrupts, mut child) = (Interrupts::hold()?, command.spawn()?);
        let process = child.id();
        Ok(supervisor::exit_code(
            interrupts.during(|| child.wait(), |signal| signal.pass_to(process))?,
        ))
    }
}
