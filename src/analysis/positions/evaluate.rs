//! From an expression to the facts about its value.

use std::rc::Rc;

use super::facts::extend;
use super::{
    ArgumentContext, CountIndex, Extent, Facts, Flow, ListSource, Provenance, Seen, Shape,
    Spelling, Taint, Traced, code, names,
};
use crate::lang::syntax::{Access, BinaryOperator, Expr, ExprKind, Name, StepKind, TemplatePart};

pub struct Tracer<'t, 'a> {
    pub trace: &'t Flow<'a>,
    /// The address of the definition being read.
    pub address: Rc<str>,
    /// Its resource type, if it has one.
    pub ty: &'a str,
    pub bound: Vec<(&'a str, Facts<'a>)>,
    pub context: ArgumentContext<'a>,
    /// The nested blocks that are being read.
    pub nesting: Vec<&'a str>,
    pub seen: Seen<'a>,
}

impl<'t, 'a> Tracer<'t, 'a> {
    pub fn new(trace: &'t Flow<'a>, block: &Traced<'a>) -> Self {
        Self {
            trace,
            address: block.definition.address.as_str().into(),
            ty: super::type_of(block.definition),
            bound: block.for_each.iter().map(|keys| ("each", key_and_value(keys))).collect(),
            context: ArgumentContext::default(),
            nesting: Vec::new(),
            seen: Seen::default(),
        }
    }

