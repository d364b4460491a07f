//! Unary and binary operators.

use super::equality::equals;
use super::scope::Scope;
use super::{Error, Evaluator, Symbol, Type, Value};
use crate::lang::syntax::{BinaryOperator, Expr, UnaryOperator};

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
