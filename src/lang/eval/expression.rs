//! Expressions: the choice between their kinds, literals, and what is remembered between instances.

use super::convert::convert;
use super::scope::Scope;
use super::{Data, Error, Evaluator, Fields, Number, Symbol, Type, Value};
use crate::lang::syntax::{Expr, ExprKind};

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
}

pub(super) struct Attempt {
    pub result: Result<Value, Error>,
    pub may_fail: bool,
    failed_at: Option<crate::lang::syntax::Span>,
}

pub(super) fn is_primitive(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Number | Type::String)
}
