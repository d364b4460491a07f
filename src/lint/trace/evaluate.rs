//! From an expression to the facts about its value.

use std::rc::Rc;

use super::facts::extend;
use super::{Block, Context, CountIndex, Facts, Origin, Seen, Shape, Size, Source, Taint, Trace};
use crate::lint::names;
use crate::lint::source::{BinaryOperator, Expr, ExprKind, ForExpr, Root};

pub struct Evaluator<'t, 'a> {
    pub trace: &'t Trace<'a>,
    /// The address of the definition being read.
    pub address: Rc<str>,
    pub bound: Vec<(&'a str, Facts<'a>)>,
    pub context: Context<'a>,
    pub seen: Seen<'a>,
}

impl<'t, 'a> Evaluator<'t, 'a> {
    pub fn new(trace: &'t Trace<'a>, block: &Block<'a>) -> Self {
        Self {
            trace,
            address: block.definition.address.as_str().into(),
            bound: block.for_each.iter().map(|it| ("each", key_and_value(it))).collect(),
            context: Context::default(),
            seen: Seen::default(),
        }
    }

    pub fn argument(&mut self, name: &'a str, value: &'a Expr) -> Facts<'a> {
        self.context = Context { argument: name, key: name, ..Context::default() };
        self.evaluate(value)
    }

    pub fn evaluate(&mut self, expression: &'a Expr) -> Facts<'a> {
        match &expression.kind {
            ExprKind::Null => Facts::empty(),
            ExprKind::Bool(_) => Facts::scalar(Size::switch()),
            ExprKind::Number(_) | ExprKind::String(_) => self.literal(expression),
            ExprKind::Template(parts) => text(&self.all(parts)),
            ExprKind::Tuple(items) => {
                let items = self.all(items);
                self.collection(Shape::List, items)
            }
            ExprKind::Object(items) => self.object(items),
            ExprKind::Reference(root) => self.reference(root),
            ExprKind::Access(base, steps) => {
                let value = self.evaluate(base);
                self.access(value, base.span, steps)
            }
            ExprKind::Call(name, arguments) => self.call(expression.span, name, arguments),
            ExprKind::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side));
                binary(*operator, left, right)
            }
            ExprKind::Unary(operand) => Facts { number: Size::switch(), ..self.evaluate(operand) },
            ExprKind::Conditional(parts) => {
                let [condition, yes, no] = &**parts;
                self.evaluate(condition);
                self.under(Some(condition), |inner| inner.evaluate(yes).or(inner.evaluate(no)))
            }
            ExprKind::For(it) => self.for_expression(it),
        }
    }

    pub fn all(&mut self, expressions: &'a [Expr]) -> Vec<Facts<'a>> {
        expressions.iter().map(|it| self.evaluate(it)).collect()
    }

    fn under<T>(
        &mut self,
        condition: Option<&'a Expr>,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.context.conditions.len();
        self.context.conditions.extend(condition);
        let result = evaluate(self);
        self.context.conditions.truncate(outer);
        result
    }

    fn literal(&self, expression: &Expr) -> Facts<'a> {
        let number = expression.as_number();
        let size = match number {
            Some(number) if number > 1.0 => {
                Size { counters: vec![self.address.clone()], ..Size::default() }
            }
            _ => Size::switch(),
        };
        Facts {
            taint: Taint { numeric: number.is_some(), ..Taint::default() },
            ..Facts::scalar(size)
        }
    }

    pub fn written_here(&self, origin: Origin) -> Source {
        Source { origin, name: self.address.clone() }
    }

    /// Fewer than two items have no order.
    pub fn collection(&self, shape: Shape, items: Vec<Facts<'a>>) -> Facts<'a> {
        let whole = match items.len() {
            0 => return Facts::empty(),
            1 => Facts { length: Size::switch(), ..Facts::default() },
            _ => Facts { path: None, ..Facts::opaque(self.written_here(Origin::Literal)) },
        };
        whole.shaped(shape).holding(items.into_iter().fold(Facts::empty(), Facts::and))
    }

    fn object(&mut self, items: &'a [(Expr, Expr)]) -> Facts<'a> {
        let (outer_key, mut key_taint) = (self.context.key, Taint::default());
        let mut values = Vec::with_capacity(items.len());
        for (key, value) in items {
            self.context.key = key.as_str().unwrap_or(outer_key);
            key_taint = key_taint.and(&self.evaluate(key).taint);
            values.push(self.evaluate(value));
        }
        self.context.key = outer_key;
        let object = Facts { key_taint, ..self.collection(Shape::Map, values.clone()) };
        object.with_fields(
            items.iter().zip(values).filter_map(|((key, _), it)| Some((key.as_str()?, it))),
        )
    }

    fn reference(&self, root: &'a Root) -> Facts<'a> {
        match root {
            Root::CountIndex => {
                let taint = Taint {
                    count_index: Some(CountIndex::Itself),
                    numeric: true,
                    ..Taint::default()
                };
                Facts { taint, ..Facts::scalar(Size::default()) }
            }
            Root::Bound(name) => {
                let innermost = self.bound.iter().rfind(|(bound, _)| *bound == &**name);
                innermost.map(|(_, facts)| facts.clone()).unwrap_or_default()
            }
            Root::Address(address) => match self.trace.numbers.get(&**address) {
                Some(&number) => {
                    let mut facts = self.trace.values[number].clone();
                    // A local that is no input's alias is a number by its own name too.
                    if !facts.number.counters.is_empty() && address.starts_with("local.") {
                        extend(&mut facts.number.counters, &[(**address).into()]);
                    }
                    facts
                }
                None => {
                    let written = address.starts_with("var.") || address.starts_with("local.");
                    let origin = if written { Origin::Input } else { Origin::Computed };
                    Facts::opaque(Source { origin, name: (**address).into() })
                }
            },
        }
    }

    fn for_expression(&mut self, it: &'a ForExpr) -> Facts<'a> {
        let mut collection = self.evaluate(&it.collection);
        if collection.shape == Shape::Unknown
            && it.key_name.as_deref().is_some_and(names::is_an_index)
        {
            collection.shape = Shape::List;
        }
        let outer = self.bound.len();
        self.bound.extend(it.key_name.as_deref().map(|name| (name, key_of(&collection))));
        self.bound.push((
            &it.value_name,
            if it.dynamic { key_and_value(&collection) } else { collection.element() },
        ));
        let (key, value) =
            self.under(Some(it.condition.as_ref().unwrap_or(&it.collection)), |inner| {
                it.condition.iter().for_each(|condition| drop(inner.evaluate(condition)));
                (it.key.as_ref().map(|key| inner.evaluate(key)), inner.evaluate(&it.value))
            });
        self.bound.truncate(outer);

        let mut sources = collection.sources;
        extend(&mut sources, &value.taint.picked_from);
        if it.condition.is_some() {
            // A filter over a keyed block is a search, most often for one instance.
            sources
                .iter_mut()
                .filter(|it| matches!(it.origin, Origin::Keyed(_)))
                .for_each(|it| it.origin = Origin::Computed);
        }
        let shape = if key.is_some() { Shape::Map } else { Shape::List };
        let key_taint = key.map(|it| it.taint).unwrap_or_default();
        Facts { shape, sources, length: collection.length, key_taint, ..Facts::default() }
            .holding(value)
    }
}

/// A position in lists that someone edits. A pool's positions mean nothing but themselves.
pub fn position_in<'a>(sources: &[Source]) -> Facts<'a> {
    let lists: Rc<[Source]> =
        sources.iter().filter(|it| !matches!(it.origin, Origin::Counted(_))).cloned().collect();
    let taint = Taint {
        position: Some(lists).filter(|it| !it.is_empty()),
        numeric: true,
        ..Taint::default()
    };
    Facts { taint, ..Facts::scalar(Size::default()) }
}

pub fn key_of<'a>(collection: &Facts<'a>) -> Facts<'a> {
    match collection.shape {
        Shape::List => position_in(&collection.sources),
        Shape::Set => collection.element(),
        _ => Facts { taint: collection.key_taint.clone(), ..Facts::scalar(Size::default()) },
    }
}

fn key_and_value<'a>(collection: &Facts<'a>) -> Facts<'a> {
    Facts::default().with_fields([("key", key_of(collection)), ("value", collection.element())])
}

