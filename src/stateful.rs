//! The resource types that hold data, and the settings that keep an object through a destroy.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::address::Address;
use crate::pattern::Patterns;

static TYPES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("stateful.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect()
});

/// `protect` adds types, or addresses.
pub fn holds_data(address: &Address, protect: &Patterns) -> bool {
    let ty = address.resource_type();
    TYPES.contains(ty)
        || (!protect.is_empty() && (protect.cover(ty) || protect.cover(&address.to_string())))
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
