//! Works out the guards that a configuration lacks, and what they cover.

mod addition;
mod coverage;
mod estate;
mod instances;
mod name;
mod pair;
pub mod providers;
mod values;

use std::path::Path;

use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::shown;
use crate::change::snapshot;
use crate::knowledge::{ids, stateful};
use crate::lang::eval::{self, Inputs};
use crate::lang::load::{Configuration, Definition, Kind};
pub use addition::Addition;
use coverage::{Coverage, Gap};
use estate::{Estate, Place};
use instances::Labels;
pub use pair::with_new_values;

pub struct Request<'a> {
    pub protect: Vec<String>,
    pub ignore: Vec<String>,
    pub wants_config: bool,
    /// Otherwise only new blocks for the top folder count, as nothing else can be printed.
    pub writes: bool,
    /// Whether a module's folder lies in the one that the user named.
    pub is_inside: &'a dyn Fn(&Path) -> bool,
}

pub struct Proposal<'a> {
    /// The top folder's comes first.
    pub additions: Vec<Addition<'a>>,
    pub coverage: Coverage,
}

pub fn propose<'a>(
    configuration: &'a Configuration,
    inputs: &Inputs,
    request: &Request<'_>,
) -> Result<Proposal<'a>, Failure> {
    let at_hand = eval::expand(configuration, inputs)?;
    let blank = eval::expand(configuration, &snapshot::blank_inputs(configuration))?;
    let estate = Estate::new(&at_hand, &blank);
    let (protect, ignore) = (patterns(&request.protect)?, patterns(&request.ignore)?);
    let mut coverage = Coverage::new(&at_hand);
    let mut top = Addition::to(&configuration.root.module);
    pair::add(configuration, inputs, request, &mut top, &mut coverage)?;

    let mut additions = vec![top];
    for place in &estate::places(configuration) {
        let guards = guards_in(place, &estate, request, [&protect, &ignore], &mut coverage);
        match additions.first_mut() {
            Some(top) if place.is_top() => top.blocks.extend(guards),
            _ if guards.is_empty() => {}
            _ => additions.push(Addition { blocks: guards, ..Addition::to(&place.node.module) }),
        }
    }
    if provider_mode(configuration).is_some() {
        coverage.unwire();
    }
    Ok(Proposal { additions, coverage })
}

/// The `mode` of a guard or of the provider, if it lets every plan pass.
fn loose_mode(block: &Definition) -> Option<&str> {
    block.get("mode")?.as_str().filter(|mode| ["warn", "silent"].contains(mode))
}

fn provider_mode(configuration: &Configuration) -> Option<&str> {
    loose_mode(configuration.root.module.definition("provider.guard")?)
}

fn patterns(globs: &[String]) -> Result<Patterns, Failure> {
    Patterns::new(globs).map_err(|error| Failure::of("protect or ignore", error))
}

/// The `guard_instances` blocks that one module lacks and may get.
fn guards_in(
    place: &Place<'_>,
    estate: &Estate<'_>,
    request: &Request<'_>,
    [protect, ignore]: [&Patterns; 2],
    coverage: &mut Coverage,
) -> Vec<String> {
    let module = &*place.node.module;
    let guarded = instances::guarded_blocks(module);
    let obstacle = match () {
        () if place.is_top() => None,
        () if place.node.is_downloaded => Some(Gap::Downloaded),
        () if !(request.is_inside)(&module.folder) => Some(Gap::Outside(shown(&module.folder))),
        () => (!request.writes).then_some(Gap::NotWritten),
    };
    let mut wanted = Vec::new();
    for block in module.all(Kind::Resource).filter(|block| !estate::is_guard(block)) {
        let addresses = estate.addresses(place, block);
        let needs_guard = addresses.iter().any(|address| {
            let spellings = [address.clone(), address.without_keys()];
            spellings.iter().any(|spelled| stateful::holds_data(spelled, protect))
                && !spellings.iter().any(|spelled| ignore.cover(&spelled.to_string()))
        });
        match (&obstacle, ids::of(estate::type_of(block), |name| block.sets(name))) {
            _ if guarded.get(&block.address) == Some(&false) => {
                coverage.lacks(&Gap::Loose, &addresses)
            }
            _ if guarded.contains_key(&block.address) => coverage.wired(&addresses),
            _ if !needs_guard => {}
            (Some(gap @ Gap::Downloaded), _) => coverage.lacks(gap, &addresses),
            (_, None) => coverage.lacks(&Gap::NoStableId, &addresses),
            (Some(gap), _) => coverage.lacks(gap, &addresses),
            (None, Some(id)) => {
                if id.is_certain {
                    coverage.wired(&addresses);
                } else {
                    coverage.lacks(&Gap::UncertainId, &addresses);
                }
                wanted.push((block, id));
            }
        }
    }
    let mut labels = Labels::new(module, wanted.iter().map(|(block, _)| *block));
    let guards = wanted.iter().map(|(block, id)| {
        let name = name::attribute(module, block, estate);
        instances::hcl(block, &labels.take(block), id, name.as_deref())
    });
    guards.collect()
}
