//! Works out the guards that a configuration lacks or has wrong, and what they cover.

mod addition;
mod coverage;
mod instances;
mod modules;
mod name;
mod plan;
pub mod providers;
mod repair;
mod retired;
mod unstable;

use std::path::Path;

use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::{listed, shown};
use crate::knowledge::stakes;
use crate::lang::edit::files::{self, Rewritten};
use crate::lang::eval::{self, Inputs, Symbol};
use crate::lang::load::{Configuration, Kind, Module};
pub use addition::{Addition, Additions, GUARDS_FILE};
pub use coverage::Coverage;
use coverage::Gap;
use modules::Evaluations;
pub use retired::Retirement;

pub struct Request<'a> {
    pub protect: Vec<String>,
    pub ignore: Vec<String>,
    /// The provider's address, for a module that does not require it yet.
    pub source: &'a str,
    pub wants_plan_guard: bool,
    pub retirement: &'a Retirement,
    /// Otherwise only new blocks for the top folder count, as nothing else can be printed.
    pub writes: bool,
    /// Whether a module's folder lies in the one that the user named.
    pub is_inside: &'a dyn Fn(&Path) -> bool,
}

/// Which blocks need a guard.
pub struct Scope {
    protect: Patterns,
    ignore: Patterns,
}

impl Scope {
    fn new(protect: &[String], ignore: &[String]) -> Result<Self, Failure> {
        let patterns =
            |globs| Patterns::new(globs).map_err(|error| Failure::of("protect or ignore", error));
        Ok(Self { protect: patterns(protect)?, ignore: patterns(ignore)? })
    }

    fn holds(&self, block: &Address) -> bool {
        let spellings = [block.clone(), block.without_keys()];
        spellings.iter().any(|spelled| stakes::holds_data(spelled, &self.protect))
            && !spellings.iter().any(|spelled| self.ignore.cover(&spelled.to_string()))
    }
}

const NOT_A_ROOT: &str = "this folder has no backend, provider block, lock file or state. If you run \
    apply here, pass --root.";

/// Repairs run in rounds, because one repair can reveal the next.
const MOST_ROUNDS: usize = 6;

/// The files that make the guards right, and what those then cover.
pub fn settle(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &Request<'_>,
) -> Result<(Vec<Rewritten>, Coverage), Failure> {
    let mut all = request.retirement.files.clone();
    for _ in 0..MOST_ROUNDS {
        let edited = (!all.is_empty()).then(|| files::applied(configuration, &all)).transpose()?;
        let code = edited.as_ref().unwrap_or(configuration);
        let (mut additions, mut coverage) = (repair::all(code), Coverage::default());
        if !additions.has_edits() {
            (additions, coverage) = propose(code, inputs, request)?;
        }
        let files = additions
            .files(request.source)
            .map_err(|cause| Failure::of("no file was changed", cause))?;
        if files.is_empty() {
            all.retain(|file| file.old.as_ref() != Some(&file.new));
            return Ok((all, coverage));
        }
        files.into_iter().for_each(|file| file.join(&mut all));
    }
    Err(Failure::of("no file was changed", "guard cannot make the guards in this layout right"))
}

/// Whether the top module has a `guard_plan`, or is to get one.
pub fn gets_plan_guard(configuration: &Configuration, request: &Request<'_>) -> bool {
    configuration.root.module.plan_guards().next().is_some()
        || (request.wants_plan_guard && (configuration.is_root || request.retirement.was_root))
}

/// One round of what is missing.
pub fn propose<'a>(
    configuration: &'a Configuration,
    inputs: &Inputs,
    request: &Request<'_>,
) -> Result<(Additions<'a>, Coverage), Failure> {
    let at_hand = eval::expand(configuration, inputs)?;
    let symbolic = eval::expand(configuration, &symbolic_inputs(configuration))?;
    let evaluations = Evaluations::new(&at_hand, &symbolic);
    let (mut additions, mut coverage) = (Additions::default(), Coverage::new(&at_hand));
    let (root, scope) =
        (&*configuration.root.module, Scope::new(&request.protect, &request.ignore)?);
    let has_plan_guard = gets_plan_guard(configuration, request);
    let wanted = (!has_plan_guard || !request.wants_plan_guard).then_some(&scope);
    for place in &modules::places(configuration) {
        instances::add(place, &evaluations, request, wanted, &mut additions, &mut coverage);
    }
    if has_plan_guard {
        plan::add(additions.to(root), request, &scope, &mut coverage);
    } else if request.wants_plan_guard {
        refuse_unguarded_calls(root, &coverage)?;
        coverage.note(format!(
            "guard_plan was left out. It belongs in a root module, and {NOT_A_ROOT}"
        ));
    } else {
        coverage.note("guard_plan was left out, because of --no-config.");
        if let Some(mode) = request.retirement.mode {
            coverage.note(format!("mode = \"{mode}\" of guard_config is not carried over. Set it in provider \"guard\"."));
        }
    }
    for (block, reason) in unstable::blocks(&at_hand, &scope) {
        coverage.gap(Gap::Unstable, &block, reason);
    }
    coverage.leave_out_imports(root);
    if let Some(mode) = root.definition("provider.guard").and_then(modules::loose_mode) {
        coverage.switch_off(format!(
            "No guard refuses anything, because provider \"guard\" has mode = \"{mode}\"."
        ));
    }
    if !request.writes && repair::all(configuration).has_edits() {
        coverage.note("A guard no longer fits the code. --write mends it.");
    }
    if !request.writes && !request.retirement.files.is_empty() {
        coverage.note("guard_config and guard_watch are retired. --write takes them out.");
    }
    request.retirement.leftovers.iter().for_each(|leftover| coverage.note(leftover));
    Ok((additions, coverage))
}

/// If the folder is a root after all, a success would leave its user believing that all is guarded.
fn refuse_unguarded_calls(top: &Module, coverage: &Coverage) -> Result<(), Failure> {
    let unguarded = listed(coverage.unguarded_in_calls().map(ToString::to_string));
    if unguarded.is_empty() {
        return Ok(());
    }
    let cause = format!(
        "no file was changed, since data would be left unguarded in {unguarded}. Only guard_plan \
         can guard that. It belongs in a root module, and {NOT_A_ROOT} If it is a reusable module, \
         pass --no-config."
    );
    Err(Failure::of(shown(&top.folder), cause))
}

/// A name must do for any values of the variables, whatever their defaults are.
fn symbolic_inputs(configuration: &Configuration) -> Inputs {
    let names = configuration.root.module.all(Kind::Variable).map(|variable| variable.name());
    let variables = names.map(|name| (name.to_owned(), Symbol::variable(name).into())).collect();
    Inputs { variables, ..Inputs::default() }
}
