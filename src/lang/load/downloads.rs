//! The folder that a call names: a local one, or one that `init` fetched and listed in `modules.json`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::{Computed, Files, Source, SourceFile};
use crate::base::address::is_local_source;
use crate::base::paths::data_folder;

/// Longer than any path, so that no real key is passed over.
const LONGEST_KEY: usize = 4096;

#[derive(Default, Deserialize)]
struct Manifest {
    #[serde(rename = "Modules")]
    records: Option<Vec<Record>>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    /// The names of the calls that lead to it, with dots between.
    key: String,
    #[serde(default)]
    source: String,
    #[serde(default)]
    version: String,
    /// From the root module.
    dir: String,
}

#[derive(Default)]
pub struct Downloads {
    /// The root module's folder.
    root: PathBuf,
    /// Local modules too, and with their sources as they were recorded.
    all: HashMap<String, Record>,
    by_key: HashMap<String, Record>,
    /// One record for each version.
    by_source: HashMap<String, BTreeMap<String, Record>>,
    /// The keys of the calls that have a download somewhere inside.
    holders: HashSet<String>,
    is_unreadable: bool,
}

/// The folder that a call names.
pub struct CalledFolder {
    pub path: PathBuf,
    /// Its key in `modules.json`, unless its source is local.
    pub download: Option<String>,
}

pub enum NoFolder {
    NoSource,
    /// The argument whose value is not at hand.
    Unknown(&'static str),
    /// Why no download fits.
    NotDownloaded(&'static str),
}

impl Downloads {
    pub fn read(files: &dyn Files, root: &Path) -> Self {
        let path = data_folder(root).join("modules/modules.json");
        let manifest = match files.read(&path) {
            Ok(bytes) => serde_json::from_str(&SourceFile::decode(&path, &bytes).text).ok(),
            Err(error) => (error.kind() == ErrorKind::NotFound).then(Manifest::default),
        };
        let mut downloads =
            Self { root: root.to_owned(), is_unreadable: manifest.is_none(), ..Self::default() };
        for mut record in manifest.and_then(|manifest| manifest.records).unwrap_or_default() {
            downloads.all.insert(record.key.clone(), record.clone());
            if record.key.is_empty() || is_local_source(&record.source) {
                continue;
            }
            let mut inner = record.key.as_str();
            while let Some((outer, _)) = inner.rsplit_once('.')
                && outer.len() <= LONGEST_KEY
            {
                downloads.holders.insert(outer.to_owned());
                inner = outer;
            }
            record.source = comparable(&record.source);
            let versions = downloads.by_source.entry(record.source.clone()).or_default();
            versions.entry(record.version.clone()).or_insert_with(|| record.clone());
            downloads.by_key.insert(record.key.clone(), record);
        }
        downloads
    }

    /// What `init` made of it. Terraform refuses to plan once that is out of date.
    pub(super) fn recorded(&self, computed: &Computed<'_>) -> Option<String> {
        let record = self.all.get(&computed.names().collect::<Vec<_>>().join("."))?;
        Some(if computed.is_version { &record.version } else { &record.source }.clone())
    }

    pub fn has_any_inside(&self, key: &str) -> bool {
        self.holders.contains(key)
    }

    /// For a call in the folder `caller`. `key` is the names of the calls that lead to it.
    pub fn called_folder(
        &self,
        caller: &Path,
        key: Option<&str>,
        source: &Source,
    ) -> Result<CalledFolder, NoFolder> {
        let address = source.address.as_deref().ok_or(NoFolder::Unknown("source"))?;
        let (start, path, download) = match address {
            "" => return Err(NoFolder::NoSource),
            _ if is_local_source(address) => (caller, address, None),
            _ => {
                let constraint = source.version.as_deref().ok_or(NoFolder::Unknown("version"))?;
                let record =
                    self.find(key, address, constraint).map_err(NoFolder::NotDownloaded)?;
                (&*self.root, &*record.dir, Some(record.key.clone()))
            }
        };
        Ok(CalledFolder { path: start.join(path.replace('\\', "/")), download })
    }

    fn find(
        &self,
        key: Option<&str>,
        source: &str,
        constraint: &str,
    ) -> Result<&Record, &'static str> {
        let source = comparable(source);
        match key.and_then(|key| self.by_key.get(key)) {
            Some(record) if record.source != source => Err("it was downloaded from another source"),
            Some(record) if meets(&record.version, constraint) => Ok(record),
            Some(_) => Err("another version of it was downloaded"),
            None if self.is_unreadable => Err("modules.json cannot be read"),
            None => self.under_another_name(&source, constraint).ok_or("it is not downloaded"),
        }
    }

    /// After a call is renamed, its download is listed under only one of its names.
    fn under_another_name(&self, source: &str, constraint: &str) -> Option<&Record> {
        let records = self.by_source.get(source)?.values();
        let mut fitting = records.filter(|record| meets(&record.version, constraint));
        fitting.next().filter(|_| fitting.next().is_none())
    }
}

/// Terraform records a source with its shorthands spelled out. This drops what that adds.
fn comparable(source: &str) -> String {
    let decoded = percent_decode_str(source).decode_utf8_lossy();
    let (location, query) = decoded.split_once('?').unwrap_or((&decoded, ""));
    let location = location.split_once("::").map_or(location, |(_, rest)| rest);
    let location = location.split_once("://").map_or(location, |(_, rest)| rest).replace(':', "/");
    let mut parts: Vec<String> = (location.split('/'))
        .filter(|part| !matches!(*part, "" | "."))
        .map(|part| part.trim_end_matches(".git").to_lowercase())
        .skip_while(|part| part == "registry.terraform.io" || part == "registry.opentofu.org")
        .collect();
    // BUCKET.s3-REGION.amazonaws.com becomes s3-REGION.amazonaws.com/BUCKET.
    if let Some(host) = parts.first().filter(|host| host.ends_with(".amazonaws.com"))
        && let Some((bucket, region)) = host.clone().split_once(".s3")
    {
        parts.splice(..1, [format!("s3{region}"), bucket.to_owned()]);
    }
    let mut arguments: Vec<&str> = query.split('&').collect();
    arguments.sort_unstable();
    format!("{}?{}", parts.join("/"), arguments.join("&"))
}

/// Terraform's `~>` and `!=` differ from those of other tools.
struct Version<'a> {
    numbers: [u64; 3],
    /// How many of the numbers were written.
    written: usize,
    prerelease: Option<&'a str>,
}

