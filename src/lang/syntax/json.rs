//! Files in Terraform's JSON syntax. Raw values point into the text, which gives their spans.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::body::seal;
use super::cursor::{BOM, Cursor};
use super::json_schema::{JsonPlace, Meaning, Strings, meaning};
use super::limits::{self, Usage};
use super::{
    Attribute, Block, Body, Comment, Expr, ExprKind, Name, Parsed, Result, Span, SyntaxError,
};

const COMMENT: &str = "//";

/// A `.tf.json` file.
pub fn parse_json(text: &str, file: u32) -> Result<Parsed> {
    parse(text, file, JsonPlace::File)
}

/// A `.tfvars.json` file: only arguments, whose strings are literal.
pub fn parse_json_values(text: &str, file: u32) -> Result<Parsed> {
    parse(text, file, JsonPlace::Settings)
}

fn parse(text: &str, file: u32, place: JsonPlace) -> Result<Parsed> {
    limits::check_length(text)?;
    let json = text.strip_prefix(BOM).unwrap_or(text);
    let root: &RawValue = serde_json::from_str(json).map_err(|error| {
        let lines_before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
        let line_start = text.len() - json.len() + lines_before.map(str::len).sum::<usize>();
        let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        SyntaxError::new(offset, format!("syntax error in JSON: {cause}"))
    })?;
    let mut reader = Reader { text, file, comments: Vec::new(), usage: Usage::default() };
    let body = reader.body(root, place)?;
    reader.comments.sort_by_key(|comment| comment.span);
    Ok(Parsed { body, comments: reader.comments })
}

struct Reader<'a> {
    text: &'a str,
    file: u32,
    comments: Vec<Comment>,
    usage: Usage,
}

/// What is known of a block on the way down to its body.
struct Header {
    keyword: Name,
    labels: Vec<Name>,
    label_count: usize,
    inside: JsonPlace,
}

impl<'a> Reader<'a> {
    fn offset(&self, raw: &RawValue) -> usize {
        raw.get().as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn span(&self, raw: &RawValue) -> Span {
        let start = self.offset(raw);
        Span { file: self.file, start: start as u32, end: (start + raw.get().len()) as u32 }
    }

    fn read<T: Deserialize<'a>>(&self, raw: &'a RawValue, wanted: &str) -> Result<T> {
        serde_json::from_str(raw.get())
            .map_err(|_| SyntaxError::new(self.offset(raw), format!("this must be {wanted}")))
    }

    /// Where blocks are expected, an array of objects may stand for one object.
    fn objects(&self, raw: &'a RawValue) -> Result<Vec<&'a RawValue>> {
        match raw.get().as_bytes() {
            [b'[', ..] => self.read(raw, "an array"),
            b"null" => Ok(Vec::new()),
            _ => Ok(vec![raw]),
        }
    }

    fn members(&mut self, object: &'a RawValue) -> Result<Vec<(Name, &'a RawValue)>> {
        let Pairs(pairs) = self.read(object, "an object")?;
        self.usage.add_items(pairs.len(), self.offset(object))?;
        let mut members = Vec::with_capacity(pairs.len());
        for (key, value) in pairs {
            let text: String = self.read(key, "a valid string")?;
            if text == COMMENT {
                self.comments
                    .push(Comment { span: self.span(value), within: Some(self.span(object)) });
            }
            members.push((Name { text: text.into(), span: self.span(key) }, value));
        }
        Ok(members)
    }

    /// The members of one or more objects, without their comments.
    fn entries(&mut self, raw: &'a RawValue) -> Result<Vec<(Name, &'a RawValue)>> {
        let mut entries = Vec::new();
        for object in self.objects(raw)? {
            entries
                .extend(self.members(object)?.into_iter().filter(|(name, _)| name.text != COMMENT));
        }
        Ok(entries)
    }

    fn body(&mut self, raw: &'a RawValue, place: JsonPlace) -> Result<Body> {
        self.usage.descend(self.offset(raw))?;
        let mut body = Body::default();
        for (name, value) in self.entries(raw)? {
            match meaning(place, &name.text) {
                Meaning::Argument(strings) => {
                    body.attributes
                        .push(Attribute { name, value: self.expression(value, strings)? });
                }
                Meaning::Block { labels: label_count, inside } => {
                    let mut header =
                        Header { keyword: name, labels: Vec::new(), label_count, inside };
                    self.blocks(&mut header, value, &mut body.blocks)?;
                }
            }
        }
        self.usage.ascend();
        seal(body)
    }

    fn blocks(
        &mut self,
        header: &mut Header,
        raw: &'a RawValue,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        if header.labels.len() < header.label_count {
            for (label, value) in self.entries(raw)? {
                header.labels.push(label);
                self.blocks(header, value, blocks)?;
                header.labels.pop();
            }
            return Ok(());
        }
        // Each block gets its own copy of the labels, however long they are.
        let label_items =
            header.labels.iter().map(|label| 1 + label.text.len() / size_of::<Expr>());
        let items = 1 + label_items.sum::<usize>();
        let last_key = header.labels.last().unwrap_or(&header.keyword).span;
        for object in self.objects(raw)? {
            self.usage.add_items(items, self.offset(object))?;
            // Blocks share their outer keys, which are left out so that spans do not overlap.
            let is_alone = self.offset(object) == self.offset(raw);
            let span = if is_alone { last_key.to(self.span(object)) } else { self.span(object) };
            let body = self.body(object, header.inside)?;
            let (keyword, labels) = (header.keyword.clone(), header.labels.clone());
            blocks.push(Block { keyword, labels, body, span });
        }
        Ok(())
    }

