//! Follows references through a module, and notes what the rules ask about.

mod access;
mod evaluate;
mod facts;
mod functions;
mod order;
mod variables;

use std::rc::Rc;

use foldhash::HashMap;

use super::source::{Definition, Expr, Kind, Module, Span};
use evaluate::Evaluator;
pub use facts::{CountIndex, Facts, Origin, Shape, Size, Source, Taint};

pub struct Trace<'a> {
    pub module: &'a Module,
    /// One for each of the module's definitions, in their order.
    pub blocks: Vec<Block<'a>>,
    numbers: HashMap<&'a str, usize>,
    /// What a reference to each definition gives.
    values: Vec<Facts<'a>>,
}

pub struct Block<'a> {
    pub definition: &'a Definition,
    pub count: Option<Size>,
    pub for_each: Option<Facts<'a>>,
    pub seen: Seen<'a>,
}

#[derive(Default)]
pub struct Seen<'a> {
    pub picks: Vec<Pick<'a>>,
    pub splats: Vec<Splat>,
    pub pairings: Vec<Pairing>,
    /// `count.index` itself goes into an argument, as in `worker-3`.
    pub numbers_itself: bool,
}

/// An element taken by a number: `list[i]`, `element(list, i)` and their like.
pub struct Pick<'a> {
    pub span: Span,
    pub collection: Facts<'a>,
    pub collection_span: Span,
    pub index: Taint,
    /// The index, where it is written out.
    pub literal: Option<f64>,
    /// The attribute that is then read from the element.
    pub field: Option<&'a str>,
    pub context: Context<'a>,
}

#[derive(Clone, Default)]
pub struct Context<'a> {
    /// The block's own argument or nested block.
    pub argument: &'a str,
    /// The innermost key, such as `Name` within `tags`.
    pub key: &'a str,
    /// The conditions that decide whether this is evaluated.
    pub conditions: Vec<&'a Expr>,
    /// Inside `try()` or `can()`.
    pub forgiving: bool,
}

pub struct Splat {
    pub span: Span,
    pub legacy: bool,
    /// The definition whose instances it runs over.
    pub block: Option<usize>,
}

/// Two lists whose elements belong together by position alone.
pub struct Pairing {
    pub span: Span,
    pub lists: [Vec<Source>; 2],
}

/// These run commands or order the work. They are no part of what an object is.
pub fn shapes_the_object(argument: &str) -> bool {
    !["provisioner", "connection", "lifecycle", "depends_on"].contains(&argument)
}

/// The arguments that decide what a reference to the definition gives.
fn decides_the_value(definition: &Definition, argument: &str) -> bool {
    match definition.kind {
        Kind::Local => true,
        Kind::Variable => ["type", "default"].contains(&argument),
        _ => ["count", "for_each"].contains(&argument),
    }
}

impl<'a> Trace<'a> {
    pub fn of(module: &'a Module) -> Self {
        let definitions = &module.definitions;
        let block =
            |definition| Block { definition, count: None, for_each: None, seen: Seen::default() };
        let mut trace = Self {
            module,
            blocks: definitions.iter().map(block).collect(),
            numbers: definitions.iter().map(|it| it.address.as_str()).zip(0..).collect(),
            values: vec![Facts::default(); definitions.len()],
        };
        for number in order::dependencies_first(&trace) {
            trace.values[number] = trace.value(number);
        }
        (0..definitions.len()).for_each(|number| trace.read_body(number));
        trace
    }

    /// The resources and module calls.
    pub fn objects(&self) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().filter(|it| it.definition.holds_objects())
    }

    pub fn find(&self, address: &str) -> Option<&Block<'a>> {
        self.numbers.get(address).map(|&number| &self.blocks[number])
    }

    /// Whether an expression within a block is surely a string or a number.
    pub fn is_scalar(&self, block: &Block<'a>, expression: &'a Expr) -> bool {
        Evaluator::new(self, block).evaluate(expression).shape == Shape::Scalar
    }

    fn value(&mut self, number: usize) -> Facts<'a> {
        let definition = self.blocks[number].definition;
        let name: Rc<str> = definition.address.as_str().into();
        if definition.kind == Kind::Variable {
            return variables::facts(definition, Source { origin: Origin::Input, name });
        }
        let mut evaluator = Evaluator::new(self, &self.blocks[number]);
        let mut argument = |name| {
            let expression = definition.get(name).filter(|_| decides_the_value(definition, name));
            expression.map(|it| evaluator.argument(name, it))
        };
        let (value, count, for_each) = (argument("value"), argument("count"), argument("for_each"));
        let (count, seen) = (count.map(|it| it.number), evaluator.seen);

        let source = |origin| Source { origin, name: name.clone() };
        let instance = Facts {
            shape: Shape::Instance,
            block: Some(number),
            ..Facts::opaque(source(Origin::Computed))
        };
        let all = |shape, origin, length: &Size| Facts {
            shape,
            sources: vec![source(origin)],
            length: length.clone(),
            block: Some(number),
            ..Facts::default()
        };
        let facts = match (value, &count, &for_each) {
            (Some(value), ..) => value,
            (_, Some(count), _) => {
                all(Shape::List, Origin::Counted(number), count).holding(instance)
            }
            (.., Some(keys)) => {
                all(Shape::Map, Origin::Keyed(number), &keys.length).holding(instance)
            }
            _ => instance,
        };
        self.blocks[number] = Block { definition, count, for_each, seen };
        facts
    }

    fn read_body(&mut self, number: usize) {
        let definition = self.blocks[number].definition;
        let seen = std::mem::take(&mut self.blocks[number].seen);
        let mut evaluator = Evaluator { seen, ..Evaluator::new(self, &self.blocks[number]) };
        for it in definition.attributes.iter().filter(|it| !decides_the_value(definition, &it.name))
        {
            let index = evaluator.argument(&it.name, &it.value).taint.count_index;
            evaluator.seen.numbers_itself |=
                index == Some(CountIndex::Itself) && shapes_the_object(&it.name);
        }
        self.blocks[number].seen = evaluator.seen;
    }
}
