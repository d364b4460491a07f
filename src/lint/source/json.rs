//! Files in Terraform's JSON syntax. Raw values point into the source, which gives their spans.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lower::Lowering;
use super::{
    Attribute, Definition, Expr, ExprKind, IgnoreComment, Kind, Parsed, Span, SyntaxError,
    ignore_directive, native, prepare,
};

const MAX_DEPTH: usize = 64;
const COMMENT: &str = "//";

type Result<T> = std::result::Result<T, SyntaxError>;

pub fn parse(source: &str, file: usize) -> Result<Parsed> {
    let root: &RawValue = serde_json::from_str(source).map_err(|error| {
        let line_start: usize =
            source.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        SyntaxError {
            offset: line_start + error.column().saturating_sub(1),
            cause: "syntax error in JSON".to_owned(),
        }
    })?;
    let mut reader =
        Reader { source, file, parsed: Parsed { definitions: Vec::new(), ignores: Vec::new() } };
    for Member { name, key, value } in reader.members(root)? {
        if name == "locals" {
            for local in reader.members(value)? {
                let value = reader.expression(local.value, Strings::Templates, 0)?;
                reader.parsed.definitions.push(Definition::local(
                    &local.name,
                    reader.span(local.key),
                    value,
                ));
            }
        } else if let Some(kind) = Kind::of_block(&name) {
            reader.block(kind, &[], key, value)?;
        }
    }
    Ok(reader.parsed)
}

struct Reader<'a> {
    source: &'a str,
    file: usize,
    parsed: Parsed,
}

struct Member<'a> {
    name: String,
    key: &'a RawValue,
    value: &'a RawValue,
}

impl<'a> Reader<'a> {
    fn span(&self, raw: &RawValue) -> Span {
        let start = raw.get().as_ptr().addr() - self.source.as_ptr().addr();
        Span { file: self.file, start, end: start + raw.get().len() }
    }

    fn read<T: Deserialize<'a>>(&self, raw: &'a RawValue, wanted: &str) -> Result<T> {
        let error = |_| SyntaxError {
            offset: self.span(raw).start,
            cause: format!("this must be {wanted}"),
        };
        serde_json::from_str(raw.get()).map_err(error)
    }

    /// The members of an object, or of an array of objects, which means the same for blocks.
    fn members(&mut self, raw: &'a RawValue) -> Result<Vec<Member<'a>>> {
        let objects: Vec<&RawValue> = match raw.get().as_bytes() {
            [b'[', ..] => self.read(raw, "an array")?,
            b"null" => Vec::new(),
            _ => vec![raw],
        };
        let mut members = Vec::new();
        for object in objects {
            for (key, value) in self.read::<Pairs<'a>>(object, "an object")?.0 {
                let name: String = self.read(key, "a valid string")?;
                if name != COMMENT {
                    members.push(Member { name, key, value });
                } else if let Some(text) =
                    self.read::<String>(value, "").ok().as_deref().and_then(ignore_directive)
                {
                    let (whole, text) = (self.span(object), text.to_owned());
                    self.parsed.ignores.push(IgnoreComment {
                        offset: self.span(value).start,
                        text,
                        covers: whole.start..whole.end,
                    });
                }
            }
        }
        Ok(members)
    }

    fn block(
        &mut self,
        kind: Kind,
        labels: &[&str],
        key: &'a RawValue,
        value: &'a RawValue,
    ) -> Result<()> {
        let members = self.members(value)?;
        if labels.len() < kind.labels() {
            return members.iter().try_for_each(|it| {
                self.block(kind, &[labels, &[&it.name]].concat(), it.key, it.value)
            });
        }
        let mut attributes = Vec::new();
        for member in members {
            let strings = match (kind, &*member.name) {
                (Kind::Variable, "type") => Strings::Expressions,
                (Kind::Variable, _) | (Kind::Output, "description") => Strings::Literal,
                _ => Strings::Templates,
            };
            let value = self.expression(member.value, strings, 0)?;
            attributes.push(Attribute { name: member.name.into(), value });
        }
        self.parsed.definitions.push(Definition::block(kind, labels, self.span(key), attributes));
        Ok(())
    }

    fn expression(&mut self, raw: &'a RawValue, strings: Strings, depth: usize) -> Result<Expr> {
        let span = self.span(raw);
        if depth > MAX_DEPTH {
            return Err(SyntaxError {
                offset: span.start,
                cause: format!(
                    "this nests more than {MAX_DEPTH} levels deep, which is guard's limit"
                ),
            });
        }
        let kind = match raw.get().as_bytes().first() {
            Some(b'"') => {
                return string(&self.read::<String>(raw, "a valid string")?, span, strings);
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = self.read(raw, "an array")?;
                ExprKind::Tuple(
                    items
                        .into_iter()
                        .map(|it| self.expression(it, strings, depth + 1))
                        .collect::<Result<_>>()?,
                )
            }
            Some(b'{') => {
                let members = self.members(raw)?;
                let item = |it: Member<'a>| {
                    Ok((
                        string(&it.name, self.span(it.key), strings)?,
                        self.expression(it.value, strings, depth + 1)?,
                    ))
                };
                ExprKind::Object(members.into_iter().map(item).collect::<Result<_>>()?)
            }
            Some(b't' | b'f') => ExprKind::Bool(raw.get() == "true"),
            _ => raw.get().parse().map_or(ExprKind::Null, ExprKind::Number),
        };
        Ok(Expr { span, kind })
    }
}

/// How Terraform reads the strings of a value.
#[derive(Clone, Copy)]
enum Strings {
    Templates,
    Literal,
    /// A type constraint, written with no `${}` around it.
    Expressions,
}

fn string(text: &str, span: Span, strings: Strings) -> Result<Expr> {
    match strings {
        Strings::Expressions => template(&format!("${{{text}}}"), span),
        Strings::Templates if text.contains("${") || text.contains("%{") => template(text, span),
        _ => Ok(Expr { span, kind: ExprKind::String(text.into()) }),
    }
}

fn template(text: &str, span: Span) -> Result<Expr> {
    let parse = || {
        let prepared = prepare::template(text)?;
        hcl_edit::parser::parse_template(&prepared.text)
            .map_err(|it| native::syntax_error(text, &it))
    };
    let parsed = parse().map_err(|error| SyntaxError {
        offset: span.start,
        cause: format!("in this string, {}", error.cause),
    })?;
    Ok(Lowering::of_string(text, span).template(span, parsed.iter()))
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

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
