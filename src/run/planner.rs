//! Has a CLI plan into a private file, and reads that plan: for `guard_plan`, `run` and `migrate --verify`.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use super::plan_input::{self, ShowFailure};
use crate::change::model::Plan;
use crate::host::disk::Disk;
use crate::host::interrupts::Interrupts;
use crate::host::paths::can_be_read_twice;
use crate::host::private_file::PrivateFile;
use crate::host::supervisor;
use crate::lang::command_line::{Flag, Goal, Planning, Role};
use crate::lang::eval::inputs;

/// Each holds the `-out` of a plan that guard will judge itself. The providers of that plan get it,
/// and so does any other CLI that those start, which is why the file is named.
pub const RUN: &str = "GUARD_RUN_OUT";
pub const LOOK_AHEAD: &str = "GUARD_LOOK_AHEAD_OUT";

/// The CLI's exit code under `-detailed-exitcode`.
pub const HAS_CHANGES: i32 = 2;

/// The flags hold all that these gave, and `plan` must not add its own to those of an `apply`.
const ARGUMENT_VARIABLES: [&str; 3] = ["TF_CLI_ARGS", "TF_CLI_ARGS_plan", "TF_CLI_ARGS_apply"];
/// What a provider is given for its handshake, and the logs, which are the real plan's.
const NOT_FOR_A_QUIET_RUN: [&str; 11] = [
    "TF_PLUGIN_MAGIC_COOKIE",
    "PLUGIN_CLIENT_CERT",
    "PLUGIN_PROTOCOL_VERSIONS",
    "PLUGIN_MIN_PORT",
    "PLUGIN_MAX_PORT",
    "PLUGIN_MULTIPLEX_GRPC",
    "TF_LOG",
    "TF_LOG_CORE",
    "TF_LOG_PROVIDER",
    "TF_LOG_PATH",
    "TF_TEMP_LOG_PATH",
];

pub struct Planner<'a> {
    pub program: &'a Path,
    /// Where the CLI starts, before any `-chdir`.
    pub start: &'a Path,
    pub planning: &'a Planning,
    pub file: PrivateFile,
}

pub enum Planned {
    Plan(Plan),
    /// `show` failed, so this has only each address and action.
    WithoutValues(Plan, String),
    Failed(Vec<CliError>),
}

/// Without the code and the values that the CLI would quote.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CliError {
    severity: String,
    pub summary: String,
    pub detail: String,
    range: Option<Range>,
    snippet: Snippet,
}

#[derive(Deserialize)]
struct Range {
    filename: String,
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Snippet {
    context: Option<String>,
}

/// A line of `plan -json`.
#[derive(Deserialize)]
struct Event {
    r#type: String,
    diagnostic: Option<CliError>,
    change: Option<PlannedChange>,
}

#[derive(Deserialize)]
struct PlannedChange {
    resource: Resource,
    previous_resource: Option<Resource>,
    action: String,
}

#[derive(Deserialize)]
struct Resource {
    addr: String,
}

impl CliError {
    /// Such as `main.tf:8`.
    pub fn place(&self) -> Option<String> {
        self.range.as_ref().map(|range| format!("{}:{}", range.filename, range.start.line))
    }

    /// Whether it points at the user's code, other than at the settings of a provider.
    pub fn is_in_the_code(&self) -> bool {
        let block = self.snippet.context.as_deref().unwrap_or_default();
        self.range.is_some() && !block.starts_with("provider ")
    }
}

impl<'a> Planner<'a> {
    pub fn new(program: &'a Path, start: &'a Path, planning: &'a Planning) -> io::Result<Self> {
        Ok(Self { program, start, planning, file: PrivateFile::new()? })
    }

    /// The root module.
    pub fn folder(&self) -> PathBuf {
        self.planning.chdir.iter().fold(self.start.to_owned(), |start, chdir| start.join(chdir))
    }

    /// Nothing for a saved plan, which does not say, or if `-state` takes the place of its state.
    pub fn workspace(&self) -> Option<String> {
        let (folder, Planning { goal, .. }) = (self.folder(), self.planning);
        let is_told = !matches!(goal, Goal::ApplySaved(_)) && self.planning.get("state").is_none();
        let selected = || inputs::selected_workspace(&Disk::for_plan(&folder), &folder);
        is_told.then(|| selected().unwrap_or_else(|| "default".to_owned()))
    }

