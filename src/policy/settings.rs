//! `.guard.toml`.

use std::collections::BTreeMap;

use crate::lang::edit::splice::line_end;
use anyhow::anyhow;
use jiff::civil::Date;
use serde::Deserialize;
use toml::Spanned;

use super::approval::Approval;
use crate::base::address::Address;
use crate::base::words::{quoted, visible};
use crate::judge::options::Severities;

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
    rules: BTreeMap<String, String>,
    #[serde(skip)]
    pub severities: Severities,
}

impl Settings {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut settings: Self = parsed(text)?;
        let known = crate::judge::rules_with_settings();
        for (name, level) in &settings.rules {
            settings.severities.set(name, level, &known).map_err(anyhow::Error::msg)?;
        }
        for entry in &mut settings.allow {
            *entry = lasting_approval(entry)?.to_string();
        }
        Ok(settings)
    }
}

/// The provider reads nothing else, so the rest of the file cannot fail a plan.
pub fn approvals_in(text: &str) -> anyhow::Result<Vec<Approval>> {
    #[derive(Deserialize)]
    struct Only {
        #[serde(default)]
        approval: Vec<Approval>,
    }
    Ok(parsed::<Only>(text)?.approval)
}

fn parsed<T: serde::de::DeserializeOwned>(text: &str) -> anyhow::Result<T> {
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

/// The text without the `[[approval]]` tables that ended before `today`.
pub fn without_expired(text: &str, today: Date) -> Option<String> {
    #[derive(Deserialize)]
    struct Places {
        approval: Vec<Spanned<BTreeMap<String, Spanned<toml::Value>>>>,
    }
    let tables = parsed::<Places>(text).ok()?.approval.into_iter().zip(approvals_in(text).ok()?);
    let mut kept = text.to_owned();
    for (table, _) in tables.filter(|(_, approval)| approval.until < today).rev() {
        let start = Some(table.span().start).filter(|&start| text[start..].starts_with("[["))?;
        let last = table.get_ref().values().map(|value| value.span().end).max()?;
        let rest = kept[last..]
            .split_once('\n')
            .map_or("", |(_, rest)| rest.trim_start_matches(['\r', '\n']));
        kept = match (rest, &kept[..start]) {
            ("", before) => {
                format!("{}{}", before.trim_end(), line_end(text, start)).trim_start().to_owned()
            }
            (_, before) => format!("{before}{rest}"),
        };
    }
    Some(kept)
}
