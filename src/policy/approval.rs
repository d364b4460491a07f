//! An `[[approval]]` of the settings.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::analysis::changes::Affected;
use crate::base::address::{Address, Key, Quoted, Step};
use crate::base::paths::normalized;
use crate::base::words::{quoted, shown};
use crate::finding::Loss;

/// How long a printed approval holds.
const DAYS_OFFERED: i32 = 7;

/// Where and when an approval has to hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    /// The settings file, as a message names it.
    pub file: String,
    /// The root's folder, from that file.
    pub root: String,
    pub today: Date,
}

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
    pub fn of(Loss { address, name }: &Loss, Terms { root, today, .. }: &Terms) -> Self {
        Self {
            address: address.clone(),
            name: name.clone(),
            root: Some(root.clone()),
            until: today.saturating_add(DAYS_OFFERED.days()),
            reason: None,
        }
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

/// An address, a root and a name.
type Covered = (Vec<Step>, Option<String>, Option<String>);

/// Those of one settings file. An object is looked up in them, however many there are.
#[derive(Default)]
pub struct Approvals {
    /// For each, the one that holds longest.
    entries: HashMap<Covered, Approval>,
    /// For each entry, which steps of its address have a key.
    shapes: Vec<Vec<bool>>,
}

impl Approvals {
    pub fn new(approvals: &[Approval]) -> Self {
        let mut by_day = Vec::from_iter(approvals);
        by_day.sort_by_key(|approval| approval.until);
        let entry = |approval: &Approval| {
            (
                (approval.address.steps().to_vec(), approval.root.clone(), approval.name.clone()),
                approval.clone(),
            )
        };
        let mut seen = HashSet::default();
        let shapes = approvals.iter().map(|approval| {
            Vec::from_iter(approval.address.steps().iter().map(|step| step.key != Key::None))
        });
        Self {
            shapes: shapes.filter(|shape| seen.insert(shape.clone())).collect(),
            entries: by_day.into_iter().map(entry).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// An entry covers what lies within its address, and every key where it names none.
    pub fn find(&self, object: &Affected<'_>, terms: &Terms) -> Option<&Approval> {
        let names = || object.names.iter().map(|name| Some(name.to_string())).chain([None]);
        let in_shape = |address: &Address, shape: &[bool]| {
            let step = |(step, is_keyed): (&Step, &bool)| Step {
                block: step.block.clone(),
                key: if *is_keyed { step.key.clone() } else { Key::None },
            };
            Vec::from_iter(address.steps().iter().zip(shape).map(step))
        };
        for (address, shape) in [object.address, object.stored]
            .iter()
            .flat_map(|address| self.shapes.iter().map(move |shape| (address, shape)))
        {
            let mut key = (in_shape(address, shape), None, None);
            for root in [Some(terms.root.clone()), None] {
                key.1 = root;
                for name in names() {
                    key.2 = name;
                    if let Some(found) =
                        self.entries.get(&key).filter(|approval| approval.until >= terms.today)
                    {
                        return Some(found);
                    }
                }
            }
        }
        None
    }
}
