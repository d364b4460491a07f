//! The provider block, and the arguments that guards share with it.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::words::quoted;
use crate::finding::Finding;
use crate::plugin::{Attribute, Diagnostic, Object, Schema, Type, Value};
use crate::policy::list::{Audit, List, Naming, Used};
use crate::policy::{self, Decision, Reported, Unit};
use crate::run::look_ahead::is_within_look_ahead;

#[derive(Clone, Default)]
pub struct Settings {
    pub mode: Mode,
    pub allow_destroy: Vec<String>,
    /// `allow_destroy` and `approve`, which all guards of a plan share.
    lists: Vec<Arc<List>>,
    /// By the guards that are planned so far. A name must not approve objects of two types.
    used: Arc<Mutex<Used>>,
    pub has_fingerprints: bool,
    /// Some entry is unknown, so a refusal may yet turn into a pass.
    pub allow_destroy_pending: bool,
    pub approve_pending: bool,
    /// Whether this plan has already explained at length why a guard may not go.
    pub removal_explained: Arc<AtomicBool>,
}

/// From strict to loose.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    #[default]
    Enforce,
    Warn,
    Silent,
}

pub fn schema() -> Schema {
    Schema {
        description: "Fails a plan that would destroy or relabel objects by accident.",
        attributes: vec![
            Attribute::optional(
                "mode",
                Type::String,
                "Loosens every guard to `\"warn\"` or `\"silent\"`, for a roll-out or a test \
                 file. It never tightens one.",
            ),
            Attribute::optional(
                "allow_destroy",
                Type::list(Type::String),
                "Objects that any guard may lose, each by id or name. With it, a \
                 module's caller approves a loss without editing the module.",
            ),
            Attribute::optional(
                "approve",
                Type::list(Type::String),
                "The fingerprints of findings to accept. Each error prints its own.",
            ),
        ],
    }
}

impl Settings {
    pub fn read(config: &Object) -> Result<Self, Diagnostic> {
        let [allow_destroy, approve] =
            ["allow_destroy", "approve"].map(|name| known_strings(config.get(name)));
        Ok(Self {
            // The real plan's guards will speak.
            mode: Mode::read(config)?.max(if is_within_look_ahead() {
                Mode::Silent
            } else {
                Mode::Enforce
            }),
            has_fingerprints: !approve.is_empty(),
            lists: vec![
                List::new(Naming::Name, Audit::None, allow_destroy.clone()),
                List::new(Naming::Fingerprint, Audit::None, approve),
            ],
            allow_destroy,
            allow_destroy_pending: !config.get("allow_destroy").is_wholly_known(),
            approve_pending: !config.get("approve").is_wholly_known(),
            used: Arc::default(),
            removal_explained: Arc::default(),
        })
    }

    /// `judge` gets a unit with the provider block's approvals.
    pub fn decide(&self, judge: impl FnOnce(&mut Unit)) -> Vec<Reported> {
        let mut shared = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unit = Unit { used: std::mem::take(&mut shared), ..Unit::default() };
        unit.policy.lists.clone_from(&self.lists);
        judge(&mut unit);
        let Decision { findings, mut used, .. } = policy::decide([unit]);
        used.entries.retain(|(naming, _), _| *naming == Naming::Name);
        *shared = used;
        findings
    }

    pub fn unapproved(&self, findings: impl IntoIterator<Item = Finding>) -> Vec<Reported> {
        self.decide(|unit| {
            unit.admit(findings);
        })
    }

    /// The looser of the provider's mode and the guard's own.
    pub fn mode_of(&self, guard: &Object) -> Result<Mode, Diagnostic> {
        Ok(self.mode.max(Mode::read(guard)?))
    }
}

impl Mode {
    pub fn attribute() -> Attribute {
        Attribute::optional(
            "mode",
            Type::String,
            "`\"enforce\"` (the default) fails the plan, `\"warn\"` warns, and `\"silent\"` only \
             sets the outputs.",
        )
    }

    /// An unknown mode counts as absent.
    pub fn read(config: &Object) -> Result<Self, Diagnostic> {
        Self::named(config.get("mode").as_str())
    }

    pub fn named(name: Option<&str>) -> Result<Self, Diagnostic> {
        match name {
            None | Some("enforce") => Ok(Self::Enforce),
            Some("warn") => Ok(Self::Warn),
            Some("silent") => Ok(Self::Silent),
            Some(other) => Err(Diagnostic::invalid(
                "mode",
                format!(
                    "There is no mode {}. Write \"enforce\", \"warn\" or \"silent\".",
                    quoted(other)
                ),
            )),
        }
    }
}

/// The elements of a list that are neither unknown nor null.
pub fn known_strings(list: &Value) -> Vec<String> {
    list.elements().unwrap_or_default().iter().filter_map(Value::to_text).collect()
}

/// A count, or nothing while it is null or unknown.
pub fn whole_number(config: &Object, name: &'static str) -> Result<Option<usize>, Diagnostic> {
    let Some(digits) = config.get(name).to_text() else { return Ok(None) };
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        Ok(Some(digits.parse().unwrap_or(usize::MAX)))
    } else {
        Err(Diagnostic::invalid(
            name,
            format!("{name} is {digits}. Write a whole number, 0 or more."),
        ))
    }
}
