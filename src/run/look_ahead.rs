//! `guard_plan`: before the CLI plans, has the same CLI make the same plan, and judges that.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::check::Check;
use super::fix_files::FixFiles;
use super::planner::{CliError, LOOK_AHEAD, Planned, Planner, RUN};
use super::policies::{Flags, Policies};
use crate::base::words::{quoted_lines, shown, visible};
use crate::change::model::Change;
use crate::change::plan::INSTANCES_GUARD;
use crate::finding::Severity;
use crate::host::disk::Disk;
use crate::host::interrupts::Interrupts;
use crate::host::parent::Parent;
use crate::host::paths::{can_be_read_twice, real};
use crate::lang::command_line::{CommandLine, Flag, Goal, Planning};
use crate::lang::eval;
use crate::lang::load::{Callee, Configuration, Dialect, Node, Overrides};
use crate::policy::{Decision, Reported};
use crate::rules::unverifiable;

/// Why a plan has no verdict.
pub enum Obstacle {
    /// A plan that is made only once would have one.
    SetUp { title: &'static str, cause: String },
    /// The plan itself fails.
    Code(Vec<CliError>),
    /// No plan can be judged until this is mended.
    Other(anyhow::Error),
}

/// The plan that the provider's CLI is about to make.
pub struct LookAhead {
    program: PathBuf,
    planning: Planning,
}

fn set_up(title: &'static str, cause: impl Into<String>) -> Obstacle {
    Obstacle::SetUp { title, cause: cause.into() }
}

/// Whether guard itself started the provider's CLI.
fn is_marked(marker: &str) -> bool {
    let is_ours =
        |out: String| Parent::read().map_or(true, |parent| parent.arguments.contains(&out));
    env::var(marker).is_ok_and(is_ours)
}

pub fn is_within_look_ahead() -> bool {
    is_marked(LOOK_AHEAD)
}

/// Whether guard will judge this plan once it is made.
pub fn is_judged_afterwards() -> bool {
    is_marked(LOOK_AHEAD) || is_marked(RUN)
}

fn command_line() -> Result<(Parent, CommandLine), Obstacle> {
    let parent = Parent::read().map_err(|error| {
        set_up(
            "it cannot see the CLI's command",
            format!("The provider reads that from its parent process, which failed: {error}."),
        )
    })?;
    if parent.arguments.first().is_some_and(|command| command == "rpcapi") {
        return Err(set_up(
            "this is a Stack",
            "A Stack has no plan command to repeat. Take guard_plan out of its components.",
        ));
    }
    let line =
        CommandLine::read(&parent.arguments, |name| env::var(name).ok()).map_err(|cause| {
            set_up("it cannot read the CLI's arguments", format!("The cause: {cause}."))
        })?;
    Ok((parent, line))
}

/// `test` destroys only what it made itself.
pub fn is_a_test_run() -> bool {
    matches!(command_line(), Ok((_, CommandLine::Other(Some(command)))) if command == "test")
}

pub fn applies_a_saved_plan() -> bool {
    matches!(
        command_line(),
        Ok((_, CommandLine::Planning(Planning { goal: Goal::ApplySaved(_), .. })))
    )
}

impl LookAhead {
    /// Nothing if the CLI makes no plan that could change an object.
    pub fn of_parent() -> Result<Option<Self>, Obstacle> {
        Ok(match command_line()? {
            (Parent { program, .. }, CommandLine::Planning(planning))
                if !matches!(planning.goal, Goal::ApplySaved(_))
                    && !planning.changes_no_object() =>
            {
                Some(Self { program, planning })
            }
            _ => None,
        })
    }

    /// For messages.
    pub fn program_name(&self) -> &'static str {
        if Dialect::of_program(&self.program) == Some(Dialect::OpenTofu) {
            "tofu"
        } else {
            "terraform"
        }
    }

    pub fn planning(&self) -> &Planning {
        &self.planning
    }

    /// Without `refresh`, only a pass is taken on trust: a state that is out of date may show a loss
    /// that the real plan does not have.
    pub fn judge(&self, refresh: bool) -> Result<Vec<Reported>, Obstacle> {
        self.expect_plain_files()?;
        let (start, planning) = self.start()?;
        let mut interrupts = Interrupts::hold().map_err(|error| Obstacle::Other(error.into()))?;
        if !refresh && planning.switch("refresh") != Some(false) {
            let mut quick = planning.clone();
            quick.flags.push(Flag { name: "refresh".to_owned(), value: Some("false".to_owned()) });
            match self.judge_plan(&start, &quick, &mut interrupts) {
                Ok(decision) if decision.has_passed() => return Ok(decision.findings),
                Err(obstacle @ Obstacle::Other(_)) => return Err(obstacle),
                _ => {}
            }
        }
        Ok(self.judge_plan(&start, &planning, &mut interrupts)?.findings)
    }

