//! `.guard.toml`, which `lint`, `check` and `protect` share.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use serde::Deserialize;

use crate::base::address::Address;
use crate::base::words::{quoted, visible};
use crate::judge::fingerprint::Approved;
use crate::judge::rule::Severities;
use crate::judge::{changes, lint};

pub const FILE: &str = ".guard.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    protect: Vec<String>,
    allow: Vec<String>,
    approve: Vec<String>,
    max_destroy: Option<usize>,
    ignore: Vec<String>,
    exclude: Vec<String>,
    rules: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Config {
    pub protect: Vec<String>,
    pub allow: Vec<Address>,
    pub approve: Approved,
    pub max_destroy: Option<usize>,
    pub ignore: Vec<String>,
    pub exclude: Vec<String>,
    pub severities: Severities,
}

#[derive(clap::Args)]
#[group(id = "settings")]
pub struct Argument {
    /// The settings to use in place of the nearest .guard.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Argument {
    /// The nearest file at or above `folder` within its repository, else the working directory's.
    pub fn file_for(&self, folder: &Path) -> Option<PathBuf> {
        let nearest = |folder: &Path| {
            let folder = fs::canonicalize(folder).ok()?;
            // A link that leads nowhere counts, so that it fails to load and is not passed over.
            let has_file = |folder: &Path| folder.join(FILE).symlink_metadata().is_ok();
            let last =
                folder.ancestors().find(|above| has_file(above) || above.join(".git").exists())?;
            has_file(last).then(|| last.join(FILE))
        };
        self.config.clone().or_else(|| nearest(folder)).or_else(|| nearest(Path::new(".")))
    }
}

impl Config {
    pub fn load(file: Option<&Path>) -> anyhow::Result<Self> {
        let Some(file) = file else { return Ok(Self::default()) };
        anyhow::ensure!(
            file.exists() || !file.is_symlink(),
            "{}: this is a link to a file that does not exist",
            visible(&file.to_string_lossy())
        );
        let read = || Self::parse(&encoding_rs::UTF_8.decode(&fs::read(file)?).0);
        read().with_context(|| visible(&file.to_string_lossy()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let written: Written = toml::from_str(text).map_err(|error| {
            let line = text
                .bytes()
                .take(error.span().map_or(0, |span| span.start))
                .filter(|&byte| byte == b'\n')
                .count()
                + 1;
            anyhow!("line {line}: {}", visible(error.message()))
        })?;
        let known =
            [lint::rules(), changes::RULES.to_vec(), crate::judge::blocks::RULES.to_vec()].concat();
        let mut severities = Severities::default();
        for (name, level) in &written.rules {
            severities.set(name, level, &known).map_err(anyhow::Error::msg)?;
        }
        Ok(Self {
            allow: written
                .allow
                .iter()
                .map(|entry| lasting_approval(entry))
                .collect::<Result<_, _>>()?,
            approve: Approved::new(&written.approve),
            ignore: written.ignore,
            exclude: written.exclude,
            protect: written.protect,
            max_destroy: written.max_destroy,
            severities,
        })
    }
}

fn lasting_approval(text: &str) -> anyhow::Result<Address> {
    let address: Address =
        text.parse().map_err(|_| anyhow!("{} in allow is not an address", quoted(text)))?;
    anyhow::ensure!(
        !address.has_index(),
        "{address} in allow has a numeric index, which may mean another object next week; approve it for one run with --allow"
    );
    Ok(address)
}
