//! The instances of a block: the keys that `count`, `for_each` and `enabled` give, and what each sets.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::expression::entries;
use super::modules::{Repetition, Slot};
use super::scope::{Binding, ModuleId, Scope};
use super::{Data, Error, Evaluator, Fields, Number, Repeat, Symbol, Type, Value};
use crate::base::address::Key;
use crate::knowledge::forcing;
use crate::lang::load::{Callee, Definition, ESCAPE, Kind};
use crate::lang::syntax::{Block, Body, Expr, ExprKind};

enum Keys {
    Known(Vec<(Key, Binding)>),
    /// The value that hides them.
    Unknown(Value),
}

fn repeated_by(block: &Definition) -> (Repeat, Option<&Expr>) {
    match (block.get("count"), block.get("for_each")) {
        (Some(count), _) => (Repeat::Count, Some(count)),
        (_, Some(for_each)) => (Repeat::ForEach, Some(for_each)),
        _ => {
            let mut lifecycles = block.body.blocks_named("lifecycle");
            (Repeat::Single, lifecycles.find_map(|lifecycle| lifecycle.body.get("enabled")))
        }
    }
}

impl<'a> Evaluator<'a> {
    /// The keys of a block of that module instance, and what `count` or `each` is under each.
    pub fn repetition(
        &mut self,
        module: ModuleId,
        block: &'a Definition,
    ) -> Result<Rc<Repetition>, Error> {
        if let Some(done) = Slot::claim(&mut self.module_mut(module).repetitions, block)? {
            return Ok(done);
        }
        let result = self.apart(|this| this.repeat(module, block)).map(Rc::new);
        Slot::fill(&mut self.module_mut(module).repetitions, block, result)
    }

    fn repeat(&mut self, module: ModuleId, block: &'a Definition) -> Result<Repetition, Error> {
        let scope = self.scope(module);
        let (repeat, expr) = repeated_by(block);
        let is_call = block.kind == Kind::Module;
        let keys =
            self.recovering(expr.map_or(block.header, |expr| expr.span), &scope, |this| {
                let value = expr.map_or(Ok(true.into()), |expr| this.expression(expr, &scope))?;
                let keys = match repeat {
                    Repeat::Single => this.enabled(&value)?,
                    Repeat::Count => return this.counted(&value, is_call),
                    Repeat::ForEach => keyed(value)?,
                };
                let count = if let Keys::Known(all) = &keys { all.len() } else { 1 };
                this.budget.add_instances(count, is_call)?;
                Ok(keys)
            })?;
        let (instances, unknown_keys) = match keys.unwrap_or_else(Keys::Unknown) {
            Keys::Known(instances) => (instances, None),
            Keys::Unknown(cause) => {
                let binding = self.any_binding(repeat, &cause, &scope)?;
                (vec![(Key::Unknown, binding)], Some(Symbol::standing_for(&cause)))
            }
        };
        for (_, binding) in &instances {
            if let Binding::Each { key: Value { data: Data::String(key), .. }, .. } = binding {
                self.doubts.accept_as_key(key);
            }
        }
        let mut repetition = Repetition { repeat, unknown_keys, instances, children: Vec::new() };
        if is_call
            && let Some(Callee::Loaded(node)) = self.module(module).node.calls.get(block.name())
        {
            let children = (repetition.instances.iter().zip(repetition.scopes(scope)))
                .map(|((key, _), scope)| self.enter(module, (block, node), key.clone(), scope));
            repetition.children = children.collect::<Result<_, _>>()?;
        }
        Ok(repetition)
    }

    fn enabled(&mut self, value: &Value) -> Result<Keys, Error> {
        Ok(match self.required(value, &Type::Bool, "`enabled`")?.as_bool() {
            Some(true) => Keys::Known(vec![(Key::None, Binding::None)]),
            Some(false) => Keys::Known(Vec::new()),
            None => Keys::Unknown(value.clone()),
        })
    }

    fn counted(&mut self, value: &Value, is_call: bool) -> Result<Keys, Error> {
        let count = self.required(value, &Type::Number, "`count`")?;
        let Some(number) = count.as_number() else {
            self.budget.add_instances(1, is_call)?;
            return Ok(Keys::Unknown(count));
        };
        let is_huge = *number > Number::from(i64::MAX);
        let count = (number.to_usize().or(is_huge.then_some(usize::MAX)))
            .ok_or_else(|| Error::invalid("`count` must be a whole number, and not negative"))?;
        self.budget.add_instances(count, is_call)?;
        let instance = |index| (Key::Index(index), Binding::Count(Number::from(index).into()));
        Ok(Keys::Known((0..count).map(instance).collect()))
    }

