//! Unary and binary operators, and `condition ? this : that`.

use super::convert::{convert, unify};
use super::equality::equals;
use super::expression::Attempt;
use super::scope::Scope;
use super::{Data, Error, Evaluator, Symbol, Type, Value};
use crate::lang::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator};

const OPERAND: &str = "an operand";

impl Evaluator<'_> {
    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: &Expr,
        scope: &Scope,
    ) -> Result<Value, Error> {
        let (name, ty) = match operator {
            UnaryOperator::Negate => ("negate", Type::Number),
            UnaryOperator::Not => ("not", Type::Bool),
        };
        let operand = self.expression(operand, scope)?;
        let operand = self.required(&operand, &ty, OPERAND)?;
        let result = match (operand.as_number(), operand.as_bool()) {
            (Some(number), _) => number.negate().into(),
            (_, Some(flag)) => Value::from(!flag),
            _ => Symbol::derived(name, std::slice::from_ref(&operand), ty).never_null(),
        };
        Ok(result.marked(operand.sensitive))
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        operands: &[Expr; 2],
        scope: &Scope,
    ) -> Result<Value, Error> {
        if matches!(operator, BinaryOperator::And | BinaryOperator::Or) {
            return self.logical(operator, operands, scope);
        }
        let operands =
            [self.expression(&operands[0], scope)?, self.expression(&operands[1], scope)?];
        match operator {
            BinaryOperator::Equal | BinaryOperator::NotEqual => self.equality(operator, &operands),
            _ => self.numeric(operator, &operands),
        }
    }

    fn equality(
        &mut self,
        operator: BinaryOperator,
        operands: &[Value; 2],
    ) -> Result<Value, Error> {
        let [left, right] = operands;
        let sensitive = operands.iter().any(|side| self.budget.measure(side).holds_a_secret);
        if operands.iter().all(|side| side.children().next().is_some()) {
            self.budget.read(left)?;
        }
        Ok(match equals(left, right) {
            Some(same) => {
                Value::from(same == (operator == BinaryOperator::Equal)).marked(sensitive)
            }
            None => self.derived(sign(operator), operands, Type::Bool)?.never_null(),
        })
    }

    fn numeric(&mut self, operator: BinaryOperator, sides: &[Value; 2]) -> Result<Value, Error> {
        use BinaryOperator::*;
        let operands = [
            self.required(&sides[0], &Type::Number, OPERAND)?,
            self.required(&sides[1], &Type::Number, OPERAND)?,
        ];
        let (Some(left), Some(right)) = (operands[0].as_number(), operands[1].as_number()) else {
            let compares = matches!(operator, Less | LessOrEqual | Greater | GreaterOrEqual);
            self.trail.may_fail |= matches!(operator, Divide | Modulo);
            let ty = if compares { Type::Bool } else { Type::Number };
            return Ok(self.derived(sign(operator), &operands, ty)?.never_null());
        };
        let result: Value = match operator {
            Add => left.add(right)?.into(),
            Subtract => left.subtract(right)?.into(),
            Multiply => left.multiply(right)?.into(),
            Divide => left.divide(right)?.into(),
            Modulo => left.modulo(right)?.into(),
            Less => (left < right).into(),
            LessOrEqual => (left <= right).into(),
            Greater => (left > right).into(),
            _ => (left >= right).into(),
        };
        Ok(result.marked(sides.iter().any(|side| side.sensitive)))
    }

    /// Either side can decide the result, and an error on the other side is then ignored.
    fn logical(
        &mut self,
        operator: BinaryOperator,
        [left, right]: &[Expr; 2],
        scope: &Scope,
    ) -> Result<Value, Error> {
        let deciding = operator == BinaryOperator::Or;
        let mut sides = [
            self.attempt(|this| this.expression(left, scope))?,
            self.attempt(|this| this.expression(right, scope))?,
        ];
        let mut sensitive = false;
        for value in sides.iter_mut().flat_map(|side| &mut side.result) {
            sensitive |= value.sensitive;
            if !value.is_null() {
                *value = self.required(value, &Type::Bool, OPERAND)?;
            }
        }
        // HCL takes null for false here, and refuses it only if neither side decides.
        let decides = |value: &Value| {
            value.as_symbol().is_none() && value.as_bool().unwrap_or(false) == deciding
        };
        if let Some(side) = sides.iter().find(|side| side.result.as_ref().is_ok_and(decides)) {
            self.trail.may_fail |= side.may_fail;
            return Ok(Value::from(deciding).marked(sensitive));
        }
        let is_open =
            sides.iter().flat_map(|side| &side.result).any(|value| value.as_symbol().is_some());
        if is_open {
            let operands = sides.map(|side| self.possible(side));
            self.trail.may_fail |= operands.iter().any(Value::is_null);
            return Ok(self.derived(sign(operator), &operands, Type::Bool)?.never_null());
        }
        for side in sides {
            let value = self.adopt(side)?;
            self.required(&value, &Type::Bool, OPERAND)?;
        }
        Ok(Value::from(!deciding).marked(sensitive))
    }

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
        let makes_a_set =
            matches!(&other.bare().kind, ExprKind::Call(call) if call.name.text == "toset");
        let other = self.for_its_type(other, scope)?;
        // A list beside a set becomes one, whatever that set holds.
        let is_open_set =
            !other.is_wholly_known() && (makes_a_set || matches!(other.ty(), Type::Set(_)));
        let value = match value.data {
            Data::Tuple(_) if is_open_set => {
                convert(&value, &Type::Set(Type::Dynamic.into())).unwrap_or(value)
            }
            _ => value,
        };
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

fn sign(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Modulo => "%",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessOrEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterOrEqual => ">=",
        BinaryOperator::And => "&&",
        BinaryOperator::Or => "||",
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
