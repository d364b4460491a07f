//! What made-up values must have, for the old code to make instances of them.

use foldhash::HashSet;

use super::code::{INDEX, ModuleCode, each_expression};
use super::repetition::OldRepetition;
use crate::lang::load::{self, Configuration, Definition, Kind};
use crate::lang::syntax::{Expr, ExprKind};

/// The look-ups that go through `count.index`, such as `var.rules[count.index].port`.
pub fn positional_reads(configuration: &Configuration) -> Vec<&Expr> {
    let mut reads = Vec::new();
    for definition in &configuration.root.module.definitions {
        each_expression(&definition.body, &mut |argument| {
            argument.walk(&mut |expr| {
                let is_a_read = matches!(expr.kind, ExprKind::Access(_) | ExprKind::Call(_));
                if is_a_read && matches!(&load::references_in(expr)[..], [first, second] if first.address == INDEX || second.address == INDEX) {
                    reads.push(expr);
                }
            });
        });
    }
    reads
}

/// Old code takes a list's length as a variable of its own, often typed as a string.
pub fn length_variables(configuration: &Configuration) -> HashSet<&str> {
    let code = ModuleCode::new(&configuration.root.module);
    let repetitions = code
        .module
        .definitions
        .iter()
        .filter_map(|definition| OldRepetition::of(&code, definition));
    let variables = repetitions.filter_map(|repetition| length_variable(&code, &repetition));
    variables.map(|variable| variable.address.as_str()).collect()
}

pub fn length_variable<'a>(
    code: &ModuleCode<'a>,
    repetition: &OldRepetition<'a>,
) -> Option<&'a Definition> {
    let OldRepetition::Counted(length) = repetition else { return None };
    code.named(length.number).filter(|named| named.kind == Kind::Variable)
}
