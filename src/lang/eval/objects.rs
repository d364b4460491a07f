//! What a reference to a resource, a data source or a module call gives.

use std::rc::Rc;

use super::scope::{Binding, ModuleId};
use super::{Data, Error, Evaluator, Fields, Origin, Repeat, Symbol, Type, Value};
use crate::base::address::{Address, Key};
use crate::lang::load::{Definition, Kind, Lifecycle};
use crate::lang::syntax::{Expr, ExprKind, StepKind};

impl<'a> Evaluator<'a> {
    pub(super) fn block_value(
        &mut self,
        module: ModuleId,
        block: &'a Definition,
    ) -> Result<Value, Error> {
        let repetition = self.repetition(module, block)?;
        let address = self.module(module).address_of(block)?;
        let keys = repetition.instances.iter().map(|(key, _)| key);
        let addresses = keys.clone().map(|key| address.with_key(key.clone()));
        self.budget.spend(repetition.instances.len() * address.steps().len())?;
        let objects: Vec<Value> = match block.kind {
            Kind::Module if repetition.children.is_empty() => addresses.map(opaque).collect(),
            Kind::Module => repetition
                .children
                .iter()
                .map(|&child| self.outputs(child))
                .collect::<Result<_, _>>()?,
            _ => (addresses.zip(self.arguments(module, block)?.iter()))
                .map(|(address, arguments)| self.object_of(module, block, address, arguments))
                .collect::<Result<_, _>>()?,
        };
        if let (Some(cause), Some((_, binding)), Some(any)) =
            (&repetition.unknown_keys, repetition.instances.first(), objects.first())
        {
            let operands = [Data::Symbol(cause.clone()).into(), any.clone()];
            let all = Symbol::standing_for(&self.derived("instances", &operands, Type::Dynamic)?);
            let any_instance = match binding {
                Binding::Count(key) | Binding::Each { key, .. } => {
                    Some([key.clone(), any.clone()].into())
                }
                Binding::None => None,
            };
            let term = all.term.clone().shown_as(&address.to_string());
            let is_not_null = any_instance.is_some();
            let all = Symbol { term, is_not_null, any_instance, ..Symbol::clone(&all) };
            return Ok(all.into());
        }
        let name = |key: &Key| {
            if let Key::Name(name) = key { name.as_str().into() } else { Rc::default() }
        };
        self.budget.admit(match repetition.repeat {
            Repeat::Single => objects.into_iter().next().unwrap_or_else(Value::null),
            Repeat::Count => Value::tuple(objects),
            Repeat::ForEach => Value::object(keys.map(name).zip(objects)),
        })
    }

    fn object_of(
        &mut self,
        module: ModuleId,
        block: &Definition,
        address: Address,
        arguments: &Rc<Fields>,
    ) -> Result<Value, Error> {
        let mut object = if block.kind == Kind::Data {
            let provider = Value::string(&self.provider_of(module, block));
            let operands = [provider, Data::Object(arguments.clone()).into()];
            let source = block.address.rsplit_once('.').map_or("data", |(source, _)| source);
            let read = self.derived(source, &operands, Type::Dynamic)?;
            let mut object = Symbol::data_source(&address, &read);
            object.origins.extend(block.get("depends_on").map(|_| Origin::Computed));
            object
        } else {
            let former = self.inputs.former.get(&address).cloned();
            Symbol::object(former.unwrap_or(address))
        };
        let file = self.module(module).node.module.file(block.span);
        let is_json = file.is_some_and(|file| file.is_json());
        // The schema of this built-in resource converts nothing.
        let keeps_all = block.address.starts_with("terraform_data.");
        let (lifecycle, mut known) = (Lifecycle::of(block), Fields::new());
        for (name, value) in arguments.iter() {
            let is_reliable = **name != *"id" && !value.is_null() && !lifecycle.loosens(name);
            // In JSON, a nested block looks like a map.
            let is_block = is_json && value.fields().is_some() || block.get(name).is_none();
            let measure =
                if keeps_all { self.budget.measure(value) } else { self.budget.read(value)? };
            if is_reliable && (keeps_all || !is_block && survives_any_schema(value)) {
                known.insert(name.clone(), value.clone());
            } else if measure.holds_a_secret {
                known.insert(name.clone(), Value::from(object.attribute(name)).marked(true));
            }
        }
        object.known = Some(known.into());
        Ok(object.into())
    }

    /// The provider configuration that reads a data source, as the root module names it.
    fn provider_of(&self, mut module: ModuleId, block: &Definition) -> String {
        let implied = block.labels.first().and_then(|label| label.text.split('_').next());
        let mut provider =
            block.get("provider").map_or(implied.unwrap_or_default().into(), dotted_name);
        while let Some((call, scope)) = &self.module(module).caller {
            if let Some(ExprKind::Object(passed)) = call.get("providers").map(|passed| &passed.kind)
                && let Some((_, outer)) =
                    passed.iter().find(|(own, _)| dotted_name(own) == provider)
            {
                provider = dotted_name(outer);
            }
            module = scope.module.unwrap_or(Self::ROOT);
        }
        provider
    }
}

fn opaque(call: Address) -> Value {
    let symbol = Symbol::new(call.to_string(), Origin::Opaque(call.without_keys().to_string()));
    Symbol { is_not_null: true, known: Some(Rc::default()), ..symbol }.into()
}

/// A list may become a set, and a map's numbers may become strings.
fn survives_any_schema(value: &Value) -> bool {
    let is_text = |field: &Value| field.as_str().is_some() || field.as_symbol().is_some();
    match &value.data {
        Data::List(..) | Data::Tuple(_) | Data::Set(..) => false,
        Data::Map(_, fields) | Data::Object(fields) => fields.values().all(is_text),
        _ => true,
    }
}

/// A reference such as `aws.west`, bare or quoted, without its indexes.
fn dotted_name(expr: &Expr) -> String {
    match &expr.bare().kind {
        ExprKind::Variable(name) | ExprKind::String(name) => name.to_string(),
        ExprKind::Access(access) => {
            access.steps.iter().fold(dotted_name(&access.base), |start, step| match &step.kind {
                StepKind::Attribute(name) => format!("{start}.{name}"),
                _ => start,
            })
        }
        _ => String::new(),
    }
}
