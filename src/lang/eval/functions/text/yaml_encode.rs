//! `yamlencode`.

use super::call::{TextCall, TextOutcome, TextStop, string};
use crate::lang::eval::{Data, Value};

/// A quoted string is folded at its first space past this column.
const WIDTH: usize = 80;
/// A longer key is written in another form.
const LONGEST_KEY: usize = 128;

struct Writer<'a, 'c> {
    text: String,
    column: usize,
    call: &'a mut TextCall<'c>,
}

pub fn encode(call: &mut TextCall) -> TextOutcome {
    let value = call.value(0)?;
    let mut writer = Writer { text: String::new(), column: 0, call };
    writer.value(value, if value.as_str().is_some() { 2 } else { 0 })?;
    writer.start_line(0)?;
    if matches!(value.data, Data::Null(_) | Data::Bool(_) | Data::Number(_)) {
        writer.write("...\n")?;
    }
    string(writer.text)
}

/// Other characters are escaped, in ways that depend on the version.
fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a1}'..='\u{2027}' | '\u{202a}'..='\u{d7ff}')
}

impl Writer<'_, '_> {
    fn write(&mut self, text: &str) -> TextOutcome<()> {
        self.column += text.chars().count();
        self.call.append(&mut self.text, text)
    }

    fn end_line(&mut self) -> TextOutcome<()> {
        self.write("\n")?;
        self.column = 0;
        Ok(())
    }

    fn start_line(&mut self, indent: usize) -> TextOutcome<()> {
        if self.column > 0 {
            self.end_line()?;
        }
        self.write(&" ".repeat(indent))
    }

    /// Begins where the text ends, and indents its further lines.
    fn value(&mut self, value: &Value, indent: usize) -> TextOutcome<()> {
        match &value.data {
            Data::Null(_) => self.write("null"),
            Data::Bool(flag) => self.write(&flag.to_string()),
            Data::Number(number) if number.float().is_some() => self.write(&number.to_string()),
            Data::Number(_) | Data::Symbol(_) => Err(TextStop::Inexact),
            Data::String(text) if text.contains('\n') => self.block(text, indent),
            Data::String(text) => self.quoted(text, Some(indent)),
            Data::List(_, elements) | Data::Set(_, elements) | Data::Tuple(elements) => {
                for (position, element) in elements.iter().enumerate() {
                    if position > 0 {
                        self.start_line(indent)?;
                    }
                    self.write("- ")?;
                    self.value(element, indent + 2)?;
                }
                self.write(if elements.is_empty() { "[]" } else { "" })
            }
            Data::Map(_, fields) | Data::Object(fields) => {
                for (position, (name, field)) in fields.iter().enumerate() {
                    if position > 0 {
                        self.start_line(indent)?;
                    }
                    self.field(name, field, indent)?;
                }
                self.write(if fields.is_empty() { "{}" } else { "" })
            }
        }
    }

    fn field(&mut self, name: &str, field: &Value, indent: usize) -> TextOutcome<()> {
        if name.len() > LONGEST_KEY {
            return Err(TextStop::Inexact);
        }
        self.quoted(name, None)?;
        self.write(":")?;
        let indent = if field.elements().is_some() { indent } else { indent + 2 };
        if field.children().next().is_some() {
            self.start_line(indent)?
        } else {
            self.write(" ")?
        }
        self.value(field, indent)
    }

    fn quoted(&mut self, text: &str, fold_to: Option<usize>) -> TextOutcome<()> {
        self.write("\"")?;
        let mut characters = text.chars().peekable();
        let mut may_fold = false;
        while let Some(character) = characters.next() {
            match (character, fold_to, characters.peek()) {
                (' ', Some(indent), Some(next)) if may_fold && self.column > WIDTH => {
                    self.start_line(indent)?;
                    self.write(if *next == ' ' { "\\" } else { "" })?;
                }
                ('"' | '\\', ..) => self.write(&format!("\\{character}"))?,
                ('\t', ..) => self.write("\\t")?,
                _ if is_printable(character) => self.write(character.encode_utf8(&mut [0; 4]))?,
                _ => return Err(TextStop::Inexact),
            }
            may_fold = character != ' ';
        }
        self.write("\"")
    }

    fn block(&mut self, text: &str, indent: usize) -> TextOutcome<()> {
        let is_simple = |line: &str| !line.ends_with(' ') && line.chars().all(is_printable);
        if text.starts_with([' ', '\n']) || !text.split('\n').all(is_simple) {
            return Err(TextStop::Inexact);
        }
        self.write(match text.len() - text.trim_end_matches('\n').len() {
            0 => "|-",
            1 => "|",
            _ => "|+",
        })?;
        for line in text.split('\n') {
            self.end_line()?;
            if !line.is_empty() {
                self.start_line(indent)?;
                self.write(line)?;
            }
        }
        Ok(())
    }
}
