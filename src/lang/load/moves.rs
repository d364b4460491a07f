//! Reads `moved` and `removed` blocks.

use super::{Dialect, Moved, Removed};
use crate::base::address::{Address, Move, Quoted};
use crate::lang::syntax::{self, Block, Expr, ExprKind, StepKind};

pub fn moved(block: &Block) -> Result<Moved, String> {
    let addresses = Move { from: argument(block, "from")?, to: argument(block, "to")? };
    Ok(Moved { addresses, span: block.span })
}

pub fn removed(block: &Block, dialect: Dialect) -> Result<Removed, String> {
    let mut lifecycles = block.body.blocks_named("lifecycle");
    let destroy = lifecycles.find_map(|lifecycle| lifecycle.body.get("destroy")).map(Expr::bare);
    let destroys = match destroy.map(|destroy| &destroy.kind) {
        // Unless told otherwise, Terraform destroys and OpenTofu forgets.
        None => dialect == Dialect::Terraform,
        Some(ExprKind::Bool(destroys)) => *destroys,
        Some(ExprKind::String(text)) => text != "false",
        Some(_) => true,
    };
    Ok(Removed { from: argument(block, "from")?, destroys })
}

fn argument(block: &Block, name: &str) -> Result<Address, String> {
    let address = block.body.get(name).and_then(|expr| match expr.as_str() {
        Some(quoted) => address(&syntax::parse_expression(quoted).ok()?),
        None => address(expr),
    });
    let keyword = &block.keyword.text;
    address.ok_or_else(|| {
        format!("this {keyword} block needs `{name}`, the address of a resource or a module call")
    })
}

fn address(expr: &Expr) -> Option<Address> {
    let ExprKind::Access(access) = &expr.bare().kind else { return None };
    let ExprKind::Variable(first) = &access.base.kind else { return None };
    let mut text = first.to_string();
    for step in &access.steps {
        text += &match &step.kind {
            StepKind::Attribute(name) => format!(".{name}"),
            StepKind::LegacyIndex(index) => format!("[{index}]"),
            StepKind::Index(key) => match &key.bare().kind {
                ExprKind::Number(index) => format!("[{index}]"),
                ExprKind::String(name) => format!("[{}]", Quoted(name)),
                _ => return None,
            },
            StepKind::Splat | StepKind::LegacySplat => return None,
        };
    }
    text.strip_prefix("resource.").unwrap_or(&text).parse().ok()
}
