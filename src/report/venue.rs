//! Where a finding is read, which decides the commands that it offers.

use crate::base::words::{migrate_command, shell_word};
use crate::finding::fix::Fix;
use crate::finding::{Advice, Part};
use crate::lang::command_line::{Planning, unset_variable};

#[derive(Default)]
pub enum Venue {
    /// `check` and `lint`.
    #[default]
    Command,
    Diff(Invocation),
    /// A plan that a guard in it refuses. The CLI saves it all the same.
    Plan,
    /// `guard_plan` and `run`, which leave no plan file.
    Run {
        /// What makes the same plan.
        command: String,
        /// From where that is run.
        moved_file: String,
    },
}

/// How `diff` was run, so that the `migrate` command which it prints reads the same code and values.
pub struct Invocation {
    pub folder: String,
    /// In their order, since the later of two values wins.
    pub flags: Vec<Flag>,
}

pub enum Flag {
    All,
    Root,
    Cli(String),
    VarFile(String),
    /// Only the name. Any value may be a secret, and a report may become a public comment.
    Var(String),
}

impl Flag {
    fn written(&self) -> String {
        match self {
            Self::All => " --all".to_owned(),
            Self::Root => " --root".to_owned(),
            Self::Cli(program) => format!(" --cli {}", shell_word(program)),
            Self::VarFile(file) => format!(" --var-file {}", shell_word(file)),
            Self::Var(name) => format!(" --var {}", unset_variable(name)),
        }
    }
}

const SAVE_THE_PLAN: &str = "plan with -out=tfplan, even though that fails, and run";

impl Venue {
    pub fn run(program: &str, planning: &Planning) -> Self {
        let folder =
            planning.chdir.iter().map(|folder| format!("{}/", folder.trim_end_matches('/')));
        let moved_file = shell_word(&format!("{}moved.tf", String::from_iter(folder)));
        Self::Run { command: planning.shown(program), moved_file }
    }

    pub fn run_command(&self) -> Option<&str> {
        if let Self::Run { command, .. } = self { Some(command) } else { None }
    }

    /// The paragraphs and commands of a part. Any other than advice stays as it is.
    pub(super) fn worded(&self, part: &Part) -> Vec<Part> {
        match part {
            Part::Advice(Advice::Migrate(blocks)) => self.migration(blocks),
            Part::Advice(Advice::MigrateSource { folder, blocks }) => migration_of_source(folder.as_deref(), blocks),
            Part::Advice(Advice::MoveInState) => self.check("To keep the edit, move the objects in the state. For a script that does", "--state-mv fix.sh"),
            Part::Advice(Advice::MovesNeedValues) => match self {
                Self::Plan | Self::Run { .. } => self.check("For the moved blocks", "--moved moved.tf"),
                _ => vec!["In a root module with the real values, `diff --moved moved.tf` writes the moved blocks.".into()],
            },
            Part::Advice(Advice::MovesNeedPlan) => self.check("Only a plan shows these keys, so `diff --moved` leaves them out. For their moved blocks", "--moved more-moved.tf"),
            Part::Advice(advice) => vec![self.in_brief(advice).into()],
            other => vec![other.clone()],
        }
    }

    /// As one of the other remedies.
    pub(super) fn in_brief(&self, advice: &Advice) -> &'static str {
        match (advice, self) {
            (Advice::Migrate(_) | Advice::MigrateSource { .. }, _) => {
                "Or have `terraform-provider-guard migrate` key the instances by name."
            }
            (Advice::WriteKeys, Self::Diff(_)) => {
                "Or write the for_each yourself: guard will then print the moved blocks."
            }
            (Advice::WriteKeys, _) => {
                "Or write the for_each yourself and plan again: guard will print the moved blocks."
            }
            (Advice::MoveInState, Self::Run { .. }) => {
                "Or move the objects in the state: `run --state-mv fix.sh -- COMMAND` writes a script."
            }
            (Advice::MovesNeedValues, Self::Run { .. }) => {
                "Or get the moved blocks from `run --moved moved.tf -- COMMAND`."
            }
            (Advice::MoveInState, _) => {
                "Or move the objects in the state: `check tfplan --state-mv fix.sh` writes a script."
            }
            (Advice::MovesNeedValues | Advice::MovesNeedPlan, _) => {
                "Or get the moved blocks from `check tfplan --moved moved.tf`."
            }
        }
    }

    /// In place of a fix that is too long to show.
    pub(super) fn pointer_to(&self, fix: &Fix) -> Vec<Part> {
        let (what, flags) = match fix.ready_moves().len() {
            0 => (format!("For all {} of them, under fixes", fix.len()), "--format json"),
            moves => (format!("To write all {moves} moved blocks"), "--moved moved.tf"),
        };
        match self {
            Self::Plan | Self::Run { .. } => self.check(&what, flags),
            _ if self.is_of_roots() && flags.starts_with("--moved") => vec![
                format!("{what}, run diff on that root alone, with its --var-file and {flags}.")
                    .into(),
            ],
            _ => vec![format!("{what}, run this command again with {flags}.").into()],
        }
    }

    fn is_of_roots(&self) -> bool {
        matches!(self, Self::Diff(Invocation { flags, .. }) if matches!(flags.first(), Some(Flag::All)))
    }

    fn check(&self, purpose: &str, flags: &str) -> Vec<Part> {
        let how = match self {
            Self::Run { command, moved_file } => {
                let flags = flags.replace("moved.tf", moved_file);
                let command = format!("terraform-provider-guard run {flags} -- {command}");
                return vec![format!("{purpose}, run:").into(), Part::Command(command)];
            }
            Self::Plan => SAVE_THE_PLAN,
            Self::Diff(_) => "plan with -out=tfplan, and run",
            Self::Command => "run this on the plan",
        };
        vec![
            format!("{purpose}, {how}:").into(),
            Part::Command(format!("terraform-provider-guard check tfplan {flags}")),
        ]
    }

    /// `migrate` takes each object's key from its place in the list, so it needs the list as applied.
    fn migration(&self, blocks: &[String]) -> Vec<Part> {
        let (place, folder, flags) = match self {
            Self::Diff(Invocation { folder, flags }) => {
                ("where you ran diff", folder.as_str(), &flags[..])
            }
            _ => ("in the root module with the variables that you plan with", ".", &[][..]),
        };
        let written: String = flags.iter().map(Flag::written).collect();
        let (blocks, verify) =
            if self.is_of_roots() { (&[][..], "") } else { (blocks, " --verify") };
        let mut parts = vec![
            format!("Key the instances by name: undo the edit to the list, run this {place}, apply, and make the edit again.").into(),
            Part::Command(format!("{}{written} --write{verify}", migrate_command(folder, blocks.iter().cloned()))),
        ];
        if flags.iter().any(|flag| matches!(flag, Flag::Var(_))) {
            parts.push("guard does not print what you passed to --var, so set the shell variables in that command first.".into());
        }
        parts
    }
}

fn migration_of_source(folder: Option<&str>, blocks: &[String]) -> Vec<Part> {
    let step = match folder {
        Some(_) => "run this where you ran diff",
        None => "run this in the folder of the unit's source, and have the unit use that version",
    };
    let command = migrate_command(folder.unwrap_or("."), blocks.iter().cloned());
    vec![
        format!("Key the instances by name: undo the edit to the list, and {step}.").into(),
        Part::Command(format!("{command} --no-moved --write")),
        "diff then prints each unit's moved blocks. Put them in its folder, apply, and make the edit again.".into(),
    ]
}
