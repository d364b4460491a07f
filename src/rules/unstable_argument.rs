//! An argument that forces a replacement, and is unknown in plans in which nobody has edited it.

use super::on_code::Offence;
use crate::analysis::positions::{Churning, Flow, type_of};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::knowledge::forcing::{self, Effect};
use crate::knowledge::naming;
use crate::lang::load::{Definition, Kind, Lifecycle};

pub const RULE: Rule = Rule {
    name: "unstable_argument",
    summary: "An argument that forces a replacement changes by itself",
    advice: "Keep the value in state, or pass it in, so that a plan knows it.",
};

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    let resources = trace.objects().filter(|block| block.definition.kind == Kind::Resource);
    resources
        .flat_map(|block| {
            block.seen.churning.iter().filter_map(|churning| hit(block.definition, churning))
        })
        .collect()
}

fn hit<'a>(
    definition: &'a Definition,
    Churning { path, span, source }: &Churning,
) -> Option<Offence<'a>> {
    let mut arguments = forcing::of(type_of(definition))?.forcing();
    arguments.find(|argument| {
        argument.path == path && argument.change == Effect::Always && !argument.is_block()
    })?;
    let is_ignored = |ignored: &Vec<String>| {
        ignored.iter().zip(path.split('.')).all(|(ignored, key)| ignored == key)
    };
    if naming::is_trigger(path) || Lifecycle::of(definition).ignored.iter().any(is_ignored) {
        return None;
    }
    let address = &definition.address;
    let finding = match source.starts_with("data.") {
        true => Finding::warning(RULE, format!("{address} is replaced whenever the read of {source} has to wait"))
            .text(format!("A call of this module has depends_on. While anything that it names has a change pending, {path} is unknown, and that forces a replacement."))
            .remedy("Take depends_on off that call, and pass the module the values that it needs. Or read the data source in the caller, and pass its value in."),
        false => Finding::warning(RULE, format!("{address} is replaced by every apply"))
            .text(format!("Its {path} comes from {source}, which is new each time, and a new {path} forces a replacement."))
            .remedy(format!("Add {path} to ignore_changes, so that the object keeps the value that it has.")),
    };
    Some(Offence { definition, spans: vec![*span], finding })
}
