//! An `[[approval]]` of the settings.

use std::path::Path;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::base::address::{Address, Key, Quoted};
use crate::base::paths::normalized;
use crate::base::words::{quoted, shown};
use crate::finding::{Loss, Terms};
use crate::judge::options::Candidate;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Approval {
    pub address: Address,
    pub name: Option<String>,
    /// A folder, from the settings file.
    pub root: Option<String>,
    /// The last day on which it holds, in UTC.
    pub until: Date,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<String>,
    until: Day,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "until must be a date, such as 2027-01-08")]
enum Day {
    Quoted(String),
    Bare(toml::value::Datetime),
}

impl TryFrom<Written> for Approval {
    type Error = String;

    fn try_from(Written { address, name, root, until, reason }: Written) -> Result<Self, String> {
        let day = match until {
            Day::Quoted(text) => text,
            Day::Bare(datetime) => datetime.to_string(),
        };
        let until = Date::strptime("%Y-%m-%d", &day).map_err(|_| {
            format!("until is {}, which is no date such as 2027-01-08", quoted(&day))
        })?;
        let parsed = address.parse().map_err(|_| {
            format!(
                "{} is not an address, such as 'module.db.aws_db_instance.this[0]'",
                quoted(&address)
            )
        })?;
        let root = root.map(|root| shown(&normalized(Path::new(&root.replace('\\', "/")))));
        Ok(Self { address: parsed, name, root, until, reason })
    }
}

impl From<Approval> for Written {
    fn from(Approval { address, name, root, until, reason }: Approval) -> Self {
        Self {
            address: address.to_string(),
            name,
            root,
            until: Day::Quoted(until.to_string()),
            reason,
        }
    }
}

impl Approval {
    pub fn of(Loss { address, name }: &Loss, Terms { root, until }: &Terms) -> Self {
        Self {
            address: address.clone(),
            name: name.clone(),
            root: root.clone(),
            until: *until,
            reason: None,
        }
    }

    pub fn holds(&self, root: Option<&str>, today: Date) -> bool {
        self.until >= today && self.root.as_deref().is_none_or(|own| Some(own) == root)
    }

    pub fn fits(&self, object: &Candidate<'_>) -> bool {
        let holds = |address: &Address| {
            let (ours, theirs) = (self.address.steps(), address.steps());
            ours.len() <= theirs.len()
                && (ours.iter().zip(theirs)).all(|(ours, theirs)| {
                    ours.block == theirs.block && [&Key::None, &theirs.key].contains(&&ours.key)
                })
        };
        (holds(object.address) || holds(object.stored))
            && self.name.as_deref().is_none_or(|name| object.names.contains(&name))
    }

    /// Ready to append to the settings.
    pub fn toml(&self) -> String {
        let address = self.address.to_string();
        let address =
            if address.contains('\'') { toml_string(&address) } else { format!("'{address}'") };
        let optional = |key: &str, text: &Option<String>| {
            text.as_deref()
                .map(|text| format!("{key:7} = {}\n", toml_string(text)))
                .unwrap_or_default()
        };
        let (name, root) = (optional("name", &self.name), optional("root", &self.root));
        let (until, reason) = (self.until, optional("reason", &self.reason));
        format!("[[approval]]\naddress = {address}\n{name}{root}until   = {until}\n{reason}")
    }
}

/// HCL's escapes are TOML's too, apart from the doubled signs.
pub(super) fn toml_string(text: &str) -> String {
    Quoted(text).to_string().replace("$${", "${").replace("%%{", "%{")
}
