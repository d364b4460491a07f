//! Files in Terraform's native syntax.

use hcl_edit::Span as _;
use hcl_edit::structure::{Block, Body, Structure};

use super::lower::Lowering;
use super::{Attribute, Definition, Expr, ExprKind, Kind, Parsed, SyntaxError, prepare};
use crate::report::words::quoted;

pub fn parse(source: &str, file: usize) -> Result<Parsed, SyntaxError> {
    let prepared = prepare::body(source)?;
    let body =
        hcl_edit::parser::parse_body(&prepared.text).map_err(|it| syntax_error(source, &it))?;
    let lowering = &mut Lowering::new(source, file);
    let mut definitions = Vec::new();
    for block in body.blocks() {
        if block.ident.as_str() == "locals" {
            for local in block.body.attributes() {
                let value = lowering.expression(&local.value);
                definitions.push(Definition::local(
                    &local.key,
                    lowering.span(local.key.span()),
                    value,
                ));
            }
        } else if block.ident.as_str() == "check" {
            definitions.extend(
                block.body.get_blocks("data").filter_map(|data| definition(data, lowering)),
            );
        }
        definitions.extend(definition(block, lowering));
    }
    Ok(Parsed { definitions, ignores: prepared.ignores })
}

fn definition(block: &Block, lowering: &mut Lowering<'_>) -> Option<Definition> {
    let labels: Vec<&str> = block.labels.iter().map(|label| label.as_str()).collect();
    let kind = Kind::of_block(&block.ident)?;
    let attributes = attributes(&block.body, lowering, kind == Kind::Check);
    Some(Definition::block(kind, &labels, lowering.span(block.ident.span()), attributes))
}

/// A `check` block's data source is a definition of its own, so `without_data` leaves it out.
fn attributes(body: &Body, lowering: &mut Lowering<'_>, without_data: bool) -> Vec<Attribute> {
    let attribute = |structure: &Structure| match structure {
        Structure::Attribute(it) => {
            Some(Attribute { name: it.key.as_str().into(), value: lowering.expression(&it.value) })
        }
        Structure::Block(block) if without_data && block.ident.as_str() == "data" => None,
        Structure::Block(block) => Some(nested_block(block, lowering)),
    };
    body.iter().filter_map(attribute).collect()
}

fn nested_block(block: &Block, lowering: &mut Lowering<'_>) -> Attribute {
    let span = lowering.span(block.span());
    let object = |body: &Body, lowering: &mut Lowering<'_>| {
        let item = |it: Attribute| (Expr { span, kind: ExprKind::String(it.name) }, it.value);
        Expr {
            span,
            kind: ExprKind::Object(
                attributes(body, lowering, false).into_iter().map(item).collect(),
            ),
        }
    };
    if let ("dynamic", [label]) = (block.ident.as_str(), &block.labels[..])
        && let Some(for_each) = block.body.get_attribute("for_each")
        && let Some(content) = block.body.get_blocks("content").next()
    {
        let iterator = block.body.get_attribute("iterator").and_then(|it| it.value.as_variable());
        let iterator = iterator.map_or(label.as_str(), |name| name.as_str());
        let collection = lowering.expression(&for_each.value);
        let value =
            lowering.dynamic(span, iterator, collection, |inner| object(&content.body, inner));
        return Attribute { name: label.as_str().into(), value };
    }
    Attribute { name: block.ident.as_str().into(), value: object(&block.body, lowering) }
}

/// hcl-edit's list of what it expected would describe the prepared text, so it is left out.
pub fn syntax_error(source: &str, error: &hcl_edit::parser::Error) -> SyntaxError {
    let offset = source.floor_char_boundary(error.location().offset());
    let cause = if error.message().contains("depth") || error.message().contains("chained") {
        "this nests more than 64 levels or 128 operators deep, which is guard's limit".to_owned()
    } else if error.message().contains("redefined") {
        "this argument is already set".to_owned()
    } else {
        match source[offset..].chars().find(|c| !matches!(c, ' ' | '\t' | '\r')) {
            None => "syntax error at the end of the file".to_owned(),
            Some('\n') => "syntax error at the end of the line".to_owned(),
            Some(c) => format!("syntax error at {}", quoted(&c.to_string())),
        }
    };
    SyntaxError { offset, cause }
}
