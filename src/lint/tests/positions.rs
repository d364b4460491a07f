//! Where a pool ends and a list begins, and positions that are left in values.

use super::*;

#[test]
fn a_list_that_is_counted_apart_is_found_by_what_it_names() {
    for body in [
        r#"count = var.n; name = var.l[count.index]; description = "no. ${count.index}""#,
        r#"count = var.n; member = element(var.l, count.index)"#,
        r#"count = var.n; subnet_id = var.l[count.index]"#,
        r#"count = 2; subnet_id = element(var.l, count.index)"#,
        r#"count = 3; cidr = cidrsubnet(var.net, 4, count.index); tags = { Name = var.zones[count.index] }"#,
        r#"count = var.routes_count; name = lookup(var.routes[count.index], "name", "r${count.index}")"#,
    ] {
        check(&block("a", body), &["positional_count warning t.a"]);
    }
}

#[test]
fn numbered_pools_and_their_dependents_pass() {
    let pool = r#"count = var.sizes.app; name = "app-${count.index}"; image = var.sizes["image-${count.index + 1}"]"#;
    for dependent in [
        "count = var.sizes.app; id = t.p[count.index].id",
        "count = var.sizes.app; id = t.p[count.index].id; address = var.addresses[count.index]",
        r#"count = var.n; image = lookup(var.images, format("image-%d", count.index))"#,
        r#"count = var.n; instance_type = var.types[count.index]"#,
        r#"count = var.host_count; tags = { Name = "h${count.index}" }; key = var.host_names[count.index]"#,
    ] {
        check(&(block("p", pool) + &block("a", dependent)), &[]);
    }
}

#[test]
fn positions_in_values() {
    for (body, is_found) in [
        (
            r#"for_each = { for i, x in var.l : x => cidrsubnet(var.net, 8, i) }; cidr = each.value"#,
            true,
        ),
        ("for_each = toset(var.l); priority = 100 + index(var.l, each.key)", true),
        ("for_each = { for i, x in var.l : x => i }; rule { lun = each.value }", true),
        ("for_each = { for i, x in var.l : x => i }; zone = element(var.zones, each.value)", true),
        ("for_each = { for i, x in var.l : x => i }; name = var.l[each.value]", false),
        (
            "for_each = { for i, x in var.l : x => { name = x, at = i } }; name = each.value.name",
            false,
        ),
        ("for_each = { for i, x in var.l : x => i }; first = each.value == 0", false),
        (
            r#"for_each = var.m; dynamic "rule" {; for_each = var.l; content { priority = rule.key }; }"#,
            false,
        ),
    ] {
        let expected = ["positional_value warning t.a"];
        check(&format!("{LIST}{}", block("a", body)), &expected[..usize::from(is_found)]);
    }
}

#[test]
fn a_number_is_no_key_among_words() {
    let others = "variable \"i\" { default = 1 }\n".to_owned()
        + KEYED
        + &block("w", r#"for_each = toset(["a", "b"])"#);
    for (value, is_found) in [
        ("t.w[10].id", true),
        ("t.w[var.i].id", true),
        ("t.k[length(t.k) - 1].id", true),
        ("resource.t.k[0].id", true),
        ("t.k[var.i].id", false),
        ("t.w[var.name].id", false),
        (r#"t.k["app-${count.index}"].id"#, false),
    ] {
        let expected = ["keyed_splat error t.a"];
        check(
            &(others.clone() + &block("a", &format!("count = 2; id = {value}"))),
            &expected[..usize::from(is_found)],
        );
    }
    let prefixed = block("a", "for_each = toset([for k in resource.t.k : k.id])");
    check(&(others + &prefixed), &["unstable_key error t.a"]);
}

#[test]
fn lists_that_are_spread_into_concat_keep_their_elements() {
    let all = "concat([], [for k in t.k : [for x in var.l : { name = x, id = k.id }]]...)";
    let keyed = |field| block("a", &format!("for_each = {{ for x in {all} : x.{field} => x }}"));
    check(&(keyed("name") + KEYED), &[]);
    check(&(keyed("id") + KEYED), &["unstable_key error t.a"]);
}
