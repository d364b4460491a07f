//! For tests: evaluates a batch of expressions with guard and with one run of Terraform, and
//! compares errors, values, types and sensitivity.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::{Data, Inputs, Type, Value, expand, with_deep_stack};
use crate::host::disk::Disk;
use crate::lang::load::{Configuration, Overrides};

/// Functions differ between releases, so this one is the reference whichever CLI is under test.
static TERRAFORM: LazyLock<PathBuf> = LazyLock::new(|| {
    let tool = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/tool");
    Path::new(stdout(Command::new(tool).arg("terraform=1.15.5")).trim()).join("bin/terraform")
});

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What Terraform prints when it runs in the folder.
pub fn terraform(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(&*TERRAFORM);
    command.env_clear().env("CHECKPOINT_DISABLE", "1").env("HOME", folder);
    stdout(command.args(arguments).current_dir(folder))
}

/// The cases of a text that has one on each line.
pub fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// Each expression gives the same in both, or fails in both. Terraform cannot store an infinity,
/// so put `tostring` around one.
pub fn assert_agrees(expressions: &[impl AsRef<str>]) {
    assert_agrees_with_files(expressions, &[]);
}

/// The files, each a path and its content, lie in the module's folder.
pub fn assert_agrees_with_files(expressions: &[impl AsRef<str>], files: &[(&str, &[u8])]) {
    assert_same(compare(expressions, files));
}

pub fn assert_same(comparisons: impl IntoIterator<Item = OracleAnswer>) {
    let differences: Vec<_> = comparisons
        .into_iter()
        .filter(|case| case.real != case.ours)
        .map(|case| format!("{}\n  real: {}\n  ours: {}", case.expression, case.real, case.ours))
        .collect();
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

pub struct OracleAnswer {
    pub expression: String,
    /// `error`, or the value with its type and sensitivity.
    pub real: String,
    pub ours: String,
    /// Whether guard's value has no symbol in it.
    pub is_known: bool,
}

pub fn compare(expressions: &[impl AsRef<str>], files: &[(&str, &[u8])]) -> Vec<OracleAnswer> {
    let expressions: Vec<&str> = expressions.iter().map(AsRef::as_ref).collect();
    assert!(!expressions.is_empty());
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    for (path, content) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), content).unwrap();
    }
    fs::write(folder.join("main.tf"), module(&expressions)).unwrap();
    let ours = with_deep_stack(|| our_answers(folder));
    let real = real_answers(folder);
    assert_eq!([ours.len(), real.len()], [expressions.len(); 2]);
    let rows = expressions.into_iter().zip(real).zip(ours);
    rows.map(|((expression, real), (ours, is_known))| OracleAnswer {
        expression: expression.into(),
        real,
        ours,
        is_known,
    })
    .collect()
}

/// A case that fails is an empty tuple. `==` brings out the marks from inside a value.
fn module(expressions: &[&str]) -> String {
    let cases: String =
        expressions.iter().map(|case| format!("try([\n{case}\n], []),\n")).collect();
    format!(
        "locals {{\n cases = [\n{cases}]\n}}\n\
         output \"cases\" {{\n sensitive = true\n value = local.cases\n}}\n\
         output \"marks\" {{\n sensitive = true\n value = [for case in local.cases : \
         [for value in case : [issensitive(value), issensitive(case == [])]]]\n}}\n"
    )
}

fn answer(value: &str, ty: &Json, marks: &Json) -> String {
    format!("{value} of type {ty}, sensitive itself and anywhere: {marks}")
}

fn real_answers(folder: &Path) -> Vec<String> {
    #[derive(serde::Deserialize)]
    struct State {
        outputs: BTreeMap<String, Output>,
    }
    #[derive(serde::Deserialize)]
    struct Output {
        value: Vec<Vec<Box<RawValue>>>,
        r#type: Json,
    }
    terraform(folder, &["apply", "-auto-approve", "-no-color", "-input=false"]);
    let state = fs::read(folder.join("terraform.tfstate")).unwrap();
    let State { outputs } = serde_json::from_slice(&state).unwrap();
    let (cases, marks) = (&outputs["cases"], &outputs["marks"]);
    let answers = cases.value.iter().enumerate().map(|(position, case)| {
        let Some(value) = case.first() else { return "error".into() };
        let marks = serde_json::from_str(marks.value[position][0].get()).unwrap();
        answer(&real_text(value), &cases.r#type[1][position][1][0], &marks)
    });
    answers.collect()
}

/// Numbers keep all their digits.
fn real_text(raw: &RawValue) -> String {
    let text = raw.get();
    if let Ok(elements) = serde_json::from_str::<Vec<&RawValue>>(text) {
        list(elements.into_iter().map(real_text))
    } else if let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(text) {
        list(fields.iter().map(|(name, field)| format!("{name:?} = {}", real_text(field))))
    } else {
        serde_json::from_str::<String>(text).map_or(text.into(), |string| format!("{string:?}"))
    }
}

fn list(parts: impl Iterator<Item = String>) -> String {
    format!("[{}]", parts.collect::<Vec<_>>().join(", "))
}

fn our_answers(folder: &Path) -> Vec<(String, bool)> {
    let files = Arc::new(Disk::around(folder));
    let configuration = Configuration::load(files, folder, Overrides::default()).unwrap();
    let expansion = expand(&configuration, &Inputs::default()).unwrap();
    let answers = expansion.outputs["output.cases"].children().map(|case| {
        let text = match case.elements() {
            Some([value]) => {
                let marks = json!([case.sensitive || value.sensitive, case.holds_a_secret()]);
                answer(&our_text(value), &type_json(&value.ty()), &marks)
            }
            Some(_) => "error".into(),
            None => our_text(case),
        };
        (text, case.is_wholly_known())
    });
    answers.collect()
}

pub fn our_text(value: &Value) -> String {
    match &value.data {
        Data::Null(_) => "null".into(),
        Data::Bool(flag) => flag.to_string(),
        Data::Number(number) => number.to_string(),
        Data::String(text) => format!("{text:?}"),
        Data::Symbol(symbol) => format!("<{}>", symbol.term.label()),
        Data::Map(_, fields) | Data::Object(fields) => {
            list(fields.iter().map(|(name, field)| format!("{name:?} = {}", our_text(field))))
        }
        _ => list(value.children().map(our_text)),
    }
}

fn type_json(ty: &Type) -> Json {
    match ty {
        Type::Dynamic => json!("dynamic"),
        Type::Bool => json!("bool"),
        Type::Number => json!("number"),
        Type::String => json!("string"),
        Type::List(element) => json!(["list", type_json(element)]),
        Type::Set(element) => json!(["set", type_json(element)]),
        Type::Map(element) => json!(["map", type_json(element)]),
        Type::Tuple(elements) => json!(["tuple", elements.iter().map(type_json).collect::<Json>()]),
        Type::Object(fields) => {
            let fields = fields.iter().map(|(name, field)| (name.to_string(), type_json(field)));
            json!(["object", fields.collect::<Json>()])
        }
    }
}
