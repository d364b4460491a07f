//! The syntax tree that native and JSON files share. A nested block is an object.

/// Bytes of one of the module's files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: Box<str>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

/// Parentheses, and the `"${...}"` that Terraform 0.11 needed around everything, are gone.
#[derive(Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    Number(f64),
    String(Box<str>),
    /// The interpolated parts of a string.
    Template(Vec<Expr>),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    Reference(Root),
    Access(Box<Expr>, Vec<Step>),
    Call(Box<str>, Vec<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    Unary(Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    For(Box<ForExpr>),
}

#[derive(Debug)]
pub enum Root {
    /// `var.x`, `local.x`, `module.x`, `data.t.x` or `t.x`.
    Address(Box<str>),
    /// A variable of an enclosing `for` or `dynamic`, or `each`.
    Bound(Box<str>),
    CountIndex,
}

#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    /// Where the expression up to and including this step ends.
    pub end: usize,
}

#[derive(Debug)]
pub enum StepKind {
    Attribute(Box<str>),
    Index(Expr),
    Splat { legacy: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinaryOperator {
    Multiply,
    Modulo,
    Subtract,
    /// Any other arithmetic.
    Arithmetic,
    /// A comparison, `&&` or `||`.
    Logic,
}

#[derive(Debug)]
pub struct ForExpr {
    pub key_name: Option<Box<str>>,
    pub value_name: Box<str>,
    /// In a `dynamic` block, the one name is an object with `key` and `value`.
    pub dynamic: bool,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
}

impl Expr {
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// A literal number, also one in quotes.
    pub fn as_number(&self) -> Option<f64> {
        match &self.kind {
            ExprKind::Number(number) => Some(*number),
            ExprKind::String(text) => text.parse::<u32>().ok().map(f64::from),
            _ => None,
        }
    }

    /// The addresses that the expression mentions.
    pub fn addresses<'a>(&'a self, found: &mut Vec<&'a str>) {
        self.walk(&mut |it| {
            if let ExprKind::Reference(Root::Address(address)) = &it.kind {
                found.push(address);
            }
        });
    }

    /// Shows this expression and each one inside it.
    pub fn walk<'a>(&'a self, see: &mut impl FnMut(&'a Self)) {
        see(self);
        let mut visit = |expr: &'a Self| expr.walk(see);
        match &self.kind {
            ExprKind::Template(all) | ExprKind::Tuple(all) | ExprKind::Call(_, all) => {
                all.iter().for_each(visit)
            }
            ExprKind::Object(items) => {
                items.iter().flat_map(|(key, value)| [key, value]).for_each(visit)
            }
            ExprKind::Access(base, steps) => {
                visit(base);
                for step in steps {
                    if let StepKind::Index(index) = &step.kind {
                        visit(index);
                    }
                }
            }
            ExprKind::Binary(_, sides) => sides.iter().for_each(visit),
            ExprKind::Unary(operand) => visit(operand),
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::For(it) => [&it.collection, &it.value]
                .into_iter()
                .chain(&it.key)
                .chain(&it.condition)
                .for_each(visit),
            _ => {}
        }
    }
}
