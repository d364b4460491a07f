//! What an attribute's name says about its part in an object's identity, for any provider.

/// From the weakest sign of identity to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A size or a class, which siblings may trade.
    Setting,
    Other,
    /// A change to it forces a replacement.
    Forcing,
    /// Where the name is unique: part of the id, or a namespace, project or region.
    Scope,
    /// A name that people read, such as the tag `Name`.
    Label,
    Name,
}

const NAME_SUFFIXES: [&str; 3] = ["name", "id", "identifier"];
const LABELS: [&str; 7] =
    ["display_name", "friendly_name", "title", "hostname", "username", "email", "label"];
/// Maps and blocks whose `name` is that of the object itself.
const HOLDERS: [&str; 8] = [
    "tags",
    "tags_all",
    "labels",
    "freeform_tags",
    "input",
    "keepers",
    "triggers",
    "triggers_replace",
];
const SCOPES: [&str; 10] = [
    "namespace",
    "project",
    "region",
    "location",
    "zone",
    "vpc_id",
    "cluster",
    "database",
    "repository",
    "resource_group_name",
];
const SETTINGS: [&str; 24] = [
    "size",
    "type",
    "class",
    "sku",
    "tier",
    "version",
    "count",
    "replicas",
    "capacity",
    "mode",
    "cpu",
    "memory",
    "ami",
    "image",
    "flavor",
    "shape",
    "plan",
    "retention",
    "timeout",
    "ttl",
    "weight",
    "level",
    "enabled",
    "schedule",
];

/// The role that the keys of a path suggest within a resource type.
pub fn role(ty: &str, keys: &[&str]) -> Role {
    let is_a_setting = |key: &&str| {
        key.split('_').any(|word| SETTINGS.iter().any(|it| it.eq_ignore_ascii_case(word)))
    };
    match keys {
        [key] if is_own_name(ty, key) => Role::Name,
        ["metadata", "name"] => Role::Name,
        [key] if LABELS.contains(key) => Role::Label,
        [holder, key] if HOLDERS.contains(holder) && key.eq_ignore_ascii_case("name") => {
            Role::Label
        }
        [key] | ["metadata", key] if SCOPES.contains(key) => Role::Scope,
        _ if keys.iter().any(is_a_setting) => Role::Setting,
        _ => Role::Other,
    }
}

/// `name`, or one made of the type's own noun: `bucket`, `function_name`, `dataset_id`.
fn is_own_name(ty: &str, key: &str) -> bool {
    let ty = ty.rsplit_once("_v").filter(|it| it.1.parse::<u8>().is_ok()).map_or(ty, |it| it.0);
    let is_its_noun = |noun: &str| ty.strip_suffix(noun).is_some_and(|rest| rest.ends_with('_'));
    match key.rsplit_once('_') {
        Some((noun, suffix)) => NAME_SUFFIXES.contains(&suffix) && is_its_noun(noun),
        // Most other nouns, such as `policy` or `secret`, hold the object's content.
        None => {
            ["name", "identifier"].contains(&key)
                || (["bucket", "domain", "zone", "topic"].contains(&key) && is_its_noun(key))
        }
    }
}

#[test]
fn roles() {
    for (ty, path, expected) in [
        ("aws_s3_bucket", "bucket", Role::Name),
        ("google_bigquery_dataset", "dataset_id", Role::Name),
        ("aws_rds_cluster", "cluster_identifier", Role::Name),
        ("aws_cloudwatch_metric_alarm", "alarm_name", Role::Name),
        ("kubernetes_secret_v1", "metadata.name", Role::Name),
        ("aws_instance", "tags.Name", Role::Label),
        ("aws_elasticache_replication_group", "subnet_group_name", Role::Other),
        ("aws_instance", "key_name", Role::Other),
        ("aws_instance", "instance_type", Role::Setting),
        ("azurerm_key_vault", "sku.name", Role::Setting),
        ("google_bigquery_table", "dataset_id", Role::Other),
    ] {
        assert_eq!(role(ty, &path.split('.').collect::<Vec<_>>()), expected, "{path}");
    }
}
