//! The `diff` command, on modules that others call.

use crate::support::{Ran, Workspace, code_blocks, undated};

fn compare(old: &str, new: &str, flags: &[&str]) -> Ran {
    let workspace = Workspace::empty();
    workspace
        .write("old/main.tf", old.replace("; ", "\n"))
        .write("new/main.tf", new.replace("; ", "\n"));
    workspace.guard(&[&["diff", "new", "--old=old"], flags].concat())
}

/// Such as `error changed_keys t.n`.
fn verdicts(old: &str, new: &str) -> Vec<String> {
    let ran = compare(old, new, &["--format=json"]);
    assert_ne!(ran.code, Some(2), "{ran:?}");
    let [severities, rules, addresses] =
        ["severity", "rule", "address"].map(|field| ran.each(field));
    (0..rules.len())
        .map(|at| format!("{} {} {}", severities[at], rules[at], addresses[at]))
        .collect()
}

const USERS: &str = "variable \"users\" {; type = list(object({ name = string, team = string })); default = []; }; ";

fn users(repeat: &str, name: &str) -> String {
    format!("{USERS}resource \"t_user\" \"u\" {{; {repeat}; name = {name}; }}; ")
}

fn keyed(key: &str) -> String {
    users(&format!("for_each = {{ for i, u in var.users : {key} => u }}"), "each.value.name")
}

fn counted() -> String {
    users("count = length(var.users)", "var.users[count.index].name")
}

#[test]
fn keys_that_change_for_callers() {
    let error = ["error changed_keys t_user.u"];
    assert_eq!(verdicts(&counted(), &keyed("u.name")), error);
    assert_eq!(verdicts(&keyed("u.name"), &counted()), error);
    assert_eq!(verdicts(&keyed("u.name"), &keyed("\"${u.team}/${u.name}\"")), error);
    assert_eq!(verdicts(&keyed("u.name"), &keyed("i")), error);
    assert_eq!(verdicts(&keyed("u.name"), &keyed("lower(u.name)")), error);
    let switch = "variable \"long\" { default = false }; ";
    assert_eq!(
        verdicts(&(keyed("u.name") + switch), &(keyed("var.long ? u.team : u.name") + switch)),
        error
    );
    let untyped =
        |code: String| code.replace("type = list(object({ name = string, team = string })); ", "");
    assert_eq!(verdicts(&untyped(keyed("u.name")), &untyped(keyed("u.team"))), error);
}

#[test]
fn rewrites_that_keep_the_keys_pass() {
    let by_local = users("for_each = local.by_name", "each.key")
        + "locals { by_name = zipmap(var.users[*].name, var.users) }; ";
    let with_new_switch =
        keyed("var.long ? u.team : u.name") + "variable \"long\" { default = false }; ";
    let more_members = users(
        "for_each = merge({ root = null }, { for u in var.users : u.name => u })",
        "each.key",
    );
    for new in [by_local, with_new_switch, more_members] {
        assert_eq!(verdicts(&keyed("u.name"), &new), Vec::<String>::new(), "{new}");
    }
    let single = "variable \"on\" { type = bool }; resource \"t_user\" \"u\" {; REPEAT; }; ";
    assert!(
        verdicts(
            &single.replace("REPEAT", ""),
            &single.replace("REPEAT", "count = var.on ? 1 : 0")
        )
        .is_empty()
    );
}

#[test]
fn blocks_that_go() {
    let stateful = counted().replace("t_user", "aws_s3_bucket");
    let removed = |ty: &str, destroy: bool| {
        format!("{USERS}removed {{; from = {ty}.u; lifecycle {{ destroy = {destroy} }}; }}; ")
    };
    assert_eq!(verdicts(&counted(), USERS), ["warning removed_block t_user.u"]);
    assert_eq!(verdicts(&stateful, USERS), ["error stateful_destroy aws_s3_bucket.u"]);
    assert_eq!(
        verdicts(&stateful, &removed("aws_s3_bucket", true)),
        ["error stateful_destroy aws_s3_bucket.u"]
    );
    assert!(verdicts(&stateful, &removed("aws_s3_bucket", false)).is_empty());
    assert!(verdicts(&counted(), &removed("t_user", true)).is_empty());
    let moved = "moved {; from = t_user.first; to = t_user.u; }; ";
    assert_eq!(verdicts(&(counted() + moved), &counted()), ["warning dropped_move t_user.first"]);
}