    fn judge_plan(
        &self,
        start: &Path,
        planning: &Planning,
        interrupts: &mut Interrupts,
    ) -> Result<Decision, Obstacle> {
        let planner = Planner::new(&self.program, start, planning)
            .map_err(|error| Obstacle::Other(error.into()))?;
        let workspace = planner.workspace();
        let planned = planner.plan_quietly(LOOK_AHEAD, interrupts);
        drop(planner);
        let (plan, doubt) = match planned.map_err(Obstacle::Other)? {
            Planned::Plan(plan) => (plan, None),
            Planned::WithoutValues(plan, cause) => {
                let mut doubt = unverifiable::without_values(&cause);
                // Each guard_instances relies on this verdict, and its marks are among the values.
                let is_guard = |change: &Change| change.address.resource_type() == INSTANCES_GUARD;
                if plan
                    .changes
                    .iter()
                    .any(|change| is_guard(change) && change.is_stored() && change.alters())
                {
                    doubt.severity = Severity::Error;
                }
                (plan, Some(doubt))
            }
            Planned::Failed(errors) => return Err(diagnosis(errors)),
        };
        let check = Check {
            source: None,
            cli: Some(&self.program),
            policies: &Policies::new(Flags::default()),
            fix_files: &FixFiles { moved: None, state_mv: None },
        };
        let mut decision = check.made(&plan, Path::new("."), workspace).map_err(Obstacle::Other)?;
        decision.findings.extend(doubt.map(Reported::from));
        match decision.failures.first() {
            Some(failure) => Err(Obstacle::Other(anyhow::anyhow!("{failure}"))),
            None => Ok(decision),
        }
    }

    /// What the first reader takes from a pipe, the second never gets.
    fn expect_plain_files(&self) -> Result<(), Obstacle> {
        let named = self.planning.flags.iter().filter_map(Flag::file).map(PathBuf::from);
        let beside = fs::read_dir(".").into_iter().flatten().flatten().map(|entry| entry.path());
        let automatic = beside.filter(|path| {
            let name = shown(path);
            let name = name.trim_end_matches(".json");
            name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
        });
        // The code may open a path that it gets in a variable.
        let values = self.planning.flags.iter().filter_map(|flag| flag.value.clone());
        let values = values.chain(env::vars_os().filter_map(|(name, value)| {
            value.into_string().ok().filter(|_| name.as_encoded_bytes().starts_with(b"TF_VAR_"))
        }));
        let passed =
            values.filter(|value| value.contains("/dev/fd/")).map(|_| PathBuf::from("/dev/fd"));
        match named.chain(automatic).filter(|file| !can_be_read_twice(file)).chain(passed).next() {
            None => Ok(()),
            Some(pipe) => Err(set_up(
                "a file is a pipe",
                format!(
                    "{} can be read only once, and both plans need it. Save it to a file.",
                    visible(&shown(&pipe))
                ),
            )),
        }
    }

    /// A provider starts in the folder of `-chdir`, but `path.cwd` is the one before it.
    fn start(&self) -> Result<(PathBuf, Planning), Obstacle> {
        let here = real(Path::new("."));
        let Some(chdir) = self.planning.chdir.as_deref().map(Path::new) else {
            return Ok((here, self.planning.clone()));
        };
        // Only a shell keeps PWD right, and it names the program that it starts in `_`.
        let by_a_shell =
            env::var_os("_").is_some_and(|name| real(Path::new(&name)) == self.program);
        let told =
            env::var_os("PWD").map(PathBuf::from).filter(|_| by_a_shell || chdir.is_relative());
        let above = here.ancestors().filter(|_| chdir.is_relative()).map(Path::to_owned);
        let mut fitting =
            told.into_iter().chain(above).filter(|start| real(&start.join(chdir)) == here);
        let is_plain = !chdir.components().any(|part| part == std::path::Component::ParentDir);
        match fitting.next().filter(|_| by_a_shell || is_plain) {
            Some(start) => Ok((start, self.planning.clone())),
            None if uses_path_cwd() => Err(set_up(
                "it cannot tell where the CLI started",
                "The code uses path.cwd, and -chdir hides that folder from a provider. Change to the folder first, in place of -chdir.",
            )),
            None => Ok((here, Planning { chdir: None, ..self.planning.clone() })),
        }
    }
}

/// True if that cannot be told.
fn uses_path_cwd() -> bool {
    fn is_in(node: &Node) -> bool {
        node.module.files.iter().any(|file| file.text.contains("path.cwd"))
            || node.calls.values().any(|callee: &Callee| callee.node().is_none_or(is_in))
    }
    let (root, overrides) = (Path::new("."), Overrides { dialect: None, is_root: true });
    eval::with_deep_stack(|| {
        let files = std::sync::Arc::new(Disk::for_plan(root));
        Configuration::load(files, root, overrides).map_or(true, |code| is_in(&code.root))
    })
}

fn diagnosis(errors: Vec<CliError>) -> Obstacle {
    let says = |error: &CliError, word: &str| {
        format!("{} {}", error.summary, error.detail).to_lowercase().contains(word)
    };
    // The real plan has got this far, so it has a value.
    if let Some(error) =
        errors.iter().find(|error| error.summary == "No value for required variable")
    {
        let place =
            error.place().map(|place| format!(" at {}", visible(&place))).unwrap_or_default();
        return set_up(
            "a variable was typed at the prompt",
            format!(
                "The look-ahead cannot ask for the variable{place} again. Pass it with -var, -var-file or TF_VAR_."
            ),
        );
    }
    let Some(error) = errors.iter().find(|error| !error.is_in_the_code()) else {
        return Obstacle::Code(errors);
    };
    let told = quoted_lines(&format!("{}\n{}", error.summary, error.detail));
    match (says(error, "lock") && !says(error, "block"), says(error, "consul")) {
        (true, true) => set_up(
            "Consul locks the state",
            format!(
                "Outside the default workspace it locks for any reader, and the real plan holds that lock:\n\n{told}"
            ),
        ),
        (true, false) => set_up(
            "the state is locked",
            format!(
                "The real plan's lock keeps readers out, as it does for local state on Windows. Pass -lock=false.\n\n{told}"
            ),
        ),
        _ => set_up(
            "its own plan failed",
            format!(
                "{told}\n\nIf the plan fails without guard_plan too, mend that. If not, something may work only once, such as a one-time credential."
            ),
        ),
    }
}
