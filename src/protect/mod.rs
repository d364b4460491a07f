//! Writes the `guard_instances` blocks that a module lacks.

mod name;

use std::collections::{HashMap, HashSet};

use crate::address::{Address, Key};
use crate::config::{self, Definition, Kind, Module};
use crate::lint::trace::{Flow, Traced};
use crate::pattern::Patterns;
use crate::stateful;

const GUARD: &str = "guard_instances.";

/// Types whose `id` changes in place or does not exist, each with an attribute that is stable.
const STABLE_IDS: [(&str, &str); 20] = [
    ("aws_db_instance", "resource_id"),
    ("aws_dsql_cluster", "arn"),
    ("aws_iam_group", "unique_id"),
    ("aws_iam_user", "unique_id"),
    ("aws_memorydb_multi_region_cluster", "arn"),
    ("aws_msk_topic", "arn"),
    ("aws_route53domains_domain", "domain_name"),
    ("aws_s3_directory_bucket", "arn"),
    ("aws_s3tables_table", "arn"),
    ("aws_s3tables_table_bucket", "arn"),
    ("aws_s3vectors_index", "index_arn"),
    ("aws_s3vectors_vector_bucket", "vector_bucket_arn"),
    ("aws_workmail_organization", "organization_id"),
    ("databricks_database_instance", "uid"),
    ("databricks_postgres_branch", "uid"),
    ("databricks_postgres_database", "name"),
    ("databricks_postgres_project", "uid"),
    ("github_repository", "node_id"),
    ("mongodbatlas_advanced_cluster", "cluster_id"),
    ("vault_keymgmt_key", "name"),
];

/// These are renamed in place, and have nothing but their name for an id.
const NAME_IS_ID: [&str; 7] = [
    "databricks_catalog",
    "databricks_schema",
    "postgresql_database",
    "postgresql_schema",
    "snowflake_database",
    "snowflake_schema",
    "snowflake_table",
];

/// Formatted as `terraform fmt` would leave them.
pub fn missing_guards(module: &Module, protect: &Patterns, ignore: &Patterns) -> Vec<String> {
    let guards = || module.definitions.iter().filter(|it| it.address.starts_with(GUARD));
    let guarded: HashSet<String> = guards().flat_map(guarded_by).collect();
    let trace = Flow::of(module);
    let resources = trace.blocks.iter().filter(|it| {
        it.definition.kind == Kind::Resource && !guarded.contains(&it.definition.address)
    });
    let wanted: Vec<(&Traced<'_>, Address)> = resources
        .filter_map(|it| Some((it, it.definition.address.parse::<Address>().ok()?)))
        .filter(|(it, address)| {
            !address.resource_type().starts_with("guard_")
                && stateful::holds_data(address, protect)
                && !ignore.cover(&it.definition.address)
        })
        .collect();

    let own_name = |address: &str| address.rsplit('.').next().unwrap_or_default().to_owned();
    let mut uses: HashMap<String, usize> = HashMap::new();
    wanted.iter().for_each(|it| *uses.entry(own_name(&it.0.definition.address)).or_default() += 1);
    let mut taken: HashSet<String> = guards().map(|it| own_name(&it.address)).collect();
    let guard = |(block, address): &(&Traced<'_>, Address)| {
        let (short, long) =
            (own_name(&block.definition.address), block.definition.address.replace('.', "_"));
        let numbered = (2..).map(|number| format!("{long}_{number}"));
        let mut labels = Some(short.clone())
            .filter(|it| uses[it] == 1)
            .into_iter()
            .chain([long.clone()])
            .chain(numbered);
        hcl(&trace, block, address, &labels.find(|it| taken.insert(it.clone())).unwrap_or(short))
    };
    wanted.iter().map(guard).collect()
}

pub fn requires_guard(module: &Module) -> bool {
    module
        .all(Kind::Terraform)
        .flat_map(|settings| settings.body.blocks_named("required_providers"))
        .any(|providers| providers.body.get("guard").is_some())
}

fn guarded_by(guard: &Definition) -> Vec<String> {
    let found = guard.get("ids").into_iter().flat_map(config::references_in);
    let written = guard.get("address").and_then(|it| it.as_str()?.parse::<Address>().ok());
    found
        .map(|reference| reference.address)
        .chain(written.map(|it| it.with_key(Key::None).to_string()))
        .collect()
}

fn hcl(trace: &Flow<'_>, block: &Traced<'_>, address: &Address, label: &str) -> String {
    let ty = address.resource_type();
    let of_each = |attribute: &str| match (&block.count, &block.for_each) {
        (None, None) => format!("{address}.{attribute}"),
        _ => format!("{{ for k, v in {address} : k => v.{attribute} }}"),
    };
    let id = STABLE_IDS.iter().find(|it| it.0 == ty).map_or("id", |it| it.1);
    let name = name::attribute(trace, block, ty);
    let lines = [
        Some(format!("address = \"{address}\"")),
        Some(format!("ids     = {}", of_each(id))),
        name.as_ref().map(|it| format!("names   = {}", of_each(it))),
        block.for_each.as_ref().map(|_| "keyed   = true".to_owned()),
        name.is_none().then(|| "# No name is known at plan time. Without names, a shift is refused as a plain destroy.".to_owned()),
        NAME_IS_ID.contains(&ty).then(|| "# A rename changes this id in place: apply one with mode = \"warn\".".to_owned()),
    ];
    let body: String = lines.into_iter().flatten().map(|line| format!("  {line}\n")).collect();
    format!("resource \"guard_instances\" \"{label}\" {{\n{body}}}\n")
}
