//! The values that a block takes from lists by its position. One of them may be its key.

use super::code::{INDEX, ModuleCode, call};
use super::group::{self, Member};
use super::repetition::OldRepetition;
use super::text::{index_of, one_line, squeezed};
use crate::knowledge::naming::{self, Role};
use crate::lang::load::{self, Kind};
use crate::lang::syntax::{Body, Expr, ExprKind, StepKind};

#[derive(Clone)]
pub struct ElementRead {
    /// Such as `var.servers[count.index].name`.
    pub text: String,
    /// The same without the steps into the element.
    pub element: String,
    /// How its index is written, which differs between the lists of a product.
    pub index: String,
    pub role: Role,
    /// It comes from what the block counts.
    pub is_counted: bool,
    /// The code expects that it may be missing.
    pub is_optional: bool,
    /// Where it is missing, the code gives a text in its place.
    pub has_fallback: bool,
    pub is_trigger: bool,
    /// It is, or is passed as, another object's id.
    pub is_handle: bool,
}

pub fn of<'a>(code: &ModuleCode<'a>, member: &Member<'a>) -> Vec<ElementRead> {
    let sources = match &member.repetition {
        OldRepetition::Counted(length) => length.sources(code),
        OldRepetition::Keyed(_) => Vec::new(),
    };
    let mut finder = Finder { code, member, sources, path: Vec::new(), found: Vec::new() };
    finder.body(&member.definition.body, false);
    finder.found
}

/// `subnet_id` or `policy_arns`.
pub fn names_a_handle(name: &str) -> bool {
    let name = name.strip_suffix('s').unwrap_or(name);
    let mut stems = naming::HANDLES.iter().filter_map(|handle| name.strip_suffix(handle));
    stems.any(|stem| stem.is_empty() || stem.ends_with('_'))
}

struct Finder<'a, 'b> {
    code: &'b ModuleCode<'a>,
    member: &'b Member<'a>,
    sources: Vec<String>,
    path: Vec<&'a str>,
    found: Vec<ElementRead>,
}

/// An element taken by position, and the attribute that is read from it last.
struct Taken<'a> {
    element: String,
    index: String,
    attribute: Option<&'a str>,
    has_default: bool,
}

