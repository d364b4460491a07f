//! Mends the guards that a change of the code has broken, and keeps what they remember.

use super::addition::{Additions, editable_text};
use super::instances::Form;
use super::modules::{self, type_of};
use crate::base::address::{Address, Key, Quoted};
use crate::knowledge::ids;
use crate::lang::edit::splice::Edit;
use crate::lang::edit::{insert, remove};
use crate::lang::load::{Configuration, Definition, Kind, Module, Node, references_in};
use crate::lang::syntax::{Expr, ExprKind};

pub fn all(configuration: &Configuration) -> Additions<'_> {
    let mut additions = Additions::default();
    for place in modules::places(configuration).iter().filter(|place| !place.node.is_downloaded) {
        let (node, module) = (place.node, &*place.node.module);
        for block in modules::guards(module, "guard_instances") {
            let Some(text) = editable_text(module, block) else { continue };
            let edits = Guard { node, block, text }.mended().filter(|edits| !edits.is_empty());
            additions
                .to(module)
                .edit(block, edits.and_then(|edits| remove::realigning(text, block.span, edits)));
        }
    }
    additions
}

/// A `guard_instances`.
struct Guard<'a> {
    node: &'a Node,
    block: &'a Definition,
    text: &'a str,
}

impl Guard<'_> {
    fn mended(&self) -> Option<Vec<Edit>> {
        let (module, ids) = (&*self.node.module, self.block.get("ids")?);
        let address = self.block.get("address")?;
        let target: Address = address.as_str()?.parse().ok()?;
        let is_emptied = matches!(ids.kind, ExprKind::Null);
        if let Some(block) =
            module.definition(&target.to_string()).filter(|block| block.kind == Kind::Resource)
        {
            return self.fitted_to(block, is_emptied);
        }
        if self.code().all(|code| modules::is_declared(self.node, code)) && !is_emptied {
            return None;
        }
        let end = destination(module, &target);
        if module.definition(&end.to_string()).is_some_and(|block| block.kind == Kind::Resource) {
            let references = self
                .code()
                .flat_map(references_in)
                .filter(|reference| reference.address == target.to_string());
            let renamed = references
                .map(|reference| Edit { range: reference.span.range(), text: end.to_string() });
            return Some(
                renamed
                    .chain([self.set("address", &Quoted(&end.to_string()).to_string())?])
                    .collect(),
            );
        }
        // With no ids, the guard refuses the loss of what it remembers, until that is approved.
        let mut edits =
            Vec::from_iter(self.unset("names").into_iter().chain(self.set("ids", "null")));
        let is_forgotten = module
            .removed
            .iter()
            .any(|removed| !removed.destroys && end.starts_with(&removed.from));
        if is_forgotten || end != target {
            edits.extend(self.set("mode", "\"silent\""));
        }
        Some(edits)
    }

    /// After the block has gained or lost `count` or `for_each`, or has come back.
    fn fitted_to(&self, block: &Definition, is_emptied: bool) -> Option<Vec<Edit>> {
        let form = Form::of(block);
        let refitted = |name: &str| {
            let code = self.text.get(self.block.get(name)?.span.range())?;
            let (attribute, is_certain) = Form::read_back(code, &block.address)?;
            Some(form.code(&block.address, attribute, is_certain))
        };
        let ids = match is_emptied {
            true => ids::of(type_of(block), |name| block.sets(name))
                .map(|id| form.code(&block.address, id.attribute, id.is_certain)),
            false => refitted("ids"),
        };
        let names = refitted("names").and_then(|code| self.set("names", &code));
        let keyed =
            if block.sets("for_each") { self.set("keyed", "true") } else { self.unset("keyed") };
        let ids = self.set("ids", &ids?);
        // Whoever keys a single object by hand may mean it.
        let keyed = keyed.filter(|_| ids.is_some() || block.sets("for_each"));
        Some([ids, names, keyed].into_iter().flatten().collect())
    }

    fn code(&self) -> impl Iterator<Item = &Expr> {
        ["ids", "names"].into_iter().filter_map(|name| self.block.get(name))
    }

    /// Nothing if it is so already.
    fn set(&self, name: &str, code: &str) -> Option<Edit> {
        let Some(range) = self.block.get(name).map(|old| old.span.range()) else {
            return insert::lines(
                self.text,
                self.block.span,
                self.block.labels.last()?.span.range().end,
                &[format!("{name} = {code}")],
            );
        };
        (self.text.get(range.clone())? != code).then(|| Edit { range, text: code.to_owned() })
    }

    fn unset(&self, name: &str) -> Option<Edit> {
        let argument =
            self.block.body.attributes.iter().find(|argument| argument.name.text == name)?;
        remove::item(self.text, argument.name.span.range().start..argument.value.span.range().end)
    }
}

/// Where the module's `moved` blocks take a block.
fn destination(module: &Module, block: &Address) -> Address {
    let next = |from: &Address| {
        let moves = module.moved.iter().map(|moved| {
            [&moved.addresses.from, &moved.addresses.to].map(|end| end.with_key(Key::None))
        });
        moves.filter(|[start, end]| start == from && end != from).map(|[_, end]| end).next()
    };
    std::iter::successors(Some(block.clone()), next)
        .take(module.moved.len() + 1)
        .last()
        .unwrap_or_else(|| block.clone())
}
