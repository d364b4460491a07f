//! Visiting the expressions inside an expression.

use super::{Expr, ExprKind, StepKind, TemplatePart};

impl Expr {
    /// The expressions directly inside this one, in the order of the text.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let mut children = Vec::new();
        self.each_child(&mut |child| children.push(child));
        children.into_iter()
    }

    /// Visits this expression, and then all that are inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        match &self.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => each_in_template(parts, visit),
            ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => visit(inner),
            ExprKind::Tuple(elements) => elements.iter().for_each(visit),
            ExprKind::Object(items) => {
                items.iter().flat_map(|(key, value)| [key, value]).for_each(visit);
            }
            ExprKind::Access(access) => {
                visit(&access.base);
                for step in &access.steps {
                    if let StepKind::Index(index) = &step.kind {
                        visit(index);
                    }
                }
            }
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Binary(_, operands) => operands.iter().for_each(visit),
            ExprKind::Conditional(operands) => operands.iter().for_each(visit),
            ExprKind::For(each) => {
                [
                    Some(&each.collection),
                    each.key.as_ref(),
                    Some(&each.value),
                    each.condition.as_ref(),
                ]
                .into_iter()
                .flatten()
                .for_each(visit);
            }
        }
    }
}

fn each_in_template<'a>(parts: &'a [TemplatePart], visit: &mut dyn FnMut(&'a Expr)) {
    for part in parts {
        match part {
            TemplatePart::Text(_) => {}
            TemplatePart::Interpolation(value) => visit(value),
            TemplatePart::If(directive) => {
                visit(&directive.condition);
                each_in_template(&directive.then, visit);
                each_in_template(&directive.otherwise, visit);
            }
            TemplatePart::For(directive) => {
                visit(&directive.collection);
                each_in_template(&directive.body, visit);
            }
        }
    }
}
