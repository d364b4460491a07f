//! The verdict depends on something that guard cannot know.

use super::shared::blocks::about;
use super::shared::scope::{Flagged, Scope};
use crate::analysis::keys::Expectation;
use crate::analysis::matching::group;
use crate::analysis::remembered::by_id::Known;
use crate::analysis::remembered::comparison::{self, label};
use crate::analysis::revisions::comparison::Comparison;
use crate::base::address::Key;
use crate::base::failure::{Failure, Location};
use crate::base::words::{by_number, count, listed, listed_quoted, visible};
use crate::change::code::outline::Code;
use crate::change::forced::Gap;
use crate::change::model::Action;
use crate::change::model::Deferred;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};
use crate::knowledge::naming::Role;

pub const RULE: Rule = Rule {
    name: "unverifiable",
    summary: "The verdict depends on an unknown value",
    advice: "Make the value known at plan time, or review the change by hand.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    limit_reached(scope).into_iter().chain(unknown_names(scope)).collect()
}

fn limit_reached(scope: &Scope<'_>) -> Option<Flagged> {
    if scope.matching.is_complete() {
        return None;
    }
    let is_unmatched = |&number: &usize| {
        scope.change(number).destroys() && scope.matching.matches[number].is_none()
    };
    let unmatched: Vec<usize> = scope.changes().filter(is_unmatched).collect();
    let title = format!(
        "Cannot verify that {} are meant to go",
        count(unmatched.len(), "destroyed object")
    );
    let finding = Finding::error(RULE, title)
        .text("The plan holds more look-alikes, or longer chains of dependents, than guard follows. Some of these may only have a new address:")
        .table(&unmatched, |&number| scope.row(number))
        .remedy("Make the change in smaller steps.");
    (!unmatched.is_empty()).then(|| Flagged::about(finding.about(Subject::Everything), unmatched))
}

/// A counted block changes its length, and the plan does not say which name goes to which index.
fn unknown_names(scope: &Scope<'_>) -> Vec<Flagged> {
    let is_counted = |number: usize| {
        scope.change(number).address.steps().iter().any(|step| matches!(step.key, Key::Index(_)))
    };
    let changed = scope.changes().filter(|&number| {
        scope.change(number).alters() && !scope.change(number).deposed && is_counted(number)
    });
    let loses_its_name = |&number: &usize| {
        let (change, matching) = (scope.change(number), &scope.matching);
        let is_a_hidden_name = |path| {
            matching.role(change, path) >= Role::Label
                && scope.plan.is_unknown(change, path)
                && matching.is_set(change, path)
        };
        matches!(change.action, Action::Update | Action::Replace)
            && !matching.keeps_name[number]
            && matching.matches[number].is_none()
            && matching.claims[number].is_none()
            && change.before.paths().any(is_a_hidden_name)
    };
    let hit = |block: &Vec<usize>| {
        let has = |action| block.iter().any(|&number| scope.change(number).action == action);
        if has(Action::Create) == has(Action::Delete) {
            return None;
        }
        let hidden: Vec<usize> = block.iter().copied().filter(loses_its_name).collect();
        let address = scope.change(*hidden.first()?).address.with_key(Key::None);
        let finding = Finding::warning(
            RULE,
            format!("Cannot verify that {address} does not shift"),
        )
        .text("Its count changes, and the new names of these objects are unknown until apply:")
        .table(&hidden, |&number| scope.row(number))
        .remedy("Use for_each, keyed by a value that the code sets.");
        Some(Flagged::about(finding.about(&address), hidden))
    };
    group(changed, |number| scope.change(number).block).values().filter_map(hit).collect()
}

/// The edits of objects at stake whose effect the code does not show. Each is said once for its
/// block, and a provider's once for all that it serves.
pub fn find_gaps(scope: &Scope<'_>) -> Vec<Flagged> {
    let open = scope.changes().filter(|&number| {
        let change = scope.change(number);
        !change.gaps.is_empty()
            && change.forced.is_none()
            && scope.matching.matches[number].is_none()
            && scope.is_at_stake(number)
    });
    let causes = group(open, |number| match &scope.change(number).gaps[..] {
        [Gap::ProviderSetting { provider, .. }] => Err(provider),
        _ => Ok(scope.change(number).block),
    });
    let flag = |(cause, objects): (Result<_, &String>, Vec<usize>)| {
        let first = scope.change(objects[0]);
        let address =
            if objects.len() == 1 { first.address.clone() } else { first.address.without_keys() };
        let what = cause
            .map_or_else(|name| format!("provider {}", visible(name)), |_| address.to_string());
        let finding = Finding::warning(RULE, format!("Cannot verify the change to {what}"))
            .text("The code does not show whether this loses anything:")
            .table(&objects, |&number| {
                let change = scope.change(number);
                let gaps = Vec::from_iter(change.gaps.iter().map(Gap::to_string));
                vec![change.address.to_string(), gaps.join("; ")]
            })
            .remedy(match first.gaps.last() {
                Some(Gap::Inputs(_)) => "Run diff again with --get, which downloads the module.",
                _ => "Read the plan before you apply it, or run check on it.",
            });
        Flagged::about(finding.about(&address), objects)
    };
    causes.into_iter().map(flag).collect()
}

