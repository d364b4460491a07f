//! The order in which to visit definitions, or modules.

/// Each of `0..total` comes after those that it `needs`. A cycle is cut where it closes.
/// There is no recursion, since a chain may be of any length.
pub fn dependencies_first(total: usize, needs: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let (mut order, mut entered) = (Vec::with_capacity(total), vec![false; total]);
    let mut stack: Vec<(usize, bool)> = (0..total).rev().map(|number| (number, false)).collect();
    while let Some((number, leaving)) = stack.pop() {
        if leaving {
            order.push(number);
        } else if !std::mem::replace(&mut entered[number], true) {
            stack.push((number, true));
            stack.extend(needs(number).into_iter().map(|needed| (needed, false)));
        }
    }
    order
}
