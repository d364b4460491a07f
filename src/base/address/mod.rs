//! Addresses, `moved` blocks and HCL string literals: parsed and printed here alone.

mod path;
mod set;

use std::fmt::{self, Write};
use std::str::FromStr;

use compact_str::CompactString;
pub use path::{Address, Steps};
pub use set::AddressSet;

/// What tells the instances of one block apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    /// The block has neither `count` nor `for_each`, or the whole block is meant.
    None,
    Index(usize),
    Name(CompactString),
    /// Any key: the code alone does not tell.
    Unknown,
}

/// One module call or resource on the way to an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    /// `module.NAME`, `TYPE.NAME` or `data.TYPE.NAME`.
    pub block: CompactString,
    pub key: Key,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct Move {
    pub from: Address,
    pub to: Address,
}

/// Formatted as `terraform fmt` would leave them.
pub fn moved_blocks<'a>(moves: impl IntoIterator<Item = &'a Move>) -> String {
    let block =
        |Move { from, to }: &Move| format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n");
    moves.into_iter().map(block).collect::<Vec<_>>().join("\n")
}

/// Whether a module call's `source` is a folder of the caller's own, and not something to fetch.
pub fn is_local_source(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start))
}

impl Move {
    pub fn changes_type(&self) -> bool {
        self.from.resource_type() != self.to.resource_type()
    }
}

impl Step {
    pub fn is_module(&self) -> bool {
        self.block.starts_with("module.")
    }
}

impl Address {
    /// The module instance that holds the last step.
    pub fn module(&self) -> &[Step] {
        self.steps().split_last().map_or(&[], |(_, outer)| outer)
    }

    pub fn last_block(&self) -> &str {
        self.steps().last().map_or("", |step| &step.block)
    }

    /// For what is no managed resource, the keyword: `data`, `ephemeral` or `module`.
    pub fn resource_type(&self) -> &str {
        let block = self.last_block();
        &block[..block.bytes().position(|byte| byte == b'.').unwrap_or(block.len())]
    }

    /// Whether it names one of guard's own resources.
    pub fn is_guard(&self) -> bool {
        self.resource_type().starts_with("guard_")
    }

    pub fn key(&self) -> &Key {
        self.steps().last().map_or(&Key::None, |step| &step.key)
    }

    /// Such an address may mean another object after the next edit to a list.
    pub fn has_index(&self) -> bool {
        self.steps().iter().any(|step| matches!(step.key, Key::Index(_)))
    }

    pub fn is_data_source(&self) -> bool {
        self.resource_type() == "data"
    }

    /// Whether both are instances of one block of code, whatever their keys.
    pub fn same_block(&self, other: &Self) -> bool {
        self.steps().iter().map(|step| &step.block).eq(other.steps().iter().map(|step| &step.block))
    }
}

#[derive(Debug, PartialEq)]
pub struct NotAnAddress;

impl FromStr for Address {
    type Err = NotAnAddress;

    fn from_str(mut rest: &str) -> Result<Self, NotAnAddress> {
        let mut steps = Vec::new();
        loop {
            let step = take_step(&mut rest).ok_or(NotAnAddress)?;
            let may_go_on = step.is_module();
            steps.push(step);
            match rest.strip_prefix('.') {
                Some(next) if may_go_on => rest = next,
                None if rest.is_empty() => return Self::new(&steps, &[]).ok_or(NotAnAddress),
                _ => return Err(NotAnAddress),
            }
        }
    }
}

fn take_step(rest: &mut &str) -> Option<Step> {
    let start = *rest;
    let names_after_first =
        if matches!(take_identifier(rest)?, "data" | "ephemeral") { 2 } else { 1 };
    for _ in 0..names_after_first {
        *rest = rest.strip_prefix('.')?;
        take_identifier(rest)?;
    }
    let block = start[..start.len() - rest.len()].into();
    Some(Step { block, key: take_key(rest)? })
}

