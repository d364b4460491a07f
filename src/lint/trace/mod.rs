//! Follows references through a module, and notes what the rules ask about.

mod access;
mod blocks;
mod evaluate;
mod facts;
mod functions;
mod order;
mod variables;

use std::rc::Rc;

use crate::config::{Definition, Kind, Module};
use crate::syntax::{Attribute, Expr, Span};
use evaluate::Tracer;
pub use facts::{CountIndex, Extent, Facts, Origin, Shape, Source, Taint};

pub struct Flow<'a> {
    pub module: &'a Module,
    /// One for each of the module's definitions, in their order.
    pub blocks: Vec<Traced<'a>>,

    /// What a reference to each definition gives.
    values: Vec<Facts<'a>>,
}

pub struct Traced<'a> {
    pub definition: &'a Definition,
    pub count: Option<Extent>,
    pub for_each: Option<Facts<'a>>,
    pub seen: Seen<'a>,
}

#[derive(Default)]
pub struct Seen<'a> {
    pub picks: Vec<Pick<'a>>,
    pub splats: Vec<Splat>,
    pub joins: Vec<ListJoin>,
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
pub struct ListJoin {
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
        Kind::Import => false,
        Kind::Variable => ["type", "default"].contains(&argument),
        _ => ["count", "for_each"].contains(&argument),
    }
}

impl<'a> Flow<'a> {
    pub fn of(module: &'a Module) -> Self {
        let definitions = &module.definitions;
        let block =
            |definition| Traced { definition, count: None, for_each: None, seen: Seen::default() };
        let mut trace = Self {
            module,
            blocks: definitions.iter().map(block).collect(),

            values: vec![Facts::default(); definitions.len()],
        };
        for number in order::dependencies_first(&trace) {
            trace.values[number] = trace.value(number);
        }
        (0..definitions.len()).for_each(|number| trace.read_body(number));
        trace
    }

    /// The resources and module calls.
    pub fn objects(&self) -> impl Iterator<Item = &Traced<'a>> {
        self.blocks.iter().filter(|it| it.definition.holds_objects())
    }

    pub fn find(&self, address: &str) -> Option<&Traced<'a>> {
        self.module.positions.get(address).map(|&number| &self.blocks[number])
    }

    /// Whether an expression within a block is surely a string or a number.
    pub fn is_scalar(&self, block: &Traced<'a>, expression: &'a Expr) -> bool {
        Tracer::new(self, block).evaluate(expression).shape == Shape::Scalar
    }

    fn value(&mut self, number: usize) -> Facts<'a> {
        let definition = self.blocks[number].definition;
        let name: Rc<str> = definition.address.as_str().into();
        if definition.kind == Kind::Variable {
            return variables::facts(definition, Source { origin: Origin::Input, name });
        }
        let mut tracer = Tracer::new(self, &self.blocks[number]);
        let mut argument = |name| {
            let expression = definition.get(name).filter(|_| decides_the_value(definition, name));
            expression.map(|it| tracer.argument(name, it))
        };
        let (value, count, for_each) = (argument("value"), argument("count"), argument("for_each"));
        let (count, seen) = (count.map(|it| it.number), tracer.seen);

        let source = |origin| Source { origin, name: name.clone() };
        let instance = Facts {
            shape: Shape::Instance,
            block: Some(number),
            ..Facts::opaque(source(Origin::Computed))
        };
        let all = |shape, origin, length: &Extent| Facts {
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
        self.blocks[number] = Traced { definition, count, for_each, seen };
        facts
    }

    fn read_body(&mut self, number: usize) {
        let definition = self.blocks[number].definition;
        if definition.kind == Kind::Import {
            return;
        }
        let seen = std::mem::take(&mut self.blocks[number].seen);
        let mut tracer = Tracer { seen, ..Tracer::new(self, &self.blocks[number]) };
        for Attribute { name, value } in &definition.body.attributes {
            if !decides_the_value(definition, &name.text) {
                let facts = tracer.argument(&name.text, value);
                tracer.note_numbering(&facts.taint);
            }
        }
        for block in &definition.body.blocks {
            let taint = tracer.outermost_block(block);
            tracer.note_numbering(&taint);
        }
        self.blocks[number].seen = tracer.seen;
    }
}
