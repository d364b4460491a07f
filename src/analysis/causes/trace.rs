//! From a replaced object back to each cause.

use std::rc::Rc;

use foldhash::HashMap;

use super::chain::{Chain, Start};
use super::flow::{End, Flow, Origin};
use super::lookup::{Lookup, place_of};
use super::reads::{self, fate, is_new};
use crate::analysis::changes::Analysis;
use crate::base::address::Quoted;
use crate::base::words::{listed, quoted, visible};
use crate::change::forced::Reason;
use crate::change::model::{Action, Change, SEPARATOR, argument, is_within};
use crate::change::texts::Text;
use crate::change::wiring::Wiring;
use crate::knowledge::{forcing, naming};

/// For one object. Past these, the last is of unknown cause.
const MOST_CHAINS: usize = 8;
const MOST_OBJECTS_IN_A_ROW: usize = 64;
const MOST_DEPENDENCIES: usize = 1000;

pub struct Tracer<'c, 'a> {
    analysis: &'c Analysis<'a>,
    flow: Flow<'c>,
    lookup: Lookup<'a>,
    done: HashMap<usize, Rc<[Chain]>>,
    reads: HashMap<usize, Chain>,
    depth: usize,
}

impl<'c, 'a> Tracer<'c, 'a> {
    pub fn new(analysis: &'c Analysis<'a>, code: Option<&'c Wiring>) -> Self {
        let planned = &*analysis.plan.wiring;
        let (flow, lookup) =
            (Flow::new([code.unwrap_or(planned), planned]), Lookup::new(analysis.plan));
        Self {
            analysis,
            flow,
            lookup,
            done: HashMap::default(),
            reads: HashMap::default(),
            depth: 0,
        }
    }

    pub fn chains(&mut self, number: usize) -> Rc<[Chain]> {
        if let Some(done) = self.done.get(&number) {
            return done.clone();
        }
        let unknown = || Chain::at(&self.analysis.change(number).address, None, Start::Unknown);
        let (mut chains, unknown): (Vec<Chain>, _) = (Vec::new(), unknown());
        if self.depth < MOST_OBJECTS_IN_A_ROW {
            self.depth += 1;
            for chain in self.find(self.analysis.change(number)) {
                if chains.len() <= MOST_CHAINS
                    && chains.iter().all(|known| {
                        (known.is_meant, known.cause()) != (chain.is_meant, chain.cause())
                    })
                {
                    chains.push(chain);
                }
            }
            self.depth -= 1;
        }
        if chains.is_empty() || chains.len() > MOST_CHAINS {
            chains.truncate(MOST_CHAINS - 1);
            chains.push(unknown);
        }
        self.done.entry(number).insert_entry(chains.into()).get().clone()
    }

    fn find(&mut self, change: &'a Change) -> Vec<Chain> {
        let (plan, address) = (self.analysis.plan, &change.address);
        if let Some(forced) = &change.forced {
            return forced
                .reasons
                .iter()
                .flat_map(|reason| self.predicted(change, reason))
                .collect();
        }
        match change.reason.map(|reason| plan.text(reason)) {
            _ if change.action == Action::Create => {
                vec![Chain::at(address, None, Start::New).then(address, "is new")]
            }
            Some("replace_because_tainted") => {
                vec![Chain::at(address, None, Start::Tainted).then(address, "is tainted")]
            }
            Some("replace_by_request") => vec![
                Chain::at(address, None, Start::Requested).then(address, "is named in -replace"),
            ],
            Some("replace_by_triggers") => self.triggered(change),
            _ => change.forcing.iter().flat_map(|&path| self.of_path(change, path)).collect(),
        }
    }