    fn expression(&mut self, raw: &'a RawValue, strings: Strings) -> Result<Expr> {
        let span = self.span(raw);
        self.usage.add_items(1, self.offset(raw))?;
        let kind = match raw.get().as_bytes() {
            [b'"', ..] => {
                return self.string(&self.read::<String>(raw, "a valid string")?, span, strings);
            }
            [opener @ (b'[' | b'{'), ..] => {
                self.usage.descend(self.offset(raw))?;
                let kind = if *opener == b'[' {
                    self.tuple(raw, strings)
                } else {
                    self.object(raw, strings)
                };
                self.usage.ascend();
                kind?
            }
            b"null" => ExprKind::Null,
            b"true" => ExprKind::Bool(true),
            b"false" => ExprKind::Bool(false),
            _ => ExprKind::Number(raw.get().into()),
        };
        Ok(Expr { span, kind })
    }

    fn tuple(&mut self, raw: &'a RawValue, strings: Strings) -> Result<ExprKind> {
        let elements: Vec<&RawValue> = self.read(raw, "an array")?;
        let elements = elements.into_iter().map(|element| self.expression(element, strings));
        elements.collect::<Result<_>>().map(ExprKind::Tuple)
    }

    /// In a value, `"//"` is a key like any other. But only a provider knows whether this object is
    /// a nested block instead, so such a member may be a comment, and need not be a valid template.
    fn object(&mut self, raw: &'a RawValue, strings: Strings) -> Result<ExprKind> {
        let mut items = Vec::new();
        for (name, value) in self.members(raw)? {
            let strings = if name.text == COMMENT { Strings::Literal } else { strings };
            items.push((
                self.string(&name.text, name.span, strings)?,
                self.expression(value, strings)?,
            ));
        }
        Ok(ExprKind::Object(items.into()))
    }

    fn string(&mut self, text: &str, span: Span, strings: Strings) -> Result<Expr> {
        let has_sequence = text.contains("${") || text.contains("%{");
        if strings == Strings::Literal || strings == Strings::Templates && !has_sequence {
            return Ok(Expr { span, kind: ExprKind::String(text.into()) });
        }
        let mut cursor = Cursor::new(text, self.file)?;
        cursor.json_string = Some(span);
        cursor.usage = self.usage;
        // Generators also write an address as `"${a.b}"`, and `ignore_changes` once took `"*"`.
        let is_template = strings == Strings::Templates || text.starts_with("${") || text == "*";
        let expr = if is_template { cursor.bare_template() } else { cursor.whole_expression() };
        self.usage = cursor.usage;
        expr.map_err(|error| {
            SyntaxError::new(span.start as usize, format!("in this string, {}", error.cause))
        })
    }
}

/// An object's members in order, repeats included.
struct Pairs<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Pairs<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Pairs(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Pairs<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
