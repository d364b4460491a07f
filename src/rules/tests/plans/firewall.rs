use serde_json::{Value, json};

use super::{change, check, judged, plan_of, verdicts};
use crate::rules::Options;

fn aws(from: u16, to: u16, cidr: &str) -> Value {
    json!({ "type": "ingress", "protocol": "tcp", "from_port": from, "to_port": to, "cidr_blocks": [cidr] })
}

#[test]
fn new_firewall_rules() {
    let azure = |source: &str, ports: &str, access: &str| json!({ "direction": "Inbound", "access": access, "protocol": "*", "source_address_prefix": source, "destination_address_prefix": "*", "destination_port_ranges": [ports] });
    let google =
        |allow: Value| json!({ "source_ranges": ["::/0"], "allow": [allow], "direction": "?" });
    for (ty, after, verdict) in [
        ("aws_security_group_rule", aws(22, 22, "0.0.0.0/0"), "open_ingress"),
        ("aws_security_group_rule", aws(80, 443, "128.0.0.0/1"), "open_ingress"),
        ("aws_security_group_rule", aws(443, 443, "0.0.0.0/0"), ""),
        ("aws_security_group_rule", aws(22, 22, "10.0.0.0/8"), ""),
        (
            "aws_security_group_rule",
            json!({ "type": "egress", "protocol": "-1", "cidr_blocks": ["0.0.0.0/0"] }),
            "",
        ),
        (
            "aws_vpc_security_group_ingress_rule",
            json!({ "ip_protocol": "icmp", "from_port": 8, "to_port": 0, "cidr_ipv4": "0.0.0.0/0" }),
            "",
        ),
        (
            "aws_vpc_security_group_ingress_rule",
            json!({ "ip_protocol": "6", "from_port": 22, "to_port": 22, "cidr_ipv4": "?" }),
            "open_ingress?",
        ),
        ("aws_security_group", json!({ "ingress": "?" }), ""),
        (
            "aws_security_group",
            json!({ "ingress": [{ "protocol": "-1", "from_port": 0, "to_port": 0, "ipv6_cidr_blocks": ["::0/0"] }] }),
            "open_ingress",
        ),
        ("google_compute_firewall", google(json!({ "protocol": "all" })), "open_ingress"),
        (
            "google_compute_firewall",
            google(json!({ "protocol": "TCP", "ports": ["80", "8000-8080"] })),
            "open_ingress",
        ),
        (
            "google_compute_firewall",
            google(json!({ "protocol": "tcp", "ports": ["80", "443"] })),
            "",
        ),
        (
            "google_compute_firewall",
            json!({ "source_tags": ["web"], "allow": [{ "protocol": "all" }] }),
            "",
        ),
        (
            "google_compute_network_firewall_policy_rule",
            json!({ "action": "allow", "match": [{ "src_ip_ranges": ["0.0.0.0/0"], "layer4_configs": [{ "ip_protocol": "tcp" }] }] }),
            "open_ingress",
        ),
        ("azurerm_network_security_rule", azure("INTERNET", "3389", "allow"), "open_ingress"),
        ("azurerm_network_security_rule", azure("VirtualNetwork", "*", "Allow"), ""),
        ("azurerm_network_security_rule", azure("*", "*", "Deny"), ""),
    ] {
        assert_eq!(
            verdicts(plan_of(vec![change(&format!("{ty}.n"), Value::Null, after.clone())]))
                .concat(),
            verdict,
            "{after}"
        );
    }
}

#[test]
fn what_was_open_before_passes() {
    let group = |rules: &[Value]| json!({ "id": "sg-1", "ingress": rules });
    let open = group(&[aws(20, 22, "0.0.0.0/0"), aws(23, 30, "0.0.0.0/0")]);
    check(
        vec![change("aws_security_group.n", open.clone(), group(&[aws(21, 25, "0.0.0.0/0")]))],
        &[],
    );
    check(
        vec![change("aws_security_group.n", open.clone(), group(&[aws(21, 31, "0.0.0.0/0")]))],
        &["open_ingress"],
    );
    let mut separate = aws(22, 22, "0.0.0.0/0");
    separate["security_group_id"] = "sg-1".into();
    check(
        vec![
            change("aws_security_group.n", open, group(&[])),
            change("aws_security_group_rule.n", Value::Null, separate),
        ],
        &[],
    );
}

