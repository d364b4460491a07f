//! Which arguments force a replacement, and which are sensitive. `scripts/forcing` writes the tables
//! beside this file from the providers' own answers, and CONTRIBUTING.md describes their format.

use std::sync::OnceLock;

use foldhash::HashMap;

/// Each file's stem and text. An earlier major version has a stem such as `aws-5`.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/forcing.rs"));

/// Only what a run asks for is read, to keep the start quick.
struct Provider {
    text: &'static str,
    types: OnceLock<HashMap<&'static str, (&'static str, OnceLock<Table>)>>,
}

/// Of one resource type.
pub struct Table {
    /// Otherwise the provider gave no answer, and only what is sensitive is known.
    pub is_asked: bool,
    pub arguments: Vec<Argument>,
}

#[derive(PartialEq)]
pub struct Argument {
    /// Through nested blocks, with dots and no indexes.
    pub path: &'static str,
    pub change: Effect,
    pub add: Effect,
    pub drop: Effect,
    /// As JSON.
    pub default: Option<&'static str>,
    flags: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Never,
    /// It depends on the values, or on other arguments.
    Sometimes,
    Always,
    Shrinks,
    Grows,
}

/// Nothing for a type that no table has.
pub fn of(resource_type: &str) -> Option<&'static Table> {
    provider(provider_of(resource_type))?.table(resource_type)
}

/// Nothing unless that earlier major version was asked about the type.
pub fn of_earlier(resource_type: &str, major_version: &str) -> Option<&'static Table> {
    provider(&format!("{}-{major_version}", provider_of(resource_type)))?.table(resource_type)
}

/// Of the three large clouds, whose tables name every type.
pub fn types() -> impl Iterator<Item = &'static str> {
    let clouds = ["aws", "azurerm", "google"].into_iter().filter_map(provider);
    clouds.flat_map(|provider| provider.types().keys().copied())
}

pub fn major(version: &str) -> &str {
    version.split('.').next().unwrap_or_default()
}

pub fn provider_of(resource_type: &str) -> &str {
    resource_type.split('_').next().unwrap_or_default()
}

/// The version that was asked.
pub fn version(provider_name: &str) -> Option<&'static str> {
    Some(provider(provider_name)?.heading()?.1)
}

fn provider(stem: &str) -> Option<&'static Provider> {
    static PROVIDERS: [OnceLock<Provider>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let number = FILES.iter().position(|(name, _)| *name == stem)?;
    let new = || Provider { text: FILES[number].1, types: OnceLock::new() };
    Some(PROVIDERS[number].get_or_init(new))
}

impl Provider {
    fn heading(&self) -> Option<(&'static str, &'static str)> {
        self.text.lines().find_map(|line| line.strip_prefix("provider "))?.split_once(' ')
    }

    fn table(&self, resource_type: &str) -> Option<&Table> {
        let (section, table) = self.types().get(resource_type)?;
        Some(table.get_or_init(|| Table::read(section)))
    }

    fn types(&self) -> &HashMap<&'static str, (&'static str, OnceLock<Table>)> {
        self.types.get_or_init(|| {
            let (text, bytes) = (self.text, self.text.as_bytes());
            let starts = memchr::memchr_iter(b'\n', bytes)
                .map(|end| end + 1)
                .filter(|&start| bytes.get(start).is_some_and(u8::is_ascii_lowercase));
            let named = |start: usize| {
                Some((text[start..].split_whitespace().next()?, (&text[start..], OnceLock::new())))
            };
            starts.filter_map(named).filter(|(name, _)| *name != "provider").collect()
        })
    }
}

impl Table {
    /// The text starts with the type's line.
    fn read(text: &'static str) -> Self {
        let mut lines = text.lines();
        let is_asked = lines.next().is_some_and(|line| !line.ends_with(" unasked"));
        Self {
            is_asked,
            arguments: lines
                .map_while(|line| line.strip_prefix("  "))
                .filter_map(Argument::read)
                .collect(),
        }
    }

    pub fn forcing(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|argument| {
            argument.is_block()
                || [argument.change, argument.add, argument.drop] != [Effect::Never; 3]
        })
    }
}

impl Argument {
    fn read(line: &'static str) -> Option<Self> {
        let (line, default) = line
            .split_once(" default=")
            .map_or((line, None), |(line, default)| (line, Some(default)));
        let (path, flags) = line.split_once(' ')?;
        let change = Effect::read(flags.split(' ').next()?)?;
        let other = |start: &str| {
            flags
                .split(' ')
                .find_map(|flag| flag.strip_prefix(start))
                .map_or(Some(change), Effect::read)
        };
        Some(Self { path, change, add: other("add=")?, drop: other("drop=")?, default, flags })
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.split(' ').any(|own| own == flag)
    }

    /// The cloud chooses a value where the code sets none.
    pub fn is_computed(&self) -> bool {
        self.has("computed")
    }

    pub fn is_sensitive(&self) -> bool {
        self.has("sensitive")
    }

    pub fn is_ordered(&self) -> bool {
        self.has("ordered")
    }

    /// The effects are those of another number of these nested blocks.
    pub fn is_block(&self) -> bool {
        self.has("block")
    }

    /// A block that forces when it comes but not when it goes is one that the state may hold unwritten.
    pub fn may_be_implied(&self) -> bool {
        self.is_block() && self.add == Effect::Always && self.drop != Effect::Always
    }

    /// One spelling for the texts that the provider takes to be the same.
    pub fn normalized(&self, text: &str) -> String {
        let text = if self.has("dotless") { text.trim_end_matches('.') } else { text };
        let text =
            if self.has("basename") { text.rsplit('/').next().unwrap_or(text) } else { text };
        let text = if self.has("spaceless") { text.replace(' ', "") } else { text.to_owned() };
        if self.has("caseless") { text.to_lowercase() } else { text }
    }
}

impl Effect {
    fn read(word: &str) -> Option<Self> {
        let all = [
            ("never", Self::Never),
            ("sometimes", Self::Sometimes),
            ("always", Self::Always),
            ("shrinks", Self::Shrinks),
            ("grows", Self::Grows),
        ];
        all.into_iter().find_map(|(name, effect)| (name == word).then_some(effect))
    }
}

#[test]
fn every_line_of_every_table_is_read() {
    for provider in FILES.iter().map(|(stem, _)| provider(stem).unwrap()) {
        let tables = Vec::from_iter(provider.types().keys().map(|ty| provider.table(ty).unwrap()));
        let arguments = Vec::from_iter(tables.iter().flat_map(|table| &table.arguments));
        let lines = provider.text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        assert!(!tables.is_empty());
        assert_eq!(1 + tables.len() + arguments.len(), lines.count(), "{:?}", provider.heading());
        for default in arguments.iter().filter_map(|argument| argument.default) {
            serde_json::from_str::<serde_json::Value>(default).unwrap();
        }
    }
}
