//! Facts about keys, positions, strings and arithmetic.

use std::rc::Rc;

use super::names;
use super::origins::extend;
use super::{CountIndex, Extent, Facts, ListSource, Provenance, Shape, Spelling, Taint};
use crate::lang::syntax::BinaryOperator;

pub fn has_a_letter(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

pub fn count_index<'a>() -> Facts<'a> {
    let taint = Taint { count_index: Some(CountIndex::Itself), numeric: true, ..Taint::default() };
    Facts { taint, spelling: Spelling::Number, ..Facts::scalar(Extent::default()) }
}

/// A position in lists that someone edits. A pool's positions mean nothing but themselves.
pub fn position_in<'a>(sources: &[ListSource]) -> Facts<'a> {
    let lists: Rc<[ListSource]> = sources
        .iter()
        .filter(|source| !matches!(source.origin, Provenance::Counted(_)))
        .cloned()
        .collect();
    let taint = Taint {
        position: Some(lists).filter(|lists| !lists.is_empty()),
        numeric: true,
        ..Taint::default()
    };
    Facts { taint, ..Facts::scalar(Extent::default()) }
}

pub fn key_of<'a>(collection: &Facts<'a>) -> Facts<'a> {
    match collection.shape {
        Shape::List => position_in(&collection.sources),
        Shape::Set => collection.element(),
        _ => Facts { taint: collection.key_taint.clone(), ..Facts::scalar(Extent::default()) },
    }
}

pub fn key_and_value<'a>(collection: &Facts<'a>) -> Facts<'a> {
    Facts::default().with_fields([("key", key_of(collection)), ("value", collection.element())])
}

/// A string made of these parts. It keeps their sources, for `split()` to find.
pub fn text<'a>(parts: &[Facts<'a>]) -> Facts<'a> {
    parts.iter().fold(Facts::scalar(Extent::default()), |mut whole, part| {
        extend(&mut whole.sources, &part.sources);
        Facts {
            taint: whole.taint.and(&part.taint),
            number: whole.number.plus(&part.number),
            ..whole
        }
    })
}

pub fn binary<'a>(operator: BinaryOperator, left: Facts<'a>, right: Facts<'a>) -> Facts<'a> {
    let multiplies = |factor: &Extent| factor.counters.iter().any(|name| !names::is_a_switch(name));
    let (a, b) = (left.number, right.number);
    let number = match operator {
        BinaryOperator::Multiply => {
            let scaled = [(&a, &b), (&b, &a)].iter().any(|(factor, by)| {
                factor.scaled || (!factor.lengths.is_empty() && multiplies(by))
            });
            Extent { scaled, ..a.or(&b) }
        }
        // `1 - var.enabled` is how Terraform 0.11 turned a switch round.
        BinaryOperator::Subtract if a.at_most_one => a,
        BinaryOperator::Add
        | BinaryOperator::Subtract
        | BinaryOperator::Divide
        | BinaryOperator::Modulo => a.plus(&b),
        _ => return Facts::scalar(Extent::switch()),
    };
    let mut taint = left.taint.and(&right.taint);
    taint.wraps |= operator == BinaryOperator::Modulo;
    taint.is_divided |= operator == BinaryOperator::Divide;
    taint.cycles |= operator == BinaryOperator::Modulo;
    Facts { taint, spelling: Spelling::Number, ..Facts::scalar(number) }
}