/// A string made of these parts. It keeps their sources, for `split()` to find.
pub fn text<'a>(parts: &[Facts<'a>]) -> Facts<'a> {
    parts.iter().fold(Facts::scalar(Size::default()), |mut whole, part| {
        extend(&mut whole.sources, &part.sources);
        Facts {
            taint: whole.taint.and(&part.taint),
            number: whole.number.plus(&part.number),
            ..whole
        }
    })
}

fn binary<'a>(operator: BinaryOperator, left: Facts<'a>, right: Facts<'a>) -> Facts<'a> {
    let multiplies = |factor: &Size| factor.counters.iter().any(|name| !names::is_a_switch(name));
    let (a, b) = (left.number, right.number);
    let number = match operator {
        BinaryOperator::Logic => return Facts::scalar(Size::switch()),
        BinaryOperator::Multiply => {
            let scaled = [(&a, &b), (&b, &a)]
                .iter()
                .any(|(it, by)| it.scaled || (!it.lengths.is_empty() && multiplies(by)));
            Size { scaled, ..a.or(&b) }
        }
        // `1 - var.enabled` is how Terraform 0.11 turned a switch round.
        BinaryOperator::Subtract if a.at_most_one => a,
        _ => a.plus(&b),
    };
    let mut taint = left.taint.and(&right.taint);
    taint.wraps |= operator == BinaryOperator::Modulo;
    Facts { taint, ..Facts::scalar(number) }
}
