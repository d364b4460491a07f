//! Writes expressions again so that they reach the same instances under their new keys.

use std::cell::Cell;

use foldhash::HashMap;

use super::code::{INDEX, ModuleCode, call};
use super::repetition::OldRepetition;
use super::scheme::{KeyPatterns, Scheme};
use super::text::{Rewriter, index_of};
use crate::lang::load::{Kind, Reference};
use crate::lang::syntax::{Expr, Span, Step, StepKind, dotted};

/// A block's keys may be written in terms of another's, and so on, this deep.
const DEEPEST: usize = 6;

pub type Schemes<'a> = HashMap<&'a str, Scheme<'a>>;

pub struct Renderer<'a, 'b> {
    pub code: &'b ModuleCode<'a>,
    pub schemes: &'b Schemes<'a>,
    /// The block in hand if it is migrated itself, and what changes in its arguments.
    own: Option<(&'b Scheme<'a>, KeyPatterns)>,
    /// Something read the old position, and no pattern took that away.
    pub reads_position: Cell<bool>,
    depth: usize,
}

impl<'a, 'b> Renderer<'a, 'b> {
    pub fn new(
        code: &'b ModuleCode<'a>,
        schemes: &'b Schemes<'a>,
        own: Option<(&'b Scheme<'a>, KeyPatterns)>,
    ) -> Self {
        Self { code, schemes, own, reads_position: Cell::new(false), depth: 0 }
    }

    /// For code that is copied from another block, such as its `count`.
    pub fn elsewhere(&self) -> impl Fn(&Expr) -> String {
        let inner =
            Renderer { depth: self.depth + 1, ..Renderer::new(self.code, self.schemes, None) };
        move |expr| {
            if inner.depth > DEEPEST {
                inner.code.text(expr).to_owned()
            } else {
                inner.render(expr)
            }
        }
    }

    pub fn target(&self, expr: &Expr) -> Option<(&'b Scheme<'a>, &'b Reference<'a>)> {
        let reference = self.code.reference(expr)?;
        Some((self.schemes.get(reference.address.as_str())?, reference))
    }

    /// Whether the index is the block's own position, and the target has the same key there.
    pub fn lines_up(&self, target: &Scheme<'a>, index: &Expr, wraps: bool) -> bool {
        self.own.as_ref().is_some_and(|(own, _)| {
            self.code.spelling(index) == own.member.repetition.position()
                && own.lineage.1 == target.lineage.1
                && (own.lineage.0 == target.lineage.0
                    || (!wraps && own.member.repetition.position() == INDEX))
        })
    }

    fn instance(&self, target: &Scheme<'a>, step: &Step) -> Option<String> {
        let key = match &step.kind {
            StepKind::Index(index) if self.lines_up(target, index, false) => "each.key".to_owned(),
            // An index that is unknown at first must keep choosing among the old positions.
            StepKind::Index(index) if self.may_be_unknown(index) => return None,
            StepKind::Index(index) => {
                target.key_at(self.code, &self.render(index), &self.elsewhere())
            }
            StepKind::LegacyIndex(index) => {
                target.key_at(self.code, &index.to_string(), &self.elsewhere())
            }
            _ => return None,
        };
        Some(format!("{}[{key}]", target.member.address()))
    }

    fn may_be_unknown(&self, index: &Expr) -> bool {
        let counted = call(index, "length").and_then(<[_]>::first);
        let is_only_counted =
            counted.and_then(|list| self.code.reference(list)).is_some_and(|list| {
                list.rest
                    .first()
                    .is_none_or(|step| matches!(step.kind, StepKind::Splat | StepKind::LegacySplat))
            });
        let is_no_input = |reference: &Reference<'_>| {
            let definition = self.code.module.definition(&reference.address);
            definition.is_some_and(|found| {
                found.holds_objects() || [Kind::Data, Kind::Local].contains(&found.kind)
            })
        };
        !is_only_counted
            && (self.code.reference(index.bare()).is_some_and(is_no_input)
                || index.children().any(|part| self.may_be_unknown(part)))
    }

    fn reference(&self, target: &Scheme<'a>, steps: &[Step]) -> String {
        let all =
            |each: &[Step]| target.all(self.code, &self.render_steps(each), &self.elsewhere());
        let is_counted = matches!(target.member.repetition, OldRepetition::Counted(_));
        let Some((first, rest)) = steps.split_first() else { return all(&[]) };
        match first.kind {
            StepKind::Splat if is_counted => all(rest),
            StepKind::LegacySplat if is_counted => {
                let (each, after) = rest.split_at(dotted(rest));
                match after
                    .split_first()
                    .and_then(|(step, more)| Some((self.instance(target, step)?, more)))
                {
                    Some((instance, more)) => {
                        instance + &self.render_steps(each) + &self.render_steps(more)
                    }
                    None => all(each) + &self.render_steps(after),
                }
            }
            _ => match self.instance(target, first) {
                Some(instance) => instance + &self.render_steps(rest),
                None => all(&[]) + &self.render_steps(steps),
            },
        }
    }

    /// `element(x[*].id, count.index)` of a block that lines up, and `length(x[*].id)`.
    fn shortcut(&self, expr: &Expr) -> Option<String> {
        let (list, index) = match (call(expr, "element"), call(expr, "length")) {
            (Some([list, index]), _) => (list, Some(index)),
            (_, Some([list])) => (list, None),
            _ => return None,
        };
        let (target, Reference { rest, .. }) = self.target(list.bare())?;
        let each = match rest.split_first() {
            None => &[][..],
            Some((Step { kind: StepKind::Splat, .. }, each)) => each,
            Some((Step { kind: StepKind::LegacySplat, .. }, each))
                if dotted(each) == each.len() =>
            {
                each
            }
            Some(_) => return None,
        };
        let address = target.member.address();
        match index {
            Some(index) => self
                .lines_up(target, index, true)
                .then(|| format!("{address}[each.key]{}", self.render_steps(each))),
            None => each
                .iter()
                .all(|step| index_of(step).is_none())
                .then(|| format!("length({address})")),
        }
    }
}

impl Rewriter for Renderer<'_, '_> {
    fn source(&self, span: Span) -> &str {
        self.code.source(span)
    }

    fn replace(&self, expr: &Expr) -> Option<String> {
        // `call` looks through parentheses and quotes, which must stay.
        if !std::ptr::eq(expr, expr.bare()) {
            return None;
        }
        if let Some((own, patterns)) = &self.own {
            // Not by the module's references, which leave out the key of a `provider`.
            let position = own.member.repetition.position();
            let is_position = self.code.text(expr) == position
                || self.code.reference(expr).is_some_and(|found| found.address == position);
            self.reads_position.set(self.reads_position.get() || is_position);
            if let Some(replaced) = self.substitute(expr, patterns) {
                return Some(replaced);
            }
        }
        self.shortcut(expr).or_else(|| {
            self.target(expr).map(|(target, reference)| self.reference(target, reference.rest))
        })
    }
}
