//! Follows ids through the expressions of outputs.
//!
//! Only a form that is unknown for no other reason counts. `try` and most functions make all of
//! their result unknown if any part is, so they may hold one id and nothing else.

use std::rc::Rc;

use foldhash::HashMap;

use super::sight::{End, Hop, Keys, Sight};
use crate::knowledge::ids;
use crate::lang::load::{Callee, Definition, Kind, Node, references_in};
use crate::lang::syntax::{Call, Expr, ExprKind, ForExpr, Step, StepKind, TemplatePart, dotted};

/// In one value. More than this only come of modules that call each other over and over.
const MOST_SIGHTS: usize = 5_000;

type Sights = Vec<Sight>;

#[derive(Default)]
pub struct Follower {
    known: HashMap<(*const Node, *const Definition), Rc<Sights>>,
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    node: &'a Node,
    /// Inside a `for`, only its element counts.
    element: Option<(&'a str, &'a Sight)>,
}

impl Follower {
    /// Those in a local value, in an output, or in a whole resource or module call.
    pub fn of(&mut self, node: &Node, definition: &Definition) -> Rc<Sights> {
        let key = (std::ptr::from_ref(node), std::ptr::from_ref(definition));
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        // A value that depends on itself finds this.
        self.known.insert(key, Rc::default());
        let within = |sight: Sight| sight.within(definition, &node.module);
        let mut sights: Sights = match (definition.kind, definition.get("value")) {
            (Kind::Resource, _) => {
                let attributes = ids::telling_attributes(
                    definition.labels.first().map_or("", |label| &label.text),
                );
                let computed =
                    attributes.into_iter().filter(|attribute| !definition.sets(attribute));
                computed
                    .zip(0..)
                    .map(|(attribute, rank)| within(Sight::of_id(attribute, rank)))
                    .collect()
            }
            (Kind::Module, _) => {
                let callee = node.calls.get(definition.name()).and_then(Callee::node);
                callee
                    .map(|callee| self.outputs(callee))
                    .unwrap_or_default()
                    .into_iter()
                    .map(within)
                    .collect()
            }
            (Kind::Local | Kind::Output, Some(value)) => {
                self.expression(value, Scope { node, element: None })
            }
            _ => Vec::new(),
        };
        sights.truncate(MOST_SIGHTS);
        self.known.entry(key).insert_entry(Rc::new(sights)).get().clone()
    }

    /// Those in one instance of the module.
    pub fn outputs(&mut self, node: &Node) -> Sights {
        let mut sights = Vec::new();
        for output in node.module.all(Kind::Output).filter(|output| output.get("type").is_none()) {
            let field = Hop::Field(output.name().to_owned());
            sights.extend(
                self.of(node, output).iter().map(|sight| sight.clone().behind(field.clone())),
            );
        }
        sights
    }

    fn expression(&mut self, expr: &Expr, scope: Scope<'_>) -> Sights {
        match &expr.bare().kind {
            ExprKind::Variable(name) => Vec::from_iter(
                scope.element.filter(|(own, _)| own == name).map(|(_, sight)| sight.clone()),
            ),
            ExprKind::Access(access) => {
                let whole = expr.bare();
                let reference = references_in(whole)
                    .into_iter()
                    .next()
                    .filter(|found| std::ptr::eq(found.whole, whole));
                let definition = reference
                    .as_ref()
                    .filter(|_| scope.element.is_none())
                    .and_then(|found| scope.node.module.definition(&found.address));
                match definition.zip(reference) {
                    Some((definition, found)) => self
                        .of(scope.node, definition)
                        .iter()
                        .filter_map(|sight| along(sight, found.rest))
                        .collect(),
                    None => self
                        .expression(&access.base, scope)
                        .iter()
                        .filter_map(|sight| along(sight, &access.steps))
                        .collect(),
                }
            }
            ExprKind::Object(entries) => {
                let named = entries
                    .iter()
                    .filter_map(|(key, value)| Some((Hop::Field(key.as_str()?.to_owned()), value)));
                self.members(named, scope)
            }
            ExprKind::Tuple(elements) => self.members((0..).map(Hop::Index).zip(elements), scope),
            ExprKind::Template(parts) => {
                let mut inserted =
                    parts.iter().filter(|part| !matches!(part, TemplatePart::Text(_)));
                match (inserted.next(), inserted.next()) {
                    (Some(TemplatePart::Interpolation(only)), None) => self.single_ids(only, scope),
                    _ => Vec::new(),
                }
            }
            ExprKind::Conditional(parts) if !reads_an_attribute(&parts[0], scope) => {
                let branches = parts[1..].iter().map(|branch| {
                    let mut sights = self.expression(branch, scope);
                    // The other branch may be null, over which no loop can go.
                    sights.retain(|sight| !sight.has_a_loop() && sight.end != End::Flag);
                    sights
                        .into_iter()
                        .map(|sight| maybe_blank(sight.with_plain_switches()))
                        .collect()
                });
                rivals(&Vec::from_iter(branches))
            }
            ExprKind::For(each) => self.in_loop(each, scope),
            ExprKind::Call(call) if !call.expands_last => self.call(call, scope),
            _ => Vec::new(),
        }
    }

