//! An object is replaced only because a data source is not read until the apply.

use crate::analysis::matching::group;
use crate::base::address::Key;
use crate::base::words::count;
use crate::change::model::Action;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};
use crate::judge::changes::causes::{Chain, Start, Tracer};
use crate::judge::changes::context::{Context, Flagged};

/// It goes by the plan alone, so that the verdict is the same without the code.
pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    if context.plan.history.reads.is_empty() {
        return Vec::new();
    }
    let mut tracer = Tracer::new(context, None);
    let replaced = context.unexcused().filter(|&number| {
        context.change(number).action == Action::Replace
            && context.loses(number)
            && !context.is_explained(number)
            && !context.holds_data(number)
    });
    let severity = |chain: &Chain| match &chain.start {
        Start::Read(hold) if !chain.is_meant => {
            Some(if hold.reads_something_new { Severity::Warning } else { Severity::Error })
        }
        _ => None,
    };
    let judged = replaced.filter_map(|number| {
        Some((
            number,
            tracer
                .chains(number)
                .iter()
                .map(severity)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .max()?,
        ))
    });
    let blocks = group(judged, |(number, severity)| {
        (context.change(number).address.module(), context.change(number).block, severity)
    });
    blocks
        .into_iter()
        .map(|((.., severity), lost)| {
            hit(context, severity, lost.into_iter().map(|(number, _)| number).collect())
        })
        .collect()
}

fn hit(context: &Context<'_>, severity: Severity, lost: Vec<usize>) -> Flagged {
    let first = &context.change(lost[0]).address;
    let address = if lost.len() == 1 { first.clone() } else { first.with_key(Key::None) };
    let subject = if lost.len() == 1 {
        address.to_string()
    } else {
        format!("{} of {address}", count(lost.len(), "object"))
    };
    let finding = Finding::error(
        Rule::NEEDLESS_REPLACEMENT,
        format!("{subject} would be replaced, only because a read has to wait"),
    )
    .with_severity(severity)
    .table(&lost, |&number| context.row(number))
    .text_if(
        severity == Severity::Warning,
        "What the data source reads is itself new or unknown, so its answer may really change.",
    );
    Flagged::explaining(finding.about(&address), lost)
}