/// A change that is left for a later plan has no settled values, so no rule can judge it.
pub fn find_deferred(scope: &Scope<'_>) -> Vec<Flagged> {
    let mut deferred: Vec<&Deferred> = scope.plan.side_effects.deferred.iter().collect();
    deferred.retain(|change| (scope.has_name)(&change.address));
    deferred.sort_by_key(|change| !change.destroys);
    let Some(first) = deferred.first() else { return Vec::new() };
    let mut title = format!("This plan defers {}", count(deferred.len(), "change"));
    if first.destroys {
        let destroys = deferred.iter().filter(|change| change.destroys).count();
        title += &format!(", which would destroy {}", count(destroys, "object"));
    }
    // A refactor has to be shown to change nothing.
    let is_error = first.destroys || scope.options.refactor;
    let finding = Finding::error(RULE, title)
        .only_warning_if(!is_error)
        .text("A deferred change is left for a later plan, so guard cannot judge it yet:")
        .table(&deferred, |change| {
            let fate = if change.destroys { "would be destroyed" } else { "" };
            vec![visible(&change.address), fate.to_owned()]
        })
        .remedy("Apply what these wait for with -target, then plan and check again.");
    let facts = deferred
        .iter()
        .flat_map(|change| [&*change.address, if change.destroys { "delete" } else { "" }]);
    let finding = finding.about(Subject::Named(first.address.to_string())).identified_by(facts);
    vec![Flagged::about(finding, Vec::new())]
}

/// A call's source or version changes, and one of the two modules is not on disk.
pub fn of_calls(comparison: &Comparison<'_>) -> Vec<Finding> {
    let finding = |(address, code): (_, &Code)| {
        let (old, new) =
            (comparison.old.outline.blocks.get(address)?.call.as_ref()?, code.call.as_ref()?);
        if new.is_loaded || (&old.source, &old.version) == (&new.source, &new.version) {
            return None;
        }
        // A source may hold credentials, so neither the message nor the fingerprint has it.
        let what = if old.source == new.source { "version" } else { "source" };
        let finding = Finding::warning(RULE, format!("Cannot verify the new {what} of {address}"))
            .text("The old and the new module are not both on disk, so guard cannot tell whether its addresses change.")
            .remedy("Run diff again with --get, which downloads both.");
        Some(Finding {
            losses: Vec::new(),
            ..about(address, [old.version.clone(), new.version.clone()], finding)
        })
    };
    comparison.new.outline.blocks.iter().filter_map(finding).collect()
}

pub fn remembered(comparison: &comparison::Comparison<'_>) -> Option<Finding> {
    let cases = comparison.open().filter(|case| case.verdict == comparison::Verdict::Unverifiable);
    let at_stake: Vec<&str> = cases.map(|case| label(case.object)).collect();
    if at_stake.is_empty() {
        return None;
    }
    let address = &comparison.planned.address;
    let unknown =
        comparison.instances.iter().filter(|instance| instance.name == Some(Known::AtApply));
    let unknown: Vec<String> = unknown.map(|instance| format!("names{}", instance.key)).collect();
    let what = if unknown.is_empty() { "ids".to_owned() } else { listed(unknown.iter().cloned()) };

    let finding = Finding::error(RULE, format!("Cannot verify that {address} keeps its objects"))
        .identified_by(&at_stake)
        .text(format!(
            "{what} {} not known until apply, so guard cannot tell what happens to {}.",
            by_number(unknown.len().max(1), "is", "are"),
            listed_quoted(at_stake.iter().copied()),
        ));
    let finding = if unknown.is_empty() {
        finding
            .text(
                "Functions such as try(), compact() and toset() turn one unknown id into an \
                 unknown whole. Build ids from the instances, so that its keys are known:",
            )
            .code(format!("ids = {{ for k, v in {address} : k => v.id }}"))
    } else {
        finding.text(
            "Take names from a value that the code sets, such as a name argument or each.key, \
             not from one that a provider computes. If there is none, leave names out.",
        )
    };
    Some(finding.text(format!(
        "If {} may be lost, add {} to allow_destroy.",
        by_number(at_stake.len(), "that object", "those objects"),
        by_number(at_stake.len(), "it", "them"),
    )))
}