    fn members<'e>(
        &mut self,
        members: impl Iterator<Item = (Hop, &'e Expr)>,
        scope: Scope<'_>,
    ) -> Sights {
        let mut sights = Vec::new();
        for (hop, value) in members {
            sights.extend(
                self.expression(value, scope).into_iter().map(|sight| sight.behind(hop.clone())),
            );
        }
        sights
    }

    fn single_ids(&mut self, expr: &Expr, scope: Scope<'_>) -> Sights {
        let mut sights = self.expression(expr, scope);
        sights.retain(|sight| sight.way.is_empty() && sight.end != End::Flag);
        sights
    }

    /// Only a loop that keeps each instance under its own key.
    fn in_loop(&mut self, each: &ForExpr, scope: Scope<'_>) -> Sights {
        let is_own_key = |key: &Expr| matches!(&key.bare().kind, ExprKind::Variable(name) if each.key_name.as_ref().is_some_and(|own| own.text == name));
        if each.groups || each.condition.is_some() || !each.key.iter().all(is_own_key) {
            return Vec::new();
        }
        let mut sights = Vec::new();
        for mut element in self.expression(&each.collection, scope) {
            let Some(hop @ Hop::Each { keys, .. }) = element.way.first().cloned() else { continue };
            if each.key.is_some() || keys != Keys::Names {
                element.way.remove(0);
                let scope = Scope { element: Some((&each.value_name.text, &element)), ..scope };
                sights.extend(
                    self.expression(&each.value, scope)
                        .into_iter()
                        .map(|sight| sight.behind(hop.clone())),
                );
            }
        }
        sights
    }

