//! A call's `source` and `version`, which newer CLIs compute from locals and variables.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Callee, Configuration, Definition, Kind, Module, Node, Source};
use crate::base::failure::Failure;
use crate::lang::syntax::{Expr, ExprKind, TemplatePart};

/// How many expressions may make up a plain text.
const LONGEST_CONSTANT: usize = 100;

/// A `source` or a `version` that takes an evaluation.
pub struct Computed<'a> {
    /// From the root module on, each module and the name of its call. The last call holds `expr`.
    pub calls: &'a [(Arc<Module>, String)],
    pub is_version: bool,
    pub expr: &'a Expr,
    /// The configuration that is being loaded, as yet without its calls.
    pub(super) alone: &'a Configuration,
}

/// Gives the text, or nothing if that is unknown.
pub type Resolver<'a> = &'a mut dyn FnMut(&Computed<'_>) -> Result<Option<String>, Failure>;

impl Computed<'_> {
    /// Only the calls that lead to the last module are loaded in it.
    pub fn configuration(&self) -> Configuration {
        let outermost = self.calls.iter().rev().fold(None, |inner, (module, name)| {
            let calls = inner.map(|inner| (name.clone(), Callee::Loaded(inner)));
            Some(Arc::new(Node {
                calls: calls.into_iter().collect(),
                ..Node::alone(module.clone())
            }))
        });
        let root = outermost.unwrap_or_else(|| self.alone.root.clone());
        Configuration { root, files: self.alone.files.clone(), ..*self.alone }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().map(|(_, name)| name.as_str())
    }

    /// What it came to in a configuration that has the same calls.
    pub(super) fn as_in(&self, earlier: &Configuration) -> Option<String> {
        let ((_, name), outer) = self.calls.split_last()?;
        let node = outer
            .iter()
            .try_fold(&*earlier.root, |node, (_, call)| node.calls.get(call)?.node())?;
        let source = node.sources.get(name)?;
        if self.is_version { source.version.clone() } else { source.address.clone() }
    }
}

impl Source {
    /// As far as it is known with no evaluation.
    pub fn plain(call: &Definition, module: &Module) -> Self {
        let text =
            |name| call.get(name).map_or(Some(String::new()), |expr| plain_text(expr, module));
        Self { address: text("source"), version: text("version") }
    }
}

impl Node {
    pub(super) fn alone(module: Arc<Module>) -> Self {
        Self { module, calls: BTreeMap::new(), sources: BTreeMap::new(), is_downloaded: false }
    }
}

/// Text and local values, which are the same whoever calls the module. Null is the empty text.
pub fn plain_text(expr: &Expr, module: &Module) -> Option<String> {
    match expr.bare().kind {
        ExprKind::Null => Some(String::new()),
        _ => constant(expr, module, &mut { LONGEST_CONSTANT }),
    }
}

fn constant(expr: &Expr, module: &Module, budget: &mut usize) -> Option<String> {
    *budget = budget.checked_sub(1)?;
    match &expr.bare().kind {
        ExprKind::String(text) | ExprKind::Number(text) => Some(text.to_string()),
        ExprKind::Template(parts) => (parts.iter())
            .map(|part| match part {
                TemplatePart::Text(text) => Some(text.to_string()),
                TemplatePart::Interpolation(inner) => constant(inner, module, budget),
                _ => None,
            })
            .collect(),
        ExprKind::Access(_) => {
            let reference = super::references_in(expr).into_iter().next()?;
            let local = module.definition(&reference.address)?;
            let is_whole = reference.rest.is_empty() && std::ptr::eq(reference.whole, expr.bare());
            constant(
                local.get("value").filter(|_| is_whole && local.kind == Kind::Local)?,
                module,
                budget,
            )
        }
        _ => None,
    }
}
