//! From a plan and its findings to the moves in state that would undo them.

use foldhash::{HashMap, HashSet};

use super::Rearrangement;
use crate::analysis::matching::Matching;
use crate::base::address::{Address, Move, Step, is_invisible};
use crate::base::words::visible;
use crate::change::model::{Action, Change, Plan};
use crate::finding::Finding;
use crate::rules::{index_shift, stateful_destroy};

/// Where the objects of each module instance go, or nothing if they part ways.
type Modules<'a> = HashMap<&'a [Step], Option<&'a [Step]>>;

/// The error says why the plan does not show enough.
///
/// The request also makes the moves that `moved` blocks are about to make. Terraform skips a
/// block once its destination holds anything, which would strand the objects that were left to it.
pub fn state_moves(plan: &Plan, findings: &[&Finding]) -> Result<Rearrangement, String> {
    is_complete(plan)?;
    if plan.is_predicted && findings.iter().any(|finding| finding.rule == index_shift::RULE) {
        return Err("a script for a shift must compare ids, which only a plan has. Run `check --state-mv` on one".to_owned());
    }
    let (matching, mut certain) = (Matching::of(plan), certain_pairs(findings));
    let stored: HashSet<&Address> = plan.changes.iter().map(Change::stored_address).collect();
    let declared =
        plan.changes.iter().filter(|change| change.is_declared()).map(|change| &change.address);
    let declared: HashSet<&Address> = declared.collect();
    // `diff` also pairs whole blocks.
    certain.retain(|from, to| stored.contains(from) && declared.contains(to));
    let mut request = Rearrangement::default();
    let (mut modules, mut guards) = (Modules::default(), Vec::new());
    for (number, change) in plan.changes.iter().enumerate() {
        let from = change.stored_address();
        request.declared.extend(change.is_declared().then(|| change.address.clone()));
        request.occupied.extend((change.action != Action::Create).then(|| from.clone()));
        if !change.is_stored() {
            continue;
        }
        let id = plan.printable_id(change).filter(|id| !id.contains(is_invisible));
        request.ids.extend(id.map(|id| (from.clone(), id.to_owned())));
        let as_planned = || Move { from: from.clone(), to: change.address.clone() };
        if from.resource_type() != change.address.resource_type() {
            return Err(format!(
                "a moved block gives {from} another type, which `state mv` cannot"
            ));
        } else if change.address.is_guard() {
            guards.push(change);
        } else if let Some(&to) = certain.get(from) {
            follow(&mut modules, &change.address, to);
            request.pairs.push(Move { from: from.clone(), to: to.clone() });
        } else if matching.is_dropped(number) {
            request.dropped.push(as_planned());
        } else if change.previous.is_some() && matching.matches[number].is_some() {
            return Err(format!("the moved block for {from} is in doubt, so correct that first"));
        } else {
            follow(&mut modules, &change.address, &change.address);
            request.pairs.extend(change.previous.is_some().then(as_planned));
        }
    }
    if certain.is_empty() {
        return Err("no object is certain to belong at another address".to_owned());
    }
    for guard in guards {
        take_along(guard, &modules, &mut request);
    }
    Ok(request)
}

/// An object that was not planned may depend on those that move, and would be left behind with
/// another's. A guard that refused the plan is not planned either, but is no such object.
fn is_complete(plan: &Plan) -> Result<(), String> {
    let has_moves = plan.changes.iter().any(|change| change.previous.is_some());
    let is_unseen = |change: &&Change| {
        // Without a change, nothing shows whether a module's move has carried the guard here.
        let may_have_moved = has_moves && !change.address.module().is_empty();
        change.action == Action::Untargeted && (!change.address.is_guard() || may_have_moved)
    };
    let unseen = plan.changes.iter().find(is_unseen).map(|change| change.address.to_string());
    if let Some(address) = unseen.as_ref().filter(|_| plan.is_predicted) {
        return Err(format!(
            "the code does not tell the keys of {address}. Pass the values that decide them"
        ));
    }
    let deferred = plan.side_effects.deferred.first();
    match unseen.or(deferred.map(|change| visible(&change.address))) {
        Some(address) => Err(format!(
            "the plan leaves out {address}, which may have to move too. Make a whole plan: with \
             no -target, and with mode = \"warn\" in provider \"guard\" if a guard refuses it"
        )),
        None if plan.side_effects.errored && !plan.has_state => {
            Err("the plan failed, and does not show what the state holds".to_owned())
        }
        None => Ok(()),
    }
}

fn certain_pairs<'a>(findings: &[&'a Finding]) -> HashMap<&'a Address, &'a Address> {
    let errors = findings
        .iter()
        .filter(|finding| finding.is_error() && finding.rule != stateful_destroy::RULE);
    let mappings = errors.map(|finding| &finding.mapping);
    let pairs = mappings.filter(|mapping| !mapping.ambiguous).flat_map(|mapping| &mapping.matches);
    pairs
        .filter(|pair| pair.from.resource_type() == pair.to.resource_type())
        .map(|pair| (&pair.from, &pair.to))
        .collect()
}

/// Notes, for each module instance around `from`, the one that lies as far around `to`.
fn follow<'a>(modules: &mut Modules<'a>, from: &'a Address, to: &'a Address) {
    let around = |address: &'a Address| {
        std::iter::successors(Some(address.module()), |steps| Some(steps.split_last()?.1))
    };
    for (old, new) in around(from).zip(around(to)) {
        let known = modules.entry(old).or_insert(Some(new));
        *known = known.filter(|known| *known == new);
    }
}

/// A guard remembers the objects of its module instance, so it goes where they go. If they are all
/// dropped, it is parked with them, and still asks for their loss to be approved.
fn take_along(guard: &Change, modules: &Modules<'_>, request: &mut Rearrangement) {
    let (module, from) = (guard.address.module(), guard.stored_address().clone());
    let own_step = guard.address.steps().get(module.len()..).unwrap_or_default();
    let new_module = modules.get(module).copied().flatten();
    let new_module =
        new_module.filter(|new| !module.is_empty() && !new.is_empty() && *new != module);
    match new_module.and_then(|new| Address::new(new, own_step)) {
        Some(to) => request.pairs.push(Move { from, to }),
        None => request.dropped.push(Move { from, to: guard.address.clone() }),
    }
}