pub fn of_keys(expectation: &Expectation) -> Option<Finding> {
    let unknowns = expectation.unknowns();
    (!unknowns.is_empty()).then(|| {
        Finding::error(RULE, "Cannot verify the key sets")
            .identified_by(&unknowns)
            .text(format!("Only the apply will know {}.", listed(unknowns)))
            .text(
                "Use keys that the code sets, such as names or those of a for_each, rather than \
                 ids that a provider computes. Unknown values under known keys are fine.",
            )
            .beyond_approval()
    })
}

pub fn without_values(cause: &str) -> Finding {
    Finding::warning(RULE, "This plan was judged by its addresses and actions alone")
        .text(format!("The CLI cannot show its values ({}), so a shift in place or an open port would not be seen.", visible(cause)))
        .remedy("That happens under -target after a provider's upgrade. An apply with -refresh-only brings the state up to date.")
}

/// For a Terragrunt unit whose code is not at hand.
pub fn out_of_reach(why: &str) -> Finding {
    Finding::warning(RULE, "Cannot verify a change to this unit")
        .about(Subject::Everything)
        .text(format!("guard cannot read its code: {why}."))
}

/// Its subject is the variable, so that a run on many units can say it once.
pub fn lacks_variable(name: &str) -> Finding {
    let name = visible(name);
    Finding::warning(RULE, format!("Cannot verify the units whose source depends on {name}"))
        .about(Subject::Named(format!("${name}")))
        .text("That variable of the environment is not set, or has a value that the old revision spells out nowhere and that may be a secret.")
        .remedy(format!("Set {name} as for a plan."))
}

pub fn of_unit(changes: Vec<String>) -> Option<Finding> {
    (!changes.is_empty()).then(|| {
        Finding::warning(RULE, "Cannot verify a part of the change to this unit")
            .about(Subject::Everything)
            .identified_by(&changes)
            .text(format!("Only a run of Terragrunt can tell the value of {}.", listed(changes)))
            .remedy("Plan the unit, and run check on the plan.")
    })
}

/// In place of an error whose words may hold the values of these variables of the environment.
pub fn withheld(error: &Finding, names: &std::collections::BTreeSet<String>) -> Finding {
    let block = error.address().map(|address| address.without_keys());
    let what = block.as_ref().map_or("This change".to_owned(), ToString::to_string);
    let finding = Finding::error(error.rule, format!("{what} fails with the values of the environment"))
        .identified_by([&what])
        .beyond_approval()
        .text(format!(
            "{}. The details depend on {}, and guard prints no value of the environment.",
            error.rule.summary,
            listed(names.iter().map(|name| visible(name))),
        ))
        .remedy("Run diff on your own machine with the values in --var, to see the objects, the fix and the approval.");
    let finding = Finding { location: error.location.clone(), ..finding };
    match &block {
        Some(block) => finding.about(block),
        None => finding.about(Subject::Everything),
    }
}

pub fn missing_output(reader: &str, source: &super::shared::upstream::Source<'_>) -> Finding {
    let (name, reader) = (source.name(), crate::base::words::visible(reader));
    Finding::warning(RULE, format!("{reader} still reads {name}, which this change removes"))
        .about(Subject::Everything)
        .identified_by([&name])
        .text(format!("Once that root is applied, every plan of {reader} fails."))
        .remedy("Keep the output until no root reads it.")
}

/// The changed files, links and submodules of one folder that no root read.
pub fn unreached(folder: &str, files: &[String]) -> Finding {
    let what = if let [only] = files { only } else { folder };
    let finding = Finding::warning(RULE, format!("Cannot verify the change to {}", visible(what)))
        .about(Subject::Named(what.to_owned()))
        .identified_by(files)
        .text("guard found no root whose old and new side it could compare through:")
        .table(files, |file| vec![visible(file)])
        .remedy("Plan the roots that use it. If it holds a root's values, add it to var_files in .guard.toml. If nothing is applied from it, add it to exclude.");
    Finding {
        location: files.first().map(|file| Location { file: file.clone(), line: 1 }),
        ..finding
    }
}

pub fn broken_base(failure: &Failure) -> Finding {
    Finding::warning(RULE, "Cannot verify this change, since the old code cannot be read")
        .about(Subject::Everything)
        .identified_by([&failure.file])
        .text(format!("In the old revision, {failure}"))
        .remedy("Compare with the last revision that was applied, by --base.")
}

/// For a tfvars file that the change leaves as it is.
pub fn unreadable_values(failure: &Failure) -> Finding {
    Finding::warning(RULE, format!("Cannot verify this change with {}", visible(&failure.file)))
        .about(Subject::Everything)
        .identified_by([&failure.file])
        .text(failure.to_string())
        .remedy("If it is a template, give it another ending, or name the real files in var_files in .guard.toml.")
}

pub fn of_lint(argument: &str) -> Finding {
    Finding::error(RULE, format!("guard_lint cannot run while {argument} is unknown"))
        .text("Write it without any attribute of a resource that is yet to be applied.")
        .beyond_approval()
}
