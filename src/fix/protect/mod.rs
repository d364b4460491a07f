//! Works out the guards that a configuration lacks or has wrong, and what they cover.

mod addition;
mod coverage;
mod estate;
mod instances;
mod name;
mod pair;
pub mod providers;
mod repair;
mod replacing;
mod request;
mod values;
mod watch;

use crate::base::failure::Failure;
use crate::change::snapshot::{self, watching};
use crate::lang::edit::files::{self, Rewritten};
use crate::lang::eval::{self, Inputs};
use crate::lang::load::Configuration;
pub use addition::{Addition, Additions};
pub use coverage::Coverage;
use coverage::Gap;
use estate::Estate;
pub use request::Request;
use request::Scope;

/// A rename, a new form, what goes and what comes each take one.
const MOST_ROUNDS: usize = 6;

/// The files that make the guards right, and what those then cover.
pub fn settle(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &Request<'_>,
) -> Result<(Vec<Rewritten>, Coverage), Failure> {
    let mut coverage = Coverage::default();
    let files = until_settled(configuration, |code| {
        let mut additions = repair::all(code);
        if !additions.has_edits() {
            (additions, coverage) = propose(code, inputs, request)?;
        }
        Ok(additions)
    })?;
    Ok((files, coverage))
}

/// The files that keep the guards right through a rewrite of the code, which adds no guard.
pub fn follow_rewrite(
    old: &Configuration,
    new: &Configuration,
    inputs: &Inputs,
) -> Result<Vec<Rewritten>, Failure> {
    until_settled(new, |code| {
        let mut additions = Additions::default();
        watch::refresh(code, &mut additions);
        pair::add_new_values(old, code, inputs, &mut additions)?;
        Ok(additions)
    })
}

fn until_settled(
    configuration: &Configuration,
    mut round: impl FnMut(&Configuration) -> Result<Additions<'_>, Failure>,
) -> Result<Vec<Rewritten>, Failure> {
    let (mut all, mut edited): (Vec<Rewritten>, _) = (Vec::new(), None);
    for _ in 0..MOST_ROUNDS {
        let code = edited.as_ref().unwrap_or(configuration);
        let source = providers::source(code).unwrap_or(providers::DEFAULT_SOURCE);
        let files = round(code)?
            .files(source)
            .map_err(|cause| Failure::of("no file was changed", cause))?;
        if files.is_empty() {
            all.retain(|file| file.old.as_ref() != Some(&file.new));
            return Ok(all);
        }
        files.into_iter().for_each(|file| file.join(&mut all));
        edited = Some(files::applied(configuration, &all)?);
    }
    Err(Failure::of("no file was changed", "guard cannot make the guards in this layout right"))
}

/// One round of what is missing.
pub fn propose<'a>(
    configuration: &'a Configuration,
    inputs: &Inputs,
    request: &Request<'_>,
) -> Result<(Additions<'a>, Coverage), Failure> {
    let at_hand = eval::expand(configuration, inputs)?;
    let blank = eval::expand(configuration, &snapshot::blank_inputs(configuration))?;
    let estate = Estate::new(&at_hand, &blank);
    let (mut additions, mut coverage) = (Additions::default(), Coverage::new(&at_hand));
    let root = &*configuration.root.module;
    let pair = pair::add(configuration, inputs, request, additions.to(root), &mut coverage)?;
    let own_scope = Scope::new(&request.protect, &request.ignore)?;
    let is_watched = pair.is_some() && request.wants_config;
    for place in &estate::places(configuration) {
        instances::add(
            place,
            &estate,
            request,
            (!is_watched).then_some(&own_scope),
            &mut additions,
            &mut coverage,
        );
    }
    if let Some(pair) = pair.as_ref().filter(|_| is_watched) {
        watch::add(configuration, pair, &at_hand, request, &mut additions, &mut coverage);
    }
    for (block, reason) in
        replacing::unstable(&at_hand, pair.as_ref().map_or(&own_scope, |pair| &pair.scope))
    {
        coverage.gap(Gap::Unstable, &block, reason);
    }
    coverage.leave_out_imports(root);
    if let Some(mode) = root.definition("provider.guard").and_then(watching::loose_mode) {
        coverage.switch_off(format!(
            "No guard refuses anything, because provider \"guard\" has mode = \"{mode}\"."
        ));
    }
    if !request.writes && repair::all(configuration).has_edits() {
        coverage.note("A guard no longer fits the code. --write mends it.");
    }
    Ok((additions, coverage))
}
