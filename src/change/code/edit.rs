//! Whether two values of one argument differ in a way that forces a replacement.

use std::cmp::Ordering;

use super::pins::Pin;
use crate::base::address::Address;
use crate::knowledge::forcing::{Argument, Effect};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chance {
    Maybe,
    Certain,
}

impl Chance {
    pub fn at_most_maybe_if(self, is_in_doubt: bool) -> Self {
        if is_in_doubt { Self::Maybe } else { self }
    }
}

/// `objects` are the new pin's, at their old addresses. What the code does not tell is no edit.
pub fn of_values(
    argument: &Argument,
    old: Option<&Pin>,
    new: Option<&Pin>,
    objects: &[&Address],
) -> Option<Chance> {
    let is_surely_set = |pin: &&Pin| !pin.is_loose;
    let (effect, is_a_guess) = match (old, new) {
        (Some(old), Some(new)) => {
            let has_same_objects = old.objects.iter().eq(objects.iter().copied());
            // Two objects have two ids, but may share any other attribute, and a text may spell an id.
            let is_comparable = old.unknown == new.unknown
                && (has_same_objects
                    || (old.unknown.is_empty() && old.objects.is_empty() == objects.is_empty()));
            (is_comparable && !(old.known == new.known && has_same_objects))
                .then_some((argument.change, false))?
        }
        (None, new) => {
            let is_zero =
                matches!(new.filter(is_surely_set)?.shown.as_deref(), Some("false" | "0"));
            // The cloud may have chosen this very value.
            (!(argument.is_computed() && is_zero))
                .then_some((argument.add, argument.is_computed() || argument.may_be_implied()))?
        }
        (old, None) => old
            .filter(is_surely_set)
            .filter(|_| !argument.is_computed())
            .map(|_| (argument.drop, false))?,
    };
    let size = |pin: Option<&Pin>| {
        size(pin.map_or(argument.default.or(Some("0")), |pin| pin.shown.as_deref())?)
    };
    // `6.x` is no less than `6.2`.
    let direction = size(old)
        .zip(size(new))
        .map(|(old, new)| new.iter().take(old.len()).cmp(old.iter().take(new.len())));
    let chance = match (effect, direction) {
        // Which of several blocks goes may matter.
        (Effect::Never, Some(Ordering::Less))
            if argument.is_block() && new.is_some() && argument.drop != Effect::Never =>
        {
            Chance::Maybe
        }
        (Effect::Always, _)
        | (Effect::Shrinks, Some(Ordering::Less))
        | (Effect::Grows, Some(Ordering::Greater)) => Chance::Certain,
        (Effect::Sometimes, _) | (Effect::Shrinks | Effect::Grows, None) => Chance::Maybe,
        _ => return None,
    };
    Some(chance.at_most_maybe_if(is_a_guess))
}

/// A value leaves one argument for another. Providers keep an old name beside its successor.
pub fn may_be_renamed(path: &str, old: &[Pin], new: &[Pin]) -> bool {
    let lacks = |pins: &[Pin], path: &str| pins.iter().all(|pin| pin.path != path);
    [(old, new), (new, old)].into_iter().any(|(own, others)| {
        let pin = own.iter().find(|pin| pin.path == path && lacks(others, path));
        pin.is_some_and(|pin| {
            others.iter().any(|other| other.known == pin.known && lacks(own, &other.path))
        })
    })
}

/// The new value is unknown until apply.
pub fn of_unknown(argument: &Argument, old: Option<&Pin>, new: &Pin) -> Option<Chance> {
    match if old.is_some() { argument.change } else { argument.add } {
        Effect::Never => None,
        effect => Some(Chance::Certain.at_most_maybe_if(effect != Effect::Always || new.is_loose)),
    }
}

/// Of a flag, a number or a dotted version.
fn size(shown: &str) -> Option<Vec<u64>> {
    let text = shown.trim_matches('"').replace("false", "0").replace("true", "1");
    Some(Vec::from_iter(text.split('.').map_while(|part| part.parse().ok())))
        .filter(|parts| !parts.is_empty())
}
