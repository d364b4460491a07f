//! Rewrites source, byte for byte, into a form that hcl-edit reads as Terraform reads the
//! original. No byte moves, so every span holds in the original too.
//!
//! - Comments become spaces, and so do line breaks where Terraform skips them.
//! - An object becomes a tuple of its keys and values. hcl-edit refuses a repeated key, and
//!   takes quadratic time to look for one.
//! - A heredoc's text becomes spaces, since hcl-edit ends one at any line that starts with its
//!   delimiter. An empty one, whose end it misses, becomes `""`.

use super::{IgnoreComment, SyntaxError, ignore_directive};

pub struct Prepared {
    pub text: String,
    pub ignores: Vec<IgnoreComment>,
}

pub fn body(source: &str) -> Result<Prepared, SyntaxError> {
    Scanner::new(source, Frame::Body { in_attribute: false }).run()
}

/// For a string of a JSON file.
pub fn template(source: &str) -> Result<Prepared, SyntaxError> {
    Scanner::new(source, Frame::Template).run()
}

enum Frame<'a> {
    Body {
        in_attribute: bool,
    },
    /// Parentheses, brackets, an interpolation or a `for` expression.
    Free,
    Object(Object),
    Quoted,
    Heredoc {
        delimiter: &'a str,
    },
    Template,
}

#[derive(Default)]
struct Object {
    open: usize,
    /// The bytes that would become commas.
    separators: Vec<usize>,
    item: Item,
    /// It is left as it is, for hcl-edit to report.
    malformed: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Item {
    #[default]
    Between,
    Key {
        open_conditionals: usize,
    },
    Value,
}

impl Object {
    /// `before` and `after` are the neighbours of `byte`.
    fn see(&mut self, at: usize, [before, byte, after]: [u8; 3]) {
        let assigns = byte == b'=' && after != b'=' && !b"=<>!".contains(&before);
        let colon = byte == b':' && before != b':' && after != b':';
        self.item = match (self.item, byte) {
            (Item::Between, b'\n' | b'}') => Item::Between,
            (Item::Value, b'}') => Item::Between,
            (Item::Value, b'\n' | b',') => {
                self.separators.push(at);
                Item::Between
            }
            (item, b'\n' | b',' | b'}') => {
                self.malformed = true;
                item
            }
            (Item::Key { open_conditionals: 0 }, _) if assigns || colon => {
                self.separators.push(at);
                Item::Value
            }
            (Item::Key { open_conditionals: n }, _) if colon => {
                Item::Key { open_conditionals: n - 1 }
            }
            (Item::Key { open_conditionals: n }, b'?') => Item::Key { open_conditionals: n + 1 },
            (Item::Between, _) => Item::Key { open_conditionals: 0 },
            (item, _) => {
                self.malformed |= assigns;
                item
            }
        };
    }
}

struct Scanner<'a> {
    source: &'a str,
    out: Vec<u8>,
    at: usize,
    /// Each with the offset at which it opened.
    frames: Vec<(usize, Frame<'a>)>,
    /// The offset and depth of the first token on this line.
    line: Option<(usize, usize)>,
    ignores: Vec<IgnoreComment>,
    /// Comments that wait for the item below them.
    waiting: Vec<usize>,
    /// Comments whose item has begun, with its depth. The deepest is last.
    covering: Vec<(usize, usize)>,
}

impl<'a> Scanner<'a> {
    fn new(source: &'a str, outermost: Frame<'a>) -> Self {
        Self {
            source,
            out: source.into(),
            at: 0,
            frames: vec![(0, outermost)],
            line: None,
            ignores: Vec::new(),
            waiting: Vec::new(),
            covering: Vec::new(),
        }
    }

    fn run(mut self) -> Result<Prepared, SyntaxError> {
        while let Some(&byte) = self.source.as_bytes().get(self.at) {
            match self.frames.last() {
                Some((_, Frame::Quoted | Frame::Heredoc { .. } | Frame::Template)) => {
                    self.in_text(byte)?
                }
                _ => self.in_code(byte)?,
            }
        }
        if let [_, .., (offset, _)] = self.frames[..] {
            return Err(SyntaxError { offset, cause: "this is never closed".to_owned() });
        }
        self.end_line();
        // Only whole characters were replaced, so nothing is lost here.
        Ok(Prepared {
            text: String::from_utf8_lossy(&self.out).into_owned(),
            ignores: self.ignores,
        })
    }

    fn byte(&self, at: usize) -> u8 {
        self.source.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn blank_until(&mut self, end: usize) {
        self.out[self.at..end].fill(b' ');
        self.at = end;
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.source.as_bytes()[from..])
            .map_or(self.source.len(), |it| from + it)
    }

    fn in_text(&mut self, byte: u8) -> Result<(), SyntaxError> {
        let at = self.at;
        let (opened, heredoc, quoted) = match self.frames.last() {
            Some(&(opened, Frame::Heredoc { delimiter })) => (opened, Some(delimiter), false),
            Some((opened, frame)) => (*opened, None, matches!(frame, Frame::Quoted)),
            None => (0, None, false),
        };
        let length = match (byte, self.byte(at + 1)) {
            (b'$' | b'%', b'{') => {
                self.frames.push((at, Frame::Free));
                self.at += 2;
                return Ok(());
            }
            (b'$' | b'%', next) if next == byte && self.byte(at + 2) == b'{' => 3,
            (b'\\', b'"' | b'\\') if quoted => 2,
            (b'"', _) if quoted => {
                self.frames.pop();
                1
            }
            (b'\n', _) if quoted => {
                return Err(SyntaxError {
                    offset: opened,
                    cause: "this string is not closed on its line".to_owned(),
                });
            }
            (b'\n', _) => {
                self.at += 1;
                if let Some(end) =
                    heredoc.and_then(|delimiter| self.closing_line(self.at, delimiter))
                {
                    self.frames.pop();
                    self.at = end;
                }
                return Ok(());
            }
            _ => 1,
        };
        if heredoc.is_some() {
            self.out[at..at + length].fill(b' ');
        }
        self.at += length;
        Ok(())
    }

