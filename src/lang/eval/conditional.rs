//! `condition ? this : that`, whose result has a type that suits both branches.

use super::convert::{convert, unify};
use super::expression::Attempt;
use super::scope::Scope;
use super::{Data, Error, Evaluator, Type, Value};
use crate::lang::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator};

impl Evaluator<'_> {
    pub(super) fn conditional(&mut self, parts: &[Expr; 3], scope: &Scope) -> Result<Value, Error> {
        let [condition, then, otherwise] = parts;
        let condition = self.condition(condition, scope)?;
        let Some(holds) = condition.as_bool() else {
            let then = self.attempt(|this| this.expression(then, scope))?;
            let otherwise = self.attempt(|this| this.expression(otherwise, scope))?;
            return self.either(condition, [then, otherwise]);
        };
        let (taken, other) = if holds { (then, otherwise) } else { (otherwise, then) };
        let value = self.expression(taken, scope)?.marked(condition.sensitive);
        let other = self.for_its_type(other, scope)?;
        Ok(self.suited_to(value, &other)?.marked(other.sensitive))
    }

    /// A branch that is not taken. One that fails still has a type, if its form gives one.
    fn for_its_type(&mut self, branch: &Expr, scope: &Scope) -> Result<Value, Error> {
        use BinaryOperator::*;
        if let Ok(value) = self.attempt(|this| this.expression(branch, scope))?.result {
            return Ok(value);
        }
        let ty = match &branch.bare().kind {
            ExprKind::Template(_) => Type::String,
            ExprKind::Unary(UnaryOperator::Negate, _)
            | ExprKind::Binary(Add | Subtract | Multiply | Divide | Modulo, _) => Type::Number,
            ExprKind::Unary(..) | ExprKind::Binary(..) => Type::Bool,
            ExprKind::Tuple(all) => {
                let all = all.iter().map(|each| self.for_its_type(each, scope));
                return Ok(Value::tuple(all.collect::<Result<Vec<_>, _>>()?));
            }
            ExprKind::Object(items) => {
                let mut fields = Vec::new();
                for (key, value) in items {
                    let Data::String(name) = self.for_its_type(key, scope)?.data else {
                        return Ok(Value::null());
                    };
                    fields.push((name, self.for_its_type(value, scope)?));
                }
                return Ok(Value::object(fields));
            }
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = self.attempt(|this| this.condition(condition, scope))?.result;
                let [then, otherwise] =
                    [then, otherwise].map(|each| self.for_its_type(each, scope));
                let (taken, other) = match holds.ok().and_then(|holds| holds.as_bool()) {
                    Some(false) => (otherwise?, then?),
                    _ => (then?, otherwise?),
                };
                let suited = self.attempt(|this| this.suited_to(taken, &other))?.result;
                return Ok(suited.unwrap_or_else(|_| Value::null()));
            }
            _ => Type::Dynamic,
        };
        Ok(Data::Null(ty).into())
    }

    pub(super) fn condition(&mut self, expr: &Expr, scope: &Scope) -> Result<Value, Error> {
        let value = self.expression(expr, scope)?;
        self.required(&value, &Type::Bool, "a condition")
    }

    /// The result when the condition is a symbol.
    pub(super) fn either(&mut self, condition: Value, both: [Attempt; 2]) -> Result<Value, Error> {
        let [then, otherwise] = both.map(|branch| self.possible(branch));
        self.budget.read(&then)?;
        self.budget.read(&otherwise)?;
        if then.is_same(&otherwise) {
            return Ok(then.marked(condition.sensitive || otherwise.holds_a_secret()));
        }
        let types = [&then, &otherwise].map(Value::ty);
        let ty = match types.iter().any(is_open) {
            true => Type::Dynamic,
            false => unify(&types).unwrap_or(Type::Dynamic),
        };
        let is_not_null = [&then, &otherwise].iter().all(|branch| {
            !branch.is_null() && branch.as_symbol().is_none_or(|symbol| symbol.is_not_null)
        });
        let result = self.derived("if", &[condition, then, otherwise], ty)?;
        Ok(if is_not_null { result.never_null() } else { result })
    }

    fn suited_to(&mut self, value: Value, other: &Value) -> Result<Value, Error> {
        let is_untyped = |value: &Value| match &value.data {
            Data::Null(ty) => *ty == Type::Dynamic,
            Data::Symbol(symbol) => symbol.ty == Type::Dynamic,
            _ => false,
        };
        // An untyped symbol might be a string, and turn a number into one. That changes no key.
        if is_untyped(other) || (is_untyped(&value) && !value.is_null()) {
            return Ok(value);
        }
        let are_known = self.budget.read(&value)?.is_known & self.budget.read(other)?.is_known;
        let types = [value.ty(), other.ty()];
        if is_untyped(&value) {
            return Ok(Value { data: Data::Null(other.ty()), ..value });
        }
        if types[0] == types[1] {
            return Ok(value);
        }
        // A symbol of no known type may have just the type that makes the branches agree.
        let is_unsure = !are_known && types.iter().any(is_open);
        match unify(&types) {
            Some(ty) if is_unsure && is_open(&ty) => Ok(value),
            Some(ty) => match convert(&value, &ty) {
                Err(Error::Invalid(_)) if is_unsure => Ok(value),
                converted => converted,
            },
            None if is_unsure => Ok(value),
            None => Err(Error::invalid("the two results of this condition have different types")),
        }
    }
}

fn is_open(ty: &Type) -> bool {
    match ty {
        Type::Dynamic => true,
        Type::Bool | Type::Number | Type::String => false,
        Type::List(element) | Type::Set(element) | Type::Map(element) => is_open(element),
        Type::Tuple(elements) => elements.iter().any(is_open),
        Type::Object(fields) => fields.values().any(is_open),
    }
}
