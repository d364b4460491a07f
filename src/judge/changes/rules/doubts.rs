//! Warnings for pairs that may be one object, or two. They offer no fix.

use crate::analysis::matching::{Doubt, Reason, group};
use crate::base::address::Key;
use crate::base::words::{count, visible};
use crate::change::model::argument;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Mapping, Severity};
use crate::judge::changes::context::{Context, Flagged};
use crate::judge::explain::place;

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let open = context.matching.doubts.iter().filter(|doubt| !context.is_excused(doubt.object));
    let blocks = group(open, |doubt| (context.change(doubt.object).block, doubt.reason));
    blocks.into_iter().map(|((_, reason), doubts)| hit(context, reason, &doubts)).collect()
}

fn hit(context: &Context<'_>, reason: Reason, doubts: &[&Doubt]) -> Flagged {
    const IF_THE_SAME: &str = "If it is the same object, write a moved block for it. If it is not, a moved block would hand the old object, with its secrets, to a new owner.";
    let block = context.change(doubts[0].object).stored_address().with_key(Key::None);
    let objects = count(doubts.len(), "object");
    let renamed = |why: &str| {
        Finding::error(
            Rule::UNMOVED_RENAME,
            format!("{objects} of {block} would be destroyed, and may only have a new address"),
        )
        .text(format!("A new object looks the same, but {why}, so guard cannot tell:"))
    };
    let (finding, advice) = match reason {
        Reason::TwoReadings { moves, stays } => {
            let [moves, stays] =
                [moves, stays].map(|path| visible(argument(context.plan.text(path))));
            let finding = Finding::error(Rule::INDEX_SHIFT, format!("{objects} of {block} may have shifted"))
                .text(format!("The values of {moves} pass to other instances, and those of {stays} stay. Either could be what names an object:"));
            (
                finding,
                "If an entry left or joined the middle of the list, this is a shift: key the instances by name with for_each first.",
            )
        }
        Reason::OtherKey => (renamed("it has no name and another for_each key"), IF_THE_SAME),
        Reason::OtherPool => {
            (renamed("it has no name, and the old block keeps other instances"), IF_THE_SAME)
        }
        Reason::Rotation => (
            renamed("that is also how a credential is rotated"),
            "If it is being rotated, there is nothing to do. To keep the old one, write a moved block for it.",
        ),
        Reason::NoArguments => (renamed("it sets no argument"), IF_THE_SAME),
    };
    let row = |doubt: &&Doubt| {
        let (from, to) =
            (context.change(doubt.object).stored_address(), &context.change(doubt.slot).address);
        vec![place(&block, from), format!("may belong at {}", place(&block, to))]
    };
    let finding = Finding {
        subject: (&block).into(),
        mapping: Some(Mapping { matches: Vec::new(), ambiguous: true }),
        ..finding.with_severity(Severity::Warning).table(doubts, row).remedy(advice)
    };
    Flagged::about(finding, doubts.iter().flat_map(|doubt| [doubt.object, doubt.slot]).collect())
}
