//! Rewrites a pattern from Go's syntax into that of the `regex` crate.

use super::call::{TextOutcome, TextStop, invalid};

/// Go's limit on a count, and on the product of nested counts.
const MOST_REPEATS: usize = 1000;

pub struct Translation {
    pub pattern: String,
    /// One for each capturing group. Go allows names that the crate does not, and repeated ones.
    pub names: Vec<Option<String>>,
}

/// What a repetition operator would apply to.
#[derive(Clone, Copy)]
enum Last {
    /// Nothing, or another such operator.
    Nothing,
    Flags,
    Item {
        repeats: usize,
    },
}

struct Translator<'a> {
    rest: &'a str,
    done: Translation,
    last: Last,
    /// For each open group, the largest product of counts in it.
    groups: Vec<usize>,
}

fn malformed() -> TextStop {
    invalid("the regular expression is not valid")
}

pub fn translate(pattern: &str) -> TextOutcome<Translation> {
    let done = Translation { pattern: String::new(), names: Vec::new() };
    let mut translator = Translator { rest: pattern, done, last: Last::Nothing, groups: vec![] };
    while !translator.rest.is_empty() {
        translator.step()?;
    }
    if translator.groups.is_empty() { Ok(translator.done) } else { Err(malformed()) }
}

fn literal(character: char) -> String {
    format!("\\x{{{:x}}}", u32::from(character))
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> TextOutcome<char> {
        let mut characters = self.rest.chars();
        let next = characters.next().ok_or_else(malformed)?;
        self.rest = characters.as_str();
        Ok(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> TextOutcome<&'a str> {
        let (before, rest) = self.rest.split_once(end).ok_or_else(malformed)?;
        self.rest = rest;
        Ok(before)
    }

    fn write(&mut self, text: &str, last: Last) {
        self.done.pattern += text;
        self.last = last;
    }

    fn item(&mut self, text: &str) {
        self.write(text, Last::Item { repeats: 1 });
    }

    fn step(&mut self) -> TextOutcome<()> {
        if let Some(class) = self.named_class()? {
            self.item(&class);
            return Ok(());
        }
        match self.next()? {
            '(' => self.open_group()?,
            ')' => {
                let repeats = self.groups.pop().ok_or_else(malformed)?;
                self.note_repeats(repeats);
                self.write(")", Last::Item { repeats });
            }
            '|' => self.write("|", Last::Nothing),
            '[' => self.class().map(|class| self.item(&class))?,
            operator @ ('*' | '+' | '?') => self.repeat(&operator.to_string(), 1)?,
            '{' => match self.counts() {
                Some((least, Some(most))) if least > most => return Err(malformed()),
                Some((least, Some(most))) => self.repeat(&format!("{{{least},{most}}}"), most)?,
                Some((least, None)) => self.repeat(&format!("{{{least},}}"), least)?,
                None => self.item(r"\{"),
            },
            special @ ('.' | '^' | '$') => self.item(&special.to_string()),
            '\\' => match self.next()? {
                edge @ ('A' | 'z' | 'b' | 'B') => self.item(&format!("(?-u:\\{edge})")),
                'Q' => {
                    let quoted =
                        self.until(r"\E").unwrap_or_else(|_| std::mem::take(&mut self.rest));
                    quoted.chars().for_each(|character| self.item(&literal(character)));
                }
                other => self.escaped(other).map(|character| self.item(&literal(character)))?,
            },
            other => self.item(&literal(other)),
        }
        Ok(())
    }

    fn open_group(&mut self) -> TextOutcome<()> {
        let mut opening = "(".to_owned();
        if self.eat("?P<") || self.eat("?<") {
            let name = self.until(">")?;
            if name.is_empty() || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') {
                return Err(malformed());
            }
            self.done.names.push(Some(name.into()));
        } else if self.eat("?") {
            opening.push('?');
            while !opening.ends_with([':', ')']) {
                opening.push(
                    self.next()
                        .ok()
                        .filter(|flag| "imsU-:)".contains(*flag))
                        .ok_or_else(malformed)?,
                );
            }
        } else {
            self.done.names.push(None);
        }
        if opening.ends_with(')') {
            self.write(&opening, Last::Flags);
        } else {
            self.groups.push(1);
            self.write(&opening, Last::Nothing);
        }
        Ok(())
    }

    /// What follows `{`, if it is a count. Any other brace is plain text.
    fn counts(&mut self) -> Option<(usize, Option<usize>)> {
        let end = self.rest.find(|next: char| !next.is_ascii_digit() && next != ',')?;
        let (inside, rest) = self.rest.split_at_checked(end)?;
        let count = |digits: &str| match digits.as_bytes() {
            [] | [b'0', _, ..] => None,
            _ if digits.contains(',') => None,
            _ => Some(digits.parse().unwrap_or(usize::MAX)),
        };
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        let counts = (count(least)?, if most.is_empty() { None } else { Some(count(most)?) });
        self.rest = rest.strip_prefix('}')?;
        Some(counts)
    }

    fn repeat(&mut self, operator: &str, count: usize) -> TextOutcome<()> {
        let repeats = match self.last {
            Last::Nothing => return Err(malformed()),
            Last::Flags => return Err(TextStop::Inexact),
            Last::Item { repeats } => repeats.saturating_mul(count),
        };
        if repeats > MOST_REPEATS {
            return Err(malformed());
        }
        self.note_repeats(repeats);
        self.write(operator, Last::Nothing);
        if self.eat("?") {
            self.write("?", Last::Nothing);
        }
        Ok(())
    }

    fn note_repeats(&mut self, repeats: usize) {
        if let Some(most) = self.groups.last_mut() {
            *most = repeats.max(*most);
        }
    }

    /// `\d` and its kin, which in Go match ASCII only, and Unicode classes.
    fn named_class(&mut self) -> TextOutcome<Option<String>> {
        let ascii = [
            (r"\d", "[0-9]"),
            (r"\D", "[^0-9]"),
            (r"\w", "[0-9A-Za-z_]"),
            (r"\W", "[^0-9A-Za-z_]"),
            (r"\s", r"[\t\n\f\r ]"),
            (r"\S", r"[^\t\n\f\r ]"),
        ];
        if let Some((_, class)) = ascii.into_iter().find(|(escape, _)| self.eat(escape)) {
            return Ok(Some(class.into()));
        }
        let Some(escape) = [r"\p", r"\P"].into_iter().find(|escape| self.eat(escape)) else {
            return Ok(None);
        };
        let name = if self.eat("{") { self.until("}")?.into() } else { self.next()?.to_string() };
        // Longer names are spelled and matched differently from one version of Go to the next.
        match name.as_bytes() {
            [category] | [category, b'a'..=b'z'] if b"LMNPSZ".contains(category) => {
                Ok(Some(format!("{escape}{{gc={name}}}")))
            }
            _ => Err(TextStop::Inexact),
        }
    }

    fn class(&mut self) -> TextOutcome<String> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        let mut members = String::new();
        while members.is_empty() || !self.eat("]") {
            if self.eat("[:") {
                let name = self.until(":]").map_err(|_| TextStop::Inexact)?;
                let known = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
                if !known.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                    return Err(malformed());
                }
                members += &format!("[:{name}:]");
            } else if let Some(class) = self.named_class()? {
                members += &class;
            } else {
                let low = self.member()?;
                let is_range = !self.rest.starts_with("-]") && self.eat("-");
                let high = if is_range { self.member()? } else { low };
                if high < low {
                    return Err(malformed());
                }
                members += &format!("{}-{}", literal(low), literal(high));
            }
        }
        Ok(format!("{opening}{members}]"))
    }

    fn member(&mut self) -> TextOutcome<char> {
        match self.next()? {
            '\\' => self.next().and_then(|next| self.escaped(next)),
            plain => Ok(plain),
        }
    }

    /// The character that a backslash and `first` begin.
    fn escaped(&mut self, first: char) -> TextOutcome<char> {
        let is_octal = |digit: char| digit.is_digit(8);
        let (digits, radix) = match first {
            'a' => return Ok('\x07'),
            'f' => return Ok('\x0c'),
            'n' => return Ok('\n'),
            'r' => return Ok('\r'),
            't' => return Ok('\t'),
            'v' => return Ok('\x0b'),
            'x' if self.eat("{") => (self.until("}")?.to_owned(), 16),
            'x' => (String::from_iter([self.next()?, self.next()?]), 16),
            // A lone digit other than zero would be a back reference.
            '0'..='7' if first == '0' || self.rest.starts_with(is_octal) => {
                let mut digits = first.to_string();
                while digits.len() < 3 && self.rest.starts_with(is_octal) {
                    digits.push(self.next()?);
                }
                (digits, 8)
            }
            _ if first.is_ascii() && !first.is_ascii_alphanumeric() => return Ok(first),
            _ => return Err(malformed()),
        };
        let code = u32::from_str_radix(&digits, radix).ok().filter(|_| !digits.starts_with('+'));
        char::from_u32(code.ok_or_else(malformed)?).ok_or(TextStop::Inexact)
    }
}