impl<'a> Finder<'a, '_> {
    fn body(&mut self, body: &'a Body, is_optional: bool) {
        for attribute in &body.attributes {
            let name = &*attribute.name.text;
            if !(self.path.is_empty() && ["count", "for_each", "depends_on"].contains(&name)) {
                self.within(name, |finder| finder.expr(&attribute.value, is_optional));
            }
        }
        for block in &body.blocks {
            match (&*block.keyword.text, block.labels.first()) {
                ("lifecycle", _) => {}
                ("content", _) => self.body(&block.body, is_optional),
                ("dynamic", Some(label)) => {
                    self.within(&label.text, |finder| finder.body(&block.body, true))
                }
                (keyword, _) => {
                    let is_aside = ["provisioner", "connection"].contains(&keyword);
                    self.within(keyword, |finder| {
                        finder.body(&block.body, is_optional || is_aside)
                    });
                }
            }
        }
    }

    fn within(&mut self, key: &'a str, visit: impl FnOnce(&mut Self)) {
        self.path.push(key);
        visit(self);
        self.path.pop();
    }

    fn expr(&mut self, expr: &'a Expr, is_optional: bool) {
        let taken = self.taken(expr).filter(|_| self.is_plain_data(expr));
        if let Some(taken) = taken.or_else(|| self.selected(expr)) {
            return self.add(expr, taken, is_optional);
        }
        match &expr.kind {
            ExprKind::Object(items) => items.iter().for_each(|(key, value)| {
                self.within(key.as_str().unwrap_or_default(), |finder| {
                    finder.expr(value, is_optional)
                });
            }),
            kind => {
                let may_skip = matches!(kind, ExprKind::Conditional(_))
                    || call(expr, "try").or(call(expr, "can")).is_some();
                expr.children().for_each(|child| self.expr(child, is_optional || may_skip));
            }
        }
    }

    fn taken(&self, expr: &'a Expr) -> Option<Taken<'a>> {
        let own = |element: &str, index: &Expr| Taken {
            element: element.to_owned(),
            index: self.code.spelling(index),
            attribute: None,
            has_default: false,
        };
        if let Some([list, index]) = call(expr, "element") {
            return self
                .is_position(index)
                .then(|| own(self.code.text(expr.bare()), index))
                .filter(|_| !self.has_pick(list));
        }
        if let Some([element, key, default @ ..]) = call(expr, "lookup") {
            return Some(Taken {
                attribute: Some(key.as_str()?),
                has_default: !default.is_empty(),
                ..self.taken(element.bare())?
            });
        }
        let ExprKind::Access(access) = &expr.kind else { return None };
        let up_to = |at: usize| {
            self.code.source(expr.span).get(access.base.span.to(access.steps[at].span).range())
        };
        let positional = access.steps.iter().enumerate().find_map(|(at, step)| {
            Some((at, index_of(step).filter(|index| self.is_position(index))?))
        });
        let (taken, rest) = match (positional, self.code.reference(expr)) {
            (Some((at, index)), _) => (own(up_to(at)?, index), &access.steps[at + 1..]),
            (None, Some(reference)) if reference.address == "each.value" => (
                Taken {
                    element: reference.address.clone(),
                    index: INDEX.to_owned(),
                    attribute: None,
                    has_default: false,
                },
                reference.rest,
            ),
            (None, _) => (self.taken(access.base.bare())?, &access.steps[..]),
        };
        let mut attribute = taken.attribute;
        for step in rest {
            attribute = match &step.kind {
                StepKind::Attribute(name) => Some(name),
                StepKind::Index(key) if load::references_in(key).is_empty() => {
                    key.as_str().or(Some(""))
                }
                StepKind::LegacyIndex(_) => Some(""),
                _ => return None,
            };
        }
        Some(Taken { attribute, ..taken })
    }

    /// `element(list, chosen[count.index])`, where the block counts the positions that data sources chose.
    fn selected(&self, expr: &'a Expr) -> Option<Taken<'a>> {
        let OldRepetition::Counted(length) = &self.member.repetition else { return None };
        let (chosen, [list, index]) = (length.collection?, call(expr, "element")?) else {
            return None;
        };
        let (written, index) = (self.code.spelling(chosen), self.code.spelling(index));
        let is_own =
            [format!("{written}[{INDEX}]"), format!("element({written},{INDEX})")].contains(&index);
        let keeps_its_indices = |reference: &load::Reference<'_>| {
            self.code.module.definition(&reference.address).is_some_and(|source| {
                source.kind == Kind::Data && group::stands_alone(self.code, source)
            })
        };
        (is_own
            && self.is_plain_data(list)
            && !self.is_plain_data(chosen)
            && load::references_in(chosen).iter().all(keeps_its_indices))
        .then(|| Taken {
            element: self.code.text(expr.bare()).to_owned(),
            index,
            attribute: None,
            has_default: false,
        })
    }

    /// Made from the block's position, and not from an element.
    fn is_position(&self, index: &'a Expr) -> bool {
        let position = self.member.repetition.position();
        load::references_in(index).iter().any(|reference| reference.address == position)
            && !self.has_pick(index)
    }

    fn has_pick(&self, expr: &'a Expr) -> bool {
        self.taken(expr).is_some() || expr.children().any(|child| self.has_pick(child))
    }

    /// The instances of a repeated block may get new keys themselves.
    fn is_plain_data(&self, expr: &Expr) -> bool {
        load::references_in(expr).iter().all(|reference| {
            let definition = self.code.module.definition(&reference.address);
            reference.address != "self"
                && definition.is_none_or(|definition| {
                    definition.get("count").is_none() && definition.kind != Kind::Ephemeral
                })
        })
    }

    fn add(
        &mut self,
        expr: &Expr,
        Taken { element, index, attribute, has_default }: Taken<'a>,
        is_optional: bool,
    ) {
        let ty = self.member.definition.labels.first().map_or("", |label| &label.text);
        let of_argument = naming::role(ty, &self.path);
        let is_a_map_key =
            ["keys(", "element(keys("].iter().any(|start| squeezed(&element).starts_with(start));
        let role = match attribute.map(|name| naming::role(ty, &[name])) {
            Some(role @ (Role::Name | Role::Label | Role::Setting)) => role,
            None if is_a_map_key => Role::Name,
            _ => of_argument,
        };
        let references = load::references_in(expr);
        self.found.push(ElementRead {
            text: one_line(self.code.text(expr.bare()).to_owned()),
            is_counted: squeezed(&element) == "each.value"
                || references.iter().any(|reference| self.sources.contains(&reference.address)),
            element: one_line(element),
            index,
            role,
            is_optional: is_optional || has_default,
            has_fallback: !is_optional && matches!(call(expr, "lookup"), Some([_, _, default]) if default.as_str().is_some()),
            is_handle: of_argument != Role::Name && self.path.last().is_some_and(|argument| names_a_handle(argument)),
            is_trigger: self.path.first().is_some_and(|argument| {
                naming::is_trigger(argument)
            }),
        });
    }
}