impl<'a> Version<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim().trim_start_matches('v').split('+').next()?;
        let (release, prerelease) =
            text.split_once('-').map_or((text, None), |(release, rest)| (release, Some(rest)));
        let mut version = Self { numbers: [0; 3], written: 0, prerelease };
        for number in release.split('.') {
            *version.numbers.get_mut(version.written)? = number.parse().ok()?;
            version.written += 1;
        }
        Some(version)
    }

    fn meets(&self, condition: &str) -> Option<bool> {
        let (operator, bound) = condition.split_at(condition.find(char::is_alphanumeric)?);
        let bound = Version::parse(bound)?;
        let rank = |version: &Version| (version.numbers, version.prerelease.is_none());
        let order = rank(self).cmp(&rank(&bound)).then(self.prerelease.cmp(&bound.prerelease));
        Some(match operator.trim() {
            "" | "=" => order == Ordering::Equal,
            "!=" => order != Ordering::Equal,
            // A prerelease is only ever chosen by its exact version.
            _ if self.prerelease.is_some() && bound.prerelease.is_none() => false,
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            "~>" => {
                let mut fixed = self.numbers.iter().zip(bound.numbers).take(bound.written - 1);
                order.is_ge() && fixed.all(|(ours, theirs)| *ours == theirs)
            }
            _ => return None,
        })
    }
}

pub fn meets(version: &str, constraint: &str) -> bool {
    let mut conditions = constraint.split(',').filter(|condition| !condition.trim().is_empty());
    let version = Version::parse(version);
    conditions
        .all(|condition| version.as_ref().and_then(|ours| ours.meets(condition)) == Some(true))
}

#[cfg(test)]
mod tests {
    use super::{comparable, meets};

    #[test]
    fn a_source_equals_its_recorded_form_and_no_other() {
        let pairs = [
            ("acme/net/aws", "registry.terraform.io/acme/net/aws"),
            ("acme/net/aws//modules/a", "registry.opentofu.org/acme/net/aws//modules/a"),
            ("example.com/acme/net/aws", "example.com/acme/net/aws"),
            ("github.com/acme/net?ref=v1", "git::https://github.com/acme/net.git?ref=v1"),
            ("github.com/acme/net?ref=v2", "git::https://github.com/acme/net.git?ref=v2"),
            ("github.com/acme/net/a", "git::https://github.com/acme/net.git//a"),
            (
                "git@example.com:acme/net.git?ref=a/b&depth=1",
                "git::ssh://git@example.com/acme/net.git?depth=1&ref=a%2Fb",
            ),
            ("b.s3.amazonaws.com/net.zip", "s3::https://s3.amazonaws.com/b/net.zip"),
            ("/srv/net", "file:///srv/net"),
        ];
        for (written, own) in pairs {
            for (_, recorded) in pairs {
                assert_eq!(
                    comparable(written) == comparable(recorded),
                    recorded == own,
                    "{written}"
                );
            }
        }
    }

    #[test]
    fn constraints_are_read_as_terraform_reads_them() {
        for constraint in ["5.1.2", "= v5.1.2", "~> 5.0", "~>5.1.0", "~> 4", ">= 5, < 6", "!= 5.1"]
        {
            assert!(meets("5.1.2", constraint), "{constraint}");
        }
        for constraint in ["5.1", "~> 5.0.0", "~> 4.0", "~> 5.2", "> 5.1.2", ">= 5, != 5.1.2", "x"]
        {
            assert!(!meets("5.1.2", constraint), "{constraint}");
        }
        assert!(meets("6.0.0-rc1", "6.0.0-rc1") && !meets("6.0.0-rc1", ">= 5"));
        assert!(!meets("", "1.0.0"));
    }
}
