//! `.guard.toml`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::anyhow;
use serde::Deserialize;

use super::approval::Approval;
use super::filter::Severities;
use crate::base::address::Address;
use crate::base::words::{quoted, visible};
use crate::rules::loosened_settings::Loosening;

pub const FILE: &str = ".guard.toml";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub protect: Vec<String>,
    pub ignore: Vec<String>,
    pub exclude: Vec<String>,
    pub var_files: Option<Vec<String>>,
    pub disposable: Vec<String>,
    pub max_destroy: Option<usize>,
    pub allow: Vec<String>,
    pub approve: Vec<String>,
    #[serde(rename = "approval")]
    pub approvals: Vec<Approval>,
    rules: BTreeMap<String, String>,
    #[serde(skip)]
    pub severities: Severities,
}

impl Settings {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut settings: Self = parsed(text)?;
        let known = crate::rules::with_settings();
        for (name, level) in &settings.rules {
            settings.severities.set(name, level, &known).map_err(anyhow::Error::msg)?;
        }
        // With a stray space, a pattern would match nothing, in silence.
        for entry in [&mut settings.protect, &mut settings.ignore, &mut settings.disposable]
            .into_iter()
            .flatten()
        {
            *entry = entry.trim().to_owned();
        }
        for entry in &mut settings.allow {
            *entry = lasting_approval(entry)?.to_string();
        }
        Ok(settings)
    }

    /// These with the settings of a folder further down. Approvals stay with their own file.
    pub fn joined(mut self, nearer: &Self) -> Self {
        self.protect.extend_from_slice(&nearer.protect);
        self.ignore.extend_from_slice(&nearer.ignore);
        self.exclude.extend_from_slice(&nearer.exclude);
        self.disposable.extend_from_slice(&nearer.disposable);
        if let Some(patterns) = &nearer.var_files {
            self.var_files.get_or_insert_default().extend_from_slice(patterns);
        }
        self.max_destroy = nearer.max_destroy.or(self.max_destroy);
        self.severities.0.extend(&nearer.severities.0);
        self
    }

    /// How these let more pass than the `old` ones did, other than by approvals.
    pub fn loosenings(&self, old: &Self) -> Vec<Loosening> {
        let only_in = |ours: &[String], theirs: &[String]| {
            let mut seen = BTreeSet::from_iter(theirs);
            Vec::from_iter(ours.iter().filter(|entry| seen.insert(entry)).cloned())
        };
        let mut all = Vec::new();
        for (key, new, old) in [
            ("ignore", &self.ignore, &old.ignore),
            ("exclude", &self.exclude, &old.exclude),
            ("disposable", &self.disposable, &old.disposable),
        ] {
            all.extend(only_in(new, old).into_iter().map(|entry| Loosening::Gains(key, entry)));
        }
        let [new_files, old_files] =
            [self, old].map(|settings| settings.var_files.clone().unwrap_or_default());
        for (key, new, old) in
            [("protect", &self.protect, &old.protect), ("var_files", &new_files, &old_files)]
        {
            all.extend(only_in(old, new).into_iter().map(|entry| Loosening::Loses(key, entry)));
        }
        for rule in crate::rules::with_settings() {
            let [new, old] = [self, old].map(|settings| settings.severities.level(rule));
            all.extend((new.0 < old.0).then_some(Loosening::Lowers(rule.name, new.1)));
        }
        all.extend(
            old.max_destroy
                .filter(|&limit| self.max_destroy.is_none_or(|new| new > limit))
                .map(|_| Loosening::RaisesLimit),
        );
        all
    }
}

pub(super) fn parsed<T: serde::de::DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        anyhow!(
            "line {line}: {}",
            visible(&error.message().replace("expected usize", "expected a whole number"))
        )
    })
}

fn lasting_approval(text: &str) -> anyhow::Result<Address> {
    let address: Address =
        text.parse().map_err(|_| anyhow!("{} in allow is not an address", quoted(text)))?;
    anyhow::ensure!(
        !address.has_index(),
        "{address} in allow has a numeric index, which may mean another object next week; write an [[approval]] with its name instead"
    );
    Ok(address)
}
