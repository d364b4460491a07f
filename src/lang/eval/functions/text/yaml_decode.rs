//! `yamldecode`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::call::{TextCall, TextOutcome, TextStop, check_depth, invalid, key, number, string};
use super::dates::Time;
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Data, Fields, Type, Value};

static DECIMAL: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r"(?-u)^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$"));
static TIMESTAMP: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?-u)^(\d{4})-(\d\d?)-(\d\d?)",
        r"(?:(?:[Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(?:Z|([-+])([01]\d|2[0-4]):([0-5]\d))?)?$"
    ))
});

/// A value, with the size and height that it has once its aliases are written out.
#[derive(Clone)]
struct Node {
    value: Value,
    size: usize,
    height: usize,
}

impl Node {
    fn new(value: Value) -> Self {
        Self { size: 1 + value.as_str().map_or(0, str::len) / 16, height: 0, value }
    }

    fn adopt(&mut self, child: Self) -> Value {
        self.size = self.size.saturating_add(child.size);
        self.height = self.height.max(child.height + 1);
        child.value
    }
}

struct Reader<'a, 'c> {
    events: Parser<'c, StrInput<'c>>,
    lines: usize,
    /// Empty if the document ends with a line break.
    last_line: &'c str,
    anchors: HashMap<usize, Node>,
    call: &'a mut TextCall<'c>,
}

pub fn decode(call: &mut TextCall) -> TextOutcome {
    let text = call.text(0)?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // Terraform reads YAML 1.1, which has more kinds of line break, and the crate reads 1.2.
    let is_unusual = |character: char| {
        (character.is_control() && !"\t\r\n".contains(character))
            || "\u{2028}\u{2029}\u{feff}".contains(character)
    };
    if text.contains(is_unusual) || text.split('\r').skip(1).any(|rest| !rest.starts_with('\n')) {
        return Err(TextStop::Inexact);
    }
    let mut reader = Reader {
        events: Parser::new_from_str(text),
        lines: text.split('\n').count(),
        last_line: text.rsplit('\n').next().unwrap_or_default(),
        anchors: HashMap::new(),
        call,
    };
    let (Event::StreamStart, Event::DocumentStart(_)) = (reader.next()?, reader.next()?) else {
        return Err(invalid("there is no YAML document"));
    };
    let root = reader.next().and_then(|event| reader.node(event, 0))?;
    match (reader.next()?, reader.next()?) {
        (Event::DocumentEnd, Event::StreamEnd) => Ok(root.value),
        _ => Err(invalid("there is more than one YAML document")),
    }
}

