//! `.guard.toml`.

use std::collections::BTreeMap;

use anyhow::anyhow;
use serde::Deserialize;

use super::approval::Approval;
use super::filter::Severities;
use crate::base::address::Address;
use crate::base::words::{quoted, visible};

pub const FILE: &str = ".guard.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub protect: Vec<String>,
    pub ignore: Vec<String>,
    pub exclude: Vec<String>,
    pub var_files: Option<Vec<String>>,
    pub max_destroy: Option<usize>,
    pub allow: Vec<String>,
    pub approve: Vec<String>,
    #[serde(rename = "approval")]
    pub approvals: Vec<Approval>,
    pub(super) rules: BTreeMap<String, String>,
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
        for entry in &mut settings.allow {
            *entry = lasting_approval(entry)?.to_string();
        }
        Ok(settings)
    }
}

pub(super) fn parsed<T: serde::de::DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("line {line}: {}", visible(error.message()))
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
