//! The order in which to evaluate definitions.

use super::{Flow, decides_the_value};
use crate::lint::code;

/// Each definition comes after those that its value needs. A cycle is cut where it closes.
/// There is no recursion, since a chain of locals may be of any length.
pub fn dependencies_first(trace: &Flow<'_>) -> Vec<usize> {
    let total = trace.blocks.len();
    let (mut order, mut entered) = (Vec::with_capacity(total), vec![false; total]);
    let mut stack: Vec<(usize, bool)> = (0..total).rev().map(|number| (number, false)).collect();

    while let Some((number, leaving)) = stack.pop() {
        if leaving {
            order.push(number);
        } else if !std::mem::replace(&mut entered[number], true) {
            stack.push((number, true));
            let definition = trace.blocks[number].definition;
            let arguments = definition.body.attributes.iter();
            let needed = arguments
                .filter(|argument| decides_the_value(definition, &argument.name.text))
                .flat_map(|argument| code::addresses(&argument.value));
            stack.extend(
                needed.filter_map(|address| Some((*trace.module.positions.get(&address)?, false))),
            );
        }
    }
    order
}
