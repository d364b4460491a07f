//! References: what their first names stand for, and the attributes, indexes and splats that follow.

use std::rc::Rc;

use super::equality::is_unsettled_set;
use super::modules::Slot;
use super::scope::{Binding, ModuleId, Scope};
use super::{Data, Error, Evaluator, Fields, Number, Origin, Repeat, Symbol, Type, Value};
use crate::base::address::{Address, Key};
use crate::lang::load::{Definition, Kind, Lifecycle};
use crate::lang::syntax::{Expr, ExprKind, Step, StepKind, dotted, is_identifier};

fn take_name<'s>(steps: &mut &'s [Step], after: &str) -> Result<&'s str, Error> {
    match steps.split_off_first().map(|step| &step.kind) {
        Some(StepKind::Attribute(name)) => Ok(name),
        _ => Err(Error::Invalid(format!("`{after}` is no variable here, and no whole reference"))),
    }
}

fn unknown_text(reference: &str, origin: Origin) -> Value {
    let symbol = Symbol::new(reference, origin).with_type(Type::String);
    Symbol { is_not_null: true, has_text: true, ..symbol }.into()
}

impl<'a> Evaluator<'a> {
    /// The value that a reference starts with, and the steps that remain.
    pub(super) fn reference<'s>(
        &mut self,
        first: &str,
        mut steps: &'s [Step],
        scope: &Scope,
    ) -> Result<(Value, &'s [Step]), Error> {
        if let Some(value) = self.bound(first, scope) {
            return Ok((value, steps));
        }
        let refused = || Error::Invalid(format!("`{first}` cannot be used here"));
        let module = scope.module.ok_or_else(refused)?;
        let name_span = steps.first().map(|step| step.span);
        let first = if first == "resource" { take_name(&mut steps, first)? } else { first };
        let mut address = [first, take_name(&mut steps, first)?].join(".");
        if matches!(first, "data" | "ephemeral") {
            address = [&address, take_name(&mut steps, &address)?].join(".");
        }
        let found = match self.module(module).node.module.definition(&address) {
            Some(call) if call.kind == Kind::Module => {
                return self.through_call(module, call, steps, scope);
            }
            Some(definition) if definition.kind != Kind::Output => {
                Some(self.value_of(module, definition)?)
            }
            _ => self.bound(&address, scope).or_else(|| self.built_in(&address, module)),
        };
        let cause = || format!("`{address}` is not declared");
        match (found, name_span) {
            (Some(value), _) => Ok((value, steps)),
            // A wrapper may write the declaration, so the text around the variable still counts.
            (None, Some(span)) if first == "var" && !self.trail.is_attempt => {
                self.recovering(span, scope, |_| Err::<(), _>(Error::Invalid(cause())))?.ok();
                let failed = Symbol::failed(&address, Origin::Other(cause()));
                Ok((
                    Symbol { term: failed.term.clone().shown_as(&address), ..failed }.into(),
                    steps,
                ))
            }
            _ => Err(Error::Invalid(cause())),
        }
    }

    fn bound(&mut self, name: &str, scope: &Scope) -> Option<Value> {
        let (value, level) = scope.get(name)?;
        self.trail.outermost_read = Some(self.trail.outermost_read.unwrap_or(level).min(level));
        Some(value)
    }

    fn built_in(&self, reference: &str, module: ModuleId) -> Option<Value> {
        Some(match reference {
            "path.module" => Value::string(&self.module(module).folder),
            "path.root" => Value::string("."),
            "path.cwd" => unknown_text(reference, Origin::Other("the working directory".into())),
            "terraform.workspace" | "terraform.env" | "tofu.workspace" => {
                let given = self.inputs.workspace.as_deref().map(Value::string);
                given.unwrap_or_else(|| unknown_text("terraform.workspace", Origin::Workspace))
            }
            "terraform.applying" | "tofu.applying" => {
                let origin = Origin::Unstable(reference.into());
                Symbol::new(reference, origin).with_type(Type::Bool).into()
            }
            _ => return None,
        })
    }

    /// What a reference to a definition gives.
    pub(super) fn value_of(
        &mut self,
        module: ModuleId,
        of: &'a Definition,
    ) -> Result<Value, Error> {
        if let Some(value) = Slot::claim(&mut self.module_mut(module).values, of)? {
            return Ok(value);
        }
        let scope = self.scope(module);
        let result = self.recovering(of.header, &scope, |this| match of.kind {
            Kind::Variable => this.variable(module, of),
            Kind::Resource | Kind::Data | Kind::Module => this.block_value(module, of),
            Kind::Local | Kind::Output => {
                let value = of.get("value").ok_or_else(|| Error::invalid("`value` is missing"))?;
                let value = this.expression(value, &scope)?;
                if of.get("type").is_some() { this.typed(of, &value) } else { Ok(value) }
            }
            _ => {
                let address = this.module(module).address_of(of)?.to_string();
                Ok(Symbol::new(address, Origin::Other("an ephemeral value".into())).into())
            }
        });
        let is_secret = match of.kind {
            Kind::Variable | Kind::Output => ["sensitive", "ephemeral"]
                .iter()
                .any(|name| super::modules::flag(of, name) == Some(true)),
            kind => kind == Kind::Ephemeral,
        };
        let value = result.map(|result| result.unwrap_or_else(|symbol| symbol).marked(is_secret));
        Slot::fill(&mut self.module_mut(module).values, of, value)
    }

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
        if block.address.starts_with("data.terraform_remote_state.")
            && let Some(outputs) =
                self.inputs.states.as_ref().and_then(|states| states.of_backend(arguments))
        {
            known.insert(
                "outputs".into(),
                super::states::with_defaults(outputs, arguments.get("defaults")),
            );
        }
        object.known = Some(known.into());
        Ok(object.into())
    }

    pub(super) fn access(
        &mut self,
        base: &Expr,
        steps: &[Step],
        scope: &Scope,
    ) -> Result<Value, Error> {
        // In `x.*.id[count.index]`, all instances share the splat.
        let is_splat = |step: &Step| matches!(step.kind, StepKind::Splat | StepKind::LegacySplat);
        if let Some(at) = steps.iter().position(is_splat)
            && matches!(steps[at].kind, StepKind::LegacySplat)
            && let (shared, rest @ [_, ..]) = steps.split_at(at + 1 + dotted(&steps[at + 1..]))
        {
            let all =
                self.remembered(&steps[at].span, scope, |this| this.access(base, shared, scope))?;
            return self.follow(all, rest, scope);
        }
        let (value, rest) = match &base.kind {
            ExprKind::Variable(name) => self.reference(name, steps, scope)?,
            _ => (self.expression(base, scope)?, steps),
        };
        self.follow(value, rest, scope)
    }

    fn follow(
        &mut self,
        mut value: Value,
        mut steps: &[Step],
        scope: &Scope,
    ) -> Result<Value, Error> {
        while let Some((step, rest)) = steps.split_first() {
            steps = rest;
            value = match &step.kind {
                StepKind::Attribute(name) => self.attribute(&value, name)?,
                StepKind::LegacyIndex(index) => self.index(&value, &Number::from(*index).into())?,
                StepKind::Index(key) => {
                    let key = self.expression(key, scope)?;
                    self.index(&value, &key)?
                }
                StepKind::Splat | StepKind::LegacySplat => {
                    let is_legacy = matches!(step.kind, StepKind::LegacySplat);
                    let each;
                    (each, steps) =
                        rest.split_at(if is_legacy { dotted(rest) } else { rest.len() });
                    self.deeper(|this| this.splat(&value, each, scope))?
                }
            };
        }
        Ok(value)
    }

    fn attribute(&mut self, value: &Value, name: &str) -> Result<Value, Error> {
        let found = match &value.data {
            Data::Map(_, fields) | Data::Object(fields) => fields.get(name).cloned(),
            Data::Symbol(symbol) => self.attribute_of_symbol(symbol, name),
            Data::Null(_) => return Err(Error::Invalid(format!("null has no attribute `{name}`"))),
            _ => None,
        };
        let missing = || Error::Invalid(format!("this value has no attribute `{name}`"));
        Ok(found.ok_or_else(missing)?.marked(value.sensitive))
    }

    fn attribute_of_symbol(&mut self, symbol: &Symbol, name: &str) -> Option<Value> {
        let ty = match &symbol.ty {
            Type::Object(fields) => fields.get(name)?.clone(),
            Type::Map(element) => Type::clone(element),
            Type::Dynamic => Type::Dynamic,
            _ => return None,
        };
        let is_sure = symbol.is_not_null && matches!(symbol.ty, Type::Object(_));
        let part = symbol.attribute(name).with_type(ty);
        self.trail.may_fail |= symbol.known.is_none() && !is_sure;
        if let Some(argument) = symbol.known.as_ref().and_then(|known| known.get(name)) {
            return Some(self.doubts.read(symbol, name, argument.clone()));
        }
        Some(part.into())
    }

    pub(super) fn index(&mut self, collection: &Value, key: &Value) -> Result<Value, Error> {
        let key = match &collection.data {
            Data::List(..) | Data::Tuple(_) => self.required(key, &Type::Number, "an index")?,
            Data::Map(..) | Data::Object(_) => self.required(key, &Type::String, "a key")?,
            Data::Symbol(symbol) => {
                let element = self.index_of_symbol(symbol, key)?;
                let element = self.doubts.follow(std::slice::from_ref(key), element);
                return Ok(element.marked(collection.sensitive || key.sensitive));
            }
            Data::Null(_) => return Err(Error::invalid("null has no elements")),
            Data::Set(..) => return Err(Error::invalid("the elements of a set have no index")),
            _ => return Err(Error::invalid("this value has no elements")),
        };
        let element = match &key.data {
            Data::Number(index) => index.to_usize().and_then(|at| collection.elements()?.get(at)),
            Data::String(name) => collection.fields().and_then(|fields| fields.get(name)),
            _ if collection.children().next().is_none() => None,
            _ => {
                self.trail.may_fail = true;
                let ty = match &collection.data {
                    Data::List(ty, _) | Data::Map(ty, _) => ty.clone(),
                    _ => Type::Dynamic,
                };
                return self.derived("index_of", &[collection.clone(), key], ty);
            }
        };
        let element = element.ok_or_else(|| Error::invalid("no element has this index or key"))?;
        Ok(element.clone().marked(collection.sensitive || key.sensitive))
    }

    fn index_of_symbol(&mut self, symbol: &Symbol, key: &Value) -> Result<Value, Error> {
        if let Some([own_key, instance]) = symbol.any_instance.as_deref()
            && own_key.is_same(key)
        {
            return Ok(instance.clone());
        }
        let (key_type, ty) = match &symbol.ty {
            Type::List(element) => (Some(Type::Number), Type::clone(element)),
            Type::Map(element) => (Some(Type::String), Type::clone(element)),
            Type::Object(_) => (Some(Type::String), Type::Dynamic),
            _ => (None, Type::Dynamic),
        };
        let as_wanted = self.required(key, key_type.as_ref().unwrap_or(&Type::String), "a key")?;
        let key = if key_type.is_some() { &as_wanted } else { key };
        if let Some(name) = key.as_str().filter(|name| !key.sensitive && is_identifier(name)) {
            let missing = || Error::invalid("no element has this index or key");
            return self.attribute_of_symbol(symbol, name).ok_or_else(missing);
        }
        self.trail.may_fail = true;
        Ok(symbol.element(key).with_type(ty).into())
    }

    fn splat(&mut self, source: &Value, each: &[Step], scope: &Scope) -> Result<Value, Error> {
        let elements = match &source.data {
            Data::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(Error::invalid("a splat cannot go through a null list"));
            }
            Data::Null(_) => Vec::new(),
            Data::Symbol(symbol) if symbol.known.is_none() => {
                self.trail.may_fail = true;
                let any = self.follow(symbol.any_element().into(), each, scope)?;
                let all = any.as_symbol().map_or_else(|| symbol.any_element(), Symbol::gathered);
                return Ok(Value::from(all).marked(source.sensitive || any.sensitive));
            }
            Data::Set(..) if is_unsettled_set(source) => {
                let set = self.derived("tolist", std::slice::from_ref(source), Type::Dynamic)?;
                return self.splat(&set, each, scope);
            }
            Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all) => all.to_vec(),
            _ => vec![source.clone()],
        };
        self.budget.spend(elements.len())?;
        let mut results = Vec::with_capacity(elements.len());
        for element in elements {
            results.push(self.follow(element, each, scope)?);
        }
        let results: Rc<[Value]> = results.into();
        let data = match (&source.data, results.first()) {
            (Data::List(ty, _) | Data::Set(ty, _), None) => {
                let any = Symbol::derived("any", &[], ty.clone());
                let found = self.attempt(|this| this.follow(any, each, scope))?.result?;
                Data::List(found.ty(), results)
            }
            (Data::List(..) | Data::Set(..), Some(first)) => {
                self.budget.read(first)?;
                Data::List(first.ty(), results)
            }
            _ => Data::Tuple(results),
        };
        self.budget.admit(Value::from(data).marked(source.sensitive))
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
