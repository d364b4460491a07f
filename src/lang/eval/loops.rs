//! `for` expressions, and the walk through a collection that all loops share.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::equality::is_unsettled_set;
use super::scope::Scope;
use super::{Data, Error, Evaluator, Number, Symbol, Type, Value};
use crate::lang::syntax::{ForExpr, Name};

/// The key and the value of each element. None if symbols hide their number or their order.
pub(super) fn entries(collection: &Value) -> Result<Option<Vec<[Value; 2]>>, Error> {
    Ok(Some(match &collection.data {
        Data::Symbol(_) => return Ok(None),
        Data::Set(..) if is_unsettled_set(collection) => return Ok(None),
        Data::Set(_, all) => all.iter().map(|element| [element.clone(), element.clone()]).collect(),
        Data::List(_, all) | Data::Tuple(all) => (all.iter().enumerate())
            .map(|(index, element)| [Number::from(index).into(), element.clone()])
            .collect(),
        Data::Map(_, fields) | Data::Object(fields) => (fields.iter())
            .map(|(name, field)| [Data::String(name.clone()).into(), field.clone()])
            .collect(),
        Data::Null(_) => return Err(Error::invalid("a loop cannot go through null")),
        _ => return Err(Error::invalid("a loop needs a collection")),
    }))
}

pub(super) fn bind(scope: &Scope, names: (&Option<Name>, &Name), entry: [Value; 2]) -> Scope {
    let [key, value] = entry;
    let scope = scope.with(&names.1.text, value);
    names.0.as_ref().map_or_else(|| scope.clone(), |name| scope.with(&name.text, key))
}

impl Evaluator<'_> {
    /// Symbols for the key and the value of any one element of a collection.
    pub(super) fn any_entry(&mut self, all: &Value, scope: &Scope) -> Result<[Value; 2], Error> {
        self.trail.may_fail = true;
        // Two loops through one collection, one inside the other, are at different elements.
        let primes = "'".repeat(scope.unknown_loops);
        let (key_type, value_type) = match all.ty() {
            Type::List(element) => (Some(Type::Number), Type::clone(&element)),
            Type::Map(element) => (Some(Type::String), Type::clone(&element)),
            Type::Set(element) => (None, Type::clone(&element)),
            _ => (Some(Type::Dynamic), Type::Dynamic),
        };
        let all = std::slice::from_ref(all);
        let value = self.derived(&format!("each_value{primes}"), all, value_type)?;
        let key = match key_type {
            Some(ty) => self.derived(&format!("each_key{primes}"), all, ty)?.never_null(),
            None => value.clone(),
        };
        Ok([key, value])
    }

    pub(super) fn for_expression(&mut self, each: &ForExpr, scope: &Scope) -> Result<Value, Error> {
        let collection = self.expression(&each.collection, scope)?;
        let names = (&each.key_name, &each.value_name);
        let operation = if each.groups { "for_grouped" } else { "for" };
        let Some(entries) = entries(&collection)? else {
            let entry = self.any_entry(&collection, scope)?;
            let scope = bind(&scope.in_unknown_loop(), names, entry);
            let mut operands = vec![collection];
            for part in [each.condition.as_ref(), each.key.as_ref(), Some(&each.value)] {
                operands.push(match part {
                    Some(part) => self.speculate(|this| this.expression(part, &scope))?,
                    None => Value::null(),
                });
            }
            return Ok(self.derived(operation, &operands, Type::Dynamic)?.never_null());
        };
        if let (Some(condition), []) = (&each.condition, &*entries) {
            // HCL checks the condition even where there is nothing to choose from.
            let any = Symbol::derived("any", &[], Type::Dynamic);
            let scope = bind(scope, names, [any.clone(), any]);
            self.attempt(|this| this.condition(condition, &scope))?.result?;
        }
        let mut sensitive = collection.sensitive;
        let mut rows = Vec::with_capacity(entries.len());
        for entry in entries {
            let row = self.row(each, &bind(scope, names, entry), &mut sensitive)?;
            rows.extend(row);
        }
        let is_open = |[condition, key, _]: &[Value; 3]| {
            condition.as_symbol().is_some() || key.as_symbol().is_some()
        };
        let result = if rows.iter().any(is_open) {
            self.trail.may_fail |= each.key.is_some() && !each.groups;
            self.derived(&format!("{operation}_rows"), rows.as_flattened(), Type::Dynamic)?
                .never_null()
        } else if each.key.is_some() {
            keyed(rows, each.groups)?
        } else {
            Value::tuple(rows.into_iter().map(|[_, _, value]| value))
        };
        self.budget.admit(result.marked(sensitive))
    }

    /// The condition, the key and the value for one element, unless it is left out.
    fn row(
        &mut self,
        each: &ForExpr,
        scope: &Scope,
        sensitive: &mut bool,
    ) -> Result<Option<[Value; 3]>, Error> {
        let condition = match &each.condition {
            Some(condition) => self.condition(condition, scope)?,
            None => true.into(),
        };
        *sensitive |= condition.sensitive;
        let key = |this: &mut Self| match &each.key {
            Some(key) => {
                let key = this.expression(key, scope)?;
                this.required(&key, &Type::String, "a key")
            }
            None => Ok(Value::null()),
        };
        let value = |this: &mut Self| this.expression(&each.value, scope);
        let (key, value) = match condition.as_bool() {
            Some(false) => return Ok(None),
            Some(true) => (key(self)?, value(self)?),
            None => (self.speculate(key)?, self.speculate(value)?),
        };
        *sensitive |= key.sensitive;
        Ok(Some([condition, key, value]))
    }
}

fn keyed(rows: Vec<[Value; 3]>, groups: bool) -> Result<Value, Error> {
    let mut by_key: BTreeMap<Rc<str>, Vec<Value>> = BTreeMap::new();
    for [_, key, value] in rows {
        if let Data::String(name) = key.data {
            by_key.entry(name).or_default().push(value);
        }
    }
    if groups {
        return Ok(Value::object(by_key.into_iter().map(|(name, all)| (name, Value::tuple(all)))));
    }
    if by_key.values().any(|all| all.len() > 1) {
        return Err(Error::invalid("two elements of this `for` have the same key"));
    }
    Ok(Value::object(by_key.into_iter().filter_map(|(name, mut all)| Some((name, all.pop()?)))))
}
