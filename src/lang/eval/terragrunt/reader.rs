//! Evaluates one file of a unit, and those that it includes.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::settings::Settings;
use crate::base::failure::Failure;
use crate::base::paths::{normalized, way};
use crate::base::words::shown;
use crate::lang::eval::scope::Scope;
use crate::lang::eval::{
    Error, Evaluator, Fields, Inputs, Origin, Symbol, Value, environment, inputs,
};
use crate::lang::load::{Configuration, Files, SourceFile, references_in};
use crate::lang::syntax::{self, Attribute, Body, Expr, ExprKind};

/// Files that read each other would never end.
const MOST_FILES: usize = 200;

#[derive(Clone)]
pub struct Reader<'a> {
    pub files: &'a Arc<dyn Files>,
    /// Absolute, as are the others.
    pub unit: PathBuf,
    /// What `get_terragrunt_dir` gives.
    pub folder: PathBuf,
    /// The folders of the included files, by their labels.
    pub parents: Vec<(String, PathBuf)>,
    pub states: Option<&'a dyn crate::lang::eval::States>,
    /// The unit's folder as the user wrote it, for messages.
    written: &'a Path,
    files_read: Rc<Cell<usize>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a Arc<dyn Files>, folder: &'a Path) -> Self {
        let unit = normalized(&std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()));
        Self {
            files,
            folder: unit.clone(),
            unit,
            parents: Vec::new(),
            states: None,
            written: folder,
            files_read: Rc::default(),
        }
    }

    pub fn settings(&self, path: &Path) -> Result<Settings, Failure> {
        self.settings_in(&self.file(path)?, path)
    }

    pub fn file(&self, path: &Path) -> Result<SourceFile, Failure> {
        let name = match path.is_absolute() {
            true => normalized(&self.written.join(way(&self.unit, path))),
            false => path.to_owned(),
        };
        let bytes = self.files.read(path).map_err(|error| Failure::of(shown(&name), error))?;
        Ok(SourceFile::decode(&name, &bytes))
    }

    pub fn settings_in(&self, file: &SourceFile, path: &Path) -> Result<Settings, Failure> {
        if self.files_read.replace(self.files_read.get() + 1) >= MOST_FILES {
            return Err(Failure::of(
                &file.name,
                format!(
                    "the unit reads more than {MOST_FILES} files of settings, which is guard's limit"
                ),
            ));
        }
        let body = syntax::parse_native(&file.text, 0)
            .map_err(|error| file.failure(error.offset, error.cause))?
            .body;
        let place = Configuration::empty(self.files.clone(), path.parent().unwrap_or(path));
        let (mut reader, mut parents, mut exposed) = (self.clone(), Vec::new(), Fields::new());
        for include in body.blocks_named("include") {
            let label =
                include.labels.first().map_or(String::new(), |label| label.text.to_string());
            let fields = Evaluation::new(self, &place, file).fields(&include.body)?;
            let unknown = || {
                let lacking = fields.get("path").into_iter().flat_map(environment::lacking);
                let why = String::from_iter(lacking.map(|name| format!(", as it lacks ${name}")));
                file.failure(
                    include.span.range().start,
                    format!("guard cannot tell which file this includes{why}"),
                )
            };
            let path = normalized(
                &self.folder.join(fields.get("path").and_then(Value::as_str).ok_or_else(unknown)?),
            );
            let entry = (label.clone(), path.parent().unwrap_or(&path).to_owned());
            let parent = Self { parents: vec![entry.clone()], ..self.clone() }.settings(&path)?;
            reader.parents.push(entry);
            exposed.insert(label.into(), parent.as_value());
            parents.push((
                path,
                parent,
                fields.get("merge_strategy").and_then(Value::as_str).unwrap_or_default().to_owned(),
            ));
        }
        let mut evaluation = Evaluation::new(&reader, &place, file);
        evaluation.scope = evaluation.scope.with(
            "include",
            exposed.get("").cloned().unwrap_or_else(|| Value::object(exposed.clone())),
        );
        if let Ok(values) = self.file(&self.folder.join("terragrunt.values.hcl")) {
            evaluation.scope = evaluation.scope.with("values", inputs::as_object(&values)?);
        }
        let features = parents.iter().flat_map(|(_, parent, _)| parent.features.clone()).collect();
        let inherited = parents.iter().flat_map(|(_, parent, _)| parent.dependencies.clone());
        let own = Settings {
            included: parents.iter().map(|(path, ..)| path.clone()).collect(),
            ..evaluation.settings(&body, self, inherited.collect(), features)?
        };
        let merged = parents.into_iter().rev().filter(|(.., strategy)| strategy != "no_merge");
        Ok(merged.fold(own, |child, (_, parent, strategy)| {
            child.over(parent, strategy.starts_with("deep"))
        }))
    }
}

struct Evaluation<'e> {
    evaluator: Evaluator<'e>,
    scope: Scope,
    file: &'e SourceFile,
}

