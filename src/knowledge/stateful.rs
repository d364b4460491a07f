//! The resource types that hold data, and the settings that keep an object through a destroy.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::base::address::Address;
use crate::base::pattern::Patterns;

static TYPES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("stateful.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect()
});

pub fn is_listed(resource_type: &str) -> bool {
    TYPES.contains(resource_type)
}

pub fn types() -> impl Iterator<Item = &'static str> {
    TYPES.iter().copied()
}

/// `protect` adds types, or addresses.
pub fn holds_data(address: &Address, protect: &Patterns) -> bool {
    TYPES.contains(address.resource_type()) || is_protected(address, protect)
}

fn is_protected(address: &Address, protect: &Patterns) -> bool {
    !protect.is_empty()
        && (protect.cover(address.resource_type()) || protect.cover(&address.to_string()))
}

/// The arguments that make an object a copy of another, each with the values that do. With no
/// values, the argument names the original.
const REPLICAS: [(&str, &str, &[&str]); 15] = [
    ("aws_db_instance", "replicate_source_db", &[]),
    ("aws_elasticache_cluster", "replication_group_id", &[]),
    ("aws_neptune_cluster", "replication_source_identifier", &[]),
    ("aws_rds_cluster", "replication_source_identifier", &[]),
    ("azurerm_mariadb_server", "create_mode", &["Replica"]),
    ("azurerm_mongo_cluster", "create_mode", &["GeoReplica"]),
    ("azurerm_mssql_database", "create_mode", &["Secondary", "OnlineSecondary"]),
    ("azurerm_mysql_flexible_server", "create_mode", &["Replica"]),
    ("azurerm_mysql_server", "create_mode", &["Replica"]),
    ("azurerm_postgresql_flexible_server", "create_mode", &["Replica"]),
    ("azurerm_postgresql_server", "create_mode", &["Replica"]),
    ("azurerm_sql_database", "create_mode", &["OnlineSecondary", "NonReadableSecondary"]),
    ("google_alloydb_cluster", "cluster_type", &["SECONDARY"]),
    ("google_sql_database_instance", "instance_type", &["READ_REPLICA_INSTANCE"]),
    ("google_sql_database_instance", "master_instance_name", &[]),
];
/// The values that show a replica to have been promoted, after which it holds data of its own.
const PROMOTED: [(&str, &str); 2] =
    [("replication_role", "None"), ("instance_type", "CLOUD_SQL_INSTANCE")];

/// The same for one object. `stored` is as for [`is_kept`]. A replica holds no data of its own,
/// unless `protect` says so.
pub fn object_holds_data<Text: AsRef<str>>(
    address: &Address,
    protect: &Patterns,
    stored: impl Fn(&str) -> Option<Text>,
) -> bool {
    let shows_a_copy = |&(ty, argument, values): &(&str, &str, &[&str])| {
        ty == address.resource_type()
            && stored(argument).is_some_and(|text| match values {
                [] => is_surely_set(text.as_ref()),
                _ => values.contains(&text.as_ref()),
            })
    };
    let is_promoted = |(argument, value): &(&str, &str)| {
        stored(argument).is_some_and(|text| text.as_ref() == *value)
    };
    let is_replica = || REPLICAS.iter().any(shows_a_copy) && !PROMOTED.iter().any(is_promoted);
    is_protected(address, protect) || (TYPES.contains(address.resource_type()) && !is_replica())
}

/// A value that the code does not tell stands as `${...}`. It may be null if it is a variable's, or
/// the result of a choice or a function, but not if it is an attribute of another object.
fn is_surely_set(text: &str) -> bool {
    let unknown = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    unknown.is_none_or(|source| !source.starts_with("var.") && !source.contains('('))
}

/// Whether the provider leaves the object in place when Terraform destroys it.
///
/// `stored` gives the text of a top-level attribute, such as `true`. It must be the value from
/// before the change: a destroy never sees a setting that comes with it.
pub fn is_kept<Text: AsRef<str>>(
    resource_type: &str,
    stored: impl Fn(&str) -> Option<Text>,
) -> bool {
    let is =
        |attribute, wanted: &str| stored(attribute).is_some_and(|text| text.as_ref() == wanted);
    let switch = match resource_type {
        // Listed by type, since the name is no promise: on `aws_volume_attachment` it only skips
        // the detaching, and on `aws_shield_subscription` it leaves the renewal on.
        "aws_bedrock_guardrail_version"
        | "aws_cloudwatch_log_group"
        | "aws_db_option_group"
        | "aws_db_parameter_group"
        | "aws_dx_connection"
        | "aws_ecs_task_definition"
        | "aws_imagebuilder_component"
        | "aws_lambda_function"
        | "aws_lambda_layer_version"
        | "aws_lambda_layer_version_permission"
        | "aws_lambda_provisioned_concurrency_config"
        | "aws_mq_configuration"
        | "aws_organizations_policy"
        | "aws_organizations_policy_attachment"
        | "aws_s3_bucket_public_access_block"
        | "mongodbatlas_cloud_backup_schedule" => Some("skip_destroy"),
        "aws_cloudformation_stack_instances" => Some("retain_stacks"),
        "aws_cloudformation_stack_set_instance" => Some("retain_stack"),
        "aws_cloudfront_distribution" => Some("retain_on_delete"),
        "aws_servicecatalog_provisioned_product" => Some("retain_physical_resources"),
        "docker_image" => Some("keep_locally"),
        "docker_registry_image" => Some("keep_remotely"),
        "github_repository" | "gitlab_project" => Some("archive_on_destroy"),
        "google_app_engine_flexible_app_version" | "google_app_engine_standard_app_version" => {
            Some("noop_on_destroy")
        }
        "google_project" => Some("skip_delete"),
        "kubectl_manifest" => Some("apply_only"),
        "vault_generic_endpoint" => Some("disable_delete"),
        _ => None,
    };
    // A secret's version can be disabled instead, which keeps its value.
    let policy_keeps = || is("deletion_policy", "ABANDON") || is("deletion_policy", "DISABLE");
    switch.is_some_and(|switch| is(switch, "true"))
        || (resource_type == "google_project_service" && !is("disable_on_destroy", "true"))
        || (resource_type.starts_with("google_") && policy_keeps())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_is_listed_once_under_its_heading_in_order() {
        let mut seen = HashSet::new();
        for section in include_str!("stateful.txt").split("\n\n") {
            let types: Vec<&str> = section.lines().filter(|line| !line.starts_with('#')).collect();
            assert!(types.is_sorted(), "{section}");
            for name in types {
                assert!(seen.insert(name) && name.trim() == name, "{name}");
            }
        }
    }
}
