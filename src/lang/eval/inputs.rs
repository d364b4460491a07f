//! The root module's variables and its workspace, taken as Terraform takes them.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use super::{Constraint, Error, Evaluator, Inputs, Type, Value, constant, environment};
use crate::base::failure::Failure;
use crate::base::paths::data_folder;
use crate::base::words::{quoted, shown};
use crate::lang::load::{Configuration, Definition, Files, Kind, SourceFile, tfvars_name};
use crate::lang::syntax::{self, Attribute};

/// A `--var-file`, or a `--var` as `NAME=VALUE`.
#[derive(Clone)]
pub enum Assignment {
    File(PathBuf),
    Variable(String),
    /// A file that guard found, or that the code names, and so may not lie just anywhere.
    Found(PathBuf),
}

/// A bad value counts only if its variable is declared, and no later source overrules it.
enum Given {
    Text { source: String, text: String },
    Value(Result<Value, Failure>),
}

/// A value for a variable that is not declared is passed over: see [`check_declared`] and
/// [`undeclared`].
pub fn read(configuration: &Configuration, assignments: &[Assignment]) -> Result<Inputs, Failure> {
    let (files, module) = (&*configuration.files, &configuration.root.module);
    let mut given = BTreeMap::new();
    for variable in module.all(Kind::Variable) {
        let source = format!("TF_VAR_{}", variable.name());
        if let Ok(text) = env::var(&source) {
            given.insert(variable.name().to_owned(), Given::Text { source, text });
        }
    }
    for path in automatic_files(files, &module.folder) {
        given.extend(values_in(&automatic_file(files, &path)?)?);
    }
    for assignment in assignments {
        match assignment {
            Assignment::File(path) => given.extend(values_in(&named_file(files, path)?)?),
            Assignment::Found(path) => given.extend(values_in(&automatic_file(files, path)?)?),
            Assignment::Variable(pair) => {
                let (name, text) = split(pair)?;
                let source = format!("--var {name}");
                given.insert(name.to_owned(), Given::Text { source, text: text.to_owned() });
            }
        }
    }
    let mut inputs = Inputs::default();
    for variable in module.all(Kind::Variable) {
        let value = match given.remove(variable.name()) {
            None => continue,
            Some(Given::Value(value)) => value?,
            Some(Given::Text { source, text }) => {
                let value =
                    from_text(variable, &text).map_err(|cause| Failure::of(&source, cause))?;
                match source.starts_with("TF_VAR_") {
                    true => environment::screened(&source, value),
                    false => value,
                }
            }
        };
        inputs.variables.insert(variable.name().to_owned(), value);
    }
    inputs.workspace = workspace(configuration);
    Ok(inputs)
}

/// Terragrunt passes its inputs as `TF_VAR_` values, so all else wins, and all but a text or null goes as JSON.
pub fn add_passed(
    inputs: &mut Inputs,
    configuration: &Configuration,
    passed: impl Fn(&str) -> Option<Value>,
) {
    for variable in configuration.root.module.all(Kind::Variable) {
        let Some(value) = passed(variable.name()) else { continue };
        let is_untyped = Constraint::of(variable)
            .is_ok_and(|constraint| !constraint.is_declared || constraint.ty == Type::String);
        let arriving = match value.as_str() {
            Some(text) => from_text(variable, text).unwrap_or(value),
            None if is_untyped && value.is_wholly_known() && !value.is_null() => {
                Evaluator::default()
                    .apply("jsonencode", std::slice::from_ref(&value))
                    .unwrap_or(value)
            }
            None => value,
        };
        inputs.variables.entry(variable.name().to_owned()).or_insert(arriving);
    }
}

/// Fails on a `--var` that none of the configurations declares.
pub fn check_declared(
    configurations: &[&Configuration],
    assignments: &[Assignment],
) -> Result<(), Failure> {
    for assignment in assignments {
        let Assignment::Variable(pair) = assignment else { continue };
        let name = split(pair)?.0;
        if !is_declared(name, configurations) {
            let cause = format!("the module declares no variable {}", quoted(name));
            return Err(Failure::of("--var", cause));
        }
    }
    Ok(())
}

/// Each file of the last configuration, with the variables that it sets and that none declares.
pub fn undeclared(
    configurations: &[&Configuration],
    assignments: &[Assignment],
) -> Result<BTreeMap<String, Vec<String>>, Failure> {
    let mut by_file = BTreeMap::new();
    let Some(Configuration { files, root, .. }) = configurations.last() else { return Ok(by_file) };
    let automatic = automatic_files(&**files, &root.module.folder);
    let named = assignments.iter().filter_map(|assignment| match assignment {
        Assignment::File(path) => Some(named_file(&**files, path)),
        _ => None,
    });
    for file in automatic.iter().map(|path| automatic_file(&**files, path)).chain(named) {
        let file = file?;
        let names = attributes_in(&file)?.into_iter().map(|set| set.name.text.to_string());
        let names: Vec<_> = names.filter(|name| !is_declared(name, configurations)).collect();
        by_file.extend((!names.is_empty()).then_some((file.name, names)));
    }
    Ok(by_file)
}