    fn any_binding(
        &mut self,
        repeat: Repeat,
        cause: &Value,
        scope: &Scope,
    ) -> Result<Binding, Error> {
        Ok(match repeat {
            Repeat::Single => Binding::None,
            Repeat::Count => {
                let name = format!("count_index{}", "'".repeat(scope.unknown_loops));
                Binding::Count(
                    self.derived(&name, std::slice::from_ref(cause), Type::Number)?.never_null(),
                )
            }
            Repeat::ForEach => {
                // A block that repeats over another block follows its instances.
                let followed = cause.as_symbol().and_then(|symbol| symbol.any_instance.as_deref());
                let [key, value] = match followed.filter(|_| scope.unknown_loops == 0) {
                    Some(entry) => entry.clone(),
                    None => self.any_entry(cause, scope)?,
                };
                Binding::Each { key: key.never_null(), value }
            }
        })
    }

    /// In the order of the block's instances.
    pub(super) fn arguments(
        &mut self,
        module: ModuleId,
        block: &'a Definition,
    ) -> Result<Rc<[Rc<Fields>]>, Error> {
        let repetition = self.repetition(module, block)?;
        if let Some(done) = Slot::claim(&mut self.module_mut(module).arguments, block)? {
            return Ok(done);
        }
        let result = if repetition.children.is_empty() {
            let scopes = repetition.scopes(self.scope(module));
            scopes.map(|scope| self.own_arguments(block, &scope).map(Rc::new)).collect()
        } else {
            repetition.children.iter().map(|&child| self.inputs_of(child).map(Rc::new)).collect()
        };
        Slot::fill(&mut self.module_mut(module).arguments, block, result)
    }

    fn own_arguments(&mut self, block: &Definition, scope: &Scope) -> Result<Fields, Error> {
        let mut fields = self.body(&block.body, block.kind.meta_arguments(), scope)?;
        // What is left in `_` has the name of a meta-argument.
        if let Some(escaped) = fields.remove(ESCAPE) {
            let all = escaped.children().filter_map(Value::fields).flatten();
            fields.extend(all.map(|(name, value)| (name.clone(), value.clone())));
        }
        let table = block
            .labels
            .first()
            .filter(|_| block.kind == Kind::Resource)
            .and_then(|ty| forcing::of(&ty.text));
        for secret in table
            .into_iter()
            .flat_map(|table| &table.arguments)
            .filter(|argument| argument.is_sensitive())
        {
            mark(&mut fields, secret.path);
        }
        Ok(fields)
    }

    fn inputs_of(&mut self, module: ModuleId) -> Result<Fields, Error> {
        let mut fields = Fields::new();
        if let Some((call, scope)) = self.module(module).caller.clone() {
            for attribute in &call.body.attributes {
                let name = attribute.name.text.as_str();
                if !call.kind.meta_arguments().contains(&name) {
                    fields.insert(name.into(), self.passed(module, &attribute.value, &scope)?);
                }
            }
        }
        Ok(fields)
    }

    fn body(&mut self, body: &Body, meta: &[&str], scope: &Scope) -> Result<Fields, Error> {
        let mut fields = Fields::new();
        for attribute in &body.attributes {
            let name = attribute.name.text.as_str();
            if !meta.contains(&name) {
                fields.insert(name.into(), self.argument(&attribute.value, scope)?);
            }
        }
        let mut by_type: BTreeMap<&str, Nested> = BTreeMap::new();
        for block in &body.blocks {
            match (block.keyword.text.as_str(), block.labels.first()) {
                (keyword, _) if meta.contains(&keyword) => {}
                ("dynamic", Some(label)) => {
                    let nested = by_type.entry(&label.text).or_default();
                    self.dynamic(block, &label.text, scope, nested)?;
                }
                (keyword, _) => {
                    let object = self.nested(block, scope)?;
                    by_type.entry(keyword).or_default().blocks.push(object);
                }
            }
        }
        for (name, Nested { blocks, is_number_unknown }) in by_type {
            if is_number_unknown {
                fields.insert(name.into(), self.derived("dynamic", &blocks, Type::Dynamic)?);
            } else if !blocks.is_empty() {
                fields.insert(name.into(), self.budget.admit(Value::tuple(blocks))?);
            }
        }
        Ok(fields)
    }

