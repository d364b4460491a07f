//! A procedure as a POSIX shell script.

use super::Procedure;
use crate::base::address::{Address, Move};
use crate::base::words::shell_quoted;

const HEADER: &str = "#!/bin/sh
# Moves objects in the state to the addresses where the code wants them. It changes no real object.
# Run it once, in the folder and workspace that were planned, while nobody else applies.
set -eu
";

impl Procedure {
    /// `cli` is the program to run, such as `terraform`.
    pub fn script(&self, cli: &str) -> String {
        let word = |address: &Address| shell_quoted(&address.to_string());
        let held = self.held.iter().map(|(address, id)| match id {
            Some(id) => format!("holds {} {}\n", word(address), shell_quoted(id)),
            None => format!("holds {}\n", word(address)),
        });
        let vacant = self.vacant.iter().map(|address| format!("vacant {}\n", word(address)));
        let parked = self.parked.iter().map(|Move { from, to }| {
            format!("# The code no longer asks for {from}. The next plan destroys it as {to}.\n")
        });
        let steps = self.steps.iter();
        let steps =
            steps.map(|Move { from, to }| format!("state mv {} {}\n", word(from), word(to)));
        format!(
            "{HEADER}\ncli={}\n\n{}\n{}\nsave_a_copy\n\n{}\nfinish\n",
            shell_quoted(cli),
            include_str!("prelude.sh"),
            held.chain(vacant).collect::<String>(),
            parked.chain(steps).collect::<String>(),
        )
    }
}
