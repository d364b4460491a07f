//! What a shift, a rename and a wrong move do, in words. The caller adds the fix.
//! `block` is the address, without its last key, that the message is about.

use super::displaced::{Displaced, Dropped, Fate};
use crate::base::address::{Address, Key, Move};
use crate::base::words::{bare, by_number, count, listed_quoted};
use crate::finding::Finding;
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;

/// `added` holds the names that no object had.
pub fn index_shift(
    block: &Address,
    displaced: &[Displaced],
    dropped: &[Dropped],
    added: &[&str],
) -> Finding {
    table(shift_heading(block, displaced, dropped, added), block, displaced, dropped)
}

/// The same without its table.
pub fn shift_heading(
    block: &Address,
    displaced: &[Displaced],
    dropped: &[Dropped],
    added: &[&str],
) -> Finding {
    let is_counted = |case: &Displaced| {
        case.wanted
            .from
            .steps()
            .get(block.steps().len() - 1)
            .is_some_and(|step| matches!(step.key, Key::Index(_)))
    };
    let by_index = displaced.iter().all(is_counted);
    let gone = listed_quoted(dropped.iter().map(|object| object.name.as_str()));
    let new = listed_quoted(added.iter().copied());
    let after = |number| by_number(number, "after it", "after them");
    let cause = match (by_index, dropped.len(), added.len()) {
        (false, ..) => {
            "Names pass from one address to another, but the objects stay where they are:"
                .to_owned()
        }
        (_, 0, 0) => "The list is in another order, but each object stays at its index:".to_owned(),
        (_, n, 0) => format!("{gone} left the list, so the instances {} slide down:", after(n)),
        (_, 0, n) => format!("{new} joined the list, so the instances {} slide up:", after(n)),
        _ => format!("{gone} left the list and {new} joined it, so other instances slide:"),
    };
    heading(Rule::INDEX_SHIFT, block, displaced).text(cause)
}

pub fn unmoved_rename(block: &Address, displaced: &[Displaced]) -> Finding {
    let cause = format!(
        "No moved block tells Terraform that {} now declared under another address:",
        by_number(displaced.len(), "this object is", "these objects are")
    );
    table(heading(Rule::UNMOVED_RENAME, block, displaced).text(cause), block, displaced, &[])
}

pub fn wrong_move(block: &Address, displaced: &[Displaced], dropped: &[Dropped]) -> Finding {
    let cause = "The moved blocks pair objects with addresses that are meant for others:";
    table(heading(Rule::WRONG_MOVE, block, displaced).text(cause), block, displaced, dropped)
}

/// A move that the `moved` blocks make now.
pub struct Carried {
    pub written: Move,
    pub is_right: bool,
}

/// Adds the blocks that mend a `wrong_move`. `shorten` may merge them.
pub fn with_corrections(
    finding: Finding,
    block: &Address,
    mut corrections: Vec<Move>,
    carried: Vec<Carried>,
    shorten: impl FnOnce(Vec<Move>) -> Vec<Move>,
) -> Finding {
    // One block for the whole resource may be what makes all these moves. Deleting it would
    // strand the objects that it moves rightly, so they need blocks of their own.
    let lead = if carried
        .iter()
        .all(|Carried { written, .. }| written.from.key() == written.to.key())
    {
        corrections
            .extend(carried.into_iter().filter(|each| each.is_right).map(|each| each.written));
        format!("Replace all moved blocks from {block} with:")
    } else {
        "Delete the moved blocks from those addresses, since Terraform refuses a correction beside them, and add:".to_owned()
    };
    corrections.sort();
    finding.fix(&lead, Fix::ReplaceMoves(shorten(corrections)))
}

pub const NO_GUESS: &str = "Several mappings fit some of these objects, so guard prints no \
    blocks for those. Find out which object is which, and write their moved blocks by hand: a \
    clean plan does not prove a mapping.";

fn heading(rule: Rule, block: &Address, displaced: &[Displaced]) -> Finding {
    Finding::error(rule, title(rule, block, 0, displaced.iter()))
}

/// The worst loss comes first. `displaced` holds the objects of `block` and of the other blocks.
pub fn title<'a>(
    rule: Rule,
    block: &Address,
    other_blocks: usize,
    displaced: impl Iterator<Item = &'a Displaced>,
) -> String {
    let subject = match rule {
        Rule::INDEX_SHIFT => "Index shift in",
        Rule::WRONG_MOVE => "Wrong moved blocks for",
        _ => "A new address for",
    };
    let others = if other_blocks == 0 {
        String::new()
    } else {
        format!(" and {}", count(other_blocks, "other block"))
    };
    let objects =
        |number| if number == 1 { "an object".to_owned() } else { count(number, "object") };
    let harm = match Losses::of(displaced) {
        Losses { destroyed, altered: 0, .. } => format!("destroy {} you kept", objects(destroyed)),
        Losses { destroyed: 0, altered, verbs: [verb, _] } => {
            format!("{verb} {} you kept", objects(altered))
        }
        Losses { destroyed, altered, verbs: [verb, _] } => {
            format!("destroy {} you kept, and {verb} {altered} more", objects(destroyed))
        }
    };
    format!("{subject} {block}{others} would {harm}")
}

