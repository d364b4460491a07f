//! The constants that the code compares values with. A switch often turns on one of those.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::lang::load::{self, Configuration};
use crate::lang::syntax::{BinaryOperator, Expr, ExprKind};

/// Each with the names that it is compared with, in the order of the code.
#[derive(Default)]
pub struct Constants(Vec<(BTreeSet<String>, Json)>);

impl Constants {
    pub fn of(configurations: [&Configuration; 2]) -> Self {
        let mut constants = Self::default();
        for module in configurations.into_iter().rev().flat_map(Configuration::modules) {
            let bodies = module.definitions.iter().map(|definition| &definition.body);
            let lifecycles = bodies.clone().flat_map(|body| body.blocks_named("lifecycle"));
            for body in bodies.chain(lifecycles.map(|block| &block.body)) {
                for attribute in &body.attributes {
                    attribute.value.walk(&mut |expr| constants.add(expr));
                }
            }
        }
        constants
    }

    /// Those that stand beside the variable's own name come first.
    pub fn candidates(&self, variable: &str) -> impl Iterator<Item = &Json> {
        let mut all = Vec::from_iter(&self.0);
        all.sort_by_key(|(names, _)| (!names.contains(variable), names.is_empty()));
        let mut seen = BTreeSet::new();
        all.into_iter()
            .map(|(_, constant)| constant)
            .filter(move |json| seen.insert(json.to_string()))
    }

    fn add(&mut self, expr: &Expr) {
        use BinaryOperator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let operands: Vec<&Expr> = match &expr.kind {
            ExprKind::Binary(Equal | NotEqual, operands) => operands.iter().collect(),
            ExprKind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual, operands) => {
                let bounds = operands.iter().filter_map(|operand| literal(operand)?.as_i64());
                let around = bounds.flat_map(|bound| [-1, 0, 1].map(|by| bound.saturating_add(by)));
                return self.0.extend(around.map(|number| (names_in(expr), number.into())));
            }
            ExprKind::Call(call) if is_a_test(&call.name.text) => {
                call.arguments.iter().flat_map(entries).collect()
            }
            // A list of environments, or a map by environment, may be tested somewhere else.
            ExprKind::Tuple(_) | ExprKind::Object(_) => {
                let texts = entries(expr).into_iter().filter_map(Expr::as_str);
                return self.0.extend(texts.map(|text| (BTreeSet::new(), text.into())));
            }
            _ => return,
        };
        let constants = operands.into_iter().filter_map(literal);
        self.0.extend(constants.map(|constant| (names_in(expr), constant)));
    }
}

fn is_a_test(function: &str) -> bool {
    ["contains", "lookup", "startswith", "endswith", "strcontains"].contains(&function)
}

/// A list's elements, a map's keys, or else the expression itself.
fn entries(expr: &Expr) -> Vec<&Expr> {
    match &expr.bare().kind {
        ExprKind::Tuple(elements) => elements.iter().collect(),
        ExprKind::Object(items) => items.iter().map(|(key, _)| key).collect(),
        _ => vec![expr],
    }
}

fn literal(expr: &Expr) -> Option<Json> {
    match &expr.bare().kind {
        ExprKind::String(text) => Some(text.as_str().into()),
        ExprKind::Number(digits) => digits.parse::<i64>().ok().map(Json::from),
        _ => None,
    }
}

/// `env`, for `var.env` or `local.env`.
fn names_in(expr: &Expr) -> BTreeSet<String> {
    let references = load::references_in(expr).into_iter();
    references
        .filter_map(|reference| Some(reference.address.split_once('.')?.1.to_owned()))
        .collect()
}
