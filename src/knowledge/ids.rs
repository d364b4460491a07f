//! Which attribute of a resource stays the same for as long as its object lives.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::stakes;

/// Types whose `id` changes in place or does not exist, each with an attribute that is stable.
const STABLE_IDS: [(&str, &str); 24] = [
    ("aws_codecommit_repository", "repository_id"),
    ("aws_db_instance", "resource_id"),
    ("aws_dsql_cluster", "arn"),
    ("aws_iam_group", "unique_id"),
    ("aws_iam_user", "unique_id"),
    ("aws_memorydb_multi_region_cluster", "arn"),
    ("aws_msk_topic", "arn"),
    ("aws_route53domains_domain", "domain_name"),
    ("aws_s3_directory_bucket", "arn"),
    ("aws_s3tables_table_bucket", "arn"),
    ("aws_s3tables_table", "arn"),
    ("aws_s3vectors_index", "index_arn"),
    ("aws_s3vectors_vector_bucket", "vector_bucket_arn"),
    ("aws_securitylake_data_lake", "arn"),
    ("aws_workmail_organization", "organization_id"),
    ("azurerm_key_vault_certificate", "versionless_id"),
    ("azurerm_key_vault_key", "versionless_id"),
    ("azurerm_key_vault_secret", "versionless_id"),
    ("databricks_database_instance", "uid"),
    ("databricks_postgres_branch", "uid"),
    ("databricks_postgres_database", "name"),
    ("databricks_postgres_project", "uid"),
    ("github_repository", "node_id"),
    ("vault_keymgmt_key", "name"),
];

/// An update in place can change their id: a rename, or for MongoDB a move to another tier. The
/// same goes for Snowflake's objects, whose id is their name.
const CHANGING_IDS: [&str; 9] = [
    "databricks_catalog",
    "databricks_registered_model",
    "databricks_schema",
    "databricks_volume",
    "mongodbatlas_advanced_cluster",
    "mongodbatlas_cluster",
    "postgresql_database",
    "postgresql_schema",
    "vault_mount",
];

/// Each type of these providers has an `id`, unless `no_id.txt` lists it.
const SURVEYED_PROVIDERS: [&str; 16] = [
    "aws",
    "azuread",
    "azurerm",
    "consul",
    "docker",
    "github",
    "gitlab",
    "google",
    "grafana",
    "helm",
    "keycloak",
    "kubernetes",
    "oci",
    "postgresql",
    "terraform",
    "vault",
];

const REWRITTEN_BY_AZURERM_5: [&str; 4] = [
    "azurerm_storage_container",
    "azurerm_storage_queue",
    "azurerm_storage_share",
    "azurerm_storage_table",
];

static WITHOUT_ID: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("no_id.txt").lines().collect());

pub struct Id {
    pub attribute: &'static str,
    /// False if the type may lack the attribute.
    pub is_certain: bool,
    /// For a comment in the guard.
    pub caveat: Option<&'static str>,
}

/// `None` if a guard on any attribute would fail to validate, or would break an update.
pub fn of(ty: &str, sets: impl Fn(&str) -> bool) -> Option<Id> {
    // A blue/green update puts a copy of the database, with ids of its own, in its place.
    let updates_by_copy = sets("blue_green_update");
    let provider = ty.split('_').next().unwrap_or_default();
    if CHANGING_IDS.contains(&ty) || provider == "snowflake" || updates_by_copy {
        return None;
    }
    if let Some((_, attribute)) = STABLE_IDS.iter().find(|(listed, _)| *listed == ty) {
        return Some(Id { attribute, is_certain: true, caveat: None });
    }
    if WITHOUT_ID.contains(ty) {
        return None;
    }
    let is_certain = SURVEYED_PROVIDERS.contains(&provider) || stakes::is_listed(ty);
    let caveat = if REWRITTEN_BY_AZURERM_5.contains(&ty) {
        Some("azurerm 5 rewrites this id: apply that upgrade with mode = \"warn\".")
    } else {
        (!is_certain).then_some("If this type has no id, use an attribute that never changes.")
    };
    Some(Id { attribute: "id", is_certain, caveat })
}

/// Whether an `id` of this type can name something outside the state that a destroy takes away.
pub fn names_a_remote_object(ty: &str) -> bool {
    const OFFLINE: [&str; 9] =
        ["archive", "cloudinit", "external", "local", "null", "random", "terraform", "time", "tls"];
    // These wait for something, run it, or adopt what is always there.
    let owns_nothing = ["_validation", "_verification", "_invocation", "_service_identity"]
        .iter()
        .any(|end| ty.ends_with(end))
        || ty.starts_with("aws_default_");
    !OFFLINE.contains(&ty.split('_').next().unwrap_or_default())
        && !ty.starts_with("guard_")
        && !owns_nothing
}

/// Whether it names its account or project too, and so is the same under every provider configuration.
pub fn is_global(id: &str) -> bool {
    ["arn:", "/subscriptions/", "projects/", "https://", "ocid1."]
        .iter()
        .any(|start| id.starts_with(start))
}
