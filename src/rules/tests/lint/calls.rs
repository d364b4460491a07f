//! Values that pass into and out of modules.

use super::*;
use crate::host::disk::WorkingFiles;
use crate::lang::load::Overrides;

const BY_KEY: &str =
    "variable \"v\" {}\nresource \"t\" \"a\" { for_each = { for n, x in var.v : n => x } }\n";
const AS_GIVEN: &str = "variable \"v\" {}\nresource \"t\" \"a\" { for_each = var.v }\n";

fn call(name: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"./m\"\n{}\n}}\n", arguments.replace("; ", "\n"))
}

#[track_caller]
fn check_pair(root: &str, child: &str, expected: &[&str]) {
    let root = format!("{LIST}{KEYED}{root}");
    let found = verdicts_of(&[("main.tf", &root), ("m/main.tf", child)], &Filter::default());
    assert_eq!(found, expected, "{root}{child}");
}

#[test]
fn callers_give_an_untyped_variable_its_shape_and_a_finding_comes_once() {
    let found = &["positional_key error t.a"];
    let (list, map) = (call("a", "v = var.l"), call("b", "v = { x = 1, y = 2 }"));
    check_pair(&list, BY_KEY, found);
    check_pair(&format!("{map}{list}{}", call("c", "v = [\"x\"]")), BY_KEY, found);
    check_pair(&list, &BY_KEY.replace("{}", "{ type = set(string) }"), &[]);

    let guessed = BY_KEY.replace("n, x", "i, x").replace("n =>", "i =>");
    check_pair("", &guessed, found);
    check_pair(&map, &guessed, &[]);
    check_pair(&format!("{map}{}", call("c", "v = var.unknown")), &guessed, found);
}

#[test]
fn a_flaw_in_an_argument_is_followed_to_the_keys() {
    let positional = call("a", "v = { for i, x in var.l : i => x }");
    check_pair(&positional, AS_GIVEN, &["positional_key error t.a"]);
    check_pair(
        &call("a", "v = toset([for k in t.k : k.id])"),
        AS_GIVEN,
        &["unstable_key error t.a"],
    );
    check_pair(&call("a", "v = { for i, x in var.l : x => t.k[x].id }"), AS_GIVEN, &[]);

    let objects = call("a", "v = [for x in var.l : { name = x, id = t.k[x].id }]");
    check_pair(&objects, &BY_KEY.replace("n =>", "x.name =>"), &[]);
    check_pair(&objects, &BY_KEY.replace("n =>", "x.id =>"), &["unstable_key error t.a"]);
}

#[test]
fn a_length_that_is_passed_beside_its_list_is_that_length() {
    let child = "variable \"n\" {}\nvariable \"v\" {}\n".to_owned()
        + &block("a", "count = var.n; member = var.v[count.index]");
    check_pair(&call("a", "n = length(var.l); v = var.l"), &child, ERROR);
    check_pair(&call("a", "n = 1; v = [\"x\"]"), &child, &["positional_count warning t.a"]);
}

#[test]
fn outputs_keep_what_is_known_of_them() {
    let child = format!(
        "{KEYED}{}output \"all\" {{ value = t.k }}\noutput \"pool\" {{ value = t.p[*].id }}",
        block("p", "count = var.n; name = \"p${count.index}\"")
    );
    for (body, expected) in [
        ("id = module.a.all[0].id", &["keyed_splat error t.a"][..]),
        ("id = module.a.all[*].id", &["keyed_splat error t.a"]),
        ("id = module.a.all[\"x\"].id", &[]),
        ("for_each = toset(module.a.pool)", &["unstable_key error t.a"]),
        ("for_each = module.a.all", &[]),
        ("count = length(module.a.pool); id = module.a.pool[count.index]", &[]),
    ] {
        check_pair(&(call("a", "") + &block("a", body)), &child, expected);
    }
}

