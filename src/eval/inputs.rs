//! The root module's variables and its workspace, taken as Terraform takes them.

use std::collections::BTreeMap;
use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Constraint, Error, Inputs, Type, Value, constant};
use crate::config::{
    Configuration, Definition, Files, Kind, SourceFile, data_folder, read_regular_file,
};
use crate::report::Failure;
use crate::report::words::{quoted, shown};
use crate::syntax;

/// A `--var-file`, or a `--var` as `NAME=VALUE`.
#[derive(Clone)]
pub enum Assignment {
    File(PathBuf),
    Variable(String),
}

/// Text is parsed only if no later source overrules it.
enum Given {
    Text { source: String, text: String },
    Value(Value),
}

/// A value for a variable that is not declared is passed over: see [`check_declared`].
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
        let bytes = files.read(&path).map_err(|error| Failure::of(shown(&path), error))?;
        given.extend(values_in(&SourceFile::decode(&path, &bytes))?);
    }
    for assignment in assignments {
        match assignment {
            Assignment::File(path) => given.extend(values_in(&named_file(files, path)?)?),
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
            Some(Given::Value(value)) => value,
            Some(Given::Text { source, text }) => {
                from_text(variable, &text).map_err(|cause| Failure::of(source, cause))?
            }
        };
        inputs.variables.insert(variable.name().to_owned(), value);
    }
    if let Some(name) = workspace(configuration) {
        inputs.given.insert("terraform.workspace".to_owned(), Value::string(&name));
    }
    Ok(inputs)
}

/// Fails on a `--var` that none of the configurations declares.
pub fn check_declared(
    configurations: &[&Configuration],
    assignments: &[Assignment],
) -> Result<(), Failure> {
    for assignment in assignments {
        let Assignment::Variable(pair) = assignment else { continue };
        let name = split(pair)?.0;
        let address = format!("var.{name}");
        if !configurations.iter().any(|side| side.root.module.definition(&address).is_some()) {
            let cause = format!("the module declares no variable {}", quoted(name));
            return Err(Failure::of("--var", cause));
        }
    }
    Ok(())
}

fn split(pair: &str) -> Result<(&str, &str), Failure> {
    pair.split_once('=').ok_or_else(|| Failure::of("--var", "write it as NAME=VALUE"))
}

/// In rising order of precedence.
fn automatic_files(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let entries = files.list(folder).unwrap_or_default().into_iter();
    let ranked = entries.filter(|entry| !entry.is_folder).filter_map(|entry| {
        let name = entry.path.file_name()?.to_str()?;
        let stem = name.strip_suffix(".json").unwrap_or(name);
        let is_auto = stem.ends_with(".auto.tfvars");
        (is_auto || stem == "terraform.tfvars").then_some((is_auto, entry.path))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort();
    ranked.into_iter().map(|(_, path)| path).collect()
}

/// A revision has its own version of a file that it tracks.
fn named_file(files: &dyn Files, path: &Path) -> Result<SourceFile, Failure> {
    let bytes = files.read(path).or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::PermissionDenied => read_regular_file(path),
        _ => Err(error),
    });
    Ok(SourceFile::decode(path, &bytes.map_err(|error| Failure::of(shown(path), error))?))
}

fn values_in(file: &SourceFile) -> Result<Vec<(String, Given)>, Failure> {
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
    let values = body.attributes.iter().map(|attribute| match constant(&attribute.value) {
        Ok(value) => Ok((attribute.name.text.to_string(), Given::Value(value))),
        Err(Error::Invalid(_)) => {
            let cause = "this must be a plain value, with text in quotes and no reference";
            Err(file.failure(attribute.value.span.range().start, cause.to_owned()))
        }
        Err(Error::Limit(cause)) => Err(file.failure(attribute.value.span.range().start, cause)),
    });
    values.collect()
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
    let selected = || {
        let path = data_folder(&configuration.root.module.folder).join("environment");
        let bytes = configuration.files.read(&path).ok()?;
        Some(SourceFile::decode(&path, &bytes).text.trim().to_owned())
    };
    let is_set = |name: &String| !name.is_empty();
    let chosen = env::var("TF_WORKSPACE").ok().filter(is_set).or_else(selected).filter(is_set);
    chosen.or_else(|| configuration.is_root.then(|| "default".to_owned()))
}