/// Each finding's title, without the address.
fn titles(plan: Value) -> Vec<String> {
    let findings = judged(plan, &Options::default());
    findings
        .iter()
        .map(|finding| finding.message.title.split_once(' ').unwrap().1.to_owned())
        .collect()
}

fn opens(ports: &str) -> String {
    format!("would open {ports} to the world")
}

const UNVERIFIED: &str = "cannot be verified before apply, and may open a port to the world";

#[test]
fn each_shape_is_open_only_when_new_public_and_inbound() {
    let world = "0.0.0.0/0";
    let everyone = json!({ "start_ip_address": "0.0.0.0", "end_ip_address": "255.255.255.255" });
    let forwarded =
        json!([{ "protocols": ["TCP"], "source_addresses": [world], "destination_ports": ["22"] }]);
    #[rustfmt::skip]
    let cases = [
        ("aws_lightsail_instance_public_ports", json!({ "port_info": [{ "protocol": "tcp", "from_port": 22, "to_port": 22, "cidrs": [world] }] }), "port 22"),
        ("google_compute_firewall_policy_with_rules", json!({ "rule": [{ "action": "allow", "direction": "INGRESS", "disabled": false, "match": [{ "src_ip_ranges": [world], "layer4_config": [{ "ip_protocol": "all" }] }] }] }), "all ports"),
        ("google_sql_database_instance", json!({ "database_version": "POSTGRES_16", "settings": [{ "ip_configuration": [{ "ipv4_enabled": true, "authorized_networks": [{ "value": world }] }] }] }), "port 5432"),
        ("azurerm_network_manager_admin_rule", json!({ "action": "AlwaysAllow", "direction": "Inbound", "protocol": "Any", "source": [{ "address_prefix": world }], "destination_port_ranges": ["22"] }), "port 22"),
        ("azurerm_firewall_nat_rule_collection", json!({ "rule": forwarded }), "port 22"),
        ("azurerm_firewall_policy_rule_collection_group", json!({ "nat_rule_collection": [{ "rule": forwarded }] }), "port 22"),
        ("azurerm_mssql_firewall_rule", everyone.clone(), "port 1433"),
        ("azurerm_postgresql_flexible_server_firewall_rule", everyone, "port 5432"),
        ("azurerm_redis_firewall_rule", json!({ "start_ip": "0.0.0.0", "end_ip": "255.255.255.255" }), "port 6380"),
        ("oci_core_security_list", json!({ "ingress_security_rules": [{ "protocol": "6", "source": world, "tcp_options": [{ "min": 20, "max": 22 }], "udp_options": [] }] }), "ports 20-22"),
        ("oci_core_network_security_group_security_rule", json!({ "direction": "INGRESS", "protocol": "17", "source": world, "udp_options": [{ "destination_port_range": [{ "min": 53, "max": 53 }] }] }), "port 53"),
        ("alicloud_security_group_rule", json!({ "type": "ingress", "policy": "accept", "ip_protocol": "all", "port_range": "-1/-1", "cidr_ip": world }), "all ports"),
        ("digitalocean_firewall", json!({ "inbound_rule": [{ "protocol": "tcp", "port_range": "all", "source_addresses": [world] }] }), "all ports"),
        ("hcloud_firewall", json!({ "rule": [{ "direction": "in", "protocol": "tcp", "port": "80-85", "source_ips": [world] }] }), "ports 80-85"),
        ("linode_firewall", json!({ "inbound": [{ "action": "ACCEPT", "protocol": "TCP", "ports": "80, 22, 443", "ipv4": [world] }] }), "port 22"),
        ("mongodbatlas_project_ip_access_list", json!({ "cidr_block": world }), "port 27017"),
        ("openstack_compute_secgroup_v2", json!({ "rule": [{ "ip_protocol": "tcp", "from_port": 22, "to_port": 22, "cidr": world }] }), "port 22"),
        ("openstack_networking_secgroup_rule_v2", json!({ "direction": "ingress", "protocol": "tcp", "port_range_min": 0, "port_range_max": 0, "remote_ip_prefix": world }), "all ports"),
    ];
    // The second makes Azure's rule for its own services, from 0.0.0.0 to 0.0.0.0.
    let closing_edits = [
        (world, "10.0.0.0/8"),
        ("255.255.255.255", "0.0.0.0"),
        ("INGRESS", "EGRESS"),
        ("\"ingress\"", "\"egress\""),
        ("\"in\"", "\"out\""),
        ("Inbound", "Outbound"),
        ("\"allow\"", "\"goto_next\""),
        ("AlwaysAllow", "Allow"),
        ("accept", "drop"),
        ("ACCEPT", "DROP"),
        ("\"disabled\":false", "\"disabled\":true"),
        ("\"ipv4_enabled\":true", "\"ipv4_enabled\":false"),
    ];
    for (ty, open, ports) in cases {
        let judge = |before: &Value, after: &Value| {
            titles(plan_of(vec![change(&format!("{ty}.n"), before.clone(), after.clone())]))
        };
        assert_eq!(judge(&Value::Null, &open), [opens(ports)], "{ty}");
        let mut edited = open.clone();
        edited["description"] = "edited".into();
        assert_eq!(judge(&open, &edited), [""; 0], "{ty}");
        let text = open.to_string();
        for (from, to) in closing_edits.iter().filter(|(from, _)| text.contains(from)) {
            let closed = serde_json::from_str(&text.replace(from, to)).unwrap();
            assert_eq!(judge(&Value::Null, &closed), [""; 0], "{ty} with {to}");
            assert_eq!(judge(&closed, &open), [opens(ports)], "{ty} from {to}");
        }
    }
}

