//! Where a pool ends and a list begins, and positions that are left in values.

use super::*;

#[test]
fn a_list_that_is_counted_apart_is_found_by_what_it_names() {
    for body in [
        r#"count = var.n; member = var.l[count.index]; description = "no. ${count.index}""#,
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
fn a_separate_number_with_an_element_for_each_instance_warns() {
    for (body, is_found) in [
        (r#"name = "${var.users[count.index]}-${count.index}""#, true),
        ("host = var.hosts[count.index]; priority = 100 + count.index", true),
        ("disk = var.disks[count.index]; lun = count.index", true),
        ("cidr_block = element(var.subnet_cidrs, count.index)", true),
        ("table = data.x.y.ids[count.index]", true),
        ("queue = t.listed[count.index].id", true),
        (r#"name = "${element(var.colours, count.index)}-${count.index}""#, false),
        (r#"name = "web-${var.zones[count.index]}-${count.index}""#, false),
        (r#"host = var.hosts[count.index]; user_data = "id=${count.index}""#, false),
        ("host = element(var.hosts, count.index); priority = count.index", false),
        ("network = element(var.subnets, count.index)", false),
        ("subnet_id = data.x.y.ids[count.index]", false),
        ("server = module.fleet.ids[count.index]", false),
        ("queue = element(t.listed[*].id, count.index)", false),
        (r#"queue = t.listed[count.index].id; name = "w${count.index}""#, false),
    ] {
        let source = block("listed", POSITIONAL) + &block("a", &format!("count = var.n; {body}"));
        let expected = ["positional_count error t.listed", "positional_count warning t.a"];
        check(&source, &expected[..=usize::from(is_found)]);
    }
}

#[test]
fn a_list_of_one_item_warns_unless_it_is_a_switch() {
    for (list, is_found) in [
        (r#"["a"]"#, true),
        ("[{ name = var.x }]", true),
        (r#"{ prod = ["a"], dev = ["b"] }[var.env]"#, true),
        (r#"[for name in sort(["a"]) : upper(name)]"#, true),
        (r#"var.on ? ["a"] : []"#, false),
        ("compact([var.x])", false),
        ("[for x in [var.x] : x if x != null]", false),
        (r#"slice(["a"], 0, var.on ? 1 : 0)"#, false),
    ] {
        let source = format!("locals {{\nl = {list}\n}}\n")
            + &block("a", "count = var.on ? length(local.l) : 0; name = local.l[count.index]")
            + &block("b", "count = length(t.a); id = t.a[count.index].id")
            + &block("switch", "count = length(local.l) > 0 ? 1 : 0; name = local.l[count.index]")
            + &block("sized", "count = length(local.l); name = var.other[count.index]")
            + &block("after_sized", "count = length(t.sized); id = t.sized[count.index].id")
            + &block("pool", "count = var.n; name = element(local.l, count.index)");
        let expected = ["positional_count warning t.a", "positional_count warning t.b"];
        check(&source, if is_found { &expected } else { &[] });
    }
}

#[test]
fn a_product_of_lengths_makes_pairs_unless_it_spreads_a_pool() {
    let pool = block("pool", r#"count = var.n; name = "p${count.index}""#);
    let (row, column) =
        ("floor(count.index / length(var.subnets))", "count.index % length(var.subnets)");
    for (body, expected) in [
        (format!("tunnel = t.pool[{row}].id; to = var.subnets[{column}]"), ERROR),
        (format!("server = t.pool[{row}].id; subnet_id = var.subnets[{column}]"), ERROR),
        (format!(r#"name = "r${{count.index}}"; dest_range = var.subnets[{column}]"#), ERROR),
        (format!(r#"name = "w${{count.index}}"; subnet_id = var.subnets[{column}]"#), &[]),
        (format!(r#"name = "w${{count.index}}"; subnet_id = var.subnets[{row}]"#), &[]),
        ("network = element(var.subnets, count.index)".to_owned(), &[]),
    ] {
        for factor in ["length(t.pool)", "var.n"] {
            let body = format!("count = {factor} * length(var.subnets); {body}");
            check(&(pool.clone() + &block("a", &body)), expected);
        }
    }
}

#[test]
fn a_number_is_a_key_where_a_given_value_has_it() {
    let by_id = "{ for slot in var.v : slot.id => slot }";
    for (for_each, value, is_found) in [
        ("var.v", r#"{ 0 = "north", 1 = "south" }"#, false),
        ("merge(var.v.slots, var.more)", r#"{ slots = { "0" = "north" } }"#, false),
        ("toset(var.v)", r#"["0", "1"]"#, false),
        (by_id, "[{ id = 0 }]", false),
        (by_id, r#"[{ id = "north" }]"#, true),
        ("var.v", "{ north = { size = 0 } }", true),
        (r#"{ for slot in var.v : "slot-${slot}" => slot }"#, "[0, 1]", true),
    ] {
        let uses = block("k", &format!("for_each = {for_each}"))
            + &block("chained", "for_each = t.k")
            + &block("a", "id = t.k[0].id")
            + &block("b", "id = t.chained[0].id");
        let module = format!("variable \"v\" {{}}\n{uses}");
        let defaulted = format!("variable \"v\" {{ default = {value} }}\n{uses}");
        let (set, output) =
            (format!("v = {value}\n"), format!("output \"v\" {{ value = {value} }}"));
        let call = |arguments: &str| format!("module \"m\" {{\nsource = \"./m\"\n{arguments}}}\n");
        let (calls, hands_on) = (call(&set), call("v = var.v\n") + "variable \"v\" {}");
        let reads_an_output = call("") + &uses.replace("var.v", "module.m.v");
        let projects: [&[(&str, &str)]; 6] = [
            &[("main.tf", &defaulted)],
            &[("main.tf", &module), ("terraform.tfvars", &set), ("broken.tfvars", "{")],
            &[("main.tf", &module), ("envs/prod.tfvars", &set)],
            &[("main.tf", &calls), ("m/main.tf", &module)],
            &[("main.tf", &hands_on), ("a.auto.tfvars", &set), ("m/main.tf", &module)],
            &[("main.tf", &reads_an_output), ("m/main.tf", &output)],
        ];
        for files in projects {
            let expected = ["keyed_splat error t.a", "keyed_splat error t.b"];
            let expected: &[&str] = if is_found { &expected } else { &[] };
            assert_eq!(verdicts_of(files, &Filter::default()), expected, "{files:?}");
        }
    }
    let uses = block("k", &format!("for_each = {by_id}")) + &block("a", "id = t.k[0].id");
    check(&format!("variable \"v\" {{ type = list(object({{ id = number }})) }}\n{uses}"), &[]);
    let module = format!("variable \"v\" {{}}\n{uses}");
    let files = [("main.tf", &*module), ("a.tfvars.json", r#"{"v": [{"id": 0}]}"#)];
    assert_eq!(verdicts_of(&files, &Filter::default()), [""; 0]);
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