#[test]
fn an_output_follows_the_shape_that_is_passed_in() {
    let child =
        BY_KEY.replace("n, x", "i, x").replace("n =>", "i =>") + "output \"all\" { value = t.a }";
    let first = "output \"o\" { value = module.a.all[0].id }";
    check_pair(
        &(call("a", "v = { x = 1, y = 2 }") + first),
        &child,
        &["keyed_splat error output.o"],
    );
    check_pair(&(call("a", "v = var.l") + first), &child, &["positional_key error t.a"]);
}

#[test]
fn calls_that_double_at_each_level_end_and_a_cycle_is_named() {
    let level =
        "variable \"v\" {}\n".to_owned() + &call("a", "v = var.v") + &call("b", "v = var.v");
    let paths: Vec<String> = (0..=60).map(|depth| "m/".repeat(depth) + "main.tf").collect();
    let top = call("a", "v = [1, 2]");
    let texts = [top.as_str()].into_iter().chain([level.as_str(); 59]).chain([BY_KEY]);
    let files: Vec<_> = paths.iter().map(String::as_str).zip(texts).collect();
    assert_eq!(verdicts_of(&files, &Filter::default()), ["positional_key error t.a"]);

    let cycle = [("main.tf", &*top), ("m/main.tf", "module \"up\" { source = \"../\" }")];
    assert!(report(&cycle, &Filter::default()).failures[0].cause.contains("cycle"));
}

#[test]
fn a_configuration_lists_its_positional_blocks() {
    let root = call("a", "v = [1, 2]") + &call("b", "v = [3]") + &block("r", POSITIONAL);
    let folder = saved(&[("main.tf", &root), ("m/main.tf", BY_KEY)]);
    let configuration =
        Configuration::load(Arc::new(WorkingFiles), folder.path(), Overrides::default());
    let blocks = positional_blocks(&configuration.unwrap());
    let blocks: Vec<_> = blocks
        .iter()
        .map(|(module, finding)| (module.folder.ends_with("m"), finding.subject.to_string()))
        .collect();
    assert_eq!(blocks, [(false, "t.r".into()), (true, "t.a".into())]);
}

#[test]
fn a_source_in_a_local_value_is_followed_as_in_a_plan() {
    let call = call("a", "v = var.l").replace("\"./m\"", "local.source");
    let root = format!("{LIST}locals {{ source = \"./m\" }}\n{call}");
    let files = [("main.tf", &*root), ("m/main.tf", BY_KEY)];
    assert_eq!(verdicts_of(&files, &Filter::default()), ["positional_key error t.a"]);
}

#[test]
fn an_argument_that_forces_a_replacement_must_not_churn() {
    let bucket = |argument: &str| {
        format!(
            "variable \"v\" {{}}\ndata \"t\" \"d\" {{ name = \"n\" }}\nresource \"aws_s3_bucket\" \"b\" {{ {argument} }}"
        )
    };
    let found = &["unstable_argument warning aws_s3_bucket.b"];
    let (plain, waiting) = (call("a", "v = 1"), call("a", "v = 1; depends_on = [t.k]"));
    check_pair(
        &call("a", "v = { id = uuid(), name = \"x\" }"),
        &bucket("bucket = \"b-${var.v.id}\""),
        found,
    );
    check_pair(
        &call("a", "v = { id = uuid(), name = \"x\" }"),
        &bucket("bucket = var.v.name"),
        &[],
    );
    check_pair(&plain, &bucket("tags = { at = timestamp() }"), &[]);
    check_pair(&waiting, &bucket("bucket = lower(data.t.d.zones[0])"), found);
    check_pair(&waiting, &bucket("bucket = data.t.d.name"), &[]);
    check_pair(&plain, &bucket("bucket = data.t.d.zone"), &[]);
    check_pair(
        &plain,
        "variable \"v\" {}\nresource \"random_id\" \"r\" { keepers = { at = timestamp() } }",
        &[],
    );
}