#[test]
fn inline_policy_rules_and_unknown_lists_are_reported() {
    let unknown = include_str!("../../../../tests/fixtures/faults/check/ingress_unknown.json");
    assert_eq!(verdicts(serde_json::from_str(unknown).unwrap()), ["open_ingress?"; 2]);
    let policies =
        include_str!("../../../../tests/fixtures/faults/check/ingress_policy_rules.json");
    let mut found = verdicts(serde_json::from_str(policies).unwrap());
    found.sort();
    assert_eq!(found, ["open_ingress", "open_ingress", "open_ingress", "open_ingress?"]);
}

#[test]
fn the_code_tells_an_omitted_argument_from_an_unknown_one() {
    let created = |ty: &str, after: &Value, unknown: &Value, expressions: Value| {
        let address = format!("{ty}.n");
        let mut entry = change(&address, Value::Null, after.clone());
        entry["change"]["after_unknown"] = unknown.clone();
        let mut plan = plan_of(vec![entry]);
        let resources = json!([{ "address": address, "expressions": expressions }]);
        plan["configuration"] = json!({ "root_module": { "resources": resources } });
        titles(plan)
    };
    let reference = json!({ "references": ["x_network.n.id"] });

    let ty = "aws_lightsail_instance_public_ports";
    let mut after = json!({ "port_info": [{ "protocol": "tcp", "from_port": 22, "to_port": 22 }] });
    let mut unknown =
        json!({ "port_info": [{ "cidrs": true, "ipv6_cidrs": true, "cidr_list_aliases": true }] });
    let sets_cidrs = json!({ "port_info": [{ "cidrs": reference }] });
    assert_eq!(created(ty, &after, &unknown, json!({})), [opens("port 22")]);
    assert_eq!(created(ty, &after, &unknown, sets_cidrs.clone()), [UNVERIFIED]);
    after["port_info"][0]["cidrs"] = json!(["10.0.0.0/8"]);
    unknown["port_info"][0]["cidrs"] = json!([false]);
    assert_eq!(created(ty, &after, &unknown, sets_cidrs), [""; 0]);

    let ty = "openstack_networking_secgroup_rule_v2";
    let after = json!({ "direction": "ingress", "protocol": "tcp", "port_range_min": 22, "port_range_max": 22 });
    let unknown = json!({ "remote_group_id": true, "remote_ip_prefix": true });
    assert_eq!(created(ty, &after, &unknown, json!({})), [opens("port 22")]);
    assert_eq!(created(ty, &after, &unknown, json!({ "remote_group_id": reference })), [""; 0]);
}

#[test]
fn an_open_rule_is_new_to_another_group_but_not_to_its_replacement() {
    let ssh = |group: &str| json!({ "security_group_id": group, "ip_protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_ipv4": "0.0.0.0/0" });
    let moved = |to| vec![change("aws_vpc_security_group_ingress_rule.n", ssh("sg-1"), ssh(to))];
    check(moved("sg-2"), &["open_ingress"]);
    check(moved("?"), &[]);
}
