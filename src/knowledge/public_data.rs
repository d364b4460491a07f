//! The data sources that guard may store.

/// Attributes of data sources that say where something runs, and hold no secret.
pub const PUBLIC_DATA: [(&str, &[&str]); 13] = [
    ("aws_availability_zones", &["names", "zone_ids"]),
    ("aws_caller_identity", &["account_id"]),
    ("aws_partition", &["partition", "dns_suffix"]),
    ("aws_region", &["name", "region", "id"]),
    ("aws_regions", &["names"]),
    ("azuread_client_config", &["tenant_id"]),
    ("azurerm_client_config", &["subscription_id", "tenant_id"]),
    ("azurerm_subscription", &["subscription_id"]),
    ("google_client_config", &["project", "region", "zone"]),
    ("google_compute_regions", &["names"]),
    ("google_compute_zones", &["names"]),
    ("google_project", &["project_id", "number"]),
    ("openstack_compute_availability_zones_v2", &["names"]),
];
