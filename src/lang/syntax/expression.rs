//! Operators, terms and the steps that follow a term.

use std::mem;

use super::cursor::{Cursor, Newlines};
use super::limits::check_chain;
use super::{
    Access, BinaryOperator, Call, Expr, ExprKind, Name, Result, Step, StepKind, SyntaxError,
    UnaryOperator,
};

impl Cursor<'_> {
    pub fn whole_expression(&mut self) -> Result<Expr> {
        self.newlines = Newlines::Ignored;
        let expr = self.expression()?;
        if self.peek().is_empty() {
            Ok(expr)
        } else {
            Err(self.expected("the end of the expression"))
        }
    }

    /// Reads `a ? b : c ? d : e` in a loop, so that a long chain needs no stack.
    pub fn expression(&mut self) -> Result<Expr> {
        let outer_chain = mem::take(&mut self.chain);
        let mut branches = Vec::new();
        let mut result = loop {
            let start = self.start();
            let operand = self.binary(0)?;
            if !self.eat("?") {
                break operand;
            }
            let then = self.nested(self.newlines, Self::expression)?;
            self.require(":", "`:` and the conditional's other result")?;
            branches.push((start, operand, then));
            check_chain(self.chain + branches.len(), start)?;
        };
        self.chain += branches.len();
        check_chain(self.chain, self.offset)?;
        while let Some((start, condition, then)) = branches.pop() {
            result =
                self.finish(start, ExprKind::Conditional(Box::new([condition, then, result])))?;
        }
        self.chain = self.chain.max(outer_chain);
        Ok(result)
    }

    fn binary(&mut self, lowest_precedence: u8) -> Result<Expr> {
        let outer_chain = mem::take(&mut self.chain);
        let start = self.start();
        let mut left = self.unary()?;
        while let Some((operator, length)) = binary_operator(self.peek())
            && precedence(operator) >= lowest_precedence
        {
            self.advance(length);
            let right = self.binary(precedence(operator) + 1)?;
            self.chain += 1;
            check_chain(self.chain, start)?;
            left = self.finish(start, ExprKind::Binary(operator, Box::new([left, right])))?;
        }
        self.chain = self.chain.max(outer_chain);
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let mut operators = Vec::new();
        loop {
            let operator = match self.peek() {
                [b'-', ..] => UnaryOperator::Negate,
                [b'!', ..] => UnaryOperator::Not,
                _ => break,
            };
            operators.push((self.offset, operator));
            check_chain(operators.len(), self.offset)?;
            self.advance(1);
        }
        let start = self.offset;
        let term = self.term()?;
        let mut operand = self.access(start, term)?;
        self.chain += operators.len();
        while let Some((start, operator)) = operators.pop() {
            operand = self.finish(start, ExprKind::Unary(operator, Box::new(operand)))?;
        }
        Ok(operand)
    }

    fn term(&mut self) -> Result<Expr> {
        let start = self.start();
        let kind = match self.bytes() {
            [b'"', ..] => return self.quoted_template(),
            [b'<', b'<', ..] => return self.heredoc(),
            [b'0'..=b'9', ..] => self.number(),
            [b'(', ..] => self.nested(Newlines::Ignored, Self::parentheses),
            [b'[', ..] => self.nested(Newlines::Ignored, Self::tuple),
            [b'{', ..] => self.nested(Newlines::Ignored, Self::object),
            _ => self.word_or_call(),
        };
        self.finish(start, kind?)
    }

    fn parentheses(&mut self) -> Result<ExprKind> {
        self.advance(1);
        let inner = self.expression()?;
        self.require(")", "`)`")?;
        Ok(ExprKind::Parentheses(Box::new(inner)))
    }

    fn number(&mut self) -> Result<ExprKind> {
        let start = self.offset;
        let text = self.take(number_length(self.bytes()));
        if !text.bytes().all(|byte| byte.is_ascii_digit()) && text.parse::<f64>().is_err() {
            return Err(SyntaxError::new(
                start,
                "syntax error: expected a number such as 1.5 or 2e3",
            ));
        }
        Ok(ExprKind::Number(text.into()))
    }

    fn word_or_call(&mut self) -> Result<ExprKind> {
        let start = self.offset;
        let mut name = self.name("an expression")?;
        if matches!(self.peek(), [b'(', ..] | [b':', b':', ..]) {
            while self.eat("::") {
                name.text.push_str("::");
                name.text.push_str(&self.name("a function's name")?.text);
            }
            name.span = self.span_from(start);
            self.require("(", "`(` and the function's arguments")?;
            return self.nested(Newlines::Ignored, |cursor| cursor.arguments(name));
        }
        Ok(match name.text.as_str() {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ => ExprKind::Variable(name.text),
        })
    }

    fn arguments(&mut self, name: Name) -> Result<ExprKind> {
        let mut arguments = Vec::new();
        let mut expands_last = false;
        while !self.peek().starts_with(b")") {
            arguments.push(self.expression()?);
            expands_last = self.eat("...");
            if expands_last || !self.eat(",") {
                break;
            }
        }
        self.require(")", if expands_last { "`)` after `...`" } else { "`,` or `)`" })?;
        Ok(ExprKind::Call(Box::new(Call { name, arguments: arguments.into(), expands_last })))
    }

    fn access(&mut self, start: usize, base: Expr) -> Result<Expr> {
        let mut steps = Vec::new();
        loop {
            let step_start = self.start();
            let kind = match self.bytes() {
                [b'.', b'.', b'.', ..] => break,
                [b'.', ..] => self.dotted_step()?,
                [b'[', ..] => self.nested(Newlines::Ignored, Self::bracketed_step)?,
                _ => break,
            };
            self.count_item()?;
            // Evaluation goes one level deeper at each splat.
            if matches!(kind, StepKind::Splat | StepKind::LegacySplat) {
                self.chain += 1;
                check_chain(self.chain, start)?;
            }
            steps.push(Step { kind, span: self.span_from(step_start) });
        }
        if steps.is_empty() {
            return Ok(base);
        }
        self.finish(start, ExprKind::Access(Box::new(Access { base, steps: steps.into() })))
    }

    fn dotted_step(&mut self) -> Result<StepKind> {
        self.advance(1);
        if self.eat("*") {
            return Ok(StepKind::LegacySplat);
        }
        let start = self.offset;
        match self.bytes().iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => Ok(StepKind::Attribute(self.name("an attribute's name")?.text)),
            digits => (self.take(digits).parse().map(StepKind::LegacyIndex))
                .map_err(|_| SyntaxError::new(start, "this index is too large")),
        }
    }

    fn bracketed_step(&mut self) -> Result<StepKind> {
        self.advance(1);
        let kind =
            if self.eat("*") { StepKind::Splat } else { StepKind::Index(self.expression()?) };
        self.require("]", "`]`")?;
        Ok(kind)
    }
}