#[test]
fn modules_that_are_not_on_disk() {
    let call = |label: &str, more: &str| {
        format!("module \"{label}\" {{; source = \"acme/net/aws\"; name = \"prod\"; {more}; }}; ")
    };
    compare(&call("a", ""), &call("a", "size = 2"), &[])
        .exits(0)
        .says("Not on disk, so not looked into: module.a");
    assert_eq!(
        verdicts(&call("a", "version = \"1.0\""), &call("a", "version = \"2.0\"")),
        ["warning unverifiable module.a"]
    );
    assert_eq!(verdicts(&call("a", ""), &call("b", "")), ["error unmoved_rename module.a"]);
    assert_eq!(
        verdicts(&call("a", ""), &call("a", "count = 1")),
        ["error unmoved_rename module.a"]
    );
}

#[test]
fn no_secret_is_printed() {
    let code = |names: &str| {
        format!(
            "variable \"key\" {{; default = \"S3CR3T\"; sensitive = true; }}; resource \"t_user\" \"u\" {{; \
             count = length({names}); name = \"${{var.key}}-${{{names}[count.index]}}\"; }}; "
        )
    };
    let ran =
        compare(&code(r#"["a", "b", "c"]"#), &code(r#"["a", "c"]"#), &["--format=json"]).exits(1);
    assert_eq!(ran.each("rule"), ["index_shift"]);
    assert!(!ran.stdout.contains("S3CR3T"));
}

#[test]
fn messages() {
    insta::assert_snapshot!(
        "changed_keys",
        undated(&compare(&counted(), &keyed("u.name"), &[]).stdout)
    );
    insta::assert_snapshot!("removed_block", compare(&counted(), USERS, &[]).stdout);
    insta::assert_snapshot!(
        "renamed_block",
        undated(&compare(&counted(), &counted().replace("\"u\"", "\"v\""), &[]).stdout)
    );
    let stray =
        counted().replace("\"u\"", "\"v\"") + "moved {; from = t_user.u; to = t_user.w; }; ";
    insta::assert_snapshot!("stray_move", undated(&compare(&counted(), &stray, &[]).stdout));
    let listed = |names: &str| {
        format!(
            "variable \"prefix\" {{}}; resource \"t_user\" \"u\" {{; count = length({names}); name = \"${{var.prefix}}-${{{names}[count.index]}}\"; }}; "
        )
    };
    insta::assert_snapshot!(
        "shift",
        undated(
            &compare(&listed(r#"["alice", "bob", "carol"]"#), &listed(r#"["bob", "carol"]"#), &[])
                .stdout
        )
    );
}

#[test]
fn an_error_in_the_old_revision_says_that_it_is_there() {
    const THERE: &str = "in the old revision, ";
    for (broken, code) in [("resource \"t\" {", 0), ("resource \"t\" \"n\" { count = 1e9 }", 2)] {
        compare(broken, &counted(), &[]).exits(code).says("n the old revision, ");
        assert!(!format!("{:?}", compare(broken, broken, &[]).exits(2)).contains(THERE));
    }
    let workspace = Workspace::empty();
    workspace
        .write("main.tf", counted().replace("; ", "\n"))
        .write("terraform.tfvars", "users = [bad]");
    workspace.commit("").write("terraform.tfvars", "users = []");
    workspace
        .guard(&["diff", "--base=HEAD"])
        .exits(0)
        .says("In the old revision, terraform.tfvars:1:");
}

#[test]
fn what_cannot_be_compared_is_exit_2_and_a_new_module_is_not() {
    compare(&counted(), "resource \"t\" {", &[]).exits(2).says("new/main.tf:1:");
    compare(&counted(), "module \"again\" { source = \"./\" }", &[]).exits(2).says("cycle");
    compare(&counted(), "resource \"t\" \"n\" { count = 1e9 }", &[]).exits(2).says("limit");
    let workspace = Workspace::empty();
    workspace.write("main.tf", "").guard(&["diff", "--base=HEAD"]).exits(2).says("git");
    workspace.commit("").guard(&["diff", "--base=no-such-tag"]).exits(2).says("no-such-tag");
    workspace
        .write("added/main.tf", "resource \"t\" \"n\" {}")
        .guard(&["diff", "added", "--base=HEAD"])
        .exits(0);
}

/// As `verdicts`, for code that is applied itself.
fn root_verdicts(old: &str, new: &str) -> Vec<String> {
    let root = |code: &str| format!("terraform {{; backend \"local\" {{}}; }}; {code}");
    verdicts(&root(old), &root(new))
}

fn resource(address: &str, body: &str) -> String {
    format!("resource \"{}\" {{; {body}; }}; ", address.replace('.', "\" \""))
}

#[test]
fn a_rename_out_of_a_module_does_not_hide_what_is_lost_with_it() {
    let record = resource("t_record.r", "name = \"app\"");
    for (repeat, rest, loss) in [
        ("", "aws_ecr_repository.images", "error stateful_destroy"),
        ("", "t_alarm.a", "warning removed_block"),
        ("count = length(var.n)", "aws_ecr_repository.images", "error stateful_destroy"),
    ] {
        let workspace = Workspace::empty();
        let record = record.replace("name", &format!("{repeat}; name"));
        let shared = "variable \"n\" { type = list(string) }; ";
        let call = "module \"app\" {; source = \"./m\"; n = var.n; }; ";
        for (file, code) in [
            ("old/main.tf", format!("{shared}{call}")),
            ("old/m/main.tf", format!("{shared}{record}{}", resource(rest, "name = \"x\""))),
            ("new/main.tf", format!("{shared}{record}")),
        ] {
            workspace.write(file, code.replace("; ", "\n"));
        }
        let ran = workspace.guard(&["diff", "new", "--old=old", "--format=json"]).exits(1);
        let [severities, rules, addresses] =
            ["severity", "rule", "address"].map(|field| ran.each(field));
        assert_eq!(rules.iter().filter(|rule| *rule == "unmoved_rename").count(), 1, "{ran:?}");
        let at = addresses.iter().position(|address| *address == format!("module.app.{rest}"));
        assert_eq!(format!("{} {}", severities[at.unwrap()], rules[at.unwrap()]), loss);
        assert_eq!(rules.len(), 2, "{ran:?}");
    }
}

#[test]
fn a_switch_is_tried_with_the_constants_that_the_code_compares_with() {
    let bucket = |ty: &str, count: &str| {
        "variable \"env\" { type = string }; variable \"size\" { type = number }; \
         locals { frozen = [\"eu\", \"us\"] }; "
            .to_owned()
            + &resource(&format!("{ty}.b"), &format!("{count}; bucket = \"ledger-${{var.env}}\""))
    };
    for switch in [
        "var.env == \"production\" ? 0 : 1",
        "var.env == \"production\" ? 1 : 0",
        "contains(local.frozen, var.env) ? 0 : 1",
        "lookup({ prod = 0 }, var.env, 1)",
        "var.size > 100 ? 0 : 1",
    ] {
        let verdicts =
            |ty| root_verdicts(&bucket(ty, ""), &bucket(ty, &format!("count = {switch}")));
        assert_eq!(
            verdicts("aws_s3_bucket"),
            ["warning stateful_destroy aws_s3_bucket.b"],
            "{switch}"
        );
        assert_eq!(verdicts("t_alarm"), [""; 0], "{switch}");
    }
    let respelled = ["var.env == \"prod\" ? 1 : 0", "var.env != \"prod\" ? 0 : 1"]
        .map(|switch| bucket("aws_s3_bucket", &format!("count = {switch}")));
    assert_eq!(root_verdicts(&respelled[0], &respelled[1]), [""; 0]);
}

#[test]
fn a_call_that_is_not_on_disk_and_loses_an_instance_is_reported() {
    let call =
        |repeat: &str| format!("module \"db\" {{; source = \"acme/app/aws\"; {repeat}; }}; ");
    for (old, new) in [
        ("", "count = 0"),
        ("count = 1", "count = 0"),
        ("for_each = toset([\"a\", \"b\"])", "for_each = toset([\"a\"])"),
    ] {
        assert_eq!(root_verdicts(&call(old), &call(new)), ["warning removed_block module.db"]);
    }
    assert_eq!(root_verdicts(&call("count = 0"), &call("count = 1")), [""; 0]);
}

#[test]
fn an_instance_made_from_an_empty_value_moves_with_its_block() {
    let names = "[\"\", \"ann\", \"bob\"]";
    let keyed = |label| resource(label, &format!("for_each = toset({names}); name = each.key"));
    let counted = resource("t.a", &format!("count = 3; name = {names}[count.index]"));
    for (old, new) in [(keyed("t.a"), keyed("t.b")), (counted, keyed("t.a"))] {
        let report = compare(&old, &new, &["--root", "--format=json"]).exits(1).json();
        assert_eq!(report["findings"].as_array().unwrap().len(), 1);
        assert_eq!(report["findings"][0]["matches"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn an_object_that_its_lifecycle_keeps_is_no_loss() {
    let buckets = |names: &str, destroy: bool| {
        let body = format!("for_each = toset({names}); lifecycle {{ destroy = {destroy} }}");
        resource("aws_s3_bucket.b", &body)
    };
    let (two, one) = ("[\"a\", \"b\"]", "[\"a\"]");
    assert_eq!(root_verdicts(&buckets(two, false), &buckets(one, false)), [""; 0]);
    assert_eq!(
        root_verdicts(&buckets(two, false), &buckets(one, true)),
        ["error stateful_destroy aws_s3_bucket.b[\"b\"]"]
    );
}

#[test]
fn a_replica_holds_no_data_of_its_own() {
    let verdict = |ty: &str, body: &str| {
        let others = "variable \"maybe\" {}; resource \"t\" \"main\" {}; ";
        root_verdicts(&(resource(&format!("{ty}.copy"), body) + others), others).concat()
    };
    for (ty, body) in [
        ("aws_db_instance", "replicate_source_db = t.main.arn"),
        (
            "google_sql_database_instance",
            "master_instance_name = \"main\"; deletion_protection = false",
        ),
        ("azurerm_postgresql_flexible_server", "create_mode = \"Replica\""),
    ] {
        assert_eq!(verdict(ty, body), format!("warning removed_block {ty}.copy"));
    }
    for (ty, body) in [
        ("aws_db_instance", "replicate_source_db = var.maybe"),
        ("aws_db_instance", "replicate_source_db = var.maybe ? t.main.arn : null"),
        ("azurerm_postgresql_flexible_server", "create_mode = \"PointInTimeRestore\""),
        ("azurerm_mysql_flexible_server", "create_mode = \"Replica\"; replication_role = \"None\""),
    ] {
        assert_eq!(verdict(ty, body), format!("error stateful_destroy {ty}.copy"));
    }
}

#[test]
fn a_rotated_credential_and_another_record_are_no_renames() {
    let relabelled = |ty: &str, old: &str, new: &str| {
        root_verdicts(&resource(&format!("{ty}.a"), old), &resource(&format!("{ty}.b"), new))
            .concat()
    };
    let owner = "user = \"robot-1\"";
    for ty in ["aws_iam_access_key", "azuread_application_password"] {
        assert_eq!(relabelled(ty, owner, owner), format!("warning unmoved_rename {ty}.a"));
    }
    for ty in ["aws_kms_key", "tls_private_key"] {
        assert_eq!(relabelled(ty, owner, owner), format!("error unmoved_rename {ty}.a"));
    }
    let record =
        |zone, kind| format!("zone_id = \"{zone}\"; name = \"app.test\"; type = \"{kind}\"");
    let (ty, alias) = ("cloudflare_record", record("Z1", "CNAME"));
    assert_eq!(relabelled(ty, &alias, &alias), format!("error unmoved_rename {ty}.a"));
    for other in [record("Z1", "NS"), record("Z2", "CNAME")] {
        assert_eq!(relabelled(ty, &alias, &other), format!("warning removed_block {ty}.a"));
    }
}

#[test]
fn a_map_that_every_instance_holds_is_flattened_once() {
    let code = |label: &str| {
        format!(
            r#"
        locals {{ hosts = {{ for n in range(1000) : "h${{n}}" => n }} }}
        resource "terraform_data" "{label}" {{
          for_each = local.hosts
          input    = {{ name = each.key, peers = local.hosts, again = local.hosts }}
        }}"#
        )
    };
    let workspace = Workspace::empty();
    workspace.write("old/main.tf", code("a")).write("main.tf", code("b"));
    let report = workspace.guard(&["diff", "--old=old", "--format=json"]).exits(1);
    assert_eq!(report.each("rule"), ["unmoved_rename"]);

    let nested = code("b").replace(
        "for n in range(1000) : \"h${n}\" => n",
        "for n in range(200) : \"h${n}\" => range(1, 20)",
    );
    workspace.write("main.tf", nested).guard(&["diff", "--old=old"]).exits(2).says("guard's limit");
}

/// Each with the argument that ties it to the zone, or to a block above it.
const NETWORK: [(&str, &str, &str); 8] = [
    ("aws_subnet", "public", "availability_zone = ZONE; tags = { Name = \"public-${ZONE}\" }"),
    ("aws_subnet", "private", "availability_zone = ZONE; tags = { Name = \"private-${ZONE}\" }"),
    ("aws_eip", "nat", "tags = { Name = \"nat-${ZONE}\" }"),
    (
        "aws_nat_gateway",
        "this",
        "subnet_id = aws_subnet.public[count.index].id; allocation_id = aws_eip.nat[count.index].id",
    ),
    ("aws_route_table", "private", "tags = { Name = \"private-${ZONE}\" }"),
    (
        "aws_route",
        "out",
        "route_table_id = aws_route_table.private[count.index].id; nat_gateway_id = aws_nat_gateway.this[count.index].id",
    ),
    (
        "aws_route_table_association",
        "private",
        "subnet_id = aws_subnet.private[count.index].id; route_table_id = aws_route_table.private[count.index].id",
    ),
    (
        "aws_route_table_association",
        "public",
        "subnet_id = aws_subnet.public[count.index].id; route_table_id = \"rtb-1\"",
    ),
];

#[test]
fn a_zone_that_leaves_a_network_names_every_block() {
    let blocks = NETWORK.map(|(kind, name, body)| {
        format!("resource \"{kind}\" \"{name}\" {{; count = length(var.zones); {body}; }}; ")
    });
    let module = format!("variable \"zones\" {{}}; {}", blocks.concat());
    let module = module.replace("ZONE", "var.zones[count.index]").replace("; ", "\n");
    let workspace = Workspace::empty();
    for (side, zones) in [("old", r#""eu-a", "eu-b", "eu-c""#), ("new", r#""eu-b", "eu-c""#)] {
        let call =
            format!("module \"network\" {{\nsource = \"./network\"\nzones = [{zones}]\n}}\n");
        workspace
            .write(&format!("{side}/main.tf"), call)
            .write(&format!("{side}/network/main.tf"), &module);
    }
    let report = workspace.guard(&["diff", "new", "--old=old", "--root"]).exits(1).stdout;
    for (kind, name, _) in NETWORK {
        assert!(report.contains(&format!("{kind}.{name}")), "{kind}.{name} is not in {report}");
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_replacement_is_only_a_warning_under_a_major_version_that_was_not_asked() {
    let workspace = Workspace::empty();
    for (side, engine) in [("old", "postgres"), ("new", "mysql")] {
        let code = format!(
            "resource \"aws_db_instance\" \"a\" {{ engine = \"{engine}\" }}\nresource \"acme_db\" \"b\" {{}}"
        );
        workspace.write(&format!("{side}/main.tf"), code);
    }
    let diff = || workspace.guard(&["diff", "new", "--old", "old"]);
    diff()
        .exits(1)
        .says("engine changes from \"postgres\" to \"mysql\"")
        .says("no table of what forces a replacement for acme");
    let lock = |version: &str| {
        format!(
            "\u{feff}provider \"example.com/hashicorp/aws\" {{\r\n  version = \"{version}\"\r\n}}\r\n"
        )
    };
    workspace.write("new/.terraform.lock.hcl", lock("6.1.0"));
    diff().exits(1);
    workspace.write("new/.terraform.lock.hcl", lock("5.1.0"));
    diff().exits(1);
    workspace.write("new/.terraform.lock.hcl", lock("4.1.0"));
    diff().exits(0).says("may be replaced");

    // Versions 5 and 6 answer differently about this argument.
    for (side, version) in [("old", "2.15"), ("new", "2.12")] {
        let code = format!(
            "resource \"aws_fsx_lustre_file_system\" \"a\" {{ file_system_type_version = \"{version}\" }}"
        );
        workspace.write(&format!("{side}/main.tf"), code);
    }
    workspace.write("new/.terraform.lock.hcl", lock("6.1.0"));
    diff().exits(1);
    workspace.write("new/.terraform.lock.hcl", lock("5.1.0"));
    diff().exits(0).says("may be replaced");
}

#[test]
fn a_value_that_moves_to_another_argument_is_only_a_warning() {
    let workspace = Workspace::empty();
    let write = |side: &str, argument: &str| {
        let suffix = format!("resource \"random_string\" \"s\" {{\nlength = 4\n{argument}\n}}");
        let bucket = "resource \"aws_s3_bucket\" \"b\" { bucket = random_string.s.result }";
        workspace.write(&format!("{side}/main.tf"), format!("{suffix}\n{bucket}"))
    };
    write("old", "number = false");
    let diff = ["diff", "new", "--old", "old"];
    write("new", "numeric = false").guard(&diff).exits(0).says("may be replaced");
    write("new", "number = false\nupper = false").guard(&diff).exits(1);
}

mod tools {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn the_release_guide_and_the_hook_stop_a_breaking_change() {
        let (workspace, pre_commit) = (
            Workspace::empty(),
            crate::support::tool("pip:pre-commit==4.3.0").join("bin/pre-commit"),
        );
        let hooks = crate::support::read(crate::support::repository(".pre-commit-hooks.yaml"));
        workspace.write("hooks/.pre-commit-hooks.yaml", hooks).commit("hooks");
        workspace
            .write("team/main.tf", counted().replace("; ", "\n"))
            .commit("team")
            .shell("cd team; git tag v1.0.0")
            .exits(0);
        let gate =
            format!("cd team\n{}", code_blocks("docs/guides/releasing-a-module.md", "sh")[0]);
        workspace.shell(&gate).exits(0);
        workspace
            .write("team/main.tf", keyed("u.name").replace("; ", "\n"))
            .shell(&gate)
            .exits(1)
            .says("changed_keys");
        let hook =
            format!("cd team; {pre_commit:?} try-repo ../hooks guard-diff-system --all-files");
        workspace.shell(&hook).exits(1).says("changed_keys");
    }
}

#[test]
fn a_port_that_the_code_newly_opens_to_the_world() {
    let rule = |port: &str, source: &str| {
        format!(
            "protocol = \"tcp\"; from_port = {port}; to_port = {port}; cidr_blocks = [{source}]"
        )
    };
    let group = |body: &str| {
        format!(
            "variable \"v\" {{}}; variable \"w\" {{}}; resource \"aws_security_group\" \"g\" {{; name = \"g\"; {body}; }}; "
        )
    };
    let inline = |port, source| format!("ingress {{; {}; }}", rule(port, source));
    let separate = |group: &str| {
        format!(
            "resource \"aws_security_group_rule\" \"r\" {{; type = \"ingress\"; security_group_id = {group}; {}; }}; ",
            rule("22", "\"0.0.0.0/0\"")
        )
    };
    let (world, own) = ("\"0.0.0.0/0\"", "aws_security_group.g.id");
    let (open, closed) = (inline("22", world), inline("22", "\"10.0.0.0/8\""));
    assert_eq!(
        verdicts(&group(&closed), &group(&open)),
        ["error open_ingress aws_security_group.g"]
    );
    assert_eq!(
        verdicts(&group(""), &(group("") + &separate(own))),
        ["error open_ingress aws_security_group_rule.r"]
    );

    let edited = |body: &str| group(&format!("{body}; tags = {{ a = 1 }}"));
    let ignoring = |body: &str| format!("{body}; lifecycle {{ ignore_changes = [ingress] }}");
    let unknown = inline("var.w", "var.v");
    for (old, new) in [
        (group(&open), edited(&open)),
        (group(&unknown), edited(&unknown)),
        (group(&inline("22", "var.v")), group(&inline("22", "var.w"))),
        (group(&inline("var.v", world)), edited(&inline("var.v", world))),
        (group(&ignoring(&closed)), edited(&ignoring(&open))),
        (group(&open), group("") + &separate(own)),
    ] {
        assert_eq!(verdicts(&old, &new), [""; 0], "{new}");
    }
    // A root's two variables may name one group. Some caller of a module passes two.
    let [old, new] = ["var.v", "var.w"].map(|id| group("") + &separate(id));
    assert_eq!(root_verdicts(&old, &new), [""; 0]);
    assert_eq!(verdicts(&old, &new), ["error open_ingress aws_security_group_rule.r"]);

    let secret = compare(&group(""), &group(&inline("sensitive(2222)", world)), &[]);
    assert!(secret.stdout.contains("a sensitive port") && !secret.stdout.contains("2222"));
}

#[test]
fn a_step_from_unset_to_false_is_reported_and_can_be_approved() {
    let code = |line| {
        format!("resource \"google_sql_database_instance\" \"d\" {{\nname = \"d\"\n{line}\n}}\n")
    };
    let workspace = Workspace::empty();
    workspace
        .write("old/main.tf", code(""))
        .write("new/main.tf", code("deletion_protection = false"));
    let diff = || workspace.guard(&["diff", "new", "--old=old", "--format=json"]).each("rule");
    assert_eq!(diff(), ["safeguard_removed"]);
    let approval = "[[approval]]\naddress = 'google_sql_database_instance.d'\nuntil = 2999-01-01\nreason = 'meant'\n";
    workspace.write("new/.guard.toml", approval);
    assert_eq!(diff(), [""; 0]);
}

#[test]
fn new_settings_are_lossy_unless_imported_or_on_a_new_object() {
    let bucket = "resource \"aws_s3_bucket\" \"b\" { bucket = \"files\" }; ";
    let expiry = "resource \"aws_s3_bucket_lifecycle_configuration\" \"l\" {; bucket = aws_s3_bucket.b.id; \
                  rule {; status = \"Enabled\"; expiration { days = 1 }; }; }; ";
    let address = "aws_s3_bucket_lifecycle_configuration.l";
    let imported = format!("{bucket}{expiry}import {{; to = {address}; id = \"files\"; }}; ");
    assert_eq!(
        verdicts(bucket, &format!("{bucket}{expiry}")),
        [format!("error lossy_update {address}")]
    );
    assert_eq!(verdicts(bucket, &imported), [""; 0]);
    assert_eq!(verdicts("locals {}", &format!("{bucket}{expiry}")), [""; 0]);
}

#[test]
fn examples_and_tests_are_callers() {
    let module = |name: &str| {
        format!(
            "variable \"name\" {{ default = \"a\" }}\nresource \"aws_s3_bucket\" \"b\" {{ bucket = {name} }}\n"
        )
    };
    for (file, code, source) in [
        (
            "examples/dots/main.tf",
            "module \"m\" {\nsource = \"../..\"\nname = \"a.b\"\n}\n",
            "examples/dots",
        ),
        (
            "tests/a.tftest.hcl",
            "run \"r\" {\nvariables { name = \"a.b\" }\n}\n",
            "tests/a.tftest.hcl",
        ),
    ] {
        let workspace = Workspace::empty();
        workspace
            .write("old/main.tf", module("var.name"))
            .write("new/main.tf", module("replace(var.name, \".\", \"-\")"));
        assert_eq!(workspace.guard(&["diff", "new", "--old=old"]).code, Some(0));
        workspace.write(&format!("old/{file}"), code);
        let ran = workspace.guard(&["diff", "new", "--old=old"]);
        let told = format!("{ran:?}");
        assert!(ran.code == Some(1) && told.contains(source) && told.contains("a.b"), "{told}");
    }
}

#[test]
fn moved_names_the_blocks_whose_keys_only_a_plan_shows() {
    let root = |repeat: &str| {
        format!(
            "provider \"t\" {{}}; data \"t_zones\" \"z\" {{}}; resource \"t_user\" \"u\" {{; {repeat}; }}; "
        )
    };
    let old =
        root("count = length(data.t_zones.z.names); name = data.t_zones.z.names[count.index]");
    let new = root("for_each = toset(data.t_zones.z.names); name = each.key");
    let told = format!("{:?}", compare(&old, &new, &["--moved=moved.tf"]));
    assert!(
        told.contains("t_user.u are missing") && told.contains("check tfplan --moved"),
        "{told}"
    );
    assert!(!told.contains("`diff --moved moved.tf`"), "{told}");
}