fn take_identifier<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let end = rest.find(|c| c != '-' && !unicode_ident::is_xid_continue(c));
    let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
    *rest = after;
    name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)).then_some(name)
}

fn take_key(rest: &mut &str) -> Option<Key> {
    let Some(inside) = rest.strip_prefix('[') else { return Some(Key::None) };
    if let Some(literal) = inside.strip_prefix('"') {
        let (name, after) = unquote(literal)?;
        *rest = after.strip_prefix(']')?;
        return Some(Key::Name(name.into()));
    }
    let (digits, after) = inside.split_once(']')?;
    *rest = after;
    if digits == "?" {
        return Some(Key::Unknown);
    }
    digits.parse().ok().map(Key::Index)
}

/// Reads a literal up to its closing quote, and returns what follows too.
fn unquote(literal: &str) -> Option<(String, &str)> {
    let (mut text, mut chars) = (String::new(), literal.chars());
    loop {
        let escaped_marker = ["$${", "%%{"].iter().any(|marker| chars.as_str().starts_with(marker));
        if escaped_marker {
            chars.next();
        }
        text.push(match chars.next()? {
            '"' => return Some((text, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                plain @ ('"' | '\\') => plain,
                width @ ('u' | 'U') => {
                    let hex: String =
                        chars.by_ref().take(if width == 'u' { 4 } else { 8 }).collect();
                    char::from_u32(u32::from_str_radix(&hex, 16).ok()?)?
                }
                _ => return None,
            },
            other => other,
        });
    }
}

/// An HCL string literal. It is also safe to print on a terminal.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let (plain, rest) = self.0.split_at(plain_length(self.0));
        f.write_str(plain)?;
        let mut chars = rest.chars();
        while let Some(c) = chars.next() {
            match c {
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                '"' | '\\' => write!(f, "\\{c}")?,
                '$' | '%' if chars.as_str().starts_with('{') => write!(f, "{c}{c}")?,
                _ if is_invisible(c) => write!(f, "\\u{:04x}", c as u32)?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

/// How many bytes at the start surely need no escape, which for most texts is all.
fn plain_length(text: &str) -> usize {
    let may_need_escape = |byte| !matches!(byte, b' '..=b'~') || b"\"\\$%".contains(&byte);
    text.bytes().position(may_need_escape).unwrap_or(text.len())
}

/// Controls, odd spaces, and the marks that hide or reorder the text around them.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{}]", Quoted(name)),
            Self::Unknown => f.write_str("[?]"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.steps().iter().enumerate() {
            if position > 0 {
                f.write_char('.')?;
            }
            f.write_str(&step.block)?;
            step.key.fmt(f)?;
        }
        Ok(())
    }
}

impl serde::Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_print_as_they_were_written() {
        for text in [
            "aws_s3_bucket.audit",
            "module.a-b",
            r#"module.a[0].module.b["x.y[1]"].data.t.größe[12]"#,
            r#"t.n["eu.west [a] \"q\" $${x} %%{y}\n"]"#,
        ] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn malformed_addresses_are_refused() {
        for text in ["", "t", "t.", "t.n.id", "t.n[", "t.n[*]", "t.n[-1]", "t.1", "t.n ", "module"]
        {
            assert_eq!(text.parse::<Address>(), Err(NotAnAddress), "{text}");
        }
    }

    #[test]
    fn any_key_survives_printing_and_parsing() {
        let alphabet: Vec<char> = "$%{}\"\\\n\u{1b}\u{202e}]ué😀".chars().collect();
        let block: Address = "t.n".parse().unwrap();
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let key: String = (0..rng.u8(..7)).map(|_| rng.choice(&alphabet).unwrap()).collect();
            let address = block.with_key(Key::Name(key.into()));
            assert!(!address.to_string().contains(is_invisible));
            assert_eq!(address.to_string().parse(), Ok(address));
        }
    }
}
