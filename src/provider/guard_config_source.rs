//! The data source `guard_config`, which evaluates the code.

use std::path::Path;
use std::sync::Arc;

use snapshot::APPROVALS;

use super::evaluated::evaluated;
use super::settings::{Mode, Settings};
use super::snapshots::Passed;
use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::base::words::quoted;
use crate::change::snapshot::{self, Snapshot, deferral, watching};
use crate::host::disk::Disk;
use crate::lang::eval::{self, Inputs};
use crate::lang::load::{Callee, Configuration, Kind, Node, Overrides};
use crate::plugin::{Attribute, DataSource, Diagnostic, Evaluation, Object, Schema, Type, Value};
use crate::run::policies::approvals_of;

const WORKSPACES: [&str; 2] = ["terraform.workspace", "tofu.workspace"];

pub fn data_source() -> DataSource<Settings> {
    DataSource { name: "guard_config", schema: schema(), validate, read }
}

fn schema() -> Schema {
    Schema {
        description: "Evaluates the root module and every module that it calls, for the resource \
                      `guard_config` to judge.",
        attributes: vec![
            Attribute::required("path", Type::String, "Always `path.module`."),
            Attribute::required("root", Type::String, "Always `path.root`."),
            Attribute::optional(
                "values",
                Type::Dynamic,
                "The values that decide keys and names, each under its reference: a variable or \
                 one of its attributes, `terraform.workspace`, or a data source's attribute. They are stored in plain \
                 state, and none may depend on a managed resource.",
            ),
            Attribute::optional(
                "read_approvals",
                Type::Bool,
                "Reads the `[[approval]]` entries, and nothing else, from the `.guard.toml` that the commands would find.",
            ),
            Attribute::output(
                "snapshot",
                Type::map(Type::String),
                "Addresses, names and digests, for the resource. Its layout may change.",
            ),
            unverified_attribute(),
        ],
    }
}

pub fn unverified_attribute() -> Attribute {
    Attribute::output(
        "unverified",
        Type::list(Type::String),
        "The blocks whose keys or names rest on something that guard cannot know. That counts as \
         unchanged.",
    )
}

pub fn unverified(snapshot: &Snapshot) -> Value {
    Value::List(
        Type::String,
        snapshot.unverified.iter().map(|block| Value::String(block.to_string())).collect(),
    )
}

fn validate(config: &Object) -> Result<(), Diagnostic> {
    let values = config.get("values");
    if values.entries().is_none() && !values.is_null() && !values.is_unknown() {
        return Err(Diagnostic::invalid(
            "values",
            "Write a map, such as { \"var.zones\" = var.zones }.",
        ));
    }
    let is_a_reference = |key: &str| {
        key.starts_with("var.") || key.starts_with("data.") || WORKSPACES.contains(&key)
    };
    match values.entries().into_iter().flatten().find(|(key, _)| !is_a_reference(key)) {
        Some((key, _)) => Err(Diagnostic::invalid(
            "values",
            format!(
                "{} is not a variable, terraform.workspace or a data source's attribute. guard evaluates all else itself.",
                quoted(key)
            ),
        )),
        None => Ok(()),
    }
}

fn read(settings: &Settings, config: &Object) -> Result<Evaluation, Diagnostic> {
    validate(config)?;
    let [path, root] =
        ["path", "root"].map(|name| Path::new(config.get(name).as_str().unwrap_or_default()));
    let is_root = path.components().eq(root.components())
        || path
            .canonicalize()
            .ok()
            .is_some_and(|path| root.canonicalize().is_ok_and(|root| path == root));
    if !is_root {
        let detail = "This module is called by another, and only a root module's guard_config sees the whole configuration. Run `terraform-provider-guard protect --write` in the root module.";
        let warning = Diagnostic {
            is_error: false,
            ..Diagnostic::error("This guard_config judges nothing", detail)
        };
        let diagnostics = (settings.mode != Mode::Silent).then_some(warning).into_iter().collect();
        return Ok(Evaluation {
            outputs: outputs(Default::default(), &Snapshot::default()),
            diagnostics,
        });
    }
    eval::with_deep_stack(|| {
        let overrides = Overrides { is_root: true, ..Overrides::default() };
        let configuration = Configuration::load(Arc::new(Disk::for_plan(root)), root, overrides)
            .map_err(unreadable)?;
        refuse_deferral(&configuration)?;
        // `terraform test` keeps the downloads of a module under test by other keys.
        if root.canonicalize().ok() == Path::new(".").canonicalize().ok() {
            refuse_opaque(&configuration.root)?;
        }
        let snapshot =
            Snapshot::take(&configuration, &inputs(&configuration, config.get("values"))?)
                .map_err(unreadable)?;
        let unread = snapshot.unread.iter().filter(|_| settings.mode != Mode::Silent);
        let diagnostics = unread.map(|(file, block)| unread_file(file, block)).collect();
        let mut entries = snapshot.entries(shows_snapshot(&configuration.root));
        if *config.get("read_approvals") == Value::Bool(true) {
            entries.insert(APPROVALS.to_owned(), approvals(root)?);
        }
        Ok(Evaluation { outputs: outputs(entries, &snapshot), diagnostics })
    })
}

