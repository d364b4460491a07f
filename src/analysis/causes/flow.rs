//! Follows a value back through local values, variables and outputs.

use std::rc::Rc;

use foldhash::HashMap;

use crate::change::model::{SEPARATOR, is_within};
use crate::change::wiring::{Source, Wired, Wiring};

const MOST_ENDS: usize = 64;
const MOST_HOPS: usize = 100;
const MOST_NAMED_HOPS: usize = 3;
/// Past these keys, a value counts as a whole.
const MOST_KEYS: usize = 4;

#[derive(Clone)]
pub struct End {
    pub origin: Origin,
    /// The nearest values on the way, as the code names them.
    pub through: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    /// A resource or a data source, by its address without keys, and its attribute.
    Block(String, Option<String>),
    /// Of the root module, or the workspace.
    Variable(String),
    Function(String),
    /// It is written out in this local value.
    Written(String),
    /// A plan does not say what this local value, or a `dynamic` block, is made from.
    Hidden(Option<String>),
}

pub struct Flow<'a> {
    /// The code's, and then the plan's.
    wirings: [&'a Wiring; 2],
    done: HashMap<(String, String), Rc<[End]>>,
}

impl<'a> Flow<'a> {
    pub fn new(wirings: [&'a Wiring; 2]) -> Self {
        Self { wirings, done: HashMap::default() }
    }

    pub fn wired(&self, block: &str) -> Option<&'a Wired> {
        self.wirings.iter().find_map(|wiring| wiring.0.get(block))
    }

    /// Whether the code is known to set anything at this path.
    pub fn sets(&self, block: &str, path: &str) -> bool {
        self.wired(block).is_some_and(|wired| {
            wired.links.iter().any(|(own, _)| is_within(own, path) || is_within(path, own))
        })
    }

    /// `module` is such as `module.a.`, and `block` lies in it.
    pub fn ends(&mut self, module: &str, block: &str, path: &str) -> Rc<[End]> {
        self.follow(module, block, path, 0)
    }

    fn follow(&mut self, module: &str, block: &str, path: &str, hops: usize) -> Rc<[End]> {
        let path =
            path.match_indices(SEPARATOR).nth(MOST_KEYS - 1).map_or(path, |(end, _)| &path[..end]);
        let key = (format!("{module}{block}"), path.to_owned());
        if let Some(done) = self.done.get(&key) {
            return done.clone();
        }
        let local = block.starts_with("local.").then(|| key.0.clone());
        let only = |origin| Rc::from([End { origin, through: Vec::new() }]);
        let Some(wired) = self.wired(&key.0).filter(|_| hops < MOST_HOPS) else {
            return only(Origin::Hidden(local));
        };
        if wired.triggers.is_none() && !block.starts_with("module.") && !self.sets(&key.0, path) {
            return only(Origin::Hidden(None));
        }
        self.done.insert(key.clone(), Rc::from([]));
        let mut ends: Vec<End> = Vec::new();
        for (own, source) in
            wired.links.iter().filter(|(own, _)| is_within(own, path) || is_within(path, own))
        {
            let found = match source {
                Source::Constant => {
                    local.clone().map_or(Vec::new(), |local| only(Origin::Written(local)).to_vec())
                }
                Source::Function(name) => only(Origin::Function(name.clone())).to_vec(),
                Source::Reference(address, _) if address == "each.value" && own != "for_each" => {
                    self.follow(module, block, "for_each", hops + 1).to_vec()
                }
                Source::Reference(address, attributes) => {
                    self.of_reference(module, address, attributes, hops + 1)
                }
            };
            for end in found {
                if ends.len() < MOST_ENDS && ends.iter().all(|known| known.origin != end.origin) {
                    ends.push(end);
                }
            }
        }
        self.done.entry(key).insert_entry(ends.into()).get().clone()
    }

    fn of_reference(
        &mut self,
        module: &str,
        address: &str,
        attributes: &[String],
        hops: usize,
    ) -> Vec<End> {
        let path = |first: &str, rest: &[String]| {
            rest.iter().fold(first.to_owned(), |path, key| format!("{path}{SEPARATOR}{key}"))
        };
        let only = |origin| vec![End { origin, through: Vec::new() }];
        let (hop, ends) = match (address.split_once('.').unwrap_or_default(), attributes) {
            (("var", _), _) if module.is_empty() => {
                return only(Origin::Variable(address.to_owned()));
            }
            (("terraform" | "tofu", "workspace"), _) => {
                return only(Origin::Variable(address.to_owned()));
            }
            (("var", name), _) => {
                let (outer, call) = split_call(module);
                (address.to_owned(), self.follow(outer, call, &path(name, attributes), hops))
            }
            (("local", _), _) => {
                (address.to_owned(), self.follow(module, address, &path("value", attributes), hops))
            }
            (("module", _), [output, rest @ ..]) => (
                format!("{address}.{output}"),
                self.follow(
                    &format!("{module}{address}."),
                    &format!("output.{output}"),
                    &path("value", rest),
                    hops,
                ),
            ),
            (("module", _), []) => return only(Origin::Hidden(None)),
            (("each" | "count" | "path" | "terraform" | "tofu" | "", _), _) => return Vec::new(),
            _ => {
                return only(Origin::Block(
                    format!("{module}{address}"),
                    attributes.first().cloned(),
                ));
            }
        };
        let behind = |End { origin, through }: &End| End {
            origin: origin.clone(),
            through: [&hop].into_iter().chain(through).take(MOST_NAMED_HOPS).cloned().collect(),
        };
        ends.iter().map(behind).collect()
    }
}

/// `module.a.` and `module.b`, of `module.a.module.b.`.
fn split_call(module: &str) -> (&str, &str) {
    let call = module.trim_end_matches('.');
    call.split_at(call.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1))
}
