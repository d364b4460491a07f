//! Expressions: literals, templates and `for` loops, and the results that instances share.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::convert::convert;
use super::equality::is_unsettled_set;
use super::limits::{BYTES_PER_ELEMENT, check_size};
use super::scope::Scope;
use super::{Data, Error, Evaluator, Fields, Number, Symbol, Type, Value};
use crate::lang::syntax::{Expr, ExprKind, ForDirective, ForExpr, IfDirective, Name, TemplatePart};

impl Evaluator<'_> {
    pub(super) fn expression(&mut self, expr: &Expr, scope: &Scope) -> Result<Value, Error> {
        let result =
            self.remembered(expr, scope, |this| this.deeper(|this| this.by_kind(expr, scope)));
        if result.is_err() {
            self.trail.failed_at.get_or_insert(expr.span);
        }
        result
    }

    /// Within a loop, does once what depends on none of the loop's names.
    pub(super) fn remembered<Syntax>(
        &mut self,
        syntax: &Syntax,
        scope: &Scope,
        work: impl FnOnce(&mut Self) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let level = scope.level();
        if level == 0 {
            return work(self);
        }
        let address = std::ptr::from_ref(syntax).cast();
        if let Some((result, may_fail)) = scope.memo.borrow().get(&address) {
            self.trail.may_fail |= may_fail;
            self.budget.spend(1)?;
            return result.clone();
        }
        let read_before = self.trail.outermost_read.take();
        let might_fail = std::mem::take(&mut self.trail.may_fail);
        let result = work(self);
        if self.trail.outermost_read.is_none_or(|read| read > level) {
            scope.memo.borrow_mut().insert(address, (result.clone(), self.trail.may_fail));
        }
        self.trail.outermost_read = self.trail.outermost_read.into_iter().chain(read_before).min();
        self.trail.may_fail |= might_fail;
        result
    }

    fn by_kind(&mut self, expr: &Expr, scope: &Scope) -> Result<Value, Error> {
        match &expr.kind {
            ExprKind::Null => Ok(Value::null()),
            ExprKind::Bool(flag) => Ok((*flag).into()),
            ExprKind::Number(digits) => Number::parse(digits)
                .map(Value::from)
                .ok_or_else(|| Error::invalid("this number is out of range")),
            ExprKind::String(text) => Ok(Value::string(text)),
            ExprKind::Template(parts) => self.template(parts, scope),
            ExprKind::Parentheses(inner) => self.expression(inner, scope),
            ExprKind::Tuple(elements) => {
                let elements = self.expressions(elements, scope)?;
                self.budget.admit(Value::tuple(elements))
            }
            ExprKind::Object(items) => self.object(items, scope),
            ExprKind::Variable(_) => self.access(expr, &[], scope),
            ExprKind::Access(access) => self.access(&access.base, &access.steps, scope),
            ExprKind::Call(call) => self.call(call, scope),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, scope),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands, scope),
            ExprKind::Conditional(parts) => self.conditional(parts, scope),
            ExprKind::For(each) => self.for_expression(each, scope),
        }
    }

    pub(super) fn expressions(&mut self, all: &[Expr], scope: &Scope) -> Result<Vec<Value>, Error> {
        let mut values = Vec::with_capacity(all.len());
        for expr in all {
            values.push(self.expression(expr, scope)?);
        }
        Ok(values)
    }

    fn object(&mut self, items: &[(Expr, Expr)], scope: &Scope) -> Result<Value, Error> {
        let mut pairs = Vec::with_capacity(items.len());
        for (key, value) in items {
            let key = self.expression(key, scope)?;
            pairs.push([
                self.required(&key, &Type::String, "a key")?,
                self.expression(value, scope)?,
            ]);
        }
        if pairs.iter().any(|[key, _]| key.as_symbol().is_some()) {
            return self.derived("object", pairs.as_flattened(), Type::Dynamic);
        }
        let (mut fields, mut sensitive) = (Fields::new(), false);
        for [key, value] in pairs {
            sensitive |= key.sensitive;
            if let Data::String(name) = key.data {
                fields.insert(name, value);
            }
        }
        self.budget.admit(Value::from(Data::Object(fields.into())).marked(sensitive))
    }

    /// Converts a value that must not be null to a primitive type. A symbol stays as it is.
    pub(super) fn required(
        &mut self,
        value: &Value,
        ty: &Type,
        role: &str,
    ) -> Result<Value, Error> {
        let wrong = || {
            let wanted = match ty {
                Type::Bool => "true or false",
                Type::Number => "a number",
                _ => "a string",
            };
            Err(Error::Invalid(format!("{role} must be {wanted}")))
        };
        match (&value.data, ty) {
            (Data::Null(_), _) => Err(Error::Invalid(format!("{role} must not be null"))),
            (Data::String(_), Type::String)
            | (Data::Number(_), Type::Number)
            | (Data::Bool(_), Type::Bool) => Ok(value.clone()),
            (Data::Symbol(symbol), _) => {
                let converts =
                    symbol.ty == *ty || (*ty == Type::String && is_primitive(&symbol.ty));
                self.trail.may_fail |= !(converts && symbol.is_not_null);
                Ok(value.clone())
            }
            (Data::String(_) | Data::Number(_) | Data::Bool(_), _) => match convert(value, ty) {
                Err(Error::Invalid(_)) => wrong(),
                converted => converted,
            },
            _ => wrong(),
        }
    }

    pub(super) fn derived(
        &mut self,
        operation: &str,
        operands: &[Value],
        ty: Type,
    ) -> Result<Value, Error> {
        for operand in operands {
            let size = self.budget.measure(operand).size;
            self.budget.spend(1 + size / 4)?;
        }
        Ok(self.doubts.follow(operands, Symbol::derived(operation, operands, ty)))
    }

    /// Does work whose failure need not be the whole expression's. Also says whether it may fail.
    pub(super) fn attempt(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<Value, Error>,
    ) -> Result<Attempt, Error> {
        let might_fail = std::mem::take(&mut self.trail.may_fail);
        let was_attempt = std::mem::replace(&mut self.trail.is_attempt, true);
        let result = work(self);
        self.trail.is_attempt = was_attempt;
        if let Err(limit @ Error::Limit(_)) = result {
            return Err(limit);
        }
        let may_fail = std::mem::replace(&mut self.trail.may_fail, might_fail);
        Ok(Attempt { result, may_fail, failed_at: self.trail.failed_at.take() })
    }

    /// Makes an attempt's outcome that of the expression in hand.
    pub(super) fn adopt(&mut self, attempt: Attempt) -> Result<Value, Error> {
        self.trail.may_fail |= attempt.may_fail;
        self.trail.failed_at = attempt.failed_at;
        attempt.result
    }

    /// The outcome of an attempt that symbols may or may not lead to.
    pub(super) fn possible(&mut self, attempt: Attempt) -> Value {
        self.trail.may_fail |= attempt.may_fail || attempt.result.is_err();
        attempt.result.unwrap_or_else(|_| Symbol::derived("error", &[], Type::Dynamic))
    }

    pub(super) fn speculate(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let attempt = self.attempt(work)?;
        Ok(self.possible(attempt))
    }

    pub(super) fn template(
        &mut self,
        parts: &[TemplatePart],
        scope: &Scope,
    ) -> Result<Value, Error> {
        match parts {
            [TemplatePart::Interpolation(only)] => self.expression(only, scope),
            _ => self.text(parts, scope),
        }
    }

    fn text(&mut self, parts: &[TemplatePart], scope: &Scope) -> Result<Value, Error> {
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            pieces.push(match part {
                TemplatePart::Text(text) => Value::string(text),
                TemplatePart::Interpolation(expr) => {
                    let value = self.expression(expr, scope)?;
                    self.required(&value, &Type::String, "a value in a template")?
                }
                TemplatePart::If(choice) => self.deeper(|this| this.if_directive(choice, scope))?,
                TemplatePart::For(each) => self.deeper(|this| this.for_directive(each, scope))?,
            });
        }
        self.joined(&pieces)
    }

    fn joined(&mut self, pieces: &[Value]) -> Result<Value, Error> {
        let bytes: usize = pieces.iter().filter_map(Value::as_str).map(str::len).sum();
        check_size(bytes / BYTES_PER_ELEMENT)?;
        self.budget.spend(1 + bytes / BYTES_PER_ELEMENT)?;
        let text = match pieces.iter().map(Value::as_str).collect::<Option<String>>() {
            Some(text) => Value::string(&text).marked(pieces.iter().any(|piece| piece.sensitive)),
            None => Symbol::template(pieces),
        };
        Ok(self.doubts.follow(pieces, text))
    }

    fn if_directive(&mut self, choice: &IfDirective, scope: &Scope) -> Result<Value, Error> {
        let condition = self.condition(&choice.condition, scope)?;
        let Some(holds) = condition.as_bool() else {
            let then = self.attempt(|this| this.text(&choice.then, scope))?;
            let otherwise = self.attempt(|this| this.text(&choice.otherwise, scope))?;
            return self.either(condition, [then, otherwise]);
        };
        let taken = if holds { &choice.then } else { &choice.otherwise };
        Ok(self.text(taken, scope)?.marked(condition.sensitive))
    }

    fn for_directive(&mut self, each: &ForDirective, scope: &Scope) -> Result<Value, Error> {
        let collection = self.expression(&each.collection, scope)?;
        let names = (&each.key_name, &each.value_name);
        let Some(entries) = entries(&collection)? else {
            let entry = self.any_entry(&collection, scope)?;
            let scope = bind(&scope.in_unknown_loop(), names, entry);
            let body = self.speculate(|this| this.text(&each.body, &scope))?;
            return self.derived("for_text", &[collection, body], Type::String);
        };
        let mut pieces = Vec::with_capacity(entries.len());
        for entry in entries {
            pieces.push(self.text(&each.body, &bind(scope, names, entry))?);
        }
        Ok(self.joined(&pieces)?.marked(collection.sensitive))
    }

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

pub(super) struct Attempt {
    pub result: Result<Value, Error>,
    pub may_fail: bool,
    failed_at: Option<crate::lang::syntax::Span>,
}

pub(super) fn is_primitive(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Number | Type::String)
}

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