    fn nested(&mut self, block: &Block, scope: &Scope) -> Result<Value, Error> {
        let fields =
            self.recovering(block.span, scope, |this| this.body(&block.body, &[], scope))?;
        Ok(fields.map_or_else(|symbol| symbol, |fields| Data::Object(fields.into()).into()))
    }

    fn dynamic(
        &mut self,
        block: &Block,
        name: &str,
        scope: &Scope,
        nested: &mut Nested,
    ) -> Result<(), Error> {
        let (Some(for_each), Some(content)) =
            (block.body.get("for_each"), block.body.blocks_named("content").next())
        else {
            return Ok(());
        };
        let iterator = match block.body.get("iterator").map(|iterator| &iterator.bare().kind) {
            Some(ExprKind::Variable(iterator) | ExprKind::String(iterator)) => iterator,
            _ => name,
        };
        let collection = self.argument(for_each, scope)?;
        let bind = |scope: &Scope, [key, value]: [Value; 2]| {
            let entry = Value::object([("key".into(), key), ("value".into(), value)]);
            scope.with(iterator, entry.marked(collection.sensitive))
        };
        let hiding = match self.recovering(for_each.span, scope, |_| entries(&collection))? {
            Ok(Some(entries)) => {
                for entry in entries {
                    nested.blocks.push(self.nested(content, &bind(scope, entry))?);
                }
                return Ok(());
            }
            Ok(None) => collection.clone(),
            Err(symbol) => symbol,
        };
        let entry = self.apart(|this| this.any_entry(&hiding, scope))?;
        let any = self.nested(content, &bind(&scope.in_unknown_loop(), entry))?;
        nested.blocks.push(Value::tuple([hiding, any]));
        nested.is_number_unknown = true;
        Ok(())
    }
}

fn keyed(collection: Value) -> Result<Keys, Error> {
    let instance = |name: &Rc<str>, value: &Value| {
        let key = Data::String(name.clone()).into();
        (Key::Name((**name).into()), Binding::Each { key, value: value.clone() })
    };
    let is_secret = match &collection.data {
        Data::Set(..) => collection.holds_a_secret(),
        Data::Symbol(_) => false,
        _ => collection.sensitive,
    };
    let mut instances: Vec<_> = match &collection.data {
        _ if is_secret => return Err(Error::invalid("`for_each` must not be sensitive")),
        Data::Symbol(_) => return Ok(Keys::Unknown(collection)),
        Data::Set(..) if !collection.is_wholly_known() => return Ok(Keys::Unknown(collection)),
        Data::Map(_, fields) | Data::Object(fields) => {
            fields.iter().map(|(name, value)| instance(name, value)).collect()
        }
        Data::Set(_, all) => (all.iter())
            .map(|element| match &element.data {
                Data::String(name) => Ok(instance(name, element)),
                _ => Err(Error::invalid("a set in `for_each` must hold only strings")),
            })
            .collect::<Result<_, _>>()?,
        _ => return Err(Error::invalid("`for_each` must be a map or a set of strings")),
    };
    instances.sort_by(|(left, _), (right, _)| left.cmp(right));
    Ok(Keys::Known(instances))
}

/// The nested blocks of one type.
#[derive(Default)]
struct Nested {
    blocks: Vec<Value>,
    is_number_unknown: bool,
}

/// Makes the value at a dotted path sensitive, as the provider's schema does.
fn mark(fields: &mut Fields, path: &str) {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    fields.get_mut(name).into_iter().for_each(|value| mark_within(value, rest));
}

fn mark_within(value: &mut Value, path: Option<&str>) {
    match (&mut value.data, path) {
        (Data::Null(_), _) => {}
        (Data::Map(_, fields) | Data::Object(fields), Some(path)) => {
            mark(Rc::make_mut(fields), path)
        }
        (Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all), Some(_)) => {
            Rc::make_mut(all).iter_mut().for_each(|element| mark_within(element, path));
        }
        _ => value.sensitive = true,
    }
}
