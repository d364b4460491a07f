//! The order in which to evaluate definitions.

use super::{Trace, decides_the_value};

/// Each definition comes after those that its value needs. A cycle is cut where it closes.
/// There is no recursion, since a chain of locals may be of any length.
pub fn dependencies_first(trace: &Trace<'_>) -> Vec<usize> {
    let total = trace.blocks.len();
    let (mut order, mut entered) = (Vec::with_capacity(total), vec![false; total]);
    let mut stack: Vec<(usize, bool)> = (0..total).rev().map(|number| (number, false)).collect();
    let mut addresses = Vec::new();
    while let Some((number, leaving)) = stack.pop() {
        if leaving {
            order.push(number);
        } else if !std::mem::replace(&mut entered[number], true) {
            stack.push((number, true));
            let definition = trace.blocks[number].definition;
            let arguments =
                definition.attributes.iter().filter(|it| decides_the_value(definition, &it.name));
            arguments.for_each(|it| it.value.addresses(&mut addresses));
            stack.extend(
                addresses.drain(..).filter_map(|it| Some((*trace.numbers.get(it)?, false))),
            );
        }
    }
    order
}
