//! Traces a module: what is known of each of its definitions, each after those that it refers to.

use std::rc::Rc;

use super::across::{CallContext, Passed};
use super::evaluate::Tracer;
use super::summary::Boundary;
use super::{
    Extent, Facts, KeyedBlock, ListSource, Numerals, Provenance, Seen, Shape, Spelling, code,
};
use crate::lang::load::{Definition, Kind, Module, dependencies_first};
use crate::lang::syntax::{Attribute, Expr, ExprKind};

pub struct Flow<'a> {
    pub module: &'a Module,
    /// One for each of the module's definitions, in their order.
    pub blocks: Vec<Traced<'a>>,

    /// What a reference to each definition gives.
    pub(super) values: Vec<Facts<'a>>,
    /// Of each variable, and of each block with `for_each`.
    pub(super) numerals: Vec<Numerals>,
    pub(super) call_context: CallContext<'a>,
}

pub struct Traced<'a> {
    pub definition: &'a Definition,
    pub count: Option<Extent>,
    pub for_each: Option<Facts<'a>>,
    pub seen: Seen<'a>,
    /// Of a module call or an output, whose values leave the module.
    pub(super) arguments: Vec<(&'a str, Facts<'a>)>,
}

impl Traced<'_> {
    /// Its instances differ by their number, and no list decides how many there are.
    pub fn is_numbered_pool(&self) -> bool {
        self.seen.numbers_itself
            && self.count.as_ref().is_some_and(|count| count.lengths.is_empty())
    }
}

/// Empty for all but a resource or a data source.
pub fn type_of(definition: &Definition) -> &str {
    if let [ty, _] = &definition.labels[..] { &ty.text } else { "" }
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
    /// With no other module in sight.
    #[cfg(test)]
    pub fn of(module: &'a Module) -> Self {
        Self::within(module, CallContext::default())
    }

    pub(super) fn within(module: &'a Module, call_context: CallContext<'a>) -> Self {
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
            call_context,
        };
        let needs = |number: usize| {
            let definition = &definitions[number];
            (definition.body.attributes.iter())
                .filter(|argument| decides_the_value(definition, &argument.name.text))
                .flat_map(|argument| code::addresses(&argument.value))
                .filter_map(|address| module.positions.get(&address).copied())
                .collect()
        };
        for number in dependencies_first(definitions.len(), needs) {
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
            let passed = self.call_context.passed.and_then(|passed| passed.get(definition.name()));
            return variable_facts(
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

    /// In all that the variable's default, the tfvars files and the module's callers give it.
    pub(super) fn numerals_given_to(&self, variable: &Definition) -> Numerals {
        let (name, context) = (variable.name(), &self.call_context);
        let written = ["type", "default"].into_iter().filter_map(|argument| variable.get(argument));
        let in_tfvars = context.tfvars.and_then(|tfvars| tfvars.get(name).copied());
        let passed = context.passed.and_then(|passed| Some(passed.get(name)?.summary.numerals));
        written.map(Numerals::in_constant).chain(in_tfvars).chain(passed).max().unwrap_or_default()
    }

    pub(super) fn may_have_numeric_keys(&self, collection: &Facts<'_>) -> bool {
        // Unless a map is used as it was given, its keys may be made from any of the values.
        let is_as_given = collection.path.is_some() && collection.shape != Shape::Set;
        let enough = if is_as_given { Numerals::InKeys } else { Numerals::InValues };
        collection.key_taint.numeric
            || (!collection.keys_are_text && self.numerals_behind(collection) >= enough)
    }

    /// Of a value that leaves the module.
    pub(super) fn numerals_in(&self, value: &Facts<'_>) -> Numerals {
        let is_keyed = !matches!(value.shape, Shape::Scalar | Shape::List);
        if is_keyed && self.may_have_numeric_keys(value) {
            Numerals::InKeys
        } else if value.taint.numeric {
            self.numerals_behind(value).max(Numerals::InValues)
        } else {
            self.numerals_behind(value)
        }
    }

    fn numerals_behind(&self, value: &Facts<'_>) -> Numerals {
        value.sources.iter().filter_map(|source| self.numerals_at(source)).max().unwrap_or_default()
    }

    fn numerals_at(&self, source: &ListSource) -> Option<Numerals> {
        let mut names = source.name.split(['.', '[']);
        let address = format!("{}.{}", names.next()?, names.next()?);
        let positions = &self.module.positions;
        let &number = positions.get(&*source.name).or_else(|| positions.get(&address))?;
        match (self.blocks[number].definition.kind, names.next()) {
            (Kind::Module, Some(output)) => {
                Some(self.call_context.outputs.get(&number)?.get(output)?.numerals)
            }
            _ => Some(self.numerals[number]),
        }
    }
}

/// What a variable's type or default, and its module's callers, tell about its value.
fn variable_facts<'a>(
    variable: &'a Definition,
    source: ListSource,
    passed: Option<&'a Passed>,
) -> Facts<'a> {
    let mut own = declared(variable, source);
    let Some(passed) = passed else { return own };
    let (is_typed, alone) = (variable.get("type").is_some(), own.shape);
    if !is_typed && matches!(alone, Shape::List | Shape::Map) {
        own.shape = Shape::Unknown;
    }
    let mut facts = passed.summary.onto(own, Boundary { span: variable.header, call: None });
    // A default that is a list still counts while some call leaves it in place.
    if facts.shape == Shape::Unknown || (alone == Shape::List && !passed.is_set_by_all) {
        facts.shape = alone;
    }
    if let Some(list) = passed.length_of.as_ref().filter(|_| !facts.number.at_most_one) {
        facts.number.lengths =
            vec![ListSource { origin: Provenance::Input, name: format!("var.{list}").into() }];
    }
    facts
}

