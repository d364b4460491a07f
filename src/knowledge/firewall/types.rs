//! Where each type of firewall keeps the parts of its rules.

use super::layout::{Ports, RuleLayout, Sources};

/// A resource that is one rule.
const RULE: RuleLayout = RuleLayout {
    group: "",
    computed: &[],
    rules: "",
    needs: &[],
    sources: Sources::Networks(&[]),
    services: "",
    protocol: &["protocol", "ip_protocol", "protocols"],
    ports: Ports::Between(&["from_port"], &["to_port"]),
    zero_is_all: false,
};

pub fn layout_of(resource_type: &str) -> Option<RuleLayout> {
    match resource_type.split_once('_')? {
        ("aws", name) => aws(name),
        ("google", name) => google(name),
        ("azurerm", name) => azure(name),
        ("oci", name) => oci(name),
        _ => other(resource_type),
    }
}

/// Network ACLs are left out: one that allows everything is the default.
fn aws(name: &str) -> Option<RuleLayout> {
    let rule = RuleLayout {
        group: "security_group_id",
        sources: Sources::Networks(&["cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6"]),
        ..RULE
    };
    Some(match name {
        "security_group" | "default_security_group" => {
            RuleLayout { group: "id", computed: &["ingress"], rules: "ingress", ..rule }
        }
        "security_group_rule" => RuleLayout { needs: &[("type", &["ingress"])], ..rule },
        "vpc_security_group_ingress_rule" => rule,
        "lightsail_instance_public_ports" => RuleLayout {
            computed: &["port_info.cidrs", "port_info.ipv6_cidrs", "port_info.cidr_list_aliases"],
            rules: "port_info",
            sources: Sources::NetworksOrAll {
                networks: &["cidrs", "ipv6_cidrs"],
                others: &["cidr_list_aliases"],
            },
            ..RULE
        },
        _ => return None,
    })
}

fn google(name: &str) -> Option<RuleLayout> {
    let policy_rule = RuleLayout {
        computed: &["match.src_network_context", "match.src_network_scope"],
        needs: &[
            ("action", &["allow"]),
            ("direction", &["ingress"]),
            ("disabled", &["false"]),
            ("match.src_network_context", &["internet", "unspecified"]),
            ("match.src_network_scope", &["internet", "unspecified"]),
        ],
        sources: Sources::Networks(&["match.src_ip_ranges"]),
        services: "match.layer4_configs",
        ports: Ports::Listed(&["ports"]),
        ..RULE
    };
    Some(match name {
        "compute_firewall" => RuleLayout {
            computed: &["direction"],
            sources: Sources::NetworksOrAll {
                networks: &["source_ranges"],
                others: &["source_tags", "source_service_accounts"],
            },
            services: "allow",
            ..policy_rule
        },
        "compute_firewall_policy_rule"
        | "compute_network_firewall_policy_rule"
        | "compute_region_network_firewall_policy_rule" => policy_rule,
        "compute_firewall_policy_with_rules"
        | "compute_network_firewall_policy_with_rules"
        | "compute_region_network_firewall_policy_with_rules" => {
            RuleLayout { rules: "rule", services: "match.layer4_config", ..policy_rule }
        }
        "sql_database_instance" => RuleLayout {
            computed: &["settings", "settings.ip_configuration"],
            needs: &[("settings.ip_configuration.ipv4_enabled", &["true"])],
            sources: Sources::Networks(&["settings.ip_configuration.authorized_networks.value"]),
            ports: Ports::OfEngine("database_version"),
            ..RULE
        },
        _ => return None,
    })
}