fn shows_snapshot(root: &Node) -> bool {
    watching::guards(&root.module, "guard_config")
        .any(|guard| !guard.get("snapshot").is_some_and(|code| code.is_call_of("sensitive")))
}

fn approvals(root: &Path) -> Result<String, Diagnostic> {
    let read = || {
        let (root, approvals) = approvals_of(root)?;
        anyhow::Ok(serde_json::to_string(&Passed { root, approvals })?)
    };
    read().map_err(|error| {
        Diagnostic::error(
            "guard_config cannot read the approvals",
            format!("  {error:#}\n\nNothing is approved until that is mended."),
        )
    })
}

fn unread_file(file: &str, block: &Address) -> Diagnostic {
    let detail = format!(
        "The keys or names of {block} come from that file, so guard cannot see them shift. It reads files of up to 8 MiB inside the repository."
    );
    let title = format!("guard_config cannot read {}", quoted(file));
    Diagnostic { is_error: false, ..Diagnostic::error(title, detail) }
}

fn outputs(entries: snapshot::Entries, snapshot: &Snapshot) -> Object {
    let entries = entries.into_iter().map(|(key, value)| (key, Value::String(value)));
    Object::from_iter([
        ("snapshot", Value::Map(Type::String, entries.collect())),
        ("unverified", unverified(snapshot)),
    ])
}

fn unreadable(failure: Failure) -> Diagnostic {
    Diagnostic::error(
        "guard_config cannot read the configuration",
        format!("  {failure}\n\nWhat it remembers is unchanged."),
    )
}

fn refuse_opaque(root: &Node) -> Result<(), Diagnostic> {
    let (mut waiting, mut seen) = (vec![(String::new(), root)], foldhash::HashSet::default());
    while let Some((path, node)) = waiting.pop() {
        for (name, callee) in &node.calls {
            match callee {
                Callee::Opaque(why) => {
                    return Err(unreadable(Failure::of(format!("{path}module.{name}"), why)));
                }
                Callee::Loaded(child) if seen.insert(Arc::as_ptr(child)) => {
                    waiting.push((format!("{path}module.{name}."), child))
                }
                Callee::Loaded(_) => {}
            }
        }
    }
    Ok(())
}

fn refuse_deferral(configuration: &Configuration) -> Result<(), Diagnostic> {
    let mut guards = configuration
        .root
        .module
        .all(Kind::Data)
        .filter(|source| source.address.starts_with("data.guard_config."));
    let Some(resource) =
        guards.find_map(|guard| deferral::resource_behind(configuration, &guard.address))
    else {
        return Ok(());
    };
    Err(Diagnostic::invalid(
        "values",
        format!(
            "data \"guard_config\" depends on {resource}, which is a managed resource. Whenever that has a change pending, Terraform would read the code during the apply, too late to refuse anything. Take the entry or the depends_on that leads there out."
        ),
    ))
}

fn inputs(configuration: &Configuration, values: &Value) -> Result<Inputs, Diagnostic> {
    let mut inputs = snapshot::blank_inputs(configuration);
    for (reference, value) in values.entries().into_iter().flatten() {
        let parts = if reference.starts_with("var.") { 2 } else { 3 };
        let block = reference.split(['.', '[']).take(parts).collect::<Vec<_>>().join(".");
        let (key, entries) = match reference.strip_prefix("var.") {
            _ if WORKSPACES.contains(&reference.as_str()) => (WORKSPACES[0], &mut inputs.given),
            _ if configuration.root.module.definition(&block).is_none() => {
                return Err(Diagnostic::invalid(
                    "values",
                    format!(
                        "The root module declares no {}. Write each value under its own reference.",
                        quoted(&block)
                    ),
                ));
            }
            Some(name) if block == *reference => (name, &mut inputs.variables),
            _ => (reference.as_str(), &mut inputs.given),
        };
        entries.extend(evaluated(value).map(|value| (key.to_owned(), value)));
    }
    Ok(inputs)
}
