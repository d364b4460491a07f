//! Attributes, indexes and splats.

use std::rc::Rc;

use super::equality::is_unsettled_set;
use super::scope::Scope;
use super::{Data, Error, Evaluator, Number, Symbol, Type, Value};
use crate::lang::syntax::{Expr, ExprKind, Step, StepKind, dotted, is_identifier};

impl Evaluator<'_> {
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
