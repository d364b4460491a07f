//! The `guard_instances` blocks of a module that has no `guard_plan` above it.

use std::collections::{HashMap, HashSet};

use super::addition::{self, Additions};
use super::coverage::{Coverage, Gap};
use super::modules::{self, Evaluations, Place, type_of};
use super::name;
use super::{Request, Scope};
use crate::base::address::{Address, Key};
use crate::base::words::shown;
use crate::knowledge::ids::{self, Id};
use crate::lang::load::{Definition, Kind, Module, references_in};

/// Notes the guards that one module has, and adds those that `scope` calls for.
pub fn add<'a>(
    place: &Place<'a>,
    evaluations: &Evaluations<'_>,
    request: &Request<'_>,
    scope: Option<&Scope>,
    additions: &mut Additions<'a>,
    coverage: &mut Coverage,
) {
    let module = &*place.node.module;
    let refusing =
        |guard| guarded_by(guard).map(move |block| (block, modules::loose_mode(guard).is_none()));
    let guarded: HashMap<String, bool> = guards(module).flat_map(refusing).collect();
    let obstacle = match () {
        () if place.is_top() => None,
        () if place.node.is_downloaded => Some(Gap::Downloaded),
        () if !(request.is_inside)(&module.folder) => Some(Gap::Outside(shown(&module.folder))),
        () => (!request.writes).then_some(Gap::NotWritten),
    };
    if obstacle.is_none() && !guarded.is_empty() {
        additions.to(module).require_provider();
    }
    let mut wanted = Vec::new();
    for block in module.all(Kind::Resource).filter(|block| !modules::is_guard(block)) {
        let addresses = evaluations.addresses(place, block);
        let needs_guard =
            scope.is_some_and(|scope| addresses.iter().any(|address| scope.holds(address)));
        match (&obstacle, ids::of(type_of(block), |name| block.sets(name))) {
            _ if guarded.get(&block.address) == Some(&true) => coverage.wired(&addresses),
            _ if scope.is_some() && guarded.contains_key(&block.address) => {
                coverage.lacks(&Gap::Loose, &addresses)
            }
            _ if !needs_guard => {}
            (Some(gap @ Gap::Downloaded), _) => coverage.lacks(gap, &addresses),
            (_, None) => coverage.lacks(&Gap::NoStableId, &addresses),
            (Some(gap), _) => coverage.lacks(gap, &addresses),
            (None, Some(id)) => wanted.push((block, id)),
        }
    }
    let mut labels = Labels::new(module, wanted.iter().map(|(block, _)| *block));
    for (block, id) in &wanted {
        coverage.wired(&evaluations.addresses(place, block));
        let name = name::attribute(module, block, evaluations);
        additions.to(module).guard(hcl(block, &labels.take(block), id, name.as_deref()));
    }
    let is_uncertain = |block: &&Definition| {
        ids::of(type_of(block), |name| block.sets(name)).is_some_and(|id| !id.is_certain)
    };
    let tried = |block: &&Definition| {
        guarded.contains_key(&block.address)
            || wanted.iter().any(|(new, _)| new.address == block.address)
    };
    for block in module.all(Kind::Resource).filter(is_uncertain).filter(tried) {
        coverage.lacks(&Gap::UncertainId, &evaluations.addresses(place, block));
    }
}

fn guards(module: &Module) -> impl Iterator<Item = &Definition> {
    modules::guards(module, "guard_instances")
}

/// The blocks that a guard protects, as their module names them.
fn guarded_by(guard: &Definition) -> impl Iterator<Item = String> {
    let found =
        guard.get("ids").into_iter().flat_map(references_in).map(|reference| reference.address);
    let written = guard.get("address").and_then(|text| text.as_str()?.parse::<Address>().ok());
    found.chain(written.map(|address| address.with_key(Key::None).to_string()))
}

/// Names a guard after its block, with the type in front where the name alone would clash.
struct Labels<'a> {
    uses: HashMap<&'a str, usize>,
    taken: HashSet<String>,
}

impl<'a> Labels<'a> {
    fn new(module: &Module, blocks: impl Iterator<Item = &'a Definition>) -> Self {
        let mut uses = HashMap::new();
        blocks.for_each(|block| *uses.entry(block.name()).or_default() += 1);
        Self { uses, taken: guards(module).map(|guard| guard.name().to_owned()).collect() }
    }

    fn take(&mut self, block: &Definition) -> String {
        let short = (self.uses.get(block.name()) == Some(&1)).then(|| block.name().to_owned());
        let long = block.address.replace('.', "_");
        let numbered = (2..).map(|number| format!("{long}_{number}"));
        let mut labels = short.into_iter().chain([long.clone()]).chain(numbered);
        labels.find(|label| self.taken.insert(label.clone())).unwrap_or_default()
    }
}

/// How a guard reads an attribute of each of a block's instances.
#[derive(Clone, Copy)]
pub enum Form {
    Repeated,
    /// Under OpenTofu's `enabled = false` the resource is null, which a splat makes an empty list.
    Optional,
    Single,
}

impl Form {
    pub fn of(block: &Definition) -> Self {
        let has_switch =
            block.body.blocks_named("lifecycle").any(|rules| rules.body.get("enabled").is_some());
        match (block.sets("for_each") || block.sets("count"), has_switch) {
            (true, _) => Self::Repeated,
            (_, true) => Self::Optional,
            _ => Self::Single,
        }
    }

    /// `is_certain` is false if the type may lack the attribute.
    pub fn code(self, address: &str, attribute: &str, is_certain: bool) -> String {
        let read = |object: &str| match is_certain {
            true => format!("{object}.{attribute}"),
            false => format!("tostring(try({object}.{attribute}, null))"),
        };
        match self {
            Self::Repeated => format!("{{ for k, v in {address} : k => {} }}", read("v")),
            Self::Optional if is_certain => format!("one({address}[*].{attribute})"),
            _ => read(address),
        }
    }

    /// The last two arguments of [`Self::code`], if that wrote this code in any form.
    pub fn read_back<'c>(code: &'c str, address: &str) -> Option<(&'c str, bool)> {
        let mut ways = [Self::Repeated, Self::Optional, Self::Single]
            .into_iter()
            .flat_map(|form| [(form, false), (form, true)]);
        ways.find_map(|(form, is_certain)| {
            let template = form.code(address, "\0", is_certain);
            let (before, after) = template.split_once('\0')?;
            let attribute = code.strip_prefix(before)?.strip_suffix(after)?;
            (!attribute.contains([' ', '('])).then_some((attribute, is_certain))
        })
    }
}

fn hcl(block: &Definition, label: &str, id: &Id, name: Option<&str>) -> String {
    const NO_NAME: &str =
        "# No name is known at plan time. Without names, a shift is refused as a plain destroy.";
    let (address, form) = (&block.address, Form::of(block));
    let lines = [
        Some(format!("address = \"{address}\"")),
        Some(format!("ids     = {}", form.code(address, id.attribute, id.is_certain))),
        name.map(|name| format!("names   = {}", form.code(address, name, true))),
        block.sets("for_each").then(|| "keyed   = true".to_owned()),
        name.is_none().then(|| NO_NAME.to_owned()),
        id.caveat.map(|caveat| format!("# {caveat}")),
    ];
    addition::block(
        &format!("resource \"guard_instances\" \"{label}\""),
        &Vec::from_iter(lines.into_iter().flatten()),
    )
}
