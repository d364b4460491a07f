//! The provider's source address, as `--source` takes it.

use anyhow::{Result, bail, ensure};

use crate::fix::protect::providers::DEFAULT_SOURCE;

/// A source with no host means a different registry to each CLI.
const DEFAULT_HOSTS: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];

#[derive(Clone)]
pub struct Source {
    pub text: String,
    pub hosts: Vec<String>,
    pub namespace: String,
    pub name: String,
}

impl Source {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let (hosts, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [namespace, name] => (DEFAULT_HOSTS.to_vec(), namespace, name),
            [host, namespace, name] => (vec![host], namespace, name),
            _ => bail!("write HOST/NAMESPACE/NAME, such as {DEFAULT_SOURCE}"),
        };
        let (domain, port) = hosts[0].split_once(':').unwrap_or((hosts[0], "443"));
        ensure!(port.parse::<u16>().is_ok(), "the host's port must be a number");
        let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
        let labels = domain.split('.').map(|label| label.replace("--", "-"));
        ensure!(
            labels.chain([namespace.into(), name.into()]).all(|part| part.split('-').all(is_word)),
            "each part of a source holds only letters and digits, with dashes between them"
        );
        ensure!(!name.starts_with("terraform-"), "write the name alone, as in {DEFAULT_SOURCE}");
        Ok(Self {
            hosts: hosts.into_iter().map(str::to_owned).collect(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            text: text.clone(),
        })
    }
}