fn declared<'a>(variable: &'a Definition, source: ListSource) -> Facts<'a> {
    let value = Facts::opaque(source);
    match (variable.get("type"), variable.get("default").map(|default| &default.bare().kind)) {
        (Some(constraint), _) => typed(value, constraint),
        (_, Some(ExprKind::Tuple(items)))
            if items.first().is_some_and(|item| item.as_str().is_some()) =>
        {
            let element = value.element().shaped(Shape::Scalar);
            value.shaped(Shape::List).holding(element)
        }
        (_, Some(ExprKind::Tuple(_))) => value.shaped(Shape::List),
        (_, Some(ExprKind::Object(_))) => value.shaped(Shape::Map),
        (_, Some(ExprKind::Number(_))) => Facts { spelling: Spelling::Number, ..value },
        (_, Some(ExprKind::Bool(_))) => Facts::scalar(Extent::switch()),
        _ => value,
    }
}

fn typed<'a>(value: Facts<'a>, constraint: &'a Expr) -> Facts<'a> {
    let (keyword, inner) = match &constraint.bare().kind {
        // Terraform 0.11 wrote types in quotes.
        ExprKind::Variable(keyword) | ExprKind::String(keyword) => (keyword, None),
        ExprKind::Call(call) => (&call.name.text, call.arguments.first()),
        _ => return value,
    };
    let shape = match (&**keyword, inner) {
        ("optional", Some(inner)) => return typed(value, inner),
        ("object", Some(Expr { kind: ExprKind::Object(fields), .. })) => {
            let field = |(name, ty): &'a (Expr, Expr)| {
                name.as_str().map(|name| (name, typed(value.field(name), ty)))
            };
            return value.clone().shaped(Shape::Map).with_fields(fields.iter().filter_map(field));
        }
        ("bool", _) => return Facts::scalar(Extent::switch()),
        ("number", _) => {
            return Facts { spelling: Spelling::Number, ..value.shaped(Shape::Scalar) };
        }
        ("string", _) => Shape::Scalar,
        ("list" | "tuple", _) => Shape::List,
        ("set", _) => Shape::Set,
        ("map", _) => Shape::Map,
        _ => Shape::Unknown,
    };
    match inner.map(|ty| typed(value.element(), ty)) {
        Some(element) => value.shaped(shape).holding(element),
        None => value.shaped(shape),
    }
}