fn is_declared(variable: &str, configurations: &[&Configuration]) -> bool {
    let address = format!("var.{variable}");
    configurations.iter().any(|side| side.root.module.definition(&address).is_some())
}

fn split(pair: &str) -> Result<(&str, &str), Failure> {
    pair.split_once('=').ok_or_else(|| Failure::of("--var", "write it as NAME=VALUE"))
}

/// Whether Terraform loads it by itself, if it lies in the root module's folder.
pub fn is_automatic(path: &Path) -> bool {
    tfvars_name(path).is_some_and(|name| name == "terraform" || name.ends_with(".auto"))
}

/// In rising order of precedence.
fn automatic_files(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let entries = files.list(folder).unwrap_or_default().into_iter();
    let mut paths = Vec::from_iter(
        entries
            .filter(|entry| !entry.is_folder && is_automatic(&entry.path))
            .map(|entry| entry.path),
    );
    paths.sort_by_cached_key(|path| (tfvars_name(path) != Some("terraform"), path.clone()));
    paths
}

/// The variables that a tfvars file sets. Nothing if the CLI would refuse it.
pub fn names_in(files: &dyn Files, path: &Path) -> Option<Vec<String>> {
    let values = values_in(&automatic_file(files, path).ok()?).ok()?.into_iter();
    values.map(|(name, given)| matches!(given, Given::Value(Ok(_))).then_some(name)).collect()
}

fn automatic_file(files: &dyn Files, path: &Path) -> Result<SourceFile, Failure> {
    let bytes = files.read(path).map_err(|error| Failure::of(shown(path), error))?;
    Ok(SourceFile::decode(path, &bytes))
}

fn named_file(files: &dyn Files, path: &Path) -> Result<SourceFile, Failure> {
    let bytes = files.read_named(path);
    Ok(SourceFile::decode(path, &bytes.map_err(|error| Failure::of(shown(path), error))?))
}

fn attributes_in(file: &SourceFile) -> Result<Vec<Attribute>, Failure> {
    let is_json = file.is_json() || file.text.trim_start().starts_with('{');
    let parse = if is_json { syntax::parse_json_values } else { syntax::parse_native };
    let parsed = parse(&file.text, 0).map_err(|error| {
        // A word that the parser found may be part of a secret.
        let cause = error.cause.split(", but found `").next().unwrap_or_default();
        file.failure(error.offset, cause.to_owned())
    });
    let body = parsed?.body;
    if let Some(block) = body.blocks.first() {
        let cause = "a file of variables holds no blocks. Write NAME = VALUE.";
        return Err(file.failure(block.span.range().start, cause.to_owned()));
    }
    Ok(body.attributes)
}

fn values_in(file: &SourceFile) -> Result<Vec<(String, Given)>, Failure> {
    let values = attributes_in(file)?.into_iter().map(|Attribute { name, value }| {
        let given = constant(&value).map_err(|error| {
            let cause = match error {
                Error::Invalid(_) => {
                    "this must be a plain value, with text in quotes and no reference".to_owned()
                }
                Error::Limit(cause) => cause,
            };
            file.failure(value.span.range().start, cause)
        });
        (name.text.to_string(), Given::Value(given))
    });
    Ok(values.collect())
}

/// All that a tfvars file sets.
pub(super) fn as_object(file: &SourceFile) -> Result<Value, Failure> {
    let fields = values_in(file)?.into_iter().filter_map(|(name, given)| match given {
        Given::Value(value) => Some(value.map(|value| (name.into(), value))),
        Given::Text { .. } => None,
    });
    Ok(Value::object(fields.collect::<Result<Vec<_>, _>>()?))
}

/// The parser's own words are not passed on, as they may quote the value.
fn from_text(variable: &Definition, text: &str) -> Result<Value, String> {
    let is_expression = Constraint::of(variable).is_ok_and(|constraint| {
        constraint.is_declared && !matches!(constraint.ty, Type::String | Type::Number | Type::Bool)
    });
    if !is_expression {
        return Ok(Value::string(text));
    }
    match syntax::parse_expression(text).map(|expr| constant(&expr)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(Error::Limit(cause))) => Err(cause),
        _ => Err(r#"the variable's type needs a value as in a tfvars file, such as ["a", "b"]. Put it in single quotes, so that the shell keeps the double ones."#.to_owned()),
    }
}

/// `None` in a reusable module, whose callers each have their own.
fn workspace(configuration: &Configuration) -> Option<String> {
    selected_workspace(&*configuration.files, &configuration.root.module.folder)
        .or_else(|| configuration.is_root.then(|| "default".to_owned()))
}

pub fn selected_workspace(files: &dyn Files, root: &Path) -> Option<String> {
    let selected = || {
        let path = data_folder(root).join("environment");
        Some(SourceFile::decode(&path, &files.read(&path).ok()?).text.trim().to_owned())
    };
    let is_set = |name: &String| !name.is_empty();
    env::var("TF_WORKSPACE").ok().filter(is_set).or_else(selected).filter(is_set)
}