/// Such as "2 destroyed, 1 relabelled".
pub fn tally<'a>(displaced: impl Iterator<Item = &'a Displaced>) -> String {
    let Losses { destroyed, altered, verbs: [_, verb] } = Losses::of(displaced);
    let parts =
        [(destroyed, "destroyed"), (altered, verb)].into_iter().filter(|(number, _)| *number > 0);
    parts.map(|(number, fate)| format!("{number} {fate}")).collect::<Vec<_>>().join(", ")
}

struct Losses {
    destroyed: usize,
    altered: usize,
    /// What happens to the altered ones, in the present and the past.
    verbs: [&'static str; 2],
}

impl Losses {
    fn of<'a>(displaced: impl Iterator<Item = &'a Displaced>) -> Self {
        let mut losses = Self { destroyed: 0, altered: 0, verbs: ["relabel", "relabelled"] };
        for object in displaced {
            *if object.fate == Fate::Destroyed {
                &mut losses.destroyed
            } else {
                &mut losses.altered
            } += 1;
            if matches!(object.fate, Fate::Rewritten(_)) {
                losses.verbs = ["replace or relabel", "replaced or relabelled"];
            }
        }
        losses
    }
}

pub enum Row<'a> {
    Dropped(&'a Dropped),
    Displaced(&'a Displaced),
}

impl Row<'_> {
    pub fn address(&self) -> &Address {
        match self {
            Self::Dropped(object) => &object.address,
            Self::Displaced(case) => &case.wanted.from,
        }
    }

    /// Where the object is, its name, and what happens to it.
    pub fn cells(&self, block: &Address) -> [String; 3] {
        let (name, fate) = match self {
            Self::Dropped(object) => (&object.name, dropped_fate(object)),
            Self::Displaced(case) => (&case.name, displaced_fate(block, case)),
        };
        [place(block, self.address()), bare(name), fate]
    }
}

/// The causes come first, so that they are never the rows that a long table leaves out.
pub fn rows<'a>(
    displaced: &'a [Displaced],
    dropped: &'a [Dropped],
) -> impl Iterator<Item = Row<'a>> {
    const CAUSES_FIRST: usize = 4;
    let (first, rest) = dropped.split_at(dropped.len().min(CAUSES_FIRST));
    (first.iter().map(Row::Dropped))
        .chain(displaced.iter().map(Row::Displaced))
        .chain(rest.iter().map(Row::Dropped))
}

fn table(
    finding: Finding,
    block: &Address,
    displaced: &[Displaced],
    dropped: &[Dropped],
) -> Finding {
    finding.table(rows(displaced, dropped), |row| row.cells(block).into())
}

fn dropped_fate(object: &Dropped) -> String {
    match &object.fate {
        Fate::Destroyed => "removed from the list".to_owned(),
        Fate::Rewritten(_) => format!("removed from the list, and {}", outcome(&object.fate)),
        fate => format!("removed from the list, but lives on, {}", outcome(fate)),
    }
}

fn displaced_fate(block: &Address, object: &Displaced) -> String {
    let outcome = outcome(&object.fate);
    let target = if object.ambiguous {
        "one of several addresses".to_owned()
    } else {
        place(block, &object.wanted.to)
    };
    match &object.carried_to {
        Some(wrong) => {
            format!("moved to {} and {outcome}; it belongs at {target}", place(block, wrong))
        }
        None if object.recreated && object.fate == Fate::Destroyed => {
            format!("still listed, but destroyed and created again as {target}")
        }
        None => format!("still listed, but {outcome}; its name passes to {target}"),
    }
}

fn outcome(fate: &Fate) -> String {
    match fate {
        Fate::Destroyed => "destroyed".to_owned(),
        Fate::Relabelled(Some(name)) => format!("relabelled as {}", bare(name)),
        Fate::Relabelled(None) => "relabelled".to_owned(),
        Fate::Rewritten(Some(name)) => format!("replaced or relabelled as {}", bare(name)),
        Fate::Rewritten(None) => "replaced or relabelled".to_owned(),
        Fate::Untouched => "left as it is by ignore_changes".to_owned(),
    }
}

/// What lies in an instance of `block` from its key on, and anything else by its whole address.
pub fn place(block: &Address, address: &Address) -> String {
    match address.steps().strip_prefix(block.module()) {
        Some([instance, inside @ ..])
            if instance.block == block.last_block()
                && instance.key != Key::None
                && *block.key() == Key::None =>
        {
            match Address::new(inside, &[]) {
                Some(inside) => format!("{}.{inside}", instance.key),
                None => instance.key.to_string(),
            }
        }
        _ => address.to_string(),
    }
}
