//! The parser's place in native text, and the tokens that it reads there.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::limits::{self, Usage};
use super::{Comment, Expr, ExprKind, Name, Result, Span, SyntaxError};

pub const BOM: char = '\u{feff}';
const MAX_QUOTED_CHARACTERS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Newlines {
    /// In a body or an object, a newline ends an item.
    Significant,
    Ignored,
}

pub struct Cursor<'a> {
    text: &'a str,
    file: u32,
    pub offset: usize,
    /// Where the last token ended. `offset` may be past the spaces and comments after it.
    token_end: usize,
    pub newlines: Newlines,
    pub comments: Vec<Comment>,
    pub usage: Usage,
    /// The longest chain of operators in what was read of the current operand.
    pub chain: usize,
    /// The JSON string that the text came from, whose escapes make offsets meaningless.
    pub json_string: Option<Span>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, file: u32) -> Result<Self> {
        limits::check_length(text)?;
        let offset = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        Ok(Self {
            text,
            file,
            offset,
            token_end: offset,
            newlines: Newlines::Significant,
            comments: Vec::new(),
            usage: Usage::default(),
            chain: 0,
            json_string: None,
        })
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.offset..).unwrap_or_default()
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.offset..).unwrap_or_default()
    }

    pub fn advance(&mut self, length: usize) {
        self.offset += length;
        self.token_end = self.offset;
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or_default();
        self.advance(length);
        taken
    }

    /// The text from the next token on.
    pub fn peek(&mut self) -> &'a [u8] {
        loop {
            let bytes = self.bytes();
            match bytes {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => self.offset += 1,
                [b'\n', ..] if self.newlines == Newlines::Ignored => self.offset += 1,
                [b'#', ..] | [b'/', b'/', ..] => {
                    let line = memchr::memchr(b'\n', bytes).and_then(|end| bytes.get(..end));
                    let line = line.unwrap_or(bytes);
                    self.skip_comment(line.strip_suffix(b"\r").unwrap_or(line).len());
                }
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(length) => self.skip_comment(length + "/**/".len()),
                    None => return bytes,
                },
                _ => return bytes,
            }
        }
    }

    fn skip_comment(&mut self, length: usize) {
        let span = self.span(self.offset, self.offset + length);
        self.comments.push(Comment { span, within: None });
        self.offset += length;
    }

    /// The offset of the next token.
    pub fn start(&mut self) -> usize {
        self.peek();
        self.offset
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek().starts_with(token.as_bytes());
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    pub fn require(&mut self, token: &str, wanted: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    /// A lone `=`, which does not start `==` or `=>`.
    pub fn eat_equals(&mut self) -> bool {
        !matches!(self.peek(), [b'=', b'=' | b'>', ..]) && self.eat("=")
    }

    pub fn skip_newlines(&mut self) {
        while self.eat("\n") {}
    }

    /// The identifier that comes next, or nothing.
    pub fn peek_word(&mut self) -> &'a str {
        self.peek();
        leading_word(self.rest())
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek().starts_with(keyword.as_bytes())
            && self.peek_word() == keyword
            && self.eat(keyword)
    }

    pub fn name(&mut self, wanted: &str) -> Result<Name> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected(wanted));
        }
        let start = self.offset;
        self.advance(word.len());
        Ok(Name { text: word.into(), span: self.span_from(start) })
    }

    fn span(&self, start: usize, end: usize) -> Span {
        self.json_string.unwrap_or(Span { file: self.file, start: start as u32, end: end as u32 })
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.token_end)
    }

    pub fn count_item(&mut self) -> Result<()> {
        self.usage.add_items(1, self.offset)
    }

    /// An expression that ends with the last token.
    pub fn finish(&mut self, start: usize, kind: ExprKind) -> Result<Expr> {
        self.count_item()?;
        Ok(Expr { span: self.span_from(start), kind })
    }

    /// Reads one level further in. `read` must stop right after its closing token.
    pub fn nested<T>(
        &mut self,
        newlines: Newlines,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.usage.descend(self.offset)?;
        let outer = std::mem::replace(&mut self.newlines, newlines);
        let inner = read(self);
        self.newlines = outer;
        self.usage.ascend();
        inner
    }

    #[cold]
    pub fn expected(&mut self, wanted: &str) -> SyntaxError {
        let word = self.peek_word();
        let found = match self.rest().chars().next() {
            None => "the end of the text".to_owned(),
            Some('\n') => "the end of the line".to_owned(),
            // A string or a number may be a secret.
            Some('"') => "a string".to_owned(),
            Some('0'..='9') => "a number".to_owned(),
            Some('/') if self.rest().starts_with("/*") => "a comment with no `*/`".to_owned(),
            Some(_) if !word.is_empty() => quote_word(word),
            Some('`') => "a backtick".to_owned(),
            Some(symbol) if symbol.is_ascii_graphic() => format!("`{symbol}`"),
            Some(other) => format!("the character U+{:04X}", u32::from(other)),
        };
        SyntaxError::new(self.offset, format!("syntax error: expected {wanted}, but found {found}"))
    }
}

pub fn leading_word(text: &str) -> &str {
    if !text.starts_with(|first| first == '_' || is_xid_start(first)) {
        return "";
    }
    let is_ascii_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let ascii = text.bytes().take_while(is_ascii_part).count();
    let rest = text.get(ascii..).unwrap_or_default();
    let others = rest.find(|next| next != '-' && !is_xid_continue(next)).unwrap_or(rest.len());
    text.get(..ascii + others).unwrap_or_default()
}

pub fn quote_word(word: &str) -> String {
    let shown: String = word.chars().take(MAX_QUOTED_CHARACTERS).collect();
    let cut = if shown.len() < word.len() { "..." } else { "" };
    format!("`{}{cut}`", shown.escape_debug())
}