impl<'e> Evaluation<'e> {
    fn new(reader: &'e Reader<'e>, place: &'e Configuration, file: &'e SourceFile) -> Self {
        let mut evaluator = Evaluator::new(place, &Inputs::default());
        evaluator.extension = Some(reader);
        let unknown = |name: &str| {
            Symbol::new(name, Origin::Other(format!("only Terragrunt knows its {name}"))).into()
        };
        let scope = ["dependency", "feature", "values"]
            .into_iter()
            .fold(Scope::default(), |scope, name| scope.with(name, unknown(name)));
        Self { evaluator, scope, file }
    }

    fn settings(
        &mut self,
        body: &Body,
        reader: &Reader<'_>,
        dependencies: Fields,
        mut features: Fields,
    ) -> Result<Settings, Failure> {
        for block in body.blocks_named("feature") {
            let flag = block.labels.first().zip(self.fields(&block.body)?.remove("default"));
            features.extend(flag.map(|(label, default)| {
                (label.text.as_str().into(), Value::object([("value".into(), default)]))
            }));
        }
        if !features.is_empty() {
            self.scope = self.scope.with("feature", Value::object(features.clone()));
        }
        let unit = &reader.unit;
        let mut settings =
            Settings { locals: self.locals(body)?, dependencies, features, ..Settings::default() };
        for block in body.blocks_named("dependency") {
            let (label, arguments) =
                (block.labels.first(), Value::object(self.fields(&block.body)?));
            settings
                .dependencies
                .extend(label.map(|label| (label.text.as_str().into(), arguments)));
        }
        if let Some(states) = reader.states {
            let known = super::dependencies::value(&settings.dependencies, unit, states);
            self.scope = self.scope.with("dependency", known);
        }
        settings.inputs = body
            .get("inputs")
            .map(|inputs| self.value(inputs))
            .transpose()?
            .filter(|inputs| !inputs.is_null());
        settings.remote_state =
            body.get("remote_state").map(|state| self.value(state)).transpose()?;
        let generated = body.get("generate").map(|all| self.value(all)).transpose()?;
        settings
            .generate
            .extend(generated.iter().filter_map(Value::fields).flat_map(Fields::clone));
        for block in &body.blocks {
            match (block.keyword.text.as_str(), block.labels.first()) {
                ("generate", Some(label)) => {
                    _ = settings.generate.insert(
                        label.text.as_str().into(),
                        Value::object(self.fields(&block.body)?),
                    )
                }
                ("remote_state", _) => {
                    settings.remote_state = Some(Value::object(self.fields(&block.body)?))
                }
                ("terraform", _) => {
                    settings.source = self
                        .fields(&block.body)?
                        .remove("source")
                        .filter(|source| !source.is_null());
                    for extra in block.body.blocks_named("extra_arguments") {
                        let label = extra.labels.first().map(|label| label.text.to_string());
                        settings
                            .extra_arguments
                            .push((label.unwrap_or_default(), self.fields(&extra.body)?));
                    }
                }
                _ => {}
            }
        }
        Ok(settings)
    }

    /// Each comes after those that it uses. Those in a cycle fail, and so become symbols.
    fn locals(&mut self, body: &Body) -> Result<Fields, Failure> {
        let mut pending =
            Vec::from_iter(body.blocks_named("locals").flat_map(|block| &block.body.attributes));
        let (mut locals, outer) = (Fields::new(), self.scope.clone());
        while !pending.is_empty() {
            let is_ready = |local: &&Attribute| {
                references_in(&local.value)
                    .iter()
                    .filter_map(|used| used.address.strip_prefix("local."))
                    .all(|name| locals.contains_key(name))
            };
            let (ready, waiting): (Vec<_>, Vec<_>) = pending.into_iter().partition(is_ready);
            let (ready, waiting) =
                if ready.is_empty() { (waiting, ready) } else { (ready, waiting) };
            for local in ready {
                locals.insert(local.name.text.as_str().into(), self.value(&local.value)?);
            }
            (pending, self.scope) = (waiting, outer.with("local", Value::object(locals.clone())));
        }
        Ok(locals)
    }

    fn fields(&mut self, body: &Body) -> Result<Fields, Failure> {
        body.attributes
            .iter()
            .map(|Attribute { name, value }| Ok((name.text.as_str().into(), self.value(value)?)))
            .collect()
    }

    /// What fails is a symbol, and in a map it costs only its own entry.
    fn value(&mut self, code: &Expr) -> Result<Value, Failure> {
        match (
            self.evaluator.apart(|evaluator| evaluator.expression(code, &self.scope)),
            &code.bare().kind,
        ) {
            (Ok(value), _) => Ok(value),
            (Err(Error::Limit(cause)), _) => Err(self.file.failure(code.span.range().start, cause)),
            (Err(_), ExprKind::Object(entries))
                if entries.iter().all(|(key, _)| key.as_str().is_some()) =>
            {
                let fields = entries.iter().map(|(key, value)| {
                    Ok((key.as_str().unwrap_or_default().into(), self.value(value)?))
                });
                Ok(Value::object(fields.collect::<Result<Fields, Failure>>()?))
            }
            (Err(Error::Invalid(cause)), _) => {
                Ok(Symbol::failed(&self.file.text[code.span.range()], Origin::Other(cause)).into())
            }
        }
    }
}