    fn predicted(&mut self, change: &'a Change, reason: &Reason) -> Vec<Chain> {
        let address = &change.address;
        match reason {
            Reason::Edit { argument, .. } => {
                let ends = self.ends(change, &argument.replace('.', &SEPARATOR.to_string()));
                vec![
                    Chain::at(
                        address,
                        Some(argument),
                        Start::Value(self.behind(change, None, &ends)),
                    )
                    .then(address, reason.to_string()),
                ]
            }
            Reason::Unknown { argument, object, .. } => {
                let earlier =
                    self.analysis.matching.change_at(object).map(|number| self.chains(number));
                earlier
                    .iter()
                    .flat_map(|chains| chains.iter())
                    .map(|chain| chain.clone().then(address, format!("takes {argument} from it")))
                    .collect()
            }
            Reason::Trigger { object } => vec![
                Chain::at(object, None, Start::Trigger { is_an_update: false })
                    .then(address, reason.to_string()),
            ],
        }
    }

    /// Without the code, any of its dependencies in the same module may be the trigger.
    fn triggered(&mut self, change: &Change) -> Vec<Chain> {
        let (plan, (module, _)) = (self.analysis.plan, place_of(&change.address));
        let named =
            self.flow.wired(plan.text(change.block)).and_then(|wired| wired.triggers.as_ref());
        let blocks = named.map_or_else(
            || self.dependencies(change).to_vec(),
            |named| named.iter().map(|block| format!("{module}{block}")).collect(),
        );
        let fires = |other: &Change| {
            matches!(other.action, Action::Update | Action::Replace)
                && other.address.module() == change.address.module()
        };
        let triggers = blocks
            .iter()
            .filter_map(|block| self.lookup.change(block, &change.address, None, fires))
            .map(|number| &plan.changes[number]);
        let chain = |trigger: &Change| {
            let start = Chain::at(
                &trigger.address,
                None,
                Start::Trigger { is_an_update: trigger.action == Action::Update },
            );
            let link = if named.is_some() {
                "names it in replace_triggered_by"
            } else {
                "depends on it, and has replace_triggered_by"
            };
            start.then(&trigger.address, fate(plan, trigger)).then(&change.address, link)
        };
        triggers.map(chain).collect()
    }

