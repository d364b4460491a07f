use std::sync::Arc;

use super::{Entry, Finder};
use crate::host::disk::Disk;
use crate::lang::load::{Configuration, Overrides};

const BLOCKS: &str = r#"
    variable "on" {}
    resource "t" "single" {}
    resource "t" "switch" { count = var.on ? 1 : 0 }
    resource "t" "other" { count = local.number }
    resource "t" "list" { count = length(var.on) }
    resource "t" "spare" { count = length(var.on) }
    resource "t" "map" { for_each = var.on }
    locals {
      number = var.on ? 0 : 1
      id     = join("", t.switch[*].id)
    }
"#;

/// The entry for a block of a module that has this one output, and may not be edited.
fn find(block: &str, value: &str) -> Option<Entry> {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    std::fs::create_dir(dir.join("m")).unwrap();
    std::fs::write(dir.join("m/main.tf"), format!("{BLOCKS}\noutput \"o\" {{ value = {value} }}"))
        .unwrap();
    std::fs::write(dir.join("main.tf"), "module \"m\" { source = \"./m\" }").unwrap();
    let code = Configuration::load(Arc::new(Disk::around(dir)), dir, Overrides::default()).unwrap();
    Finder::new(&code.root, &|_| false).entry(&format!("module.m.t.{block}").parse().unwrap())
}

fn entry(block: &str, value: &str) -> String {
    find(block, value)
        .map(|entry| format!("{} = {}", entry.pattern, entry.code).replace("module.m.", ""))
        .unwrap_or_default()
}

#[test]
fn an_id_is_followed_through_the_usual_forms() {
    let blank = "t.switch[0] = can(coalesce(o))";
    for (block, value, expected) in [
        ("single", "t.single.arn", "t.single = can(o)"),
        ("single", "t.single", "t.single = can(o.id)"),
        ("single", "{ a = [\"x\", \"${t.single.id}/*\"] }", "t.single = can(o.a[1])"),
        ("switch", "try(t.switch[0].id, null)", blank),
        ("switch", "try(t.other[0].id, t.switch[0].arn, \"\")", blank),
        ("switch", "var.on ? local.id : null", blank),
        ("switch", "one(t.switch[*].id)", blank),
        ("switch", "element(concat(t.switch.*.id, [\"\"]), 0)", blank),
        ("switch", "t.switch[*].id", "t.switch[0] = can(o[0])"),
        ("list", "t.list[*].id", "t.list[*] = { for k, v in o : k => can(v) }"),
        (
            "list",
            "concat(t.spare[*].id, t.list[*].id)",
            "t.list[*] = { for k, v in o : k => can(v) }",
        ),
        ("list", "concat(t.list[*].id, var.on)", "t.list[0] = can(coalesce(o[0]))"),
        ("list", "try(t.list[0].id, null)", "t.list[0] = can(coalesce(o))"),
        (
            "map",
            "{ for a, b in t.map : a => { id = b.self_link } }",
            "t.map[*] = { for k, v in o : k => can(v.id) }",
        ),
        ("map", "t.map[\"x\"].id", "t.map[\"x\"] = can(o)"),
    ] {
        assert_eq!(entry(block, value), expected, "{value}");
    }
}

#[test]
fn a_form_that_can_be_unknown_for_another_reason_is_not_used() {
    for (block, value) in [
        ("single", "t.single.output"),
        ("single", "\"${t.single.id}-${var.on}\""),
        ("single", "t.other[0].id == \"\" ? null : t.single.id"),
        ("switch", "try(t.switch[0], null)"),
        ("switch", "coalesce(var.on, t.switch[0].id)"),
        ("list", "join(\",\", t.list[*].id)"),
        ("map", "try({ for a, b in t.map : a => b.id }, {})"),
        ("map", "{ for a, b in t.map : b.name => b.id }"),
        ("map", "[for b in t.map : b.id]"),
        ("map", "var.on ? t.map : null"),
    ] {
        assert_eq!(entry(block, value), "", "{value}");
    }
}

#[test]
fn blocks_that_share_a_place_in_an_output_hide_each_other() {
    for (block, value, expected) in [
        ("single", "var.on ? t.single.id : t.other[0].id", "t.other"),
        ("other", "var.on ? t.single.id : t.other[0].id", "t.single"),
        ("list", "concat(t.list[*].id, t.spare[*].id)", "t.spare"),
        ("switch", "try(t.other[0].id, t.switch[0].id)", "t.other"),
        ("other", "try(t.other[0].id, t.switch[0].id)", ""),
        ("single", "var.on ? [t.single.id, t.other[0].id] : [t.single.arn, null]", ""),
    ] {
        let shadows = find(block, value).unwrap().shadows;
        assert_eq!(
            String::from_iter(shadows.iter().map(|other| other.last_block())),
            expected,
            "{value}"
        );
    }
}
