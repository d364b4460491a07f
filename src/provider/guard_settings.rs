//! The arguments of `guard_config` that `guard_watch` goes by too.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::settings::{Mode, Settings, known_strings};
use super::snapshots;
use crate::base::pattern::Patterns;
use crate::judge::options::Options;
use crate::plugin::{Diagnostic, Object, Value};
use crate::policy::Policy;
use crate::policy::list::{Audit, List, Naming};

const NAMES: [&str; 4] = ["mode", "allow_destroy", "protect", "ignore"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GuardSettings {
    pub mode: Mode,
    pub allow_destroy: Vec<String>,
    protect: Vec<String>,
    ignore: Vec<String>,
}

impl GuardSettings {
    /// What is unknown is left out.
    pub fn of(guard_config: &Object) -> Result<Self, Diagnostic> {
        let [allow_destroy, protect, ignore] = ["allow_destroy", "protect", "ignore"]
            .map(|name| known_strings(guard_config.get(name)));
        Ok(Self { mode: Mode::read(guard_config)?, allow_destroy, protect, ignore })
    }

    /// The output `settings`, unless a part of it is unknown.
    pub fn output(&self, guard_config: &Object) -> Option<Value> {
        let is_known = NAMES.iter().all(|name| guard_config.get(name).is_wholly_known());
        serde_json::to_string(self).ok().filter(|_| is_known).map(Value::String)
    }

    pub fn passed_to(guard_watch: &Object) -> Result<Self, Diagnostic> {
        let read = guard_watch.get("settings").as_str().map(serde_json::from_str).transpose();
        let settings = read.map_err(|_| {
            Diagnostic::invalid(
                "settings",
                "Set it to the output settings of the resource guard_config.",
            )
        })?;
        Ok(settings.unwrap_or_default())
    }

    pub fn options(&self) -> Result<Options, Diagnostic> {
        let patterns = |name, globs| {
            Patterns::new(globs).map_err(|error| Diagnostic::invalid(name, error.to_string()))
        };
        Ok(Options {
            protect: patterns("protect", &self.protect)?,
            ignore: patterns("ignore", &self.ignore)?,
            ..Options::default()
        })
    }

    /// For a plan of the guard, whose snapshot brings the `[[approval]]` entries.
    pub fn policy(
        &self,
        provider: &Settings,
        guard: &Object,
        audit: Audit,
    ) -> Result<Policy, Diagnostic> {
        let own = List::new(Naming::NameOrKey, audit, self.allow_destroy.clone());
        Ok(Policy {
            options: self.options()?,
            standing: snapshots::standing(guard),
            ..provider.policy(Some(own))
        })
    }

    /// Only the entries of `allow_destroy` that no apply has stored yet.
    pub fn added_approvals(&self, prior: Option<&Object>) -> Policy {
        let stored = prior.into_iter().flat_map(|prior| known_strings(prior.get("allow_destroy")));
        let stored = BTreeSet::from_iter(stored);
        let added = self.allow_destroy.iter().filter(|entry| !stored.contains(*entry)).cloned();
        Policy {
            lists: vec![List::new(Naming::NameOrKey, Audit::None, added)],
            ..Policy::default()
        }
    }

    /// What was stored approved the losses of an earlier plan, so only the provider block speaks.
    pub fn policy_for_removal(&self, provider: &Settings) -> Result<Policy, Diagnostic> {
        Ok(Policy { options: self.options()?, ..provider.policy(None) })
    }
}
