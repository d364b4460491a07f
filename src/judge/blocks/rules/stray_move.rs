//! `wrong_move`: a `moved` block takes an object to an address that no input could declare.

use crate::analysis::revisions::trial::{Break, Misfit};
use crate::base::address::Move;
use crate::finding::rule::Rule;
use crate::finding::{Advice, Finding, Mapping};
use crate::judge::blocks::comparison::{Comparison, Site, about};
use crate::lang::eval::Repeat;

pub fn find(context: &Comparison<'_>, site: &Site<'_>) -> Option<Finding> {
    let outline = context.new.outline;
    let is_stray = |object: &&Break| {
        matches!(object.cause, Misfit::BlockIsGone | Misfit::OtherKindOfKey)
            && !object.from.same_block(&object.landed)
            && outline.removal(&object.landed).is_none()
    };
    let Break { from, landed, .. } = site.objects().find(is_stray)?;
    let step = outline.first_misfit(landed)?.without_keys();
    let why = match outline.repeat(&step) {
        None => format!("there is no {step} in the code"),
        Some(Repeat::Single) => {
            format!("{step} has neither count nor for_each, so it takes no key")
        }
        Some(Repeat::Count) => format!("{step} has count, so it needs an index"),
        Some(Repeat::ForEach) => format!("{step} has for_each, so it needs a string key"),
    };
    let finding = Finding::error(Rule::WRONG_MOVE, format!("The moved block for {} would destroy its objects", site.block))
        .text(format!("It takes {from} to {landed}, but {why}. Terraform accepts the move, finds no instance there, and destroys the object."))
        .remedy("Move each instance to its whole new address, with every key.").part(Advice::MovesNeedValues);
    let statement = outline.moves.iter().find(|statement| {
        landed.without_keys().steps().starts_with(statement.block(&statement.written.to).steps())
    });
    let location = statement.and_then(|statement| statement.location.clone());
    let target =
        outline.code(landed).map(|_| Move { from: from.without_keys(), to: landed.without_keys() });
    let mapping = Some(Mapping { matches: target.into_iter().collect(), ambiguous: false });
    Some(Finding { location, mapping, ..about(site.block, [landed.to_string()], finding) })
}
