//! How a block is repeated today: what it counts, or which positions key it.

use super::code::{INDEX, ModuleCode, call};
use super::text::squeezed;
use crate::lang::load::{self, Definition, Kind};
use crate::lang::syntax::{BinaryOperator, Expr, ExprKind, ForExpr, StepKind};

const DEEPEST: usize = 16;

#[derive(Clone)]
pub enum OldRepetition<'a> {
    Counted(Length<'a>),
    Keyed(&'a Expr),
}

/// A `count` as switches around a number.
#[derive(Clone)]
pub struct Length<'a> {
    pub written: &'a Expr,
    /// Each condition, and the value that it must have.
    pub switches: Vec<(&'a Expr, bool)>,
    pub number: &'a Expr,
    /// What `number` is the length of. For `keys(m)` and `values(m)`, it is `m`.
    pub collection: Option<&'a Expr>,
}

impl<'a> OldRepetition<'a> {
    pub fn of(code: &ModuleCode<'a>, definition: &'a Definition) -> Option<Self> {
        if let Some(written) = definition.get("count") {
            let mut length =
                Length { written, switches: Vec::new(), number: written, collection: None };
            length.unwrap(code, 0);
            return Some(Self::Counted(length));
        }
        definition.get("for_each").map(|collection| Self::Keyed(collection.bare()))
    }

    /// Blocks that agree on this have an instance for each of the same positions, or none at all.
    pub fn positions(&self, code: &ModuleCode<'a>) -> String {
        match self {
            Self::Counted(Length { collection: Some(collection), .. }) => {
                format!("length({})", code.spelling(collection))
            }
            Self::Counted(length) => code.spelling(length.number),
            Self::Keyed(collection) => {
                let chain = std::iter::successors(Some(*collection), |collection| {
                    code.named(collection)?.get("for_each")
                });
                format!(
                    "for_each {}",
                    chain
                        .take(DEEPEST)
                        .last()
                        .map(|first| code.spelling(first))
                        .unwrap_or_default()
                )
            }
        }
    }

    /// What stands for the position in the block's own arguments.
    pub fn position(&self) -> &'static str {
        if matches!(self, Self::Counted(_)) { INDEX } else { "each.key" }
    }
}

impl<'a> Length<'a> {
    fn unwrap(&mut self, code: &ModuleCode<'a>, depth: usize) {
        let number = code.resolved(self.number);
        self.number = number;
        let is_zero = |expr: &Expr| ["0", "\"0\""].contains(&code.spelling(expr).as_str());
        let inner = match (&number.kind, call(number, "length")) {
            _ if depth > DEEPEST => return,
            (ExprKind::Conditional(parts), _) if is_zero(&parts[1]) != is_zero(&parts[2]) => {
                let is_on = is_zero(&parts[2]);
                let inner = &parts[if is_on { 1 } else { 2 }];
                if !(is_on && only_asks_for_any(code, &parts[0], inner)) {
                    self.switches.push((parts[0].bare(), is_on));
                }
                inner
            }
            (_, Some([collection])) => match counted_block(code, collection) {
                Some(count) => count,
                None => {
                    let map = call(collection, "keys")
                        .or_else(|| call(collection, "values"))
                        .and_then(<[Expr]>::first);
                    self.collection = Some(map.unwrap_or(collection).bare());
                    return;
                }
            },
            _ => return,
        };
        self.number = inner;
        self.unwrap(code, depth + 1);
    }

    /// Whether the collection can be read while the block is off. It may be null then, or fail.
    pub fn is_always_readable(&self, code: &ModuleCode<'a>) -> bool {
        let Some(collection) = self.collection else { return false };
        let is_plain = code.named(collection).is_some_and(|definition| {
            let value =
                definition.get(if definition.kind == Kind::Variable { "default" } else { "value" });
            value.is_none_or(|value| !code.text(value).contains("null"))
        });
        let is_tested = |(switch, _): &(&Expr, bool)| {
            ["null", "can("].iter().any(|word| code.text(code.resolved(switch)).contains(word))
        };
        self.switches.is_empty() || (is_plain && !self.switches.iter().any(is_tested))
    }

    /// The references that go into the number, through local values.
    pub fn sources(&self, code: &ModuleCode<'a>) -> Vec<String> {
        let (mut found, mut waiting) = (Vec::new(), vec![self.collection.unwrap_or(self.number)]);
        while let Some(expr) = waiting.pop().filter(|_| found.len() < DEEPEST * DEEPEST) {
            for reference in load::references_in(expr) {
                if !found.contains(&reference.address) {
                    waiting.extend(
                        code.module
                            .definition(&reference.address)
                            .and_then(|local| local.get("value")),
                    );
                    found.push(reference.address);
                }
            }
        }
        found
    }
}

/// `length(x) > 0 ? length(x) : 0` is just `length(x)`.
fn only_asks_for_any(code: &ModuleCode<'_>, condition: &Expr, number: &Expr) -> bool {
    matches!(&condition.bare().kind, ExprKind::Binary(BinaryOperator::Greater | BinaryOperator::NotEqual, sides)
        if code.spelling(&sides[0]) == code.spelling(number) && squeezed(code.text(&sides[1])) == "0")
}

/// The `count` of the block that the expression lists, as `x` and `x[*].id` do.
fn counted_block<'a>(code: &ModuleCode<'a>, list: &Expr) -> Option<&'a Expr> {
    let reference = code.reference(list.bare())?;
    let is_whole = match reference.rest {
        [] => true,
        [first, rest @ ..] => {
            matches!(first.kind, StepKind::Splat | StepKind::LegacySplat)
                && rest.iter().all(|step| matches!(step.kind, StepKind::Attribute(_)))
        }
    };
    code.module.definition(&reference.address).filter(|_| is_whole)?.get("count")
}

/// A `for_each` that is written as `{ for ... }`, with one entry for each key.
pub fn as_loop(collection: &Expr) -> Option<(&ForExpr, &Expr)> {
    match &collection.bare().kind {
        ExprKind::For(each) if !each.groups => Some((each, each.key.as_ref()?)),
        _ => None,
    }
}