    /// Makes `command`, which starts the CLI, run one of its own.
    pub fn prepare(&self, mut command: Command, name: &str) -> Command {
        command.current_dir(self.start);
        command.args(self.planning.chdir.iter().map(|folder| format!("-chdir={folder}"))).arg(name);
        for name in ARGUMENT_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// `marker` is [`RUN`] or [`LOOK_AHEAD`].
    pub fn prepare_plan(&self, command: Command, marker: &str) -> Command {
        let out = format!("-out={}", self.file.path().display());
        let mut command = self.prepare(command, "plan");
        command.env(marker, &out).args([&out, "-detailed-exitcode"]);
        command
    }

    fn quiet(&self, scratch: Option<&Path>) -> io::Result<Command> {
        let mut command =
            supervisor::detached(self.program, self.file.folder().into_iter().chain(scratch))?;
        for name in NOT_FOR_A_QUIET_RUN {
            command.env_remove(name);
        }
        command.env("CHECKPOINT_DISABLE", "1");
        Ok(command)
    }

    /// Prints nothing and asks nothing. A plan writes no state, so it needs no lock either.
    pub fn plan_quietly(
        &self,
        marker: &str,
        interrupts: &mut Interrupts,
    ) -> anyhow::Result<Planned> {
        // Without this flag the plan would fail, and the real plan's file must not exist yet.
        let generates =
            |flag: &Flag| flag.name == "generate-config-out" && flag.value.as_deref() != Some("");
        let scratch =
            self.planning.flags.iter().any(generates).then(tempfile::tempdir).transpose()?;
        let scratch = scratch.as_ref().map(tempfile::TempDir::path);
        let word = |flag: &Flag| match scratch.filter(|_| generates(flag)) {
            Some(folder) => format!("-{}={}", flag.name, folder.join("generated.tf").display()),
            None => flag.word(),
        };
        let mut command = self.prepare_plan(self.quiet(scratch)?, marker);
        command
            .args(["-json", "-input=false", "-lock=false"])
            .args(self.planning.deciding().map(word));
        let ran = supervisor::capture(command, Some(interrupts))?;
        let events = BufReader::new(ran.stdout).lines().map_while(Result::ok);
        let events = events.filter_map(|line| serde_json::from_str::<Event>(&line).ok());
        match ran.status.code() {
            Some(0) if self.exit_code_holds() => return Ok(Planned::Plan(Plan::default())),
            Some(0 | HAS_CHANGES) => {}
            _ => return Ok(Planned::Failed(errors(events, &ran.stderr))),
        }
        match self.show(interrupts) {
            Ok((plan, _)) => Ok(Planned::Plan(plan)),
            // It cannot show an object outside the targets that an older provider has stored.
            Err(ShowFailure::Refused(cause)) if self.planning.is_targeted() => {
                Ok(Planned::WithoutValues(outline(events)?, cause))
            }
            Err(failure) => Err(failure.into()),
        }
    }

    /// A script around the CLI may turn "has changes" into 0, as that of a common GitHub Action does.
    pub fn exit_code_holds(&self) -> bool {
        use std::io::Read;
        let mut start = [0; 2];
        let program =
            which::which(self.program).ok().and_then(|path| std::fs::File::open(path).ok());
        let is_read = program.is_some_and(|mut file| file.read_exact(&mut start).is_ok());
        // ELF, PE and the three of Mach-O.
        is_read && [b"\x7fE", b"MZ", b"\xcf\xfa", b"\xce\xfa", b"\xca\xfe"].contains(&&start)
    }

    /// The `-var` and `-var-file` flags, for the steps after the plan. A pipe is empty by then.
    pub fn variables(&self) -> Vec<String> {
        let is_left = |flag: &&Flag| {
            flag.file().is_none_or(|file| can_be_read_twice(&self.folder().join(file)))
        };
        let variables = self.planning.with_roles(&[Role::Variable]);
        variables.filter(is_left).map(Flag::word).collect()
    }

    /// Also whether that took the variables, as an encrypted plan or a `const` variable does. They are
    /// left out at first, since older CLIs refuse them here.
    pub fn show(&self, interrupts: &mut Interrupts) -> Result<(Plan, bool), ShowFailure> {
        let mut show = |variables: &[String]| {
            let mut command = self.prepare(self.quiet(None)?, "show");
            command.args(variables);
            plan_input::show(command, self.file.path(), Some(&mut *interrupts))
        };
        let variables = self.variables();
        match show(&[]) {
            Err(first @ ShowFailure::Refused(_)) if !variables.is_empty() => {
                show(&variables).map(|plan| (plan, true)).map_err(|_| first)
            }
            result => result.map(|plan| (plan, false)),
        }
    }
}

/// Never empty.
fn errors(events: impl Iterator<Item = Event>, stderr: &str) -> Vec<CliError> {
    let diagnostics = events.filter_map(|event| event.diagnostic);
    let mut errors =
        Vec::from_iter(diagnostics.filter(|diagnostic| diagnostic.severity == "error"));
    if errors.is_empty() {
        errors.push(CliError { summary: plan_input::first_error(stderr), ..CliError::default() });
    }
    errors
}

fn outline(events: impl Iterator<Item = Event>) -> anyhow::Result<Plan> {
    let changes =
        events.filter(|event| event.r#type == "planned_change").filter_map(|event| event.change);
    let changes = changes.map(|PlannedChange { resource, previous_resource, action }| {
        let actions = match action.as_str() {
            "replace" => vec!["delete", "create"],
            "noop" | "move" | "import" => vec!["no-op"],
            "remove" => vec!["forget"],
            other => vec![other],
        };
        let previous = previous_resource.map(|resource| resource.addr);
        json!({ "address": resource.addr, "previous_address": previous, "change": { "actions": actions } })
    });
    let document = json!({ "format_version": "1.0", "resource_changes": Vec::from_iter(changes) });
    Ok(crate::change::plan::read(document.to_string().as_bytes())?)
}
