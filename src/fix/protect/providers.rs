//! guard's entry in `required_providers`, which each module with a guard needs.

use super::modules;
use crate::base::address::Quoted;
use crate::base::failure::Failure;
use crate::lang::edit::insert;
use crate::lang::edit::splice::Edit;
use crate::lang::load::{Configuration, Kind, Module};
use crate::lang::syntax::{Block, Expr, ExprKind};

pub const DEFAULT_SOURCE: &str = "terraform.local/local/guard";

pub enum Requirement {
    Met,
    /// The module has no `required_providers`, and can take this block.
    Block(String),
    /// For the module's file with this number.
    Edit(u32, Edit),
}

fn blocks(module: &Module) -> impl Iterator<Item = &Block> {
    let settings = module.all(Kind::Terraform);
    settings.flat_map(|settings| settings.body.blocks_named("required_providers"))
}

fn entry(module: &Module) -> Option<&Expr> {
    blocks(module).filter_map(|providers| providers.body.get("guard")).last()
}

pub fn requires_guard(module: &Module) -> bool {
    entry(module).is_some()
}

/// The source to write. Two in one configuration would be two providers, so the code's own stands.
pub fn source<'a>(code: &'a Configuration, wanted: Option<&'a str>) -> Result<&'a str, Failure> {
    match (present_source(code), wanted) {
        (Some(present), Some(wanted)) if present.to_lowercase() != wanted => {
            let cause = format!(
                "the code already takes guard from {}. To move it, change that source in each \
                 module and run `terraform state replace-provider`.",
                Quoted(present)
            );
            Err(Failure::of("--source", cause))
        }
        (present, _) => Ok(present.or(wanted).unwrap_or(DEFAULT_SOURCE)),
    }
}

/// The source that the top module names, or else one of the user's other modules.
fn present_source(configuration: &Configuration) -> Option<&str> {
    let own = modules::places(configuration).into_iter().filter(|place| !place.node.is_downloaded);
    own.filter_map(|place| entry(&place.node.module)).find_map(|entry| {
        let ExprKind::Object(fields) = &entry.kind else { return None };
        fields.iter().find(|(key, _)| key.as_str() == Some("source"))?.1.as_str()
    })
}

pub fn one_line_entry(source: &str) -> String {
    format!("guard = {{ source = {} }}", Quoted(source))
}

pub fn requirement(module: &Module, source: &str) -> Result<Requirement, String> {
    if requires_guard(module) {
        return Ok(Requirement::Met);
    }
    // An entry of several lines takes no part in the alignment of its neighbours.
    let lines = ["guard = {".to_owned(), format!("  source = {}", Quoted(source)), "}".to_owned()];
    // An override file is often not committed.
    let mut existing = blocks(module).filter_map(|block| Some((block, module.file(block.span)?)));
    let Some((block, file)) = existing.find(|(_, file)| !file.is_override()) else {
        let entry: String = lines.iter().map(|line| insert::indented("  ", line)).collect();
        let block = format!("terraform {{\n  required_providers {{\n{entry}  }}\n}}\n");
        return Ok(Requirement::Block(block));
    };
    let head = block.keyword.span.range().end;
    match insert::lines(&file.text, block.span, head, &lines).filter(|_| !file.is_json()) {
        Some(edit) => Ok(Requirement::Edit(block.span.file, edit)),
        None => Err(format!(
            "{}: guard does not edit JSON. Add \"guard\": {{ \"source\": {} }} to its \
             required_providers, and run protect again.",
            file.name,
            Quoted(source)
        )),
    }
}
