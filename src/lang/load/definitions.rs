//! Turns the blocks of a module's files into its definitions.

use std::iter;

use super::{Definition, Dialect, Kind, Module, SourceFile, escape, merge, moves};
use crate::base::failure::Failure;
use crate::base::words::{count, visible};
use crate::lang::syntax::{Attribute, Block, Body, Name, Parsed, Span};

pub struct Builder<'a> {
    files: &'a [SourceFile],
    dialect: Dialect,
    is_overriding: bool,
    pub module: Module,
    pub failures: Vec<Failure>,
}

/// A keyword's kind, how its addresses begin, and its number of labels.
fn shape_of(keyword: &str) -> Option<(Kind, Option<&str>, usize)> {
    Some(match keyword {
        "resource" => (Kind::Resource, None, 2),
        "data" => (Kind::Data, Some(keyword), 2),
        "ephemeral" => (Kind::Ephemeral, Some(keyword), 2),
        "action" => (Kind::Action, Some(keyword), 2),
        "module" => (Kind::Module, Some(keyword), 1),
        "variable" => (Kind::Variable, Some("var"), 1),
        "output" => (Kind::Output, Some(keyword), 1),
        "provider" => (Kind::Provider, Some(keyword), 1),
        "check" => (Kind::Check, Some(keyword), 1),
        "import" => (Kind::Import, Some(keyword), 0),
        "terraform" => (Kind::Terraform, Some(keyword), 0),
        _ => return None,
    })
}

fn local(Attribute { name, value }: Attribute) -> Definition {
    let span = name.span.to(value.span);
    let attribute = Attribute { name: Name { text: "value".into(), span: name.span }, value };
    Definition {
        kind: Kind::Local,
        address: visible(&format!("local.{}", name.text)),
        header: name.span,
        labels: vec![name],
        span,
        body: Body { attributes: vec![attribute], blocks: Vec::new() },
        is_overridden: false,
        declarations: Vec::new(),
    }
}

/// What no other definition of the module may share. `terraform` and `import` blocks repeat freely.
fn identity(definition: &Definition) -> Option<String> {
    let alias = definition.get("alias").and_then(|alias| alias.as_str());
    match (definition.kind, alias) {
        (Kind::Terraform | Kind::Import, _) => None,
        (Kind::Provider, Some(alias)) => Some(format!("{}.{alias}", definition.address)),
        _ => Some(definition.address.clone()),
    }
}

impl<'a> Builder<'a> {
    pub fn new(files: &'a [SourceFile], dialect: Dialect) -> Self {
        let module = Module::default();
        Self { files, dialect, is_overriding: false, module, failures: Vec::new() }
    }

    pub fn add_file(&mut self, parsed: Parsed, is_override: bool) {
        self.is_overriding = is_override;
        self.module.comments.extend(parsed.comments);
        for block in parsed.body.blocks {
            let header = block.keyword.span;
            if let Err(cause) = self.add_block(block) {
                self.failures.extend(self.failure(header, cause));
            }
        }
    }

    fn failure(&self, span: Span, cause: String) -> Option<Failure> {
        Some(self.files.get(span.file as usize)?.failure(span.range().start, cause))
    }

    fn add_conflicting(&mut self, definition: Definition, cause: String) {
        self.module.conflicts.extend(self.failure(definition.header, cause));
        self.module.definitions.push(definition);
    }

    fn add_block(&mut self, block: Block) -> Result<(), String> {
        match block.keyword.text.as_str() {
            "locals" => block.body.attributes.into_iter().for_each(|value| self.add(local(value))),
            "moved" if self.is_overriding => {
                let cause = "an override file cannot hold a moved block. Put it in another file.";
                self.module.conflicts.extend(self.failure(block.keyword.span, cause.to_owned()));
            }
            // Terraform passes over it, and destroys the objects. OpenTofu refuses it.
            "removed" if self.is_overriding => {}
            "moved" => self.module.moved.push(moves::moved(&block)?),
            "removed" => self.module.removed.push(moves::removed(&block, self.dialect)?),
            _ => return self.add_labelled(block),
        }
        Ok(())
    }

    fn add_labelled(&mut self, block: Block) -> Result<(), String> {
        let Block { keyword, labels, mut body, span } = block;
        // A later Terraform may know more kinds of block.
        let Some((kind, prefix, wanted)) = shape_of(&keyword.text) else { return Ok(()) };
        if labels.len() != wanted {
            return Err(format!("a {} block takes {}", keyword.text, count(wanted, "label")));
        }
        let is_scoped = |inner: &mut Block| kind == Kind::Check && inner.keyword.text == "data";
        let scoped: Vec<Block> = body.blocks.extract_if(.., is_scoped).collect();
        escape::unwrap(kind, &mut body);
        let names = iter::chain(prefix, labels.iter().map(|label| label.text.as_str()));
        let address = visible(&names.collect::<Vec<_>>().join("."));
        let header = keyword.span;
        self.add(Definition {
            kind,
            address,
            labels,
            header,
            span,
            body,
            is_overridden: false,
            declarations: Vec::new(),
        });
        scoped.into_iter().try_for_each(|data| self.add_labelled(data))
    }

    fn add(&mut self, definition: Definition) {
        let Module { definitions, positions, .. } = &mut self.module;
        let identity = identity(&definition);
        let position = identity.as_ref().and_then(|identity| positions.get(identity));
        let address = &definition.address;
        match position.and_then(|&position| definitions.get_mut(position)) {
            Some(base) if self.is_overriding => merge::merge(base, definition),
            Some(first) => {
                let file = self.files.get(first.header.file as usize);
                let place = file.map(|file| file.location(first.header));
                let place = place.map(|at| format!(" at {}:{}", at.file, at.line));
                let cause = format!("{address} is already declared{}", place.unwrap_or_default());
                self.add_conflicting(definition, cause + ". Rename or remove one of them.");
            }
            None if self.is_overriding
                && identity.is_some()
                && definition.kind != Kind::Provider =>
            {
                let cause = format!("this overrides {address}, which no file declares");
                self.add_conflicting(definition, cause);
            }
            None => {
                positions
                    .entry(identity.unwrap_or_else(|| address.clone()))
                    .or_insert(definitions.len());
                definitions.push(definition);
            }
        }
    }
}
