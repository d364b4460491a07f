//! What a block sets for each of its instances, nested and `dynamic` blocks included.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::loops::entries;
use super::module_instance::Slot;
use super::scope::{ModuleId, Scope};
use super::{Data, Error, Evaluator, Fields, Type, Value};
use crate::knowledge::forcing;
use crate::lang::load::{Definition, ESCAPE, Kind};
use crate::lang::syntax::{Block, Body, ExprKind};

/// The nested blocks of one type.
#[derive(Default)]
struct Nested {
    blocks: Vec<Value>,
    is_number_unknown: bool,
}

impl<'a> Evaluator<'a> {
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
