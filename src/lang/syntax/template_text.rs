//! The text between a template's sequences: escapes, `~` and a heredoc's indentation.

use compact_str::CompactString;

use super::cursor::{Cursor, quote_word};
use super::{Result, SyntaxError, TemplatePart};

#[derive(Clone, Copy, PartialEq)]
pub enum Form<'a> {
    Quoted,
    /// With its delimiter.
    Heredoc(&'a str),
    /// A template file or a JSON string, which runs to the end of the text.
    Bare,
}

impl Cursor<'_> {
    /// Reads up to the next `${` or `%{`, or else past the template's end, which gives `true`.
    pub fn literal_text(
        &mut self,
        form: Form,
        template_start: usize,
        mut starts_line: bool,
    ) -> Result<(CompactString, bool)> {
        let mut text = CompactString::default();
        loop {
            if let Form::Heredoc(delimiter) = form
                && starts_line
                && self.eat_delimiter(delimiter)
            {
                return Ok((text, true));
            }
            let bytes = self.bytes();
            let plain = match form {
                Form::Quoted => (bytes.iter())
                    .position(|byte| matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\n' | b'\r')),
                _ => memchr::memchr3(b'$', b'%', b'\n', bytes),
            };
            text.push_str(self.take(plain.unwrap_or(bytes.len())));
            starts_line = self.bytes().starts_with(b"\n");
            match (self.bytes(), form) {
                ([b'$' | b'%', b'{', ..], _) => return Ok((text, false)),
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => {
                    self.advance(1);
                    text.push_str(self.take(2));
                }
                ([b'"', ..], _) => {
                    self.advance(1);
                    return Ok((text, true));
                }
                ([b'\\', ..], _) => text.push(self.escape()?),
                ([], Form::Bare) => return Ok((text, true)),
                ([], Form::Heredoc(delimiter)) => {
                    let delimiter = quote_word(delimiter);
                    let cause = format!(
                        "syntax error: expected {delimiter} and a new line to close this heredoc"
                    );
                    return Err(SyntaxError::new(template_start, cause));
                }
                ([] | [b'\n' | b'\r', ..], Form::Quoted) => {
                    let cause = "syntax error: expected `\"` to close this string on its line";
                    return Err(SyntaxError::new(template_start, cause));
                }
                _ => text.push_str(self.take(1)),
            }
        }
    }

    /// Leaves the newline, which also ends the argument.
    fn eat_delimiter(&mut self, delimiter: &str) -> bool {
        let is_blank = |character: char| character != '\n' && character.is_whitespace();
        let line = self.rest();
        let Some(after) = line.trim_start_matches(is_blank).strip_prefix(delimiter) else {
            return false;
        };
        let line_end = after.trim_start_matches(is_blank);
        if !line_end.starts_with('\n') {
            return false;
        }
        self.advance(line.len() - after.len());
        self.offset += after.len() - line_end.len();
        true
    }

    fn escape(&mut self) -> Result<char> {
        let code_point = |length: usize| {
            let digits = self.rest().get(2..length).filter(|digits| !digits.starts_with('+'))?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, length))
        };
        let escape = match self.bytes().get(1) {
            Some(b'n') => Some(('\n', 2)),
            Some(b'r') => Some(('\r', 2)),
            Some(b't') => Some(('\t', 2)),
            Some(b'"') => Some(('"', 2)),
            Some(b'\\') => Some(('\\', 2)),
            Some(b'u') => code_point(6),
            Some(b'U') => code_point(10),
            _ => None,
        };
        let cause = r#"syntax error: expected one of the escapes \n, \r, \t, \", \\, \uNNNN and \UNNNNNNNN"#;
        let (character, length) = escape.ok_or_else(|| SyntaxError::new(self.offset, cause))?;
        self.advance(length);
        Ok(character)
    }
}

/// Applies `~`. Outside quotes, Terraform strips only the one line that touches the marker.
pub fn strip<'a>(text: &'a str, form: Form, strips_start: bool, strips_end: bool) -> &'a str {
    let lines = || text.split_inclusive(|next| next == '\n' && form != Form::Quoted);
    let leading = lines().next().filter(|_| strips_start).unwrap_or_default();
    let trailing = lines().next_back().filter(|_| strips_end).unwrap_or_default();
    let start = leading.len() - leading.trim_start().len();
    let end = text.len() - (trailing.len() - trailing.trim_end().len());
    text.get(start..end).unwrap_or_default()
}

/// The least indentation of the lines that start in this text. Blank lines do not count.
pub fn indentation(text: &str, is_first: bool, is_last: bool) -> usize {
    let sequence_starts_line = !is_last && (text.ends_with('\n') || is_first && text.is_empty());
    if sequence_starts_line {
        return 0;
    }
    (text.split_inclusive('\n').skip(usize::from(!is_first)))
        .filter(|line| !is_blank_line(line))
        .map(|line| line.chars().take_while(|next| next.is_whitespace()).count())
        .min()
        .unwrap_or(usize::MAX)
}

/// Takes `width` characters from the start of each line that is not blank.
pub fn unindent(parts: &mut [TemplatePart], width: usize, mut starts_line: bool) {
    for part in parts {
        match part {
            TemplatePart::Text(text) => {
                let mut kept = CompactString::with_capacity(text.len());
                for line in text.split_inclusive('\n') {
                    let mut characters = line.chars();
                    if starts_line && !is_blank_line(line) {
                        characters.by_ref().take(width).for_each(drop);
                    }
                    kept.push_str(characters.as_str());
                    starts_line = true;
                }
                *text = kept;
            }
            TemplatePart::Interpolation(_) => {}
            TemplatePart::If(directive) => {
                unindent(&mut directive.then, width, false);
                unindent(&mut directive.otherwise, width, false);
            }
            TemplatePart::For(directive) => unindent(&mut directive.body, width, false),
        }
        starts_line = false;
    }
}

fn is_blank_line(line: &str) -> bool {
    line.ends_with('\n') && line.trim_start().is_empty()
}