    pub fn evaluate(&mut self, expression: &'a Expr) -> Facts<'a> {
        let expression = expression.bare();
        match &expression.kind {
            ExprKind::Parentheses(inner) => self.evaluate(inner),
            ExprKind::Null => Facts::empty(),
            ExprKind::Bool(_) => Facts::scalar(Extent::switch()),
            ExprKind::String(words) if has_a_letter(words) => {
                Facts { spelling: Spelling::Text, ..self.literal(None) }
            }
            ExprKind::Number(_) | ExprKind::String(_) => self.literal(code::number(expression)),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(items) => {
                let items = self.all(items);
                self.collection(Shape::List, items)
            }
            ExprKind::Object(items) => self.object(items),
            ExprKind::Variable(name) => self.bound_to(name).cloned().unwrap_or_default(),
            ExprKind::Access(access) => self.traversal(access),
            ExprKind::Call(call) => self.call(expression.span, call),
            ExprKind::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side));
                binary(*operator, left, right)
            }
            ExprKind::Unary(_, operand) => {
                Facts { number: Extent::switch(), ..self.evaluate(operand) }
            }
            ExprKind::Conditional(parts) => {
                let [condition, yes, no] = &**parts;
                self.evaluate(condition);
                self.under(Some(condition), |inner| inner.evaluate(yes).or(inner.evaluate(no)))
            }
            ExprKind::For(each) => {
                let names = (each.key_name.as_ref(), &each.value_name);
                self.repeated(names, &each.collection, each.condition.as_ref(), |inner| {
                    let mut key = each.key.as_ref().map(|key| inner.evaluate(key));
                    // A group is known by what its members share.
                    key.iter_mut().filter(|_| each.groups).for_each(|key| key.taint.setting = None);
                    (key, inner.evaluate(&each.value))
                })
            }
        }
    }

    fn template(&mut self, parts: &'a [TemplatePart]) -> Facts<'a> {
        let values = parts.iter().filter_map(|part| match part {
            TemplatePart::Text(_) => None,
            TemplatePart::Interpolation(value) => Some(self.evaluate(value)),
            TemplatePart::If(choice) => {
                self.evaluate(&choice.condition);
                Some(self.under(Some(&choice.condition), |inner| {
                    inner.template(&choice.then).or(inner.template(&choice.otherwise))
                }))
            }
            TemplatePart::For(each) => {
                let names = (each.key_name.as_ref(), &each.value_name);
                Some(self.repeated(names, &each.collection, None, |inner| {
                    (None, inner.template(&each.body))
                }))
            }
        });
        let whole = text(&values.collect::<Vec<_>>());
        let is_text = parts
            .iter()
            .any(|part| matches!(part, TemplatePart::Text(words) if has_a_letter(words)));
        Facts { spelling: if is_text { Spelling::Text } else { Spelling::Unknown }, ..whole }
    }

    pub fn all(&mut self, expressions: &'a [Expr]) -> Vec<Facts<'a>> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    pub fn under<T>(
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

    pub fn literal(&self, number: Option<f64>) -> Facts<'a> {
        let size = match number {
            Some(number) if number > 1.0 => {
                Extent { counters: vec![self.address.clone()], ..Extent::default() }
            }
            _ => Extent::switch(),
        };
        Facts {
            taint: Taint { numeric: number.is_some(), ..Taint::default() },
            spelling: number.map_or(Spelling::Unknown, |_| Spelling::Number),
            ..Facts::scalar(size)
        }
    }

    pub fn written_here(&self, origin: Provenance) -> ListSource {
        ListSource { origin, name: self.address.clone() }
    }

    /// Fewer than two items have no order.
    pub fn collection(&self, shape: Shape, items: Vec<Facts<'a>>) -> Facts<'a> {
        let whole = match items.len() {
            0 => return Facts::empty(),
            1 => {
                let lists_of_one = Vec::from_iter(
                    (shape == Shape::List).then(|| self.written_here(Provenance::Literal)),
                );
                Facts { length: Extent { lists_of_one, ..Extent::switch() }, ..Facts::default() }
            }
            _ => Facts { path: None, ..Facts::opaque(self.written_here(Provenance::Literal)) },
        };
        whole.shaped(shape).holding(items.into_iter().fold(Facts::empty(), Facts::and))
    }

    fn object(&mut self, items: &'a [(Expr, Expr)]) -> Facts<'a> {
        let (outer_key, mut key_taint) = (self.context.key, Taint::default());
        let (mut values, mut keys_are_text) = (Vec::with_capacity(items.len()), true);
        for (key, value) in items {
            self.context.key = key.as_str().unwrap_or(outer_key);
            let (key, value) = (self.evaluate(key), self.evaluate(value));
            key_taint = key_taint.and(&key.taint);
            keys_are_text &= key.spelling == Spelling::Text;
            self.note_name(&value.taint);
            values.push(value);
        }
        self.context.key = outer_key;
        let is_assembled = !self.bound.is_empty();
        let object = Facts {
            key_taint,
            keys_are_text,
            is_assembled,
            ..self.collection(Shape::Map, values.clone())
        };
        object.with_fields(
            items.iter().zip(values).filter_map(|((key, _), value)| Some((key.as_str()?, value))),
        )
    }

    fn bound_to(&self, name: &str) -> Option<&Facts<'a>> {
        self.bound.iter().rfind(|(bound, _)| *bound == name).map(|(_, facts)| facts)
    }

    fn traversal(&mut self, Access { base, steps }: &'a Access) -> Facts<'a> {
        let name = |at: usize| match &steps.get(at)?.kind {
            StepKind::Attribute(name) => Some(name.as_str()),
            _ => None,
        };
        let first = match &base.kind {
            ExprKind::Variable(first) if self.bound_to(first).is_none() => Some(first.as_str()),
            _ => None,
        };
        let (value, used) = match (first, name(0), name(1)) {
            (Some("each"), ..) => (Facts::default(), 0),
            (Some("count"), Some("index"), _) => (count_index(), 1),
            (Some("resource"), Some(ty), Some(name)) => (self.reference(&[ty, name]), 2),
            (Some(mode @ ("data" | "ephemeral")), Some(ty), Some(name)) => {
                (self.reference(&[mode, ty, name]), 2)
            }
            (Some(first), Some(name), _) => (self.reference(&[first, name]), 1),
            _ => (self.evaluate(base), 0),
        };
        let (address, rest) = steps.split_at(used);
        self.access(value, address.last().map_or(base.span, |last| base.span.to(last.span)), rest)
    }

    fn reference(&self, names: &[&str]) -> Facts<'a> {
        let address = names.join(".");
        let Some(&number) = self.trace.module.positions.get(&address) else {
            let written = matches!(names, ["var" | "local", ..]);
            let origin = if written { Provenance::Input } else { Provenance::Computed };
            return Facts::opaque(ListSource { origin, name: address.into() });
        };
        let mut facts = self.trace.values[number].clone();
        // A local that is no input's alias is a number by its own name too.
        if !facts.number.counters.is_empty() && address.starts_with("local.") {
            extend(&mut facts.number.counters, &[address.into()]);
        }
        facts
    }

    /// A `for` expression or directive, whose `body` gives a key and a value.
    fn repeated(
        &mut self,
        (key_name, value_name): (Option<&'a Name>, &'a Name),
        over: &'a Expr,
        condition: Option<&'a Expr>,
        body: impl FnOnce(&mut Self) -> (Option<Facts<'a>>, Facts<'a>),
    ) -> Facts<'a> {
        let mut collection = self.evaluate(over);
        if collection.shape == Shape::Unknown
            && key_name.is_some_and(|name| names::is_an_index(&name.text))
        {
            collection.shape = Shape::List;
        }
        let outer = self.bound.len();
        self.bound.extend(key_name.map(|name| (name.text.as_str(), key_of(&collection))));
        let element = collection.element();
        let is_written = element.path.is_some() || element.fields.is_some();
        let is_object = matches!(element.shape, Shape::Map | Shape::Unknown);
        let member_of = (is_written && is_object && !element.is_assembled).then_some(over.span);
        self.bound.push((&value_name.text, Facts { member_of, ..element }));
        let (key, value) = self.under(Some(condition.unwrap_or(over)), |inner| {
            condition.into_iter().for_each(|condition| drop(inner.evaluate(condition)));
            body(inner)
        });
        self.bound.truncate(outer);

        let mut sources = collection.sources;
        extend(&mut sources, &value.taint.picked_from);
        if condition.is_some() {
            collection.length.lists_of_one.clear();
            // A filter over a keyed block is a search, most often for one instance.
            sources
                .iter_mut()
                .filter(|source| matches!(source.origin, Provenance::Keyed(_)))
                .for_each(|source| source.origin = Provenance::Computed);
        }
        let shape = if key.is_some() { Shape::Map } else { Shape::List };
        let keys_are_text = key.as_ref().is_some_and(|key| key.spelling == Spelling::Text);
        let key_taint = key.map(Facts::taint_as_key).unwrap_or_default();
        Facts {
            shape,
            sources,
            length: collection.length,
            key_taint,
            keys_are_text,
            ..Facts::default()
        }
        .holding(value)
    }
}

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