impl<'c> Reader<'_, 'c> {
    /// Terraform accepts some documents that the crate refuses, so a refusal proves nothing.
    fn next(&mut self) -> TextOutcome<Event<'c>> {
        self.call.host.spend(1)?;
        let event = self.events.next().and_then(Result::ok);
        let (mut event, span) = event.ok_or(TextStop::Unknown("YAML that guard cannot read"))?;
        if let Event::Scalar(text, ScalarStyle::Literal | ScalarStyle::Folded, ..) = &mut event {
            let is_cut_short = !self.last_line.is_empty()
                && span.end.line() >= self.lines
                && span.end.col() >= self.last_line.chars().count();
            if text.trim().is_empty() || (is_cut_short && self.last_line.trim().is_empty()) {
                return Err(TextStop::Inexact);
            }
            // The crate ends a block with a line break even where the document has none.
            if is_cut_short && text.ends_with('\n') {
                text.to_mut().pop();
            }
        }
        Ok(event)
    }

    fn node(&mut self, event: Event, depth: usize) -> TextOutcome<Node> {
        check_depth(depth)?;
        let (anchor, node) = match event {
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor);
                let node = node.ok_or_else(|| invalid("an alias has no finished anchor"))?;
                check_depth(depth + node.height)?;
                self.call.host.spend(node.size)?;
                return Ok(node.clone());
            }
            Event::Scalar(text, style, anchor, tag) => {
                (anchor, Node::new(scalar(&text, style, tag.as_deref())?))
            }
            Event::SequenceStart(anchor, tag) if is_absent_or(tag.as_deref(), "seq") => {
                (anchor, self.sequence(depth)?)
            }
            Event::MappingStart(anchor, tag) if is_absent_or(tag.as_deref(), "map") => {
                (anchor, self.mapping(depth)?)
            }
            _ => return Err(invalid("a tag is not supported")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn sequence(&mut self, depth: usize) -> TextOutcome<Node> {
        let (mut node, mut elements) = (Node::new(Value::null()), Vec::new());
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(Node { value: Value::tuple(elements), ..node }),
                event => elements.push(node.adopt(self.node(event, depth + 1)?)),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> TextOutcome<Node> {
        let (mut node, mut fields) = (Node::new(Value::null()), Fields::new());
        loop {
            let name = match self.next()? {
                Event::MappingEnd => {
                    return Ok(Node { value: Data::Object(fields.into()).into(), ..node });
                }
                Event::Scalar(text, style, _, tag) => scalar(&text, style, tag.as_deref())?,
                _ => return Err(invalid("a key is not a string")),
            };
            let name = node.adopt(Node::new(convert(&name, &Type::String)?));
            let name = name.as_str().ok_or_else(|| invalid("a key is null"))?;
            let value = node.adopt(self.next().and_then(|event| self.node(event, depth + 1))?);
            match (name, value.fields()) {
                // Unlike in YAML's own rules, a merge overwrites the keys before it.
                ("<<", Some(merged)) => fields.extend(merged.clone()),
                // Only some versions merge a sequence of mappings.
                ("<<", None) => return Err(TextStop::Inexact),
                _ => drop(fields.insert(key(name), value)),
            }
        }
    }
}

fn is_absent_or(tag: Option<&Tag>, name: &str) -> bool {
    tag.is_none_or(|tag| {
        format!("{}{}", tag.handle, tag.suffix).strip_prefix("tag:yaml.org,2002:") == Some(name)
    })
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> TextOutcome {
    let is_plain = style == ScalarStyle::Plain;
    if tag.is_none() {
        return if is_plain { plain(text) } else { string(text) };
    }
    let known = ["str", "int", "float", "bool", "null", "timestamp", "binary"];
    match known.into_iter().find(|name| is_absent_or(tag, name)) {
        None => Err(invalid("a tag is not supported")),
        Some("str") => string(text),
        Some(name) => match (name, plain(text)?) {
            ("int" | "float", value) if is_plain && value.as_number().is_some() => Ok(value),
            ("bool", value) if is_plain && value.as_bool().is_some() => Ok(value),
            ("null", value) if is_plain && value.is_null() => Ok(value),
            _ => Err(TextStop::Inexact),
        },
    }
}

fn plain(text: &str) -> TextOutcome {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Ok(Value::null()),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            return Ok(true.into());
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            return Ok(false.into());
        }
        ".nan" | ".NaN" | ".NAN" => return Err(invalid("NaN is not a number")),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
            return string(text);
        }
        _ => {}
    }
    if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF") {
        return number(if text.starts_with('-') { "-Inf" } else { "Inf" });
    }
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        let digits = text.strip_prefix(prefix).unwrap_or_default();
        if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
            let whole = u64::from_str_radix(digits, radix);
            return number(&whole.map_err(|_| invalid("a number is too large"))?.to_string());
        }
    }
    if DECIMAL.as_ref().is_ok_and(|regex| regex.is_match(text)) {
        return number(text);
    }
    string(timestamp(text).as_deref().unwrap_or(text))
}

fn timestamp(text: &str) -> Option<String> {
    let found = TIMESTAMP.as_ref().ok()?.captures(text)?;
    // A zone goes with a `T` between the date and the time, and not with a space.
    let has_zone = text.ends_with('Z') || found.get(8).is_some();
    (has_zone == text.contains(['T', 't']))
        .then(|| Some(Time::from_groups(&found)?.to_rfc_3339()))?
}
