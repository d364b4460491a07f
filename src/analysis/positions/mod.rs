//! Follows references through a module, and notes what the rules ask about.

mod access;
mod across;
mod blocks;
pub mod code;
mod evaluate;
mod facts;
mod flow;
mod functions;
pub mod graph;
mod leaving;
pub mod names;
mod numerals;
pub mod order;
mod origins;
mod overview;
mod scalars;
mod seen;
mod surroundings;
pub mod tfvars;
mod variables;

use std::rc::Rc;

use crate::lang::load::{Definition, Kind, Module};
use crate::lang::syntax::Attribute;
pub use across::each_target;
use evaluate::Tracer;
pub use facts::{Facts, KeyedBlock, Shape, Spelling};
pub use flow::{Flow, Traced, type_of};
pub use numerals::{LARGEST_INDEX, Numerals};
pub use origins::{CountIndex, Extent, ListSource, Provenance, Taint, Unstable};
pub use seen::{ArgumentContext, Churning, ListJoin, Pick, Seen, Splat, UsedPosition};
use surroundings::Surroundings;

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
    /// With no other module in sight.
    #[cfg(test)]
    pub fn of(module: &'a Module) -> Self {
        Self::within(module, Surroundings::default())
    }

    fn within(module: &'a Module, surroundings: Surroundings<'a>) -> Self {
        let definitions = &module.definitions;
        let block = |definition| Traced {
            definition,
            count: None,
            for_each: None,
            seen: Seen::default(),
            arguments: Vec::new(),
        };
        let mut trace = Self {
            module,
            blocks: definitions.iter().map(block).collect(),

            values: vec![Facts::default(); definitions.len()],
            numerals: vec![Numerals::Nowhere; definitions.len()],
            surroundings,
        };
        let needs = |number: usize| {
            let definition = &definitions[number];
            (definition.body.attributes.iter())
                .filter(|argument| decides_the_value(definition, &argument.name.text))
                .flat_map(|argument| code::addresses(&argument.value))
                .filter_map(|address| module.positions.get(&address).copied())
                .collect()
        };
        for number in order::dependencies_first(definitions.len(), needs) {
            trace.values[number] = trace.value(number);
        }
        (0..definitions.len()).for_each(|number| trace.read_body(number));
        trace
    }

    /// The resources and module calls.
    pub fn objects(&self) -> impl Iterator<Item = &Traced<'a>> {
        self.blocks.iter().filter(|block| block.definition.holds_objects())
    }

    fn value(&mut self, number: usize) -> Facts<'a> {
        let definition = self.blocks[number].definition;
        let name: Rc<str> = definition.address.as_str().into();
        if definition.kind == Kind::Variable {
            self.numerals[number] = self.numerals_given_to(definition);
            let passed = self.surroundings.passed.and_then(|passed| passed.get(definition.name()));
            return variables::facts(
                definition,
                ListSource { origin: Provenance::Input, name },
                passed,
            );
        }
        let mut tracer = Tracer::new(self, &self.blocks[number]);
        let mut argument = |name| {
            let expression = definition.get(name).filter(|_| decides_the_value(definition, name));
            expression.map(|value| tracer.argument(name, value))
        };
        let (value, count, for_each) = (argument("value"), argument("count"), argument("for_each"));
        let (count, seen) = (count.map(|count| count.number), tracer.seen);

        let source = |origin| ListSource { origin, name: name.clone() };
        let instance = Facts {
            shape: Shape::Instance,
            block: Some(number),
            ..Facts::opaque(source(Provenance::Computed))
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
                all(Shape::List, Provenance::Counted(number), count).holding(instance)
            }
            (.., Some(keys)) => {
                let has_numeric_keys = self.may_have_numeric_keys(keys);
                if has_numeric_keys {
                    self.numerals[number] = Numerals::InKeys;
                }
                Facts {
                    keyed_block: Some(KeyedBlock { name: name.clone(), has_numeric_keys }),
                    keys_are_text: keys.keys_are_text,
                    ..all(Shape::Map, Provenance::Keyed(number), &keys.length).holding(instance)
                }
            }
            _ => instance,
        };
        self.blocks[number] = Traced { definition, count, for_each, seen, arguments: Vec::new() };
        facts
    }

    fn read_body(&mut self, number: usize) {
        let definition = self.blocks[number].definition;
        if definition.kind == Kind::Import {
            return;
        }
        let seen = std::mem::take(&mut self.blocks[number].seen);
        let mut tracer = Tracer { seen, ..Tracer::new(self, &self.blocks[number]) };
        let mut arguments = Vec::new();
        for Attribute { name, value } in &definition.body.attributes {
            if !decides_the_value(definition, &name.text) {
                let facts = tracer.argument(&name.text, value);
                tracer.note_use(&facts, value.bare().span);
                tracer.note_churn(&facts, &name.text, value);
                if matches!(definition.kind, Kind::Module | Kind::Output) {
                    arguments.push((name.text.as_str(), facts));
                }
            }
        }
        for block in &definition.body.blocks {
            let taint = tracer.outermost_block(block);
            tracer.note_use(&Facts { taint, ..Facts::default() }, block.keyword.span);
        }
        self.blocks[number].seen = tracer.seen;
        self.blocks[number].arguments = arguments;
    }
}
