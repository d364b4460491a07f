//! Turns the blocks of a module's files into its definitions, with override files applied.

use std::iter;

use foldhash::HashSet;

use super::{Definition, Dialect, Kind, Module, Moved, Removed, SourceFile};
use crate::base::address::{Address, Move, Quoted};
use crate::base::failure::Failure;
use crate::base::words::{count, visible};
use crate::lang::syntax::{
    self, Attribute, Block, Body, Expr, ExprKind, Name, Parsed, Span, StepKind,
};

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
            "moved" => self.module.moved.push(moved(&block)?),
            "removed" => self.module.removed.push(removed(&block, self.dialect)?),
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
        unwrap_escape(kind, &mut body);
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
            Some(base) if self.is_overriding => apply_override(base, definition, self.dialect),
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

/// Applies a block of an override file to the block that it names.
fn apply_override(base: &mut Definition, mut overrides: Definition, dialect: Dialect) {
    if base.kind == Kind::Variable {
        base.declarations.extend((!base.is_overridden).then(|| base.body.clone()));
        base.declarations.push(overrides.body.clone());
    }
    base.is_overridden = true;
    if matches!(base.kind, Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Module) {
        for block in overrides.body.blocks.iter_mut().filter(|block| block.ty() == "lifecycle") {
            block.body.attributes.retain(|setting| overrides_lifecycle(setting, dialect));
        }
        for keyword in ["lifecycle", ESCAPE] {
            merge_nested(keyword, &mut base.body, &mut overrides.body);
        }
    }
    replace(&mut base.body, overrides.body);
}

/// Terraform takes an empty list here for one that is not set. Some settings are never merged.
fn overrides_lifecycle(Attribute { name, value }: &Attribute, dialect: Dialect) -> bool {
    match name.text.as_str() {
        "enabled" | "replace_triggered_by" => false,
        "destroy" => dialect == Dialect::OpenTofu,
        _ => !matches!(&value.kind, ExprKind::Tuple(all) if all.is_empty()),
    }
}

/// For the nested blocks that are merged argument by argument.
fn merge_nested(keyword: &str, base: &mut Body, overrides: &mut Body) {
    let is_meant = |block: &Block| block.keyword.text == keyword;
    if let Some(nested) = base.blocks.iter_mut().find(|block| is_meant(block)) {
        for block in overrides.blocks.extract_if(.., |block| is_meant(block)) {
            replace(&mut nested.body, block.body);
        }
    }
}

/// An argument or a nested block replaces all those of its name. JSON writes both alike.
fn replace(base: &mut Body, overrides: Body) {
    let arguments = overrides.attributes.iter().map(|attribute| &attribute.name.text);
    let replaced: HashSet<_> =
        arguments.chain(overrides.blocks.iter().map(Block::ty)).cloned().collect();
    base.attributes.retain(|attribute| !replaced.contains(&attribute.name.text));
    base.blocks.retain(|block| !replaced.contains(block.ty()));
    base.attributes.extend(overrides.attributes);
    base.blocks.extend(overrides.blocks);
}

/// The block in which a resource or a module call sets arguments whatever their names.
pub const ESCAPE: &str = "_";

impl Kind {
    /// The names that mean something to Terraform itself, and not to the provider or the module.
    pub fn meta_arguments(self) -> &'static [&'static str] {
        match self {
            Self::Module => {
                &["count", "for_each", "source", "version", "providers", "depends_on", "lifecycle"]
            }
            _ => &[
                "count",
                "for_each",
                "provider",
                "depends_on",
                "lifecycle",
                "provisioner",
                "connection",
            ],
        }
    }
}

/// Moves what `_` holds into the body around it, apart from what would be a meta-argument there.
fn unwrap_escape(kind: Kind, body: &mut Body) {
    if !matches!(kind, Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Module) {
        return;
    }
    let is_plain = |name: &str| !kind.meta_arguments().contains(&name);
    let is_escape = |block: &mut Block| block.keyword.text == ESCAPE;
    let escapes: Vec<Block> = body.blocks.extract_if(.., is_escape).collect();
    for mut escape in escapes {
        let Body { attributes, blocks } = &mut escape.body;
        body.attributes.extend(attributes.extract_if(.., |argument| is_plain(&argument.name.text)));
        body.blocks.extend(blocks.extract_if(.., |block| is_plain(block.ty())));
        if !(attributes.is_empty() && blocks.is_empty()) {
            body.blocks.push(escape);
        }
    }
}

fn moved(block: &Block) -> Result<Moved, String> {
    let addresses =
        Move { from: address_argument(block, "from")?, to: address_argument(block, "to")? };
    Ok(Moved { addresses, span: block.span })
}

fn removed(block: &Block, dialect: Dialect) -> Result<Removed, String> {
    let mut lifecycles = block.body.blocks_named("lifecycle");
    let destroy = lifecycles.find_map(|lifecycle| lifecycle.body.get("destroy")).map(Expr::bare);
    let destroys = match destroy.map(|destroy| &destroy.kind) {
        // Unless told otherwise, Terraform destroys and OpenTofu forgets.
        None => dialect == Dialect::Terraform,
        Some(ExprKind::Bool(destroys)) => *destroys,
        Some(ExprKind::String(text)) => text != "false",
        Some(_) => true,
    };
    Ok(Removed { from: address_argument(block, "from")?, destroys })
}

fn address_argument(block: &Block, name: &str) -> Result<Address, String> {
    let address = block.body.get(name).and_then(|expr| match expr.as_str() {
        Some(quoted) => address(&syntax::parse_expression(quoted).ok()?),
        None => address(expr),
    });
    let keyword = &block.keyword.text;
    address.ok_or_else(|| {
        format!("this {keyword} block needs `{name}`, the address of a resource or a module call")
    })
}

fn address(expr: &Expr) -> Option<Address> {
    let ExprKind::Access(access) = &expr.bare().kind else { return None };
    let ExprKind::Variable(first) = &access.base.kind else { return None };
    let mut text = first.to_string();
    for step in &access.steps {
        text += &match &step.kind {
            StepKind::Attribute(name) => format!(".{name}"),
            StepKind::LegacyIndex(index) => format!("[{index}]"),
            StepKind::Index(key) => match &key.bare().kind {
                ExprKind::Number(index) => format!("[{index}]"),
                ExprKind::String(name) => format!("[{}]", Quoted(name)),
                _ => return None,
            },
            StepKind::Splat | StepKind::LegacySplat => return None,
        };
    }
    text.strip_prefix("resource.").unwrap_or(&text).parse().ok()
}
