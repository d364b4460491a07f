"""How to ask about types that refuse made-up values. These are questions, never answers."""

from .schema import Object

# Valid values of an argument, by `type.path`. The first is used while others are asked about.
VALUES: dict[str, list[object]] = {
    "aws_cloudcontrolapi_resource.desired_state": ["{}", '{"a":1}'],
    "aws_cloudcontrolapi_resource.schema": ["{}", '{"description":"a"}'],
    "aws_ec2_capacity_block_reservation.instance_platform": ["Linux/UNIX", "Windows"],
    "aws_elasticache_cluster.engine_version": ["4.0.10", "5.0.6"],
    "aws_elasticache_serverless_cache.engine": ["redis", "valkey", "memcached"],
    "aws_elasticache_serverless_cache.major_engine_version": ["7", "8"],
    "aws_elasticsearch_domain.elasticsearch_version": ["7.9", "7.10", "7.4"],
    "aws_lightsail_instance.availability_zone": ["ca-west-1a", "ca-west-1b"],
    "aws_opensearch_domain.engine_version": ["OpenSearch_2.11", "OpenSearch_2.13"],
    "azurerm_cosmosdb_account.capabilities.name": ["EnableAggregationPipeline", "EnableServerless"],
    "azurerm_managed_lustre_file_system.storage_capacity_in_tb": [48, 96],
    "azurerm_monitor_activity_log_alert.location": ["westeurope", "northeurope"],
    "azurerm_mssql_database.sku_name": ["S0", "S1", "HS_Gen5_2"],
    "azurerm_postgresql_flexible_server.sku_name": ["GP_Standard_D2s_v3", "GP_Standard_D4s_v3"],
    "azurerm_postgresql_flexible_server.storage_mb": [32768, 65536],
    "azurerm_postgresql_flexible_server.storage_tier": ["P30", "P40"],
    "azurerm_redis_cache.capacity": [1, 2],
    "azurerm_redis_cache.sku_name": ["Basic", "Standard"],
    "azurerm_storage_share.storage_account_id": [
        f"/subscriptions/a/resourceGroups/a/providers/Microsoft.Storage/storageAccounts/{name}"
        for name in ("alpha", "bravo")
    ],
    "google_bigquery_table.schema": [
        '[{"name":"a","type":"STRING"}]',
        '[{"name":"a","type":"STRING"},{"name":"b","type":"STRING"}]',
        '[{"name":"a","type":"INTEGER"}]',
    ],
    "google_bigtable_table.column_family.type": ["intsum", "intmin"],
    "google_redis_instance.redis_version": ["REDIS_5_0", "REDIS_7_0"],
    "google_sql_database_instance.database_version": ["POSTGRES_15", "POSTGRES_16"],
    "google_sql_database_instance.settings.disk_type": ["PD_SSD", "PD_HDD", "HYPERDISK_BALANCED"],
}

# Arguments to set beyond the required ones. The type is asked once with each set.
SETTINGS: dict[str, list[Object]] = {
    # A key must be a declared attribute, and a declared attribute must be a key.
    "aws_dynamodb_table": [
        {
            "billing_mode": "PAY_PER_REQUEST",
            "attribute": [{"name": name, "type": "S"} for name in ("alpha", "bravo")],
            "global_secondary_index": [
                {"name": f"index{number}", "hash_key": name, "projection_type": "ALL"}
                for number, name in enumerate(("alpha", "alpha", "bravo"))
            ],
        }
    ],
    "aws_elasticache_cluster": [{"engine": "redis"}, {"engine": "memcached"}],
    "aws_elasticache_replication_group": [
        {"engine_version_actual": version} for version in ("7.1.0", "6.2.6")
    ],
    "aws_elasticache_serverless_cache": [{"engine": "redis"}, {"engine": "valkey"}],
    "aws_elasticsearch_domain": [{"elasticsearch_version": "7.10"}],
    "aws_fsx_lustre_file_system": [{}, {"deployment_type": "PERSISTENT_2"}],
    "aws_lambda_function": [{"handler": "main", "runtime": "python3.12"}],
    "aws_opensearch_domain": [{"engine_version": "OpenSearch_2.11"}],
    "azurerm_container_registry": [{"sku": "Premium"}],
    "azurerm_postgresql_flexible_server": [{"version": "17"}],
    "google_compute_disk": [{}, {"type": "hyperdisk-balanced"}],
    "google_compute_region_disk": [{}, {"type": "hyperdisk-balanced-high-availability"}],
}

# Optional arguments without which their block is empty, and crashes the provider.
REQUIRED = {
    "aws_elasticache_replication_group.node_group_configuration.node_group_id",
    "google_dns_managed_zone.forwarding_config.target_name_servers.ipv4_address",
}

# Attributes that a provider reads from the state, and that only an apply would fill.
STATE: dict[str, Object] = {
    f"time_{kind}": {"id": "2090-01-01T00:00:00Z"} for kind in ("offset", "rotating", "sleep")
}
