//! What a resource's `lifecycle` block says about the fate of its objects.

use super::Definition;
use crate::base::address::Quoted;
use crate::lang::syntax::{self, Expr, ExprKind, StepKind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lifecycle {
    /// The keys of each path in `ignore_changes`, without list indexes. No keys stand for `all`.
    pub ignored: Vec<Vec<String>>,
    /// With `destroy = false`, an object is forgotten where it would be destroyed.
    pub forgets: bool,
    /// What `replace_triggered_by` names.
    pub triggers: Vec<Trigger>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    /// In the same module, with its key if that is a constant.
    pub resource: String,
    /// The key is `count.index` or `each.key`.
    pub has_same_key: bool,
    pub attribute: Option<String>,
}

impl Trigger {
    /// Nothing if the key is computed in another way.
    fn of(entry: &Expr) -> Option<Self> {
        let reference = super::references_in(entry).into_iter().next()?;
        let mut trigger =
            Self { resource: reference.address, has_same_key: false, attribute: None };
        for step in reference.rest {
            match &step.kind {
                StepKind::Attribute(name) => {
                    return Some(Self { attribute: Some(name.to_string()), ..trigger });
                }
                StepKind::Index(key) => match &key.bare().kind {
                    ExprKind::Number(index) => trigger.resource += &format!("[{index}]"),
                    ExprKind::String(name) => trigger.resource += &format!("[{}]", Quoted(name)),
                    _ if ["count.index", "each.key"].contains(&&*keys(key)?.join(".")) => {
                        trigger.has_same_key = true
                    }
                    _ => return None,
                },
                _ => return None,
            }
        }
        Some(trigger)
    }
}

impl Lifecycle {
    pub fn of(resource: &Definition) -> Self {
        let setting =
            |name| resource.body.blocks_named("lifecycle").find_map(|block| block.body.get(name));
        let ignored = match setting("ignore_changes").map(|ignored| &ignored.kind) {
            None => Vec::new(),
            Some(ExprKind::Tuple(paths)) => paths.iter().filter_map(keys).collect(),
            Some(_) => vec![Vec::new()],
        };
        let is_false = |flag: &Expr| {
            matches!(flag.bare().kind, ExprKind::Bool(false)) || flag.as_str() == Some("false")
        };
        let triggers = match setting("replace_triggered_by").map(|triggers| &triggers.kind) {
            Some(ExprKind::Tuple(entries)) => entries.iter().filter_map(Trigger::of).collect(),
            _ => Vec::new(),
        };
        Self { ignored, forgets: setting("destroy").is_some_and(is_false), triggers }
    }

    /// Whether an edit to the value at these keys leaves the object as it is.
    pub fn ignores<'a>(&self, keys: impl Iterator<Item = &'a str> + Clone) -> bool {
        let covers =
            |path: &Vec<String>| keys.clone().take(path.len()).eq(path.iter().map(String::as_str));
        self.ignored.iter().any(covers)
    }

    /// Whether an argument, or a part of it, may differ from the code.
    pub fn loosens(&self, argument: &str) -> bool {
        self.ignored.iter().any(|path| path.first().is_none_or(|first| first == argument))
    }
}

/// Old code quotes each path, and writes `"*"` for all.
fn keys(path: &Expr) -> Option<Vec<String>> {
    match &path.bare().kind {
        ExprKind::String(text) if text == "*" => Some(Vec::new()),
        ExprKind::String(text) => keys(&syntax::parse_expression(text).ok()?),
        ExprKind::Variable(name) => Some(vec![name.to_string()]),
        ExprKind::Access(access) => {
            let steps = access.steps.iter().filter_map(|step| match &step.kind {
                StepKind::Attribute(name) => Some(name.to_string()),
                StepKind::Index(key) => key.as_str().map(str::to_owned),
                _ => None,
            });
            Some(keys(&access.base)?.into_iter().chain(steps).collect())
        }
        _ => None,
    }
}
