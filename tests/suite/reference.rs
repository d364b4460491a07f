//! Generates the top of each reference page from the schema and `examples/`, and fails on drift.
//! `UPDATE_DOCS=1 cargo test reference` rewrites them.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Workspace, read, repository};

const END: &str = "<!-- Everything above is generated from the schema and examples/. -->\n";

struct Page {
    path: String,
    generated: String,
}

fn type_name(ty: &Value) -> String {
    match (ty.as_str(), ty[0].as_str()) {
        (Some("dynamic"), _) => "any".to_owned(),
        (Some(simple), _) => simple.to_owned(),
        (_, Some("object")) => "object".to_owned(),
        (_, kind) => format!("{}({})", kind.unwrap(), type_name(&ty[1])),
    }
}

fn text(value: &Value) -> &str {
    value
        .as_str()
        .filter(|text| text.ends_with('.'))
        .unwrap_or_else(|| panic!("no description: {value}"))
}

fn head(title: &str, description: &str, example: &str) -> String {
    format!(
        "---\npage_title: \"{title}\"\ndescription: |-\n  {description}\n---\n\n# {title}\n\n\
         {description}\n\n## Example\n\n```terraform\n{}```\n\n",
        read(repository(example))
    )
}

fn table<'a>(heading: &str, rows: impl Iterator<Item = (&'a str, &'a Value)>) -> String {
    let mut lines = String::new();
    for (name, it) in rows {
        let required = if it["required"] == true { ", required" } else { "" };
        writeln!(
            lines,
            "| `{name}` | {}{required} | {} |",
            type_name(&it["type"]),
            text(&it["description"])
        )
        .unwrap();
    }
    if lines.is_empty() {
        lines
    } else {
        format!("## {heading}\n\n| name | type | meaning |\n|---|---|---|\n{lines}\n")
    }
}

fn block_page(path: String, title: &str, schema: &Value, example: &str) -> Page {
    let attributes = schema["block"]["attributes"].as_object().unwrap();
    let with = |role: &'static str| {
        attributes
            .iter()
            .filter(move |(_, attribute)| attribute[role] == true)
            .map(|(name, attribute)| (name.as_str(), attribute))
    };
    let generated = head(title, text(&schema["block"]["description"]), example)
        + &table("Arguments", with("required").chain(with("optional")))
        + &table("Outputs", with("computed"));
    Page { path, generated }
}

fn function_page(name: &str, function: &Value) -> Page {
    let parameters = function["parameters"].as_array().unwrap().iter();
    let parameters = parameters.map(|parameter| (parameter["name"].as_str().unwrap(), parameter));
    let names: Vec<&str> = parameters.clone().map(|(name, _)| name).collect();
    let generated = head(
        &format!("{name} (function)"),
        text(&function["description"]),
        &format!("examples/functions/{name}/function.tf"),
    ) + &format!(
        "## Signature\n\n```text\nprovider::guard::{name}({}) {}\n```\n\n",
        names.join(", "),
        type_name(&function["return_type"])
    ) + &table("Arguments", parameters);
    Page { path: format!("docs/functions/{name}.md"), generated }
}

fn pages() -> Vec<Page> {
    let workspace = Workspace::new().since(8);
    let schemas = workspace.init().run(&["providers", "schema", "-json"]).json();
    let guard = &schemas["provider_schemas"]["terraform.local/local/guard"];
    let all = |kind: &str| guard[kind].as_object().into_iter().flatten();

    let mut pages = vec![block_page(
        "docs/index.md".into(),
        "guard provider",
        &guard["provider"],
        "examples/provider/provider.tf",
    )];
    for (key, kind) in [("resource_schemas", "resource"), ("data_source_schemas", "data-source")] {
        let is_retired =
            |schema: &Value| text(&schema["block"]["description"]).starts_with("Retired.");
        pages.extend(all(key).filter(|(_, schema)| !is_retired(schema)).map(|(name, schema)| {
            block_page(
                format!("docs/{kind}s/{}.md", name.strip_prefix("guard_").unwrap()),
                &format!("{name} ({})", kind.replace('-', " ")),
                schema,
                &format!("examples/{kind}s/{name}/{kind}.tf"),
            )
        }));
    }
    pages.extend(all("functions").map(|(name, function)| function_page(name, function)));
    pages
}

/// A registry publishes only these, so a link to any other file would be dead there.
#[test]
fn registry_pages_link_only_to_each_other() {
    let folders = ["resources", "data-sources", "functions", "guides"];
    let published: Vec<_> = folders
        .iter()
        .flat_map(|folder| std::fs::read_dir(repository("docs").join(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .chain([repository("docs/index.md")])
        .map(|page| page.canonicalize().unwrap())
        .collect();
    let (mut links, mut dead) = (0, Vec::new());
    for page in &published {
        let text = read(page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            links += 1;
            let file = page.with_file_name(target).canonicalize();
            if !file.is_ok_and(|file| published.contains(&file)) {
                dead.push(format!("{target} in {}", page.display()));
            }
        }
    }
    assert!(links > 20);
    assert!(dead.is_empty(), "dead on a registry: {dead:#?}");
}

mod tools {
    use super::*;

    #[test]
    fn the_reference_pages_match_the_schema_and_examples() {
        for Page { path, generated } in pages() {
            let file = repository(&path);
            let current = std::fs::read_to_string(&file).unwrap_or_default();
            let by_hand = current.split_once(END).map_or(current.as_str(), |(_, rest)| rest);
            let wanted = format!("{generated}{END}{by_hand}");
            if std::env::var_os("UPDATE_DOCS").is_some() {
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(&file, wanted).unwrap();
            } else {
                assert_eq!(
                    current, wanted,
                    "{path} has drifted: run UPDATE_DOCS=1 cargo test reference"
                );
            }
        }
    }
}
