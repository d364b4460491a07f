//! Idioms, each with its verdict, and whole messages.

mod calls;
mod positions;

use std::collections::BTreeSet;
use std::fs;

use crate::analysis::positions::Flow;
use crate::host::disk::WorkingFiles;
use crate::lang::load::{Configuration, Module};
use crate::lang::load::{Dialect, SourceFile};
use crate::policy::Filter;
use crate::report::Format;
use crate::rules::on_code::*;
use std::path::Path;
use std::sync::Arc;

fn saved(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Of all the folders that hold code.
fn report_on_disk(files: &[(&str, &str)], filter: &Filter) -> Report {
    let top = saved(files);
    let code = files.iter().filter(|(name, _)| !name.contains(".tfvars"));
    let folders: BTreeSet<_> =
        code.map(|(name, _)| top.path().join(Path::new(name).parent().unwrap())).collect();
    let folders: Vec<_> = folders.iter().map(|folder| folder.as_path()).collect();
    let mut all = Report::default();
    judge(&WorkingFiles, &folders).into_iter().for_each(|report| merge(&mut all, report.unwrap()));
    filtered(all, filter)
}

fn filtered(report: Report, filter: &Filter) -> Report {
    Report {
        findings: report.findings.into_iter().filter_map(|finding| filter.apply(finding)).collect(),
        ..report
    }
}

fn report(files: &[(&str, &str)], filter: &Filter) -> Report {
    let [(name, text)] = files else { return report_on_disk(files, filter) };
    let file = SourceFile::new(name.to_string(), text.to_string());
    let (module, failures) = Module::parse(".".into(), vec![file], Dialect::OpenTofu);
    let mut report = Report { failures, ..Report::default() };
    merge(&mut report, judge_module(&Flow::of(&module)));
    filtered(report, filter)
}

/// Such as `positional_count error t.a`.
#[track_caller]
fn verdicts_of(files: &[(&str, &str)], filter: &Filter) -> Vec<String> {
    let report = report(files, filter);
    assert_eq!(report.failures, []);
    report
        .findings
        .iter()
        .map(|finding| {
            format!("{} {} {}", finding.rule.name, finding.severity.name(), finding.subject)
        })
        .collect()
}

#[track_caller]
fn check(source: &str, expected: &[&str]) {
    assert_eq!(verdicts_of(&[("main.tf", source)], &Filter::default()), expected, "{source}");
}

fn everything_on() -> Filter {
    let mut filter = Filter::default();
    for rule in ["unchecked_switch", "legacy_splat"] {
        filter.severities.set(rule, "warning", &rules()).unwrap();
    }
    filter
}

fn block(name: &str, body: &str) -> String {
    format!("resource \"t\" \"{name}\" {{\n{}\n}}\n", body.replace("; ", "\n"))
}

const POSITIONAL: &str = "count = length(var.names); name = var.names[count.index]";
const ERROR: &[&str] = &["positional_count error t.a"];
const LIST: &str = "variable \"l\" { type = list(string) }\n";
const KEYED: &str = "resource \"t\" \"k\" { for_each = var.m }\n";

#[test]
fn positional_counts() {
    for body in [
        POSITIONAL,
        r#"count = "${length(var.l)}"; name = "${element(var.l, count.index)}""#,
        r#"count = var.on ? length(var.l) : 0; name = lookup(var.l[count.index], "name")"#,
        r#"count = length(var.m); name = element(keys(var.m), count.index)"#,
        r#"count = length(var.m); name = lookup(var.m, count.index)"#,
        r#"count = length(split(",", var.csv)); name = element(split(",", var.csv), count.index)"#,
        r#"count = var.enabled * length(var.zones); zone = element(var.zones, count.index)"#,
        r#"count = length(var.a) * length(var.b); name = var.a[floor(count.index / length(var.b))]"#,
        r#"count = length(var.a) + length(var.b); name = concat(var.a, var.b)[count.index]"#,
        r#"count = length(var.a); cidr = var.b[count.index]"#,
        r#"count = length(var.l); tags = merge(var.tags, { Name = "x-${var.l[count.index]}" })"#,
        "count = length(var.l); text = <<-EOT\n  %{ if true }${var.l[count.index]}%{ endif }\n  EOT",
        r#"count = length(var.l); dynamic "rule" {; for_each = var.l[count.index].rules; content { port = rule.value }; }"#,
        r#"count = length(var.l); names = [for it in var.other : "${it}${var.l[count.index]}"]"#,
        r#"count = length(data.x.y.ids); id = tolist(data.x.y.ids)[count.index]"#,
        r#"count = length(fileset(".", "*")); key = tolist(fileset(".", "*"))[count.index]"#,
    ] {
        check(&block("a", body), ERROR);
    }
}

#[test]
fn positional_counts_through_locals() {
    for locals in [
        r#"l = ["a", "b"]"#,
        r#"l = flatten([for user in var.users : [for role in user.roles : "${user.name}-${role}"]])"#,
        r#"l = setproduct(var.a, var.b)"#,
        r#"l = concat(var.a ? ["a"] : [], var.b ? ["b"] : [])"#,
        r#"l = yamldecode(file("users.yaml")).users"#,
        r#"l = [for i in range(length(var.l)) : upper(var.l[i])]"#,
        r#"l = var.on ? distinct(compact(var.l)) : []"#,
    ] {
        let source = format!("locals {{\n{locals}\nn = length(local.l)\n}}\n");
        check(&(source + &block("a", "count = local.n; name = local.l[count.index]")), ERROR);
    }
}

#[test]
fn switches_and_pools_pass() {
    for body in [
        "count = var.on ? 1 : 0; name = var.l[count.index]",
        "count = length(var.l) > 0 ? 1 : 0; name = var.l[count.index]",
        "count = min(length(var.l), 1); name = var.l[count.index]",
        "count = signum(length(var.l)); name = var.l[count.index]",
        "count = length(compact([var.x])); name = compact([var.x])[count.index]",
        "count = length(var.zones); vpc = true",
        r#"count = var.n; name = "w-${count.index}""#,
        "count = var.n; subnet_id = element(var.subnet_ids, count.index)",
        "count = var.n; subnet_id = var.subnet_ids[count.index % length(var.subnet_ids)]",
        "count = var.node_count; zone = element(var.az_list_node, count.index)",
        "count = var.n; ami = var.amis[element(var.zones, count.index)]",
        "count = 3; zone = data.x.zones.names[count.index]",
        "count = var.per_zone * length(var.zones); zone = element(var.zones, count.index)",
        r#"count = length(var.skip) == 0 ? var.n : 0; name = "w${count.index}"; ip = var.ips[count.index]"#,
        "count = length(var.hosts); connection { host = var.hosts[count.index] }",
    ] {
        check(&block("a", body), &[]);
    }
    let follower =
        block("b", "count = length(t.a); id = element(concat(t.a.*.id, [\"\"]), count.index)");
    check(&(block("a", "count = var.n") + &follower), &[]);
}

#[test]
fn a_separate_count_variable_only_warns() {
    for body in [
        "count = var.subnet_count; subnet_id = element(var.subnet_ids, count.index)",
        "count = var.n; member = var.users[count.index]",
    ] {
        check(&block("a", body), &["positional_count warning t.a"]);
    }
}

#[test]
fn a_list_of_names_is_an_error_however_it_is_counted() {
    for pick in ["name = element(var.users, count.index)", "input = var.names[count.index]"] {
        check(&block("a", &format!("count = var.n; {pick}")), ERROR);
    }
}

#[test]
fn keys_that_an_edit_changes() {
    let inputs = r#"variable "d" { type = list(object({ name = string, public = bool })) }
        locals {
          written = [{ name = "a", port = 1, ports = [1, 2] }, { name = "b", port = 2, ports = [3] }]
          pairs = flatten([for it in local.written : [for port in it.ports : { name = it.name, port = port }]])
        }
    "#;
    for (for_each, is_found) in [
        (r#"{ for it in var.l : "${it.name}-${it.size}" => it }"#, true),
        (r#"{ for it in local.written : "${it.name}-${it.port}" => it }"#, true),
        (r#"{ for it in var.d : "${it.name}-${it.public}" => it }"#, true),
        ("{ for it in var.l : md5(jsonencode(it)) => it }", true),
        (r#"{ for it in var.d : sha1(join("-", values(it))) => it }"#, true),
        (r#"{ for it in local.pairs : "${it.name}-${it.port}" => it }"#, false),
        (r#"{ for it in var.l : "${it.name}-${it.type}" => it }"#, false),
        ("{ for it in var.d : md5(it.name) => it if it.public }", false),
        ("{ for it in var.l : it.size => it... }", false),
        ("toset([for it in var.l : it.size])", false),
    ] {
        let source = inputs.to_owned() + &block("a", &format!("for_each = {for_each}"));
        check(&source, &["unstable_key warning t.a"][..usize::from(is_found)]);
    }
    let by_address = block("a", "for_each = toset([t.b.private_ip])");
    check(&(block("b", "") + &by_address), &["unstable_key error t.a"]);
    check(&(block("b", "private_ip = var.ip") + &by_address), &[]);
}

#[test]
fn a_fixed_name_under_create_before_destroy() {
    for (arguments, is_found) in [
        ("name = var.name; image_id = var.image", true),
        ("name = var.name", false),
        ("name_prefix = var.name; image_id = var.image", false),
        (r#"name = "web-${var.image}"; image_id = var.image"#, false),
        ("name = md5(local.all); image_id = var.image", false),
    ] {
        let source =
            block("a", &format!("{arguments}; lifecycle {{ create_before_destroy = true }}"))
                .replace("\"t\"", "\"aws_launch_configuration\"");
        check(&source, &["fixed_name warning aws_launch_configuration.a"][..usize::from(is_found)]);
        check(&source.replace("true", "false"), &[]);
    }
}

#[test]
fn try_does_not_hide_a_splat_of_a_map() {
    let inputs = r#"variable "m" { type = map(object({ id = string })) }
        variable "one" { type = object({ id = string }) }
    "#;
    for (value, is_found) in
        [("t.k", true), ("var.m", true), ("var.one", false), ("values(var.m)", false)]
    {
        let source = format!("{inputs}{KEYED}output \"o\" {{ value = try({value}[*].id, []) }}");
        check(&source, &["keyed_splat error output.o"][..usize::from(is_found)]);
    }
}

#[test]
fn a_plan_judges_the_local_modules_that_its_folder_calls() {
    let call =
        |name: &str, source: &str| format!("module \"{name}\" {{ source = \"{source}\" }}\n");
    let bad = block("a", POSITIONAL);
    let top = saved(&[
        ("root/main.tf", &call("m", "./child")),
        ("root/child/main.tf", &(call("n", "../../shared") + &call("again", "../../shared"))),
        ("shared/main.tf", &bad),
        ("root/unused/main.tf", &bad),
    ]);
    let findings = judge_in_plan(&WorkingFiles, &top.path().join("root")).unwrap().findings;
    let subjects = Vec::from_iter(findings.iter().map(|finding| finding.subject.to_string()));
    assert_eq!(subjects, ["module.m.module.n.t.a"]);
}

#[test]
fn a_block_follows_a_positional_one_unless_it_is_a_pool() {
    let source = block("z", "count = length(t.b); id = t.b[count.index].id")
        + &block("a", POSITIONAL)
        + &block("b", "count = length(var.names); id = t.a.*.id[count.index]")
        + &block("pool", "count = var.n; subnet_id = element(t.a[*].id, count.index)")
        + "data \"t\" \"d\" {\ncount = length(var.l)\nname = var.l[count.index]\n}\n"
        + "module \"m\" {\ncount = length(var.l)\nid = data.t.d[count.index].id\n}\n";
    let addresses = ["t.z", "t.a", "t.b", "module.m"]
        .map(|address| format!("positional_count error {address}"));
    check(&source, &addresses.each_ref().map(String::as_str));
}

#[test]
fn keys() {
    let nested = r#"variable "m" { type = map(object({ rules = list(number) })) }
        locals { flat = flatten([for k, v in var.m : [for i, r in v.rules : { key = "${k}-${i}", port = r }]]) }
        resource "t" "k" { for_each = var.m }
        resource "t" "pool" { count = var.n }
    "#;
    for (for_each, rule) in [
        ("{ for i, it in var.l : i => it }", "positional_key"),
        (r#"var.on ? { for i, it in var.l : "${it}-${i}" => it } : {}"#, "positional_key"),
        ("toset([for i in range(length(var.l)) : tostring(i)])", "positional_key"),
        ("zipmap(range(length(var.l)), var.l)", "positional_key"),
        ("{ for it in var.l : index(var.l, it) => it }", "positional_key"),
        ("{ for it in local.flat : it.key => it }", "positional_key"),
        ("{ for idx, it in module.net.subnets : idx => it }", "positional_key"),
        ("toset(t.pool[*].id)", "unstable_key"),
        ("{ for it in t.k : it.arn => it }", "unstable_key"),
        ("toset([for it in values(t.k) : it.id])", "unstable_key"),
        (r#"{ "a-${timestamp()}" = 1 }"#, "unstable_key"),
        ("toset([uuid()])", "unstable_key"),
        ("{ for it in local.flat : it.port => it }", ""),
        ("{ for i, it in var.l : it => i }", ""),
        ("{ for i, it in var.l : var.l[i] => it }", ""),
        ("{ for k, it in var.m : k => it }", ""),
        ("{ for k, it in var.untyped : k => it }", ""),
        ("{ for k, it in toset(var.l) : k => it }", ""),
        ("{ for i, it in var.l : try(it.name, i) => it }", ""),
        ("{ for i in range(var.n) : i => i }", ""),
        ("{ for i, it in t.pool : i => it.id }", ""),
        ("{ for k, it in t.k : k => it.id }", ""),
        ("{ for it in t.k : it.name => it }", ""),
        ("toset(data.t.d.ids)", ""),
    ] {
        let expected = format!("{rule} error t.a");
        let source = format!("{LIST}{nested}{}", block("a", &format!("for_each = {for_each}")));
        check(&source, &[expected.as_str()][..usize::from(!rule.is_empty())]);
    }
}

#[test]
fn references() {
    let others = "variable \"sizes\" { type = list(number) }\nresource \"t\" \"numbered\" { for_each = toset([\"0\", \"1\"]) }\n";
    for (value, verdict) in [
        ("t.k[*].id", "keyed_splat error"),
        ("t.k.*.id", "keyed_splat error"),
        ("t.k[0].id", "keyed_splat error"),
        ("values(t.k)[0].id", "positional_reference warning"),
        ("element([for it in t.k : it.id], 1)", "positional_reference warning"),
        ("[for i, it in var.l : var.sizes[i]]", "positional_reference warning"),
        ("zipmap(var.l, var.sizes)", "positional_reference warning"),
        ("var.sizes[index(var.l, \"a\")]", "positional_reference warning"),
        ("values(t.k)[*].id", ""),
        ("t.k[\"a\"].disks[*].id", ""),
        ("t.k[\"a\"].disks[0].id", ""),
        ("t.k[443].id", ""),
        ("t.numbered[0].id", ""),
        ("[for k, it in t.k : it.id if k == var.x][0]", ""),
        ("zipmap(keys(t.k), values(t.k)[*].id)", ""),
        ("[for i, it in var.l : element(var.sizes, i)]", ""),
        ("[for i, it in var.l : var.l[i]]", ""),
    ] {
        let expected = format!("{verdict} output.o");
        let source = format!("{LIST}{KEYED}{others}output \"o\" {{ value = {value} }}");
        check(&source, &[expected.as_str()][..usize::from(!verdict.is_empty())]);
    }
}

#[test]
fn unchecked_switches() {
    let switched = "locals { on = var.on }\n".to_owned() + &block("s", "count = local.on ? 1 : 0");
    for (body, found) in [
        ("id = t.s[0].id", true),
        ("count = var.other ? 1 : 0; id = t.s[0].id", true),
        ("count = var.on ? 1 : 0; id = t.s[0].id", false),
        ("id = var.on ? t.s[0].id : null", false),
        ("id = length(t.s) > 0 ? t.s[0].id : null", false),
        ("id = try(t.s[0].id, null)", false),
        ("id = one(t.s[*].id)", false),
        ("depends_on = [t.s[0]]", false),
    ] {
        let source = switched.clone() + &block("a", body);
        assert_eq!(
            verdicts_of(&[("main.tf", &source)], &everything_on()).len(),
            usize::from(found),
            "{body}"
        );
        check(&source, &[]);
    }
}

#[test]
fn comments_silence_one_rule_on_one_item() {
    let bad = block("a", POSITIONAL);
    check(&format!("# guard:ignore positional_count append only\n\n# More.\n{bad}"), &[]);
    check(&bad.replace("count =", "// guard:ignore keyed_splat, positional_count\ncount ="), &[]);
    check(&bad.replace("index]", "index] # guard:ignore positional_count"), &[]);
    check(&format!("# guard:ignore keyed_splat\n{bad}"), ERROR);
    check(&format!("# guard:ignore positional_count\n{}{bad}", block("b", POSITIONAL)), ERROR);
    check(&format!("locals {{ a = \"# guard:ignore positional_count\" }}\n{bad}"), ERROR);
    let two = "locals {\n  a = \"}\"\n  b = t.k[0]\n}\n";
    check(&format!("{KEYED}# guard:ignore keyed_splat\n{two}"), &[]);
    check(
        &format!("# guard:ignore positional_count\nmoved {{\nfrom = t.b\nto = t.a\n}}\n{bad}"),
        ERROR,
    );
    let typo = report(&[("main.tf", "\n# guard:ignore positional_cont\n")], &Filter::default());
    assert!(
        typo.failures[0]
            .to_string()
            .starts_with("main.tf:2:1: there is no rule \"positional_cont\"")
    );
}

#[test]
fn json_tofu_and_override_files() {
    let (bad, filter) = (block("a", POSITIONAL), Filter::default());
    let json = r#"{"resource": {"t": {"a": {"count": "${length(var.l)}", "tags": [{"Name": "x-${var.l[count.index]}"}]}}}}"#;
    for name in ["a.tf.json", "a.tofu.json"] {
        assert_eq!(verdicts_of(&[(name, json)], &filter), ERROR);
    }
    let ignored = json.replace("{\"count", "{\"//\": \"guard:ignore positional_count\", \"count");
    assert!(verdicts_of(&[("a.tf.json", &ignored)], &filter).is_empty());
    for [terraform, tofu] in [[&*bad, ""], ["", &*bad]] {
        assert_eq!(verdicts_of(&[("a.tf", terraform), ("a.tofu", tofu)], &filter), ERROR);
    }
    assert_eq!(verdicts_of(&[("a.tf", ""), ("a.tofu", ""), ("b.tf", &bad)], &filter), ERROR);
    let backend = r#"{"terraform": {"backend": {"local": {"path": "${env:HOME}/state"}}}}"#;
    assert!(verdicts_of(&[("a.tf.json", backend)], &filter).is_empty());
    assert!(
        verdicts_of(&[("z.tf", &bad), ("a_override.tf", &block("a", "count = 1"))], &filter)
            .is_empty()
    );
    assert_eq!(
        verdicts_of(&[("z.tf", &block("a", "count = 1")), ("override.tf", &bad)], &filter),
        ERROR
    );
}

#[test]
fn forms_that_the_parser_alone_would_refuse_keep_their_lines() {
    let odd = "locals {\n  a = { k = 1, k = 2\n \"k\" : true ? 1 : 2 }\n  b = <<EOT\nEOT and more é\nEOT\n  c = <<E\nE\n}\n";
    for line_end in ["\n", "\r\n"] {
        let source = (odd.to_owned() + &block("a", POSITIONAL)).replace('\n', line_end);
        let findings = report(&[("main.tf", &source)], &Filter::default()).findings;
        assert_eq!(findings[0].location.as_ref().unwrap().line, 10);
        let pick = &findings[0].message.excerpts[1];
        assert_eq!((pick.line, &pick.text[pick.marked.clone()]), (12, "var.names[count.index]"));
    }
}

#[test]
fn cycles_and_long_chains_end() {
    let chain: String = (0..20_000)
        .map(|n| format!("l{n} = [local.l{0}, local.l{0}]\n", (n + 1) % 20_000))
        .collect();
    check(
        &(format!("locals {{\n{chain}}}\n")
            + &block("a", "count = length(local.l0); name = local.l0[count.index]")),
        ERROR,
    );
}

#[test]
fn no_mutation_of_valid_code_panics() {
    let source: Vec<char> = include_str!("messages.tf").chars().collect();
    let alphabet: Vec<char> = "{}[]()\"$%<>#/*\\\n\r.,:=?é E".chars().collect();
    let mut rng = fastrand::Rng::with_seed(4);
    let mut refused = 0;
    for _ in 0..400 {
        let mut mutated = source.clone();
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..mutated.len());
            mutated.splice(at..at + rng.usize(..2), rng.choice(&alphabet).copied());
        }
        let report = report(&[("main.tf", &String::from_iter(mutated))], &everything_on());
        refused += report.failures.len();
        assert!(rendered(report).contains("Looked at"));
    }
    assert!((1..400).contains(&refused));
}

#[test]
fn messages() {
    let report = report(&[("main.tf", include_str!("messages.tf"))], &everything_on());
    insta::assert_snapshot!(rendered(report));
}

fn rendered(Report { findings, failures }: Report) -> String {
    let unit = crate::policy::Unit {
        findings,
        failures,
        scope: "1 module".to_owned(),
        ..Default::default()
    };
    let decision = crate::policy::decide([unit]);
    crate::report::render(&decision, &Default::default(), Format::Text, false)
}
