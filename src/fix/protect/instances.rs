//! The code of a `guard_instances` block, and the blocks that have one.

use std::collections::{HashMap, HashSet};

use super::estate::type_of;
use crate::base::address::{Address, Key};
use crate::knowledge::ids::Id;
use crate::lang::load::{self, Definition, Kind, Module};

fn guards(module: &Module) -> impl Iterator<Item = &Definition> {
    module.all(Kind::Resource).filter(|block| type_of(block) == "guard_instances")
}

/// Each with whether its guard refuses anything.
pub fn guarded_blocks(module: &Module) -> HashMap<String, bool> {
    let guarded_by = |guard: &Definition| {
        let found = guard.get("ids").into_iter().flat_map(load::references_in);
        let written = guard.get("address").and_then(|text| text.as_str()?.parse::<Address>().ok());
        let written = written.map(|address| address.with_key(Key::None).to_string());
        let blocks = found.map(|reference| reference.address).chain(written);
        blocks.map(|block| (block, super::loose_mode(guard).is_none())).collect::<Vec<_>>()
    };
    guards(module).flat_map(guarded_by).collect()
}

/// Names a guard after its block, with the type in front where the name alone would clash.
pub struct Labels<'a> {
    uses: HashMap<&'a str, usize>,
    taken: HashSet<String>,
}

impl<'a> Labels<'a> {
    pub fn new(module: &Module, blocks: impl Iterator<Item = &'a Definition>) -> Self {
        let mut uses = HashMap::new();
        blocks.for_each(|block| *uses.entry(block.name()).or_default() += 1);
        Self { uses, taken: guards(module).map(|guard| guard.name().to_owned()).collect() }
    }

    pub fn take(&mut self, block: &Definition) -> String {
        let short = (self.uses.get(block.name()) == Some(&1)).then(|| block.name().to_owned());
        let long = block.address.replace('.', "_");
        let numbered = (2..).map(|number| format!("{long}_{number}"));
        let mut labels = short.into_iter().chain([long.clone()]).chain(numbered);
        labels.find(|label| self.taken.insert(label.clone())).unwrap_or_default()
    }
}

/// Formatted as `terraform fmt` would leave it.
pub fn hcl(block: &Definition, label: &str, id: &Id, name: Option<&str>) -> String {
    const NO_NAME: &str =
        "# No name is known at plan time. Without names, a shift is refused as a plain destroy.";
    let address = &block.address;
    let is_keyed = block.get("for_each").is_some();
    // Under OpenTofu's `enabled = false` the resource is null, which a splat makes an empty list.
    let may_be_null =
        block.body.blocks_named("lifecycle").any(|rules| rules.body.get("enabled").is_some());
    let of_each = |attribute: &str, is_certain: bool| {
        let read = |object: &str| match is_certain {
            true => format!("{object}.{attribute}"),
            false => format!("tostring(try({object}.{attribute}, null))"),
        };
        if is_keyed || block.get("count").is_some() {
            format!("{{ for k, v in {address} : k => {} }}", read("v"))
        } else if may_be_null && is_certain {
            format!("one({address}[*].{attribute})")
        } else {
            read(address)
        }
    };
    let lines = [
        Some(format!("address = \"{address}\"")),
        Some(format!("ids     = {}", of_each(id.attribute, id.is_certain))),
        name.map(|name| format!("names   = {}", of_each(name, true))),
        is_keyed.then(|| "keyed   = true".to_owned()),
        name.is_none().then(|| NO_NAME.to_owned()),
        id.caveat.map(|caveat| format!("# {caveat}")),
    ];
    let body: String = lines.into_iter().flatten().map(|line| format!("  {line}\n")).collect();
    format!("resource \"guard_instances\" \"{label}\" {{\n{body}}}\n")
}