    fn call(&mut self, call: &Call, scope: Scope<'_>) -> Sights {
        let first_of =
            |sights: Sights| sights.into_iter().filter_map(|sight| sight.through(&Hop::Index(0)));
        match (call.name.text.as_str(), &*call.arguments) {
            ("sensitive" | "nonsensitive", [value]) => self.expression(value, scope),
            ("tostring" | "lower" | "upper" | "trimspace", [value]) => {
                self.single_ids(value, scope)
            }
            ("can", [value]) => self
                .single_ids(value, scope)
                .into_iter()
                .map(|sight| Sight { end: End::Flag, ..sight })
                .collect(),
            ("try" | "coalesce", choices) => {
                first_present(choices.iter().map(|choice| self.single_ids(choice, scope)))
            }
            ("concat" | "coalescelist", lists) => {
                let lists = Vec::from_iter(lists.iter().map(|list| self.expression(list, scope)));
                let is_counted = |sight: &Sight| {
                    matches!(sight.way.first(), Some(Hop::Each { keys: Keys::Indexes, .. }))
                };
                if lists.iter().all(|list| !list.is_empty() && list.iter().all(is_counted)) {
                    return rivals(&lists);
                }
                let heads = lists.into_iter().map(|list| {
                    Vec::from_iter(first_of(list).filter(|sight| sight.way.is_empty()))
                });
                first_present(heads).into_iter().map(|sight| sight.behind(Hop::Index(0))).collect()
            }
            ("one", [list]) => {
                let whole = |sight: Sight| Sight { detours: 0, ..sight };
                first_of(self.expression(list, scope))
                    .filter(|sight| !sight.has_a_loop())
                    .map(whole)
                    .map(maybe_blank)
                    .collect()
            }
            ("element", [list, index]) if matches!(&index.bare().kind, ExprKind::Number(digits) if digits == "0") => {
                first_of(self.expression(list, scope)).collect()
            }
            // With a second instance, adding it would make the whole unknown.
            ("join", [_, list]) => {
                let only = first_of(self.expression(list, scope))
                    .filter(|sight| sight.way.is_empty() && !sight.is_partial());
                only.map(maybe_blank).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// A choice that holds no id may hide all those after it.
fn first_present(choices: impl Iterator<Item = Sights>) -> Sights {
    let mut sights: Sights = Vec::new();
    for choice in choices.take_while(|choice| !choice.is_empty()) {
        let earlier = Vec::from_iter(sights.iter().map(|sight| sight.object.clone()));
        sights.extend(choice.into_iter().map(|mut sight| {
            sight.shadows.extend(earlier.iter().filter(|other| **other != sight.object).cloned());
            maybe_blank(sight)
        }));
    }
    sights
}

/// Choices that share one place, which tells of an object only while the others have none.
fn rivals(choices: &[Sights]) -> Sights {
    let place = |sight: &Sight| {
        Vec::from_iter(sight.way.iter().filter(|hop| !matches!(hop, Hop::Each { .. })).cloned())
    };
    let mut objects: HashMap<_, Vec<_>> = HashMap::default();
    for (choice, number) in choices.iter().zip(0_usize..) {
        for sight in choice {
            objects.entry(place(sight)).or_default().push((number, &sight.object));
        }
    }
    let mut sights = Vec::new();
    for (choice, own) in choices.iter().zip(0..) {
        sights.extend(choice.iter().cloned().map(|mut sight| {
            let others = objects[&place(&sight)]
                .iter()
                .filter(|(number, other)| *number != own && **other != sight.object);
            sight.shadows.extend(others.map(|&(_, other)| other.clone()));
            sight
        }));
    }
    sights
}

fn maybe_blank(sight: Sight) -> Sight {
    Sight { end: if sight.end == End::Id { End::IdOrBlank } else { sight.end }, ..sight }
}

fn reads_an_attribute(condition: &Expr, scope: Scope<'_>) -> bool {
    references_in(condition).iter().any(|reference| {
        let is_a_resource = scope
            .node
            .module
            .definition(&reference.address)
            .is_some_and(|found| found.kind == Kind::Resource);
        is_a_resource && !reference.rest.is_empty()
    })
}

fn along(sight: &Sight, steps: &[Step]) -> Option<Sight> {
    let Some((step, rest)) = steps.split_first() else { return Some(sight.clone()) };
    let hop = match &step.kind {
        StepKind::Attribute(name) => Hop::Field(name.to_string()),
        StepKind::LegacyIndex(index) => Hop::Index(*index),
        StepKind::Index(key) => match &key.bare().kind {
            ExprKind::Number(digits) => Hop::Index(digits.parse().ok()?),
            _ => Hop::Field(key.as_str()?.to_owned()),
        },
        StepKind::Splat | StepKind::LegacySplat => {
            let is_legacy = matches!(step.kind, StepKind::LegacySplat);
            let (each, after) = rest.split_at(if is_legacy { dotted(rest) } else { rest.len() });
            let mut element = sight.clone();
            let hop = match element.way.first()? {
                Hop::Each { keys: Keys::Names, .. } => return None,
                // A splat wraps a single object in a list.
                Hop::Field(_) => Hop::Index(0),
                _ => element.way.remove(0),
            };
            return along(&along(&element, each)?.behind(hop), after);
        }
    };
    if matches!(sight.way.first(), Some(first @ Hop::Field(_)) if *first != hop) {
        return None;
    }
    along(&sight.clone().through(&hop)?, rest)
}
