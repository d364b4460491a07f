use serde_json::{Value, json};

use crate::plan::tests::{change, check, plan_of, verdicts};

#[test]
fn firewalls() {
    let aws = |from: u16, to: u16, cidr: &str| json!({ "type": "ingress", "protocol": "tcp", "from_port": from, "to_port": to, "cidr_blocks": [cidr] });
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
