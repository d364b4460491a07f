//! The callers that a module comes with: its examples and its tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::base::words::visible;
use crate::lang::eval::{self, Data, Value};
use crate::lang::load::{Callee, Configuration, Entry, Kind, Overrides, SourceFile};
use crate::lang::syntax::{self, Body};

const MOST_EXAMPLES: usize = 32;

/// Nothing stands for a value that is unknown or secret.
pub type Passed = BTreeMap<String, Option<Json>>;

/// Each with its folder or file. One that cannot be read calls nothing.
/// The examples that are `known` are left out.
pub fn of(module: &Configuration, known: &[(String, Passed)]) -> Vec<(String, Passed)> {
    let folder = &module.root.module.folder;
    // A repository's examples also call the modules in its `modules` folder.
    let top = folder.parent().filter(|parent| parent.ends_with("modules")).and_then(Path::parent);
    let mut found = Vec::new();
    for top in [folder.as_path()].into_iter().chain(top) {
        let name = |path: &Path| visible(&path.strip_prefix(top).unwrap_or(path).to_string_lossy());
        let mut add = |path: &Path, calls: Option<Vec<Passed>>| {
            found.extend(calls.into_iter().flatten().map(|passed| (name(path), passed)));
        };
        let examples = entries(module, &top.join("examples"), |entry| entry.is_folder);
        let is_new = |example: &&PathBuf| known.iter().all(|(source, _)| *source != name(example));
        examples.iter().filter(is_new).for_each(|example| add(example, calls(module, example)));
        for tests in [top.to_owned(), top.join("tests")].iter().filter(|_| top == folder) {
            entries(module, tests, is_test).iter().for_each(|file| add(file, runs(module, file)));
        }
    }
    found
}

fn is_test(entry: &Entry) -> bool {
    [".tftest.hcl", ".tofutest.hcl"].iter().any(|end| entry.path.to_string_lossy().ends_with(end))
}

fn entries(module: &Configuration, folder: &Path, is_wanted: fn(&Entry) -> bool) -> Vec<PathBuf> {
    let all = module.files.list(folder).unwrap_or_default().into_iter();
    let mut paths = Vec::from_iter(all.filter(is_wanted).map(|entry| entry.path));
    paths.sort();
    paths.truncate(MOST_EXAMPLES);
    paths
}

fn calls(module: &Configuration, example: &Path) -> Option<Vec<Passed>> {
    let overrides = Overrides { dialect: Some(module.dialect), is_root: true };
    let root = Configuration::load(module.files.clone(), example, overrides).ok()?;
    let place = |folder: &Path| std::path::absolute(module.files.enter_module(folder).ok()?).ok();
    let own = place(&module.root.module.folder)?;
    let expansion = eval::expand(&root, &eval::inputs::read(&root, &[]).ok()?).ok()?;
    let calls = expansion.blocks.iter().filter(|block| {
        let callee = block.node.calls.get(block.definition.name()).and_then(Callee::node);
        block.definition.kind == Kind::Module
            && callee.is_some_and(|callee| place(&callee.module.folder).as_ref() == Some(&own))
    });
    let passed = calls.flat_map(|call| &call.instances).take(MOST_EXAMPLES).map(|instance| {
        instance.arguments.iter().map(|(name, value)| (name.to_string(), plain(value))).collect()
    });
    Some(passed.collect())
}

fn runs(module: &Configuration, file: &Path) -> Option<Vec<Passed>> {
    let text = SourceFile::decode(file, &module.files.read(file).ok()?).text;
    let body = syntax::parse_native(&text, 0).ok()?.body;
    let runs = body.blocks_named("run").map(|run| &run.body).filter(|run| {
        run.get("expect_failures").is_none() && run.blocks_named("module").next().is_none()
    });
    let passed = |run: &Body| {
        let blocks = body.blocks_named("variables").chain(run.blocks_named("variables"));
        let values = blocks.flat_map(|block| &block.body.attributes).map(|set| {
            (set.name.text.to_string(), eval::constant(&set.value).ok().as_ref().and_then(plain))
        });
        values.collect()
    };
    Some(runs.take(MOST_EXAMPLES).map(passed).collect())
}

fn plain(value: &Value) -> Option<Json> {
    (value.as_symbol().is_none() && !value.holds_a_secret()).then(|| json(value, &mut 0))
}

/// An unknown within a value is most often an id, which the upgrade leaves as it is.
fn json(value: &Value, unknowns: &mut usize) -> Json {
    match &value.data {
        Data::Null(_) => Json::Null,
        Data::Bool(flag) => (*flag).into(),
        Data::Number(number) => number.to_i64().map_or(number.to_string().into(), Json::from),
        Data::String(text) => text.to_string().into(),
        Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all) => {
            all.iter().map(|element| json(element, unknowns)).collect()
        }
        Data::Map(_, fields) | Data::Object(fields) => {
            fields.iter().map(|(name, field)| (name.to_string(), json(field, unknowns))).collect()
        }
        Data::Symbol(_) => {
            *unknowns += 1;
            format!("unknown-{unknowns}").into()
        }
    }
}
