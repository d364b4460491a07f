//! How `diff` was run, so that the `migrate` command which it prints reads the same code and values.

use crate::base::words::{by_number, migrate_command, shell_word};
use crate::judge::finding::Finding;

pub struct Invocation {
    pub folder: String,
    /// In their order, since the later of two values wins.
    pub flags: Vec<Flag>,
}

pub enum Flag {
    Root,
    Cli(String),
    VarFile(String),
    /// Only the name. Any value may be a secret, and a report may become a public comment.
    Var(String),
}

/// The shell variable that stands for a `--var`'s value.
fn stand_in(variable: &str) -> String {
    format!("TF_VAR_{}", variable.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

impl Flag {
    fn written(&self) -> String {
        match self {
            Self::Root => " --root".to_owned(),
            Self::Cli(program) => format!(" --cli {}", shell_word(program)),
            Self::VarFile(file) => format!(" --var-file {}", shell_word(file)),
            // With `?`, the shell stops if it is not set.
            Self::Var(name) => format!(" --var {}=\"${{{}?}}\"", shell_word(name), stand_in(name)),
        }
    }
}

impl Invocation {
    /// Adds the command that migrates these blocks, or all if none is named.
    pub fn advise(&self, finding: Finding, blocks: impl IntoIterator<Item = String>) -> Finding {
        let flags: String = self.flags.iter().map(Flag::written).collect();
        let withheld = self.flags.iter().filter(|flag| matches!(flag, Flag::Var(_))).count();
        let to_set = by_number(withheld, "that shell variable", "those shell variables");
        finding
            .text("To fix it for good, key the instances by name. Undo the edit to the list, run this where you ran diff, apply, and then make the edit again:")
            .command(format!("{}{flags} --write --verify", migrate_command(&self.folder, blocks)))
            .text_if(withheld > 0, format!("guard does not print what you passed to --var, so set {to_set} first."))
    }
}