    /// Where the delimiter ends, if the line that starts at `from` closes a heredoc.
    fn closing_line(&self, from: usize, delimiter: &str) -> Option<usize> {
        let line = self.source[from..self.line_end(from)].trim_end();
        (line.trim_start_matches([' ', '\t']) == delimiter).then_some(from + line.len())
    }

    fn in_code(&mut self, byte: u8) -> Result<(), SyntaxError> {
        let (at, next) = (self.at, self.byte(self.at + 1));
        match (byte, next) {
            (b' ' | b'\t', _) => self.at += 1,
            (b'\r', b'\n') => self.blank_until(at + 1),
            (b'#', _) | (b'/', b'/') => self.comment(self.line_end(at)),
            (b'/', b'*') => match self.source[at + 2..].find("*/") {
                Some(length) => self.comment(at + length + 4),
                None => {
                    return Err(SyntaxError {
                        offset: at,
                        cause: "this comment is never closed".to_owned(),
                    });
                }
            },
            _ => self.token(byte, next),
        }
        Ok(())
    }

    fn token(&mut self, byte: u8, next: u8) {
        let at = self.at;
        let before = self.byte(at.wrapping_sub(1));
        if byte == b'\n' {
            self.end_line()
        } else {
            self.continue_line()
        }
        self.at += 1;

        let mut opens_block = false;
        match self.frames.last_mut() {
            Some((_, Frame::Body { in_attribute })) => {
                *in_attribute = byte == b'=' || (*in_attribute && byte != b'\n');
                opens_block = !*in_attribute;
            }
            Some((_, Frame::Object(object))) => object.see(at, [before, byte, next]),
            _ if byte == b'\n' => self.out[at] = b' ',
            _ => {}
        }
        let opened = match (byte, next) {
            (b'"', _) => Frame::Quoted,
            (b'(' | b'[', _) => Frame::Free,
            (b'{', _) if opens_block => Frame::Body { in_attribute: false },
            (b'{', _) if self.for_comes_next() => Frame::Free,
            (b'{', _) => Frame::Object(Object { open: at, ..Object::default() }),
            (b'<', b'<') => return self.open_heredoc(at),
            (b')' | b']' | b'}', _) if self.frames.len() > 1 => return self.close(at, byte),
            _ => return,
        };
        self.frames.push((at, opened));
    }

    fn close(&mut self, at: usize, byte: u8) {
        if let Some((_, Frame::Object(object))) = self.frames.pop()
            && byte == b'}'
            && !object.malformed
        {
            (self.out[object.open], self.out[at]) = (b'[', b']');
            object.separators.into_iter().for_each(|separator| self.out[separator] = b',');
        }
    }

    fn for_comes_next(&self) -> bool {
        let mut rest = self.source[self.at..].trim_start();
        while let Some(end) =
            [("#", "\n"), ("//", "\n"), ("/*", "*/")].iter().find(|it| rest.starts_with(it.0))
        {
            rest = rest.split_once(end.1).map_or("", |(_, after)| after).trim_start();
        }
        rest.strip_prefix("for")
            .is_some_and(|after| after.starts_with([' ', '\t', '\r', '\n', '#', '/']))
    }

    fn open_heredoc(&mut self, at: usize) {
        let rest = &self.source[at + 2..];
        let rest = rest.strip_prefix('-').unwrap_or(rest);
        let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '-');
        let delimiter = &rest[..rest.len() - after.len()];
        let Some(text) = after.strip_prefix('\r').unwrap_or(after).strip_prefix('\n') else {
            return;
        };
        let first_line = self.source.len() - text.len();
        match self.closing_line(first_line, delimiter) {
            Some(end) => {
                self.blank_until(end);
                self.out[at..at + 2].fill(b'"');
            }
            None => {
                self.frames.push((at, Frame::Heredoc { delimiter }));
                self.at = first_line;
            }
        }
    }

    fn comment(&mut self, end: usize) {
        let offset = self.at;
        if let Some(text) = ignore_directive(&self.source[offset..end]) {
            let number = self.ignores.len();
            let start = self.line.map_or(offset, |(start, _)| start);
            self.ignores.push(IgnoreComment {
                offset,
                text: text.to_owned(),
                covers: start..start,
            });
            match self.line {
                Some((_, depth)) => self.covering.push((number, depth)),
                None => self.waiting.push(number),
            }
        }
        self.blank_until(end);
    }

    fn continue_line(&mut self) {
        let (_, depth) = *self.line.get_or_insert((self.at, self.frames.len()));
        self.covering.extend(self.waiting.drain(..).map(|number| (number, depth)));
    }

    /// An item ends with the first line that leaves nothing of it open.
    fn end_line(&mut self) {
        self.line = None;
        while let Some((number, _)) = self.covering.pop_if(|(_, depth)| *depth >= self.frames.len())
        {
            self.ignores[number].covers.end = self.at;
        }
    }
}