/// A number runs over digits, dots and exponents, but does not end in a dot.
fn number_length(bytes: &[u8]) -> usize {
    let (mut rest, mut length) = (bytes, 0);
    loop {
        match rest {
            [b'.', after @ ..] => rest = after,
            [b'0'..=b'9', after @ ..]
            | [b'e' | b'E', b'0'..=b'9', after @ ..]
            | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', after @ ..] => {
                rest = after;
                length = bytes.len() - rest.len();
            }
            _ => return length,
        }
    }
}

/// The operator that the text starts with, and its length.
fn binary_operator(bytes: &[u8]) -> Option<(BinaryOperator, usize)> {
    Some(match bytes {
        [b'|', b'|', ..] => (BinaryOperator::Or, 2),
        [b'&', b'&', ..] => (BinaryOperator::And, 2),
        [b'=', b'=', ..] => (BinaryOperator::Equal, 2),
        [b'!', b'=', ..] => (BinaryOperator::NotEqual, 2),
        [b'<', b'=', ..] => (BinaryOperator::LessOrEqual, 2),
        [b'>', b'=', ..] => (BinaryOperator::GreaterOrEqual, 2),
        [b'/', b'*', ..] => return None,
        [b'<', ..] => (BinaryOperator::Less, 1),
        [b'>', ..] => (BinaryOperator::Greater, 1),
        [b'+', ..] => (BinaryOperator::Add, 1),
        [b'-', ..] => (BinaryOperator::Subtract, 1),
        [b'*', ..] => (BinaryOperator::Multiply, 1),
        [b'/', ..] => (BinaryOperator::Divide, 1),
        [b'%', ..] => (BinaryOperator::Modulo, 1),
        _ => return None,
    })
}

fn precedence(operator: BinaryOperator) -> u8 {
    use BinaryOperator::*;
    match operator {
        Or => 0,
        And => 1,
        Equal | NotEqual => 2,
        Less | LessOrEqual | Greater | GreaterOrEqual => 3,
        Add | Subtract => 4,
        Multiply | Divide | Modulo => 5,
    }
}