    fn dependencies(&self, change: &Change) -> &'a [String] {
        let all = self
            .analysis
            .plan
            .history
            .dependencies
            .get(&change.address)
            .map_or(&[][..], Vec::as_slice);
        &all[..all.len().min(MOST_DEPENDENCIES)]
    }

    fn ends(&mut self, change: &Change, path: &str) -> Rc<[End]> {
        let (module, block) = place_of(&change.address);
        self.flow.ends(&module, block, path)
    }

    fn of_path(&mut self, change: &'a Change, path: Text) -> Vec<Chain> {
        let plan = self.analysis.plan;
        let (keys, name) = (plan.text(path), self.name_of(change, path));
        let (ends, is_unknown) = (self.ends(change, keys), plan.is_unknown(change, path));
        let edited = change.before.paths().chain(change.after.paths()).find(|&inner| {
            is_within(plan.text(inner), keys)
                && change.before.get(inner) != change.after.get(inner)
                && !plan.is_unknown(change, inner)
        });
        let is_partly_unknown =
            is_unknown || change.unknown.iter().any(|&inner| is_within(plan.text(inner), keys));
        let mut chains = Vec::new();
        for end in ends.iter().filter(|_| is_partly_unknown) {
            let way = if end.through.is_empty() {
                String::new()
            } else {
                format!(", through {}", listed(end.through.iter().rev().cloned()))
            };
            let earlier = self.of_unknown(change, path, &name, &end.origin).into_iter();
            chains.extend(earlier.map(|chain| {
                Chain { is_meant: chain.is_meant || naming::is_trigger(argument(keys)), ..chain }
                    .then(&change.address, format!("takes {name} from it{way}"))
            }));
        }
        match edited {
            // The unknown elements of a list are missing from it, which is no edit.
            _ if !chains.is_empty() => chains,
            None if is_unknown
                && change.forcing.len() > 1
                && !self.flow.sets(plan.text(change.block), keys) =>
            {
                chains
            }
            None if is_partly_unknown => vec![
                Chain::at(&change.address, Some(&name), Start::Unknown)
                    .then(&change.address, format!("has an unknown {name}")),
            ],
            _ => self.of_known(change, edited.unwrap_or(path), &ends),
        }
    }

    fn of_unknown(
        &mut self,
        change: &'a Change,
        path: Text,
        name: &str,
        origin: &Origin,
    ) -> Vec<Chain> {
        let plan = self.analysis.plan;
        match origin {
            Origin::Block(block, attribute) => {
                self.of_block(change, path, block, attribute.as_deref())
            }
            Origin::Function(function) => {
                vec![
                    Chain::at(&change.address, Some(name), Start::Function)
                        .then(format!("{function}()"), "is new in every plan"),
                ]
            }
            Origin::Hidden(_) => {
                let used = self
                    .dependencies(change)
                    .iter()
                    .filter_map(|block| Some((block, plan.history.used.get(block)?)));
                let mut pairs = Vec::from_iter(used.flat_map(|(block, attributes)| {
                    attributes.iter().map(move |attribute| (block, attribute))
                }));
                pairs.sort();
                pairs
                    .into_iter()
                    .flat_map(|(block, attribute)| {
                        self.of_block(
                            change,
                            path,
                            block,
                            Some(attribute.as_str()).filter(|name| !name.is_empty()),
                        )
                    })
                    .collect()
            }
            Origin::Variable(_) | Origin::Written(_) => Vec::new(),
        }
    }

    /// Nothing if the plan knows that attribute.
    fn of_block(
        &mut self,
        user: &Change,
        path: Text,
        block: &str,
        attribute: Option<&str>,
    ) -> Vec<Chain> {
        let plan = self.analysis.plan;
        if let Some(number) = self.lookup.read(block, &user.address) {
            let Self { reads, flow, lookup, .. } = self;
            let is_unknown =
                attribute.is_none_or(|name| plan.history.reads[number].unknown.contains(name));
            return Vec::from_iter(is_unknown.then(|| {
                reads
                    .entry(number)
                    .or_insert_with(|| reads::chain(plan, flow, lookup, number))
                    .clone()
            }));
        }
        let is_unknown = |other: &Change| {
            other
                .unknown
                .iter()
                .any(|&unknown| attribute.is_none_or(|name| argument(plan.text(unknown)) == name))
        };
        let Some(number) =
            self.lookup.change(block, &user.address, user.before.get(path), is_unknown)
        else {
            return Vec::new();
        };
        let source = self.analysis.change(number);
        if is_new(source) {
            return self.chains(number).to_vec();
        }
        // An update passes on what is unknown in it, or has the provider compute an attribute anew.
        let own = source.unknown.iter().filter(|&&unknown| {
            self.depth < MOST_OBJECTS_IN_A_ROW && self.flow.sets(block, plan.text(unknown))
        });
        let own = Vec::from_iter(own.take(1).copied());
        self.depth += 1;
        let earlier = self.done.get(&number).cloned().unwrap_or_else(|| {
            own.into_iter().flat_map(|unknown| self.of_path(source, unknown)).collect()
        });
        self.depth -= 1;
        self.done.insert(number, earlier.clone());
        let edit = || {
            vec![
                Chain::at(&source.address, None, Start::Value(Vec::new()))
                    .then(&source.address, fate(plan, source)),
            ]
        };
        if earlier.is_empty() { edit() } else { earlier.to_vec() }
    }

    fn of_known(&mut self, change: &'a Change, path: Text, ends: &[End]) -> Vec<Chain> {
        let (plan, address, name) =
            (self.analysis.plan, &change.address, self.name_of(change, path));
        let shown = |value: Option<Text>| {
            value.map_or(Some(None), |value| {
                self.analysis.matching.shown(change, path, value).map(Some)
            })
        };
        let (old, new) = (change.before.get(path), change.after.get(path));
        let is_whole = name.split('.').eq(plan.text(path).split(SEPARATOR)) && old != new;
        let values = shown(old)
            .zip(shown(new))
            .filter(|_| is_whole)
            .map(|(old, new)| [old, new].map(|text| text.map_or("unset".to_owned(), quoted)));
        let line = shown(old).filter(|_| is_whole).map(|old| {
            format!(
                "{} = {}",
                name.rsplit('.').next().unwrap_or_default(),
                old.map_or("null".to_owned(), |text| Quoted(text).to_string())
            )
        });
        let differs = values.as_ref().map_or("differs from the code".to_owned(), |[old, new]| {
            format!("is {old}, and in the code it is {new}")
        });
        let mut drift = plan.history.drift.get(address).into_iter().flat_map(|drift| &drift.paths);
        let is_undone = |was: &Option<String>| {
            was.as_deref() == new.map(|new| plan.text(new))
                || new.is_some_and(|new| plan.texts.is_digest(new))
        };
        let (start, step) = match () {
            () if change.importing => {
                (Start::Import(line), format!("is imported: its {name} {differs}"))
            }
            () if drift.any(|(drifted, was)| drifted == plan.text(path) && is_undone(was)) => {
                (Start::Drift(line), format!("was changed outside Terraform: its {name} {differs}"))
            }
            () => (
                Start::Value(self.behind(change, Some(path), ends)),
                format!(
                    "{name} changes{}",
                    values.map(|[old, new]| format!(" from {old} to {new}")).unwrap_or_default()
                ),
            ),
        };
        vec![Chain::at(address, Some(&name), start).then(address, step)]
    }

    /// A plan holds no old variables. One whose value the old text has too is hardly the cause.
    fn behind(&self, change: &Change, path: Option<Text>, ends: &[End]) -> Vec<String> {
        let plan = self.analysis.plan;
        let [old, new] = [&change.before, &change.after].map(|values| {
            path.and_then(|path| values.get(path)).map_or("", |value| plan.text(value))
        });
        let value = |name: &str| {
            plan.variables.get(name.strip_prefix("var.")?).filter(|value| new.contains(*value))
        };
        let names = ends.iter().filter_map(|end| match &end.origin {
            Origin::Variable(name) | Origin::Written(name) | Origin::Hidden(Some(name)) => {
                Some(name.clone())
            }
            Origin::Block(block, attribute) => {
                let is_a_look_up = block.rsplit('.').nth(2) == Some("data");
                let may_differ = is_a_look_up
                    || self.lookup.change(block, &change.address, None, |_| true).is_some();
                may_differ.then(|| {
                    format!(
                        "{block}{}",
                        attribute
                            .as_ref()
                            .map(|name| format!(".{}", visible(name)))
                            .unwrap_or_default()
                    )
                })
            }
            _ => None,
        });
        if plan.is_predicted {
            let (changed, others): (Vec<String>, Vec<String>) =
                names.partition(|name| value(name).is_some());
            let is_local = |name: &String| name.rsplit('.').nth(1) == Some("local");
            return if changed.is_empty() {
                others.into_iter().filter(is_local).collect()
            } else {
                changed
            };
        }
        let (sure, rest): (Vec<String>, Vec<String>) =
            names.partition(|name| value(name).is_some_and(|value| !old.contains(value)));
        // A value that was only shortened is in the old text too.
        let (unlikely, others) = rest.into_iter().partition(|name| value(name).is_some());
        [sure, others, unlikely].into_iter().find(|names| !names.is_empty()).unwrap_or_default()
    }

    /// The keys below an argument may be secrets, unless the provider's table has them.
    fn name_of(&self, change: &Change, path: Text) -> String {
        let keys = self.analysis.plan.text(path);
        let mut listed = forcing::of(change.address.resource_type())
            .into_iter()
            .flat_map(|table| &table.arguments);
        listed
            .find(|known| known.path.split('.').eq(keys.split(SEPARATOR)))
            .map_or_else(|| visible(argument(keys)), |known| known.path.to_owned())
    }
}
