//! An object is replaced only because a data source is not read until the apply.

use super::shared::replacement::Causes;
use super::shared::scope::{Flagged, Scope};
use crate::analysis::causes::{Chain, Start, Tracer};
use crate::analysis::matching::group;
use crate::change::model::Action;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};
use crate::knowledge::facts::Stake;

pub const RULE: Rule = Rule {
    name: "needless_replacement",
    summary: "An object is replaced only because a read has to wait",
    advice: "Refer to the value directly, or apply what the read waits for first.",
};

/// It goes by the plan alone, so that the verdict is the same without the code.
pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    if scope.plan.history.reads.is_empty() {
        return Vec::new();
    }
    let mut tracer = Tracer::new(scope, None);
    let judged =
        scope.changes().filter_map(|number| Some((number, severity(scope, &mut tracer, number)?)));
    let blocks = group(judged, |(number, severity)| {
        (scope.change(number).address.module(), scope.change(number).block, severity)
    });
    let mut causes = Causes::new(scope);
    let flag = |((.., severity), objects): ((_, _, Severity), Vec<(usize, _)>)| {
        let objects = Vec::from_iter(objects.into_iter().map(|(number, _)| number));
        let facts = LateRead { objects, may_read_another_value: severity == Severity::Warning };
        Flagged::losing(causes.explain(facts.finding(scope), &facts.objects), facts.objects)
    };
    blocks.into_iter().map(flag).collect()
}

pub fn severity(scope: &Scope<'_>, tracer: &mut Tracer<'_, '_>, number: usize) -> Option<Severity> {
    let is_replaced = scope.change(number).action == Action::Replace && scope.loses(number);
    if !is_replaced || scope.holds_data(number) || scope.stake(number) == Stake::Minor {
        return None;
    }
    let severity = |chain: &Chain| match &chain.start {
        Start::Read(hold) if !chain.is_meant => {
            Some(if hold.reads_something_new { Severity::Warning } else { Severity::Error })
        }
        _ => None,
    };
    tracer.chains(number).iter().map(severity).collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// Of one block in one module instance.
struct LateRead {
    objects: Vec<usize>,
    may_read_another_value: bool,
}

impl LateRead {
    fn finding(&self, scope: &Scope<'_>) -> Finding {
        let (address, subject) = scope.subject(self.objects[0], self.objects.len());
        Finding::error(
            RULE,
            format!("{subject} would be replaced, only because a read has to wait"),
        )
        .only_warning_if(self.may_read_another_value)
        .about(&address)
        .table(&self.objects, |&number| scope.row(number))
        .text_if(
            self.may_read_another_value,
            "What the data source reads is itself new or unknown, so its answer may really change.",
        )
    }
}
