//! hcl-edit's expressions as guard's own.

use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::expr::{self as hcl, Expression, ObjectKey, TraversalOperator};
use hcl_edit::template::{Directive, Element};

use super::{BinaryOperator, Expr, ExprKind, ForExpr, Root, Span, Step, StepKind};

pub struct Lowering<'a> {
    /// The text before `prepare`, which tells an object from a tuple.
    source: &'a str,
    file: usize,
    /// For a template in JSON, whose escapes hide the true offsets: the span of its string.
    fixed_span: Option<Span>,
    bound: Vec<Box<str>>,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a str, file: usize) -> Self {
        Self { source, file, fixed_span: None, bound: vec!["each".into()] }
    }

    pub fn of_string(source: &'a str, span: Span) -> Self {
        Self { fixed_span: Some(span), ..Self::new(source, span.file) }
    }

    pub fn span(&self, range: Option<Range<usize>>) -> Span {
        let Range { start, end } = range.unwrap_or_default();
        self.fixed_span.unwrap_or(Span { file: self.file, start, end })
    }

    pub fn expression(&mut self, expression: &Expression) -> Expr {
        let span = self.span(expression.span());
        let kind = match expression {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(flag) => ExprKind::Bool(**flag),
            Expression::Number(number) => ExprKind::Number(number.as_f64().unwrap_or_default()),
            Expression::String(text) => ExprKind::String(text.as_str().into()),
            Expression::Array(items) if self.was_object(expression) => {
                let (keys, values) = (items.iter().step_by(2), items.iter().skip(1).step_by(2));
                ExprKind::Object(
                    keys.zip(values).map(|(k, v)| (self.key(k), self.expression(v))).collect(),
                )
            }
            Expression::Array(items) => ExprKind::Tuple(self.all(items.iter())),
            Expression::Object(items) => {
                let mut item = |key: &ObjectKey, value| match key {
                    ObjectKey::Ident(name) => (
                        Expr { span, kind: ExprKind::String(name.as_str().into()) },
                        self.expression(value),
                    ),
                    ObjectKey::Expression(key) => (self.expression(key), self.expression(value)),
                };
                ExprKind::Object(items.iter().map(|(key, value)| item(key, value.expr())).collect())
            }
            Expression::StringTemplate(template) => return self.template(span, template.iter()),
            Expression::HeredocTemplate(it) => return self.template(span, it.template.iter()),
            Expression::Parenthesis(inner) => return self.expression(inner.inner()),
            Expression::Variable(name) => ExprKind::Reference(Root::Bound(name.as_str().into())),
            Expression::Traversal(traversal) => return self.traversal(span, traversal),
            Expression::FuncCall(call) => {
                let name =
                    call.name.namespace.iter().chain([&call.name.name]).map(|it| it.as_str());
                ExprKind::Call(
                    name.collect::<Vec<_>>().join("::").into(),
                    self.all(call.args.iter()),
                )
            }
            Expression::UnaryOp(it) => ExprKind::Unary(Box::new(self.expression(&it.expr))),
            Expression::BinaryOp(it) => {
                let sides = [&it.lhs_expr, &it.rhs_expr].map(|side| self.expression(side));
                ExprKind::Binary(operator(*it.operator), Box::new(sides))
            }
            Expression::Conditional(it) => {
                let parts = [&it.cond_expr, &it.true_expr, &it.false_expr];
                ExprKind::Conditional(Box::new(parts.map(|part| self.expression(part))))
            }
            Expression::ForExpr(it) => {
                let collection = self.expression(&it.intro.collection_expr);
                let key_name = it.intro.key_var.as_ref().map(|name| name.as_str());
                ExprKind::For(self.bind(key_name, &it.intro.value_var, collection, |inner| {
                    let key = it.key_expr.as_ref().map(|key| inner.expression(key));
                    let condition = it.cond.as_ref().map(|cond| inner.expression(&cond.expr));
                    (key, inner.expression(&it.value_expr), condition)
                }))
            }
        };
        Expr { span, kind }
    }

    /// A `dynamic` block, as the `for` expression that it amounts to.
    pub fn dynamic(
        &mut self,
        span: Span,
        iterator: &str,
        collection: Expr,
        content: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let mut expression =
            self.bind(None, iterator, collection, |inner| (None, content(inner), None));
        expression.dynamic = true;
        Expr { span, kind: ExprKind::For(expression) }
    }

    pub fn template<'e>(
        &mut self,
        span: Span,
        elements: impl Iterator<Item = &'e Element>,
    ) -> Expr {
        let elements: Vec<&Element> = elements.collect();
        if let [Element::Interpolation(only)] = elements[..] {
            return self.expression(&only.expr);
        }
        let parts = elements.into_iter().filter_map(|element| match element {
            Element::Literal(_) => None,
            Element::Interpolation(it) => Some(self.expression(&it.expr)),
            Element::Directive(directive) => Some(self.directive(span, directive)),
        });
        Expr { span, kind: ExprKind::Template(parts.collect()) }
    }

    fn directive(&mut self, span: Span, directive: &Directive) -> Expr {
        let kind = match directive {
            Directive::If(it) => ExprKind::Conditional(Box::new([
                self.expression(&it.if_expr.cond_expr),
                self.template(span, it.if_expr.template.iter()),
                self.template(span, it.else_expr.iter().flat_map(|it| it.template.iter())),
            ])),
            Directive::For(it) => {
                let it = &it.for_expr;
                let collection = self.expression(&it.collection_expr);
                let key_name = it.key_var.as_ref().map(|name| name.as_str());
                ExprKind::For(self.bind(key_name, &it.value_var, collection, |inner| {
                    (None, inner.template(span, it.template.iter()), None)
                }))
            }
        };
        Expr { span, kind }
    }

    /// `body` gives the key, the value and the condition.
    fn bind(
        &mut self,
        key_name: Option<&str>,
        value_name: &str,
        collection: Expr,
        body: impl FnOnce(&mut Self) -> (Option<Expr>, Expr, Option<Expr>),
    ) -> Box<ForExpr> {
        let outer = self.bound.len();
        self.bound.extend(key_name.into_iter().chain([value_name]).map(Into::into));
        let (key, value, condition) = body(self);
        self.bound.truncate(outer);
        let (key_name, value_name) = (key_name.map(Into::into), value_name.into());
        Box::new(ForExpr {
            key_name,
            value_name,
            dynamic: false,
            collection,
            key,
            value,
            condition,
        })
    }

    fn all<'e>(&mut self, expressions: impl Iterator<Item = &'e Expression>) -> Vec<Expr> {
        expressions.map(|it| self.expression(it)).collect()
    }

    fn was_object(&self, array: &Expression) -> bool {
        array.span().is_some_and(|span| self.source.as_bytes().get(span.start) == Some(&b'{'))
    }

    fn key(&mut self, key: &Expression) -> Expr {
        match key {
            Expression::Variable(name) => {
                Expr { span: self.span(key.span()), kind: ExprKind::String(name.as_str().into()) }
            }
            _ => self.expression(key),
        }
    }

    fn traversal(&mut self, span: Span, traversal: &hcl::Traversal) -> Expr {
        let (base, used) = match self.root(traversal) {
            Some((root, used)) => {
                let end = self.span(traversal.operators[used - 1].span()).end;
                (Expr { span: Span { end, ..span }, kind: ExprKind::Reference(root) }, used)
            }
            None => (self.expression(&traversal.expr), 0),
        };
        let steps = traversal.operators[used..].iter().map(|operator| {
            let at = self.span(operator.span());
            let kind = match operator.value() {
                TraversalOperator::GetAttr(name) => StepKind::Attribute(name.as_str().into()),
                TraversalOperator::Index(index) => StepKind::Index(self.expression(index)),
                TraversalOperator::LegacyIndex(index) => {
                    StepKind::Index(Expr { span: at, kind: ExprKind::Number(**index as f64) })
                }
                TraversalOperator::AttrSplat(_) => StepKind::Splat { legacy: true },
                TraversalOperator::FullSplat(_) => StepKind::Splat { legacy: false },
            };
            Step { kind, end: at.end }
        });
        let steps: Vec<Step> = steps.collect();
        if steps.is_empty() {
            base
        } else {
            Expr { span, kind: ExprKind::Access(Box::new(base), steps) }
        }
    }

    /// What a traversal refers to, and how many of its operators that takes.
    fn root(&self, traversal: &hcl::Traversal) -> Option<(Root, usize)> {
        let first = traversal.expr.as_variable()?.as_str();
        if self.bound.iter().any(|name| **name == *first) {
            return None;
        }
        let name = |at: usize| match traversal.operators.get(at)?.value() {
            TraversalOperator::GetAttr(name) => Some(name.as_str()),
            _ => None,
        };
        Some(match (first, name(0)?) {
            ("count", "index") => (Root::CountIndex, 1),
            ("data" | "ephemeral", ty) => {
                (Root::Address(format!("{first}.{ty}.{}", name(1)?).into()), 2)
            }
            (_, second) => (Root::Address(format!("{first}.{second}").into()), 1),
        })
    }
}

fn operator(operator: hcl::BinaryOperator) -> BinaryOperator {
    use hcl::BinaryOperator::{Div, Minus, Mod, Mul, Plus};
    match operator {
        Mul => BinaryOperator::Multiply,
        Mod => BinaryOperator::Modulo,
        Minus => BinaryOperator::Subtract,
        Plus | Div => BinaryOperator::Arithmetic,
        _ => BinaryOperator::Logic,
    }
}
