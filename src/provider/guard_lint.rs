//! `guard_lint`, as a resource and as a data source.

use std::path::{Path, PathBuf};

use super::settings::{Mode, Settings, known_strings};
use super::verdict;
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::shown;
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::host::disk::WorkingFiles;
use crate::plugin::{
    Attribute, DataSource, Diagnostic, Evaluation, Number, Object, Resource, Schema, Type, Value,
};
use crate::policy::{Filter, Severities};
use crate::report::{Venue, screen};
use crate::rules::{on_code, unverifiable};

pub fn resource() -> Resource<Settings> {
    Resource {
        name: "guard_lint",
        schema: schema(
            "Fails the plan if a module holds positional code. It is always evaluated during plan.",
        ),
        migrations: &[],
        validate,
        refresh: || Some(Object::default()),
        plan: |settings, _, config| evaluate(settings, config),
        plan_removal: |_, _| Ok(Vec::new()),
    }
}

pub fn data_source() -> DataSource<Settings> {
    DataSource {
        name: "guard_lint",
        schema: schema(
            "Fails the plan if a module holds positional code. Terraform may defer it to apply.",
        ),
        validate,
        read: evaluate,
    }
}

fn schema(description: &'static str) -> Schema {
    let own = [
        Attribute::required(
            "path",
            Type::String,
            "The folder of a module, usually `path.module`. The local modules that it calls are read too.",
        ),
        Attribute::optional(
            "rules",
            Type::map(Type::String),
            "From a rule's name to `\"error\"`, `\"warning\"` or `\"off\"`.",
        ),
        Attribute::optional(
            "ignore",
            Type::list(Type::String),
            "Addresses to leave out. `*` matches anything.",
        ),
        Mode::attribute(),
        Attribute::output(
            "findings",
            Type::list(finding_type()),
            "Each with `rule`, `severity`, `address`, `message`, `file` and `line`.",
        ),
    ];
    Schema { description, attributes: own.into_iter().chain(verdict::attributes()).collect() }
}

fn finding_type() -> Type {
    let strings =
        ["rule", "severity", "address", "message", "file"].map(|name| (name, Type::String));
    Type::object(strings.into_iter().chain([("line", Type::Number)]))
}

fn finding_value(finding: &Finding) -> Value {
    let (file, line) = finding.location.as_ref().map_or(("", 0), |place| (&place.file, place.line));
    Value::Object(Object::from_iter([
        ("rule", finding.rule.name.into()),
        ("severity", finding.severity.name().into()),
        ("address", Value::String(finding.subject.to_string())),
        ("message", Value::String(screen::message(finding, &Venue::Plan))),
        ("file", file.into()),
        ("line", Value::Number(Number::Integer(line as i64))),
    ]))
}

fn validate(config: &Object) -> Result<(), Diagnostic> {
    Mode::read(config)?;
    filter(config).map(drop)
}

fn filter(config: &Object) -> Result<Filter, Diagnostic> {
    let (mut severities, known) = (Severities::default(), on_code::rules());
    for (name, level) in config.get("rules").entries().into_iter().flatten() {
        let outcome = match level.as_str() {
            Some(level) => severities.set(name, level, &known),
            None => Rule::named(name, &known).map(drop),
        };
        outcome.map_err(|cause| Diagnostic::invalid("rules", format!("In rules, {cause}.")))?;
    }
    let ignore = Patterns::new(&known_strings(config.get("ignore")));
    Ok(Filter {
        severities,
        ignore: ignore.map_err(|error| Diagnostic::invalid("ignore", error.to_string()))?,
    })
}

fn evaluate(settings: &Settings, config: &Object) -> Result<Evaluation, Diagnostic> {
    let mode = settings.mode_of(config)?;
    // An unknown `ignore` can only excuse more, but an unknown path or rule could refuse the apply.
    if let Some(unknown) =
        ["path", "rules"].into_iter().find(|argument| !config.get(argument).is_wholly_known())
    {
        return Ok(Evaluation {
            outputs: Object::default(),
            diagnostics: verdict::diagnostics([unverifiable::of_lint(unknown).into()], mode),
        });
    }
    let folder = Path::new(config.get("path").as_str().unwrap_or_default());
    let filter = filter(config)?;
    let on_code::Report { mut findings, failures } =
        on_code::judge_in_plan(&WorkingFiles, folder).map_err(|failure| unreadable(&[failure]))?;
    for Finding { location, message, .. } in &mut findings {
        let quoted = message.excerpts.iter_mut().map(|excerpt| &mut excerpt.file);
        for file in quoted.chain(location.as_mut().map(|location| &mut location.file)) {
            *file = portable(Path::new(file));
        }
    }
    if !failures.is_empty() {
        return Err(unreadable(&failures));
    }

    let findings = settings.decide(|unit| {
        unit.policy.filter = filter;
        unit.admit(findings);
    });
    let may_yet_be_approved = settings.approve_pending && !findings.is_empty();
    let mut outputs = Object::default();
    if config.get("ignore").is_wholly_known() && !may_yet_be_approved {
        outputs = verdict::outputs(&findings);
        outputs.0.insert(
            "findings".to_owned(),
            Value::List(
                finding_type(),
                findings.iter().map(|finding| finding_value(finding)).collect(),
            ),
        );
    }
    Ok(Evaluation { outputs, diagnostics: verdict::diagnostics(findings, mode) })
}

/// From the root module, which is the working directory, so that plans agree between machines.
fn portable(path: &Path) -> String {
    let relative = || {
        // On Windows the two differ: a real path starts with `\\?\`.
        let mut spellings = [std::env::current_dir(), std::fs::canonicalize(".")].into_iter();
        spellings.find_map(|here| path.strip_prefix(here.ok()?).ok().map(PathBuf::from))
    };
    let local =
        if path.is_absolute() { relative().or(path.file_name().map(Into::into)) } else { None };
    shown(local.as_deref().unwrap_or(path))
}

fn unreadable(failures: &[Failure]) -> Diagnostic {
    let lines: Vec<String> = failures
        .iter()
        .map(|failure| {
            format!("  {}", Failure { file: portable(Path::new(&failure.file)), ..failure.clone() })
        })
        .collect();
    Diagnostic {
        attribute: Some("path"),
        ..Diagnostic::error("guard_lint cannot read the module", lines.join("\n"))
    }
}
