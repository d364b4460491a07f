//! A module: its files' definitions together, with override files merged.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Attribute, Expr, IgnoreComment, SourceFile, Span, json, native};
use crate::report::{Failure, Rule};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Resource,
    Data,
    Ephemeral,
    Module,
    Variable,
    Local,
    Output,
    Provider,
    Check,
    Terraform,
}

/// A top-level block, or one local value as a block with the attribute `value`.
#[derive(Debug)]
pub struct Definition {
    pub kind: Kind,
    /// As a reference would spell it.
    pub address: String,
    pub header: Span,
    pub attributes: Vec<Attribute>,
}

pub struct Module {
    pub files: Vec<SourceFile>,
    pub definitions: Vec<Definition>,
    /// For each file and rule, the bytes that `guard:ignore` covers: sorted, and apart.
    ignored: HashMap<(usize, Rule), Vec<Range<usize>>>,
}

impl Kind {
    pub(super) fn of_block(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "resource" => Self::Resource,
            "data" => Self::Data,
            "ephemeral" => Self::Ephemeral,
            "module" => Self::Module,
            "variable" => Self::Variable,
            "output" => Self::Output,
            "provider" => Self::Provider,
            "check" => Self::Check,
            "terraform" => Self::Terraform,
            _ => return None,
        })
    }

    pub(super) fn labels(self) -> usize {
        match self {
            Self::Resource | Self::Data | Self::Ephemeral => 2,
            Self::Terraform => 0,
            _ => 1,
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Resource => "",
            Self::Data => "data.",
            Self::Ephemeral => "ephemeral.",
            Self::Module => "module.",
            Self::Variable => "var.",
            Self::Local => "local.",
            Self::Output => "output.",
            Self::Provider => "provider.",
            Self::Check => "check.",
            Self::Terraform => "terraform",
        }
    }
}

impl Definition {
    pub(super) fn block(
        kind: Kind,
        labels: &[&str],
        header: Span,
        attributes: Vec<Attribute>,
    ) -> Self {
        let address =
            crate::report::words::visible(&format!("{}{}", kind.prefix(), labels.join(".")));
        Self { kind, address, header, attributes }
    }

    pub(super) fn local(name: &str, header: Span, value: Expr) -> Self {
        Self::block(Kind::Local, &[name], header, vec![Attribute { name: "value".into(), value }])
    }

    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attributes.iter().find(|it| *it.name == *name).map(|it| &it.value)
    }

    /// Whether its instances are objects that state keeps.
    pub fn holds_objects(&self) -> bool {
        matches!(self.kind, Kind::Resource | Kind::Module)
    }

    /// An argument or a nested block replaces all those of its name.
    fn merge(&mut self, overrides: Vec<Attribute>) {
        let replaced: HashSet<&str> = overrides.iter().map(|it| &*it.name).collect();
        self.attributes.retain(|it| !replaced.contains(&*it.name));
        self.attributes.extend(overrides);
    }
}

impl Module {
    /// A file that does not parse is left out, and is among the failures.
    /// `rules` are those that a `guard:ignore` comment may name.
    pub fn parse(mut files: Vec<SourceFile>, rules: &[Rule]) -> (Self, Vec<Failure>) {
        let tofu: HashSet<_> = files
            .iter()
            .filter(|it| it.stem().1)
            .map(|it| (it.stem().0.to_owned(), it.is_json()))
            .collect();
        // OpenTofu reads x.tofu in place of x.tf.
        files.retain(|it| it.stem().1 || !tofu.contains(&(it.stem().0.to_owned(), it.is_json())));
        files.sort_by(|a, b| (a.is_override(), &a.name).cmp(&(b.is_override(), &b.name)));

        let mut module =
            Self { files: Vec::new(), definitions: Vec::new(), ignored: HashMap::new() };
        let (mut positions, mut failures) = (HashMap::new(), Vec::new());
        for (number, file) in files.iter().enumerate() {
            let parse = if file.is_json() { json::parse } else { native::parse };
            match parse(&file.text, number) {
                Err(error) => failures.push(file.failure(error.offset, error.cause)),
                Ok(parsed) => {
                    module.add(parsed.definitions, file.is_override(), &mut positions);
                    for comment in parsed.ignores {
                        let outcome = module.ignore(number, &comment, rules);
                        failures
                            .extend(outcome.err().map(|cause| file.failure(comment.offset, cause)));
                    }
                }
            }
        }
        for ranges in module.ignored.values_mut() {
            ranges.sort_by_key(|range| (range.start, usize::MAX - range.end));
            ranges.dedup_by(|inner, outer| inner.end <= outer.end);
        }
        (Self { files, ..module }, failures)
    }

    fn add(
        &mut self,
        definitions: Vec<Definition>,
        overriding: bool,
        positions: &mut HashMap<String, usize>,
    ) {
        for definition in definitions {
            match positions.get(&definition.address) {
                Some(&at) if overriding => self.definitions[at].merge(definition.attributes),
                _ => {
                    positions.insert(definition.address.clone(), self.definitions.len());
                    self.definitions.push(definition);
                }
            }
        }
    }

    fn ignore(
        &mut self,
        file: usize,
        comment: &IgnoreComment,
        rules: &[Rule],
    ) -> Result<(), String> {
        let text = comment.text.trim_end_matches("*/").replace(", ", ",");
        let names =
            text.split_whitespace().next().ok_or("write the rule's name after guard:ignore")?;
        for name in names.trim_end_matches(':').split(',') {
            let rule = Rule::named(name, rules)?;
            self.ignored.entry((file, rule)).or_default().push(comment.covers.clone());
        }
        Ok(())
    }

    pub fn is_ignored(&self, rule: Rule, span: Span) -> bool {
        self.ignored.get(&(span.file, rule)).is_some_and(|ranges| {
            let next = ranges.partition_point(|range| range.end <= span.start);
            ranges.get(next).is_some_and(|range| range.contains(&span.start))
        })
    }

    /// An expression as it was written, if it is short and stands in a native file.
    pub fn snippet(&self, span: Span) -> Option<String> {
        const LONGEST: usize = 300;
        let file = self.files.get(span.file).filter(|it| !it.is_json())?;
        let text = file.text.get(span.start..span.end)?;
        (text.len() <= LONGEST && !text.contains(crate::address::is_invisible))
            .then(|| text.to_owned())
    }
}