fn azure(name: &str) -> Option<RuleLayout> {
    let rule = RuleLayout {
        needs: &[("access", &["allow"]), ("direction", &["inbound"])],
        sources: Sources::Networks(&["source_address_prefix", "source_address_prefixes"]),
        ports: Ports::Listed(&["destination_port_range", "destination_port_ranges"]),
        ..RULE
    };
    let forwarding = |rules| RuleLayout {
        rules,
        sources: Sources::Networks(&["source_addresses"]),
        ports: Ports::Listed(&["destination_ports"]),
        ..RULE
    };
    let database = |group, port| RuleLayout {
        group,
        sources: Sources::Between("start_ip_address", "end_ip_address"),
        ports: Ports::Fixed(port),
        ..RULE
    };
    Some(match name {
        "network_security_rule" => rule,
        "network_security_group" => {
            RuleLayout { computed: &["security_rule"], rules: "security_rule", ..rule }
        }
        // A plain `Allow` only hands the traffic on to the security groups.
        "network_manager_admin_rule" => RuleLayout {
            needs: &[("action", &["alwaysallow"]), ("direction", &["inbound"])],
            sources: Sources::Networks(&["source.address_prefix"]),
            ..rule
        },
        "firewall_nat_rule_collection" => forwarding("rule"),
        "firewall_policy_rule_collection_group" => forwarding("nat_rule_collection.rule"),
        "mssql_firewall_rule" => database("server_id", 1433),
        "sql_firewall_rule" => database("server_name", 1433),
        "synapse_firewall_rule" => database("synapse_workspace_id", 1433),
        "mysql_firewall_rule" | "mysql_flexible_server_firewall_rule" | "mariadb_firewall_rule" => {
            database("server_name", 3306)
        }
        "postgresql_firewall_rule" => database("server_name", 5432),
        "postgresql_flexible_server_firewall_rule" => database("server_id", 5432),
        "cosmosdb_postgresql_firewall_rule" => database("cluster_id", 5432),
        "mongo_cluster_firewall_rule" => database("mongo_cluster_id", 10260),
        "redis_firewall_rule" => RuleLayout {
            sources: Sources::Between("start_ip", "end_ip"),
            ..database("redis_cache_name", 6380)
        },
        _ => return None,
    })
}

fn oci(name: &str) -> Option<RuleLayout> {
    let rule = RuleLayout { sources: Sources::Networks(&["source"]), ..RULE };
    Some(match name {
        "core_security_list" | "core_default_security_list" => RuleLayout {
            computed: &["ingress_security_rules"],
            rules: "ingress_security_rules",
            ports: Ports::Between(
                &["tcp_options.min", "udp_options.min"],
                &["tcp_options.max", "udp_options.max"],
            ),
            ..rule
        },
        "core_network_security_group_security_rule" => RuleLayout {
            group: "network_security_group_id",
            needs: &[("direction", &["ingress"]), ("source_type", &["cidr_block"])],
            computed: &["source_type"],
            ports: Ports::Between(
                &[
                    "tcp_options.destination_port_range.min",
                    "udp_options.destination_port_range.min",
                ],
                &[
                    "tcp_options.destination_port_range.max",
                    "udp_options.destination_port_range.max",
                ],
            ),
            ..rule
        },
        _ => return None,
    })
}

fn other(resource_type: &str) -> Option<RuleLayout> {
    Some(match resource_type {
        "alicloud_security_group_rule" => RuleLayout {
            group: "security_group_id",
            needs: &[("type", &["ingress"]), ("policy", &["accept"])],
            sources: Sources::Networks(&["cidr_ip", "ipv6_cidr_ip"]),
            ports: Ports::Listed(&["port_range"]),
            ..RULE
        },
        "digitalocean_firewall" => RuleLayout {
            rules: "inbound_rule",
            sources: Sources::Networks(&["source_addresses"]),
            ports: Ports::Listed(&["port_range"]),
            zero_is_all: true,
            ..RULE
        },
        "hcloud_firewall" => RuleLayout {
            rules: "rule",
            needs: &[("direction", &["in"])],
            sources: Sources::Networks(&["source_ips"]),
            ports: Ports::Listed(&["port"]),
            ..RULE
        },
        "linode_firewall" => RuleLayout {
            rules: "inbound",
            needs: &[("action", &["accept"])],
            sources: Sources::Networks(&["ipv4", "ipv6"]),
            ports: Ports::Listed(&["ports"]),
            ..RULE
        },
        "mongodbatlas_project_ip_access_list" => RuleLayout {
            group: "project_id",
            computed: &["cidr_block"],
            sources: Sources::Networks(&["cidr_block"]),
            ports: Ports::Fixed(27017),
            ..RULE
        },
        "openstack_compute_secgroup_v2" => RuleLayout {
            group: "id",
            computed: &["rule"],
            rules: "rule",
            sources: Sources::Networks(&["cidr"]),
            ..RULE
        },
        "openstack_networking_secgroup_rule_v2" => RuleLayout {
            group: "security_group_id",
            computed: &[
                "remote_group_id",
                "remote_address_group_id",
                "remote_ip_prefix",
                "protocol",
                "port_range_min",
                "port_range_max",
            ],
            needs: &[("direction", &["ingress"])],
            sources: Sources::NetworksOrAll {
                networks: &["remote_ip_prefix"],
                others: &["remote_group_id", "remote_address_group_id"],
            },
            ports: Ports::Between(&["port_range_min"], &["port_range_max"]),
            zero_is_all: true,
            ..RULE
        },
        _ => return None,
    })
}
