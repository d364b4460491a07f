//! Which provider block serves a block, and what it sets.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::scope::ModuleId;
use super::{Error, Evaluator, Term};
use crate::base::digest::Digest;
use crate::lang::load::{Definition, Kind};
use crate::lang::syntax::{Expr, ExprKind, StepKind};

#[derive(Default, PartialEq)]
pub struct Provider {
    /// Such as `aws.west`, in the module that declares it, or else in the root module.
    pub name: String,
    /// A digest of each value, by a path such as `assume_role.role_arn`.
    pub settings: BTreeMap<String, String>,
}

/// By the names that a block knows them by. A resource has one, and goes by the empty name.
pub type Providers = Vec<(String, Arc<Provider>)>;

impl<'a> Evaluator<'a> {
    /// The module that declares the configuration of this name, and its name there.
    fn resolve_provider(&self, mut module: ModuleId, mut name: String) -> (ModuleId, String) {
        while let Some((call, scope)) = &self.module(module).caller {
            // A block that sets nothing only stands for one that the caller passes.
            let own = self.provider_block(module, &name).map(|block| &block.body);
            if own.is_some_and(|body| {
                !body.blocks.is_empty()
                    || body.attributes.iter().any(|set| is_setting(&set.name.text))
            }) {
                break;
            }
            name = passed(call).find(|(own, _)| *own == name).map_or(name, |(_, outer)| outer);
            module = scope.module.unwrap_or(Self::ROOT);
        }
        (module, name)
    }

    fn provider_block(&self, module: ModuleId, name: &str) -> Option<&'a Definition> {
        self.module(module).node.module.definition(&format!("provider.{name}"))
    }

    /// The name of the configuration that reads a data source.
    pub(super) fn provider_of(&self, module: ModuleId, block: &Definition) -> String {
        self.resolve_provider(module, written(block)).1
    }

    /// A resource's own, or those that a call hands to a module that is not on disk.
    pub(super) fn providers(
        &mut self,
        module: ModuleId,
        block: &Definition,
    ) -> Result<Providers, Error> {
        let node = self.module(module).node;
        let names: Vec<(String, String)> = match block.kind {
            Kind::Resource => vec![(String::new(), written(block))],
            Kind::Module if node.calls.get(block.name()).is_none_or(|to| to.node().is_none()) => {
                let root = self.module(Self::ROOT).node.module.all(Kind::Provider);
                let inherited = root.filter(|provider| provider.get("alias").is_none());
                match block.get("providers") {
                    Some(_) => passed(block).collect(),
                    None => inherited.map(|own| (own.name().into(), own.name().into())).collect(),
                }
            }
            _ => Vec::new(),
        };
        names.into_iter().map(|(own, name)| Ok((own, self.provider(module, name)?))).collect()
    }

    fn provider(&mut self, module: ModuleId, name: String) -> Result<Arc<Provider>, Error> {
        let (module, name) = self.resolve_provider(module, name);
        if let Some(known) = self.module(module).providers.get(&name) {
            return Ok(known.clone());
        }
        let (scope, mut settings) = (self.scope(module), BTreeMap::new());
        let block = self.provider_block(module, &name);
        let mut pending = Vec::from_iter(block.map(|block| (String::new(), &block.body)));
        while let Some((prefix, body)) = pending.pop() {
            let nested = body.blocks.iter();
            pending.extend(nested.map(|block| (format!("{prefix}{}.", block.ty()), &block.body)));
            for set in body.attributes.iter().filter(|set| is_setting(&set.name.text)) {
                let attempt =
                    self.apart(|this| this.attempt(|this| this.expression(&set.value, &scope)))?;
                let text = match attempt.result {
                    Ok(value) if value.is_null() => continue,
                    Ok(value) => {
                        self.budget.read(&value)?;
                        // Any role of one account sees the same objects.
                        let arn = value.as_str().filter(|text| text.starts_with("arn:"));
                        let account = arn.and_then(|arn| arn.split(':').nth(4));
                        account.map_or_else(|| Term::from(&value).shape(), str::to_owned)
                    }
                    Err(_) => self.code_at(set.value.span, &scope)?.to_owned(),
                };
                let digest = Digest::new().with([text]).hex(16);
                settings.insert(format!("{prefix}{}", set.name.text), digest);
            }
        }
        let provider = Arc::new(Provider { name: name.clone(), settings });
        self.module_mut(module).providers.insert(name, provider.clone());
        Ok(provider)
    }
}

fn is_setting(name: &str) -> bool {
    !["alias", "version", "for_each"].contains(&name)
}

fn written(block: &Definition) -> String {
    let implied = block.labels.first().and_then(|label| label.text.split('_').next());
    block.get("provider").map_or(implied.unwrap_or_default().into(), dotted_name)
}

/// A call's `providers`: each name in the module, with the name in its caller.
fn passed(call: &Definition) -> impl Iterator<Item = (String, String)> {
    let entries = match call.get("providers").map(|passed| &passed.kind) {
        Some(ExprKind::Object(entries)) => &entries[..],
        _ => &[],
    };
    entries.iter().map(|(own, outer)| (dotted_name(own), dotted_name(outer)))
}

/// A reference such as `aws.west`, bare or quoted, without its indexes.
fn dotted_name(expr: &Expr) -> String {
    match &expr.bare().kind {
        ExprKind::Variable(name) | ExprKind::String(name) => name.to_string(),
        ExprKind::Access(access) => {
            access.steps.iter().fold(dotted_name(&access.base), |start, step| match &step.kind {
                StepKind::Attribute(name) => format!("{start}.{name}"),
                _ => start,
            })
        }
        _ => String::new(),
    }
}
