//! The tree that native and JSON files share. It keeps all that evaluating or editing code needs.

use std::ops::Range;

use compact_str::CompactString;

/// Bytes of one of a module's files. Inside a JSON string, every span is that of the whole string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// An identifier or a label. The span of a quoted label includes its quotes.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: CompactString,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub keyword: Name,
    pub labels: Vec<Name>,
    pub body: Body,
    /// From the keyword to the closing brace.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// As it is written, so that no digit is lost.
    Number(CompactString),
    /// A string or heredoc with nothing to interpolate, or a bare word as an object's key.
    String(CompactString),
    /// A lone interpolation, as in `"${x}"`, gives its value unconverted.
    Template(Box<[TemplatePart]>),
    Parentheses(Box<Expr>),
    Tuple(Box<[Expr]>),
    /// Keys and values in their order, repeats included.
    Object(Box<[(Expr, Expr)]>),
    /// A bare name: the start of a reference, or a variable of `for` or `dynamic`.
    Variable(CompactString),
    Access(Box<Access>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// The condition and the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<ForExpr>),
}

/// Escapes, `~` and a heredoc's indentation have been applied to the text.
#[derive(Clone, Debug)]
pub enum TemplatePart {
    Text(CompactString),
    Interpolation(Expr),
    If(Box<IfDirective>),
    For(Box<ForDirective>),
}

#[derive(Clone, Debug)]
pub struct IfDirective {
    pub condition: Expr,
    pub then: Box<[TemplatePart]>,
    pub otherwise: Box<[TemplatePart]>,
}

#[derive(Clone, Debug)]
pub struct ForDirective {
    pub key_name: Option<Name>,
    pub value_name: Name,
    pub collection: Expr,
    pub body: Box<[TemplatePart]>,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub base: Expr,
    /// Never empty.
    pub steps: Box<[Step]>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    /// With its dot or its brackets.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Attribute(CompactString),
    Index(Expr),
    /// `.0`
    LegacyIndex(usize),
    /// `[*]`, which applies all later steps to each element.
    Splat,
    /// `.*`, which applies only the steps with a dot that follow it at once.
    LegacySplat,
}

/// How many of the steps after `.*` it applies to each element.
pub fn dotted(steps: &[Step]) -> usize {
    let has_dot =
        |step: &&Step| matches!(step.kind, StepKind::Attribute(_) | StepKind::LegacyIndex(_));
    steps.iter().take_while(has_dot).count()
}

#[derive(Clone, Debug)]
pub struct Call {
    /// With its namespace, as in `provider::guard::key_by`.
    pub name: Name,
    pub arguments: Box<[Expr]>,
    /// The last argument is followed by `...`.
    pub expands_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnaryOperator {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

#[derive(Clone, Debug)]
pub struct ForExpr {
    pub key_name: Option<Name>,
    pub value_name: Name,
    pub collection: Expr,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    /// The value is followed by `...`.
    pub groups: bool,
    pub condition: Option<Expr>,
}

/// One file. In JSON, the top-level blocks and the nested ones that the language defines, such as
/// `lifecycle` and `dynamic`, are blocks. All else is an attribute.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub body: Body,
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub span: Span,
    /// For a `"//"` member of JSON, the object that holds it.
    pub within: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub cause: String,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

impl Block {
    /// Its keyword, or for a `dynamic` block, that of the blocks which it makes.
    pub fn ty(&self) -> &CompactString {
        match self.labels.first() {
            Some(label) if self.keyword.text == "dynamic" => &label.text,
            _ => &self.keyword.text,
        }
    }
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }

    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    pub fn blocks_named<'a>(&'a self, keyword: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.keyword.text == keyword)
    }
}

impl Expr {
    /// Without parentheses, or the `"${...}"` that Terraform 0.11 needed around everything.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            ExprKind::Parentheses(inner) => inner.bare(),
            ExprKind::Template(parts) => match &**parts {
                [TemplatePart::Interpolation(only)] => only.bare(),
                _ => self,
            },
            _ => self,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let ExprKind::String(text) = &self.bare().kind { Some(text) } else { None }
    }
}

pub(super) type Result<T> = std::result::Result<T, SyntaxError>;
