use super::*;

#[test]
fn a_members_place_decides_how_it_is_read() {
    let json = r#"{
      "//": "generated",
      "terraform": {"backend": {"s3": {"key": "${a}"}}, "required_providers": {"p": {"source": "a/p"}}},
      "variable": {"v": {"type": "list(string)", "default": ["${a}"], "validation": {"condition": "${b}"}}},
      "locals": [{"a": -1e3}, {"a": {"${k}": null, "//": "${"}}],
      "resource": {"t": [{"n": {
        "provider": "p.west", "depends_on": ["t.m", "${t.o}"], "name": "a-${count.index}",
        "lifecycle": {"ignore_changes": "all", "precondition": [{"condition": true}, {}]},
        "dynamic": {"rule": {"iterator": "each_rule", "content": {"port": "${each_rule.value}"}}},
        "provisioner": [{"local-exec": {"when": "destroy"}}]
      }}, {"m": {}, "absent": null}]},
      "module": {"m": {"source": "./${a}", "providers": {"p": "p.west"}}},
      "moved": [{"from": "t.a[0]", "to": "t.a[\"k\"]"}]
    }"#;
    let expected = [
        r#"terraform {backend s3 {key="${a}"}; required_providers {p={"source" "a/p"}}}"#,
        r#"variable v {type=list(string); default=["${a}"]; validation {condition=<b>}}"#,
        r#"locals {a=-1e3}; locals {a={<k> null "//" "${"}}"#,
        r#"resource t n {provider=p.west; depends_on=[t.m <t.o>]; name=<"a-" count.index>"#,
        "lifecycle {ignore_changes=all; precondition {condition=true}; precondition {}}",
        "dynamic rule {iterator=each_rule; content {port=<each_rule.value>}}",
        "provisioner local-exec {when=destroy}}; resource t m {}",
        r#"module m {source="./${a}"; providers={p p.west}}"#,
        r#"moved {from=t.a[0]; to=t.a["k"]}"#,
    ];
    assert_eq!(show_body(&parse_json(json, 0).unwrap().body), expected.join("; "));
}

#[test]
fn spans_point_into_the_file() {
    let text = "\u{feff}{\"output\": {\"o\": {\"//\": \"why\", \"value\": \"\\n${a.b}\"}}}";
    let parsed = parse_json(text, 3).unwrap();
    let block = &parsed.body.blocks[0];
    assert_eq!(&text[block.labels[0].span.range()], "\"o\"");
    block.body.get("value").unwrap().walk(&mut |expr| {
        assert_eq!((expr.span.file, &text[expr.span.range()]), (3, "\"\\n${a.b}\""));
    });
    assert_eq!(&text[parsed.comments[0].span.range()], "\"why\"");
    assert!(block.span.contains(parsed.comments[0].within.unwrap()));
}

#[test]
fn values_are_literal() {
    let parsed = parse_json_values(r#"{"//": "c", "module": {"${a}": "%{"}}"#, 0).unwrap();
    assert_eq!(show_body(&parsed.body), r#"module={"${a}" "%{"}"#);
}

#[test]
fn errors_say_where_and_why() {
    for (marked, expected) in [
        ("{\n\"a\": 1 §\"b\"}", "syntax error in JSON: expected `,` or `}`"),
        (r#"{"resource": {"t": §1}}"#, "must be an object"),
        (r#"{"locals": {"a": §"${"}}"#, "in this string, syntax error: expected an expression"),
        (r#"{"locals": {"a": 1, §"a": 2}}"#, "`a` is set twice"),
    ] {
        let error = parse_json(&marked.replace('§', ""), 0).unwrap_err();
        assert!(error.cause.contains(expected), "{marked}: {error:?}");
        assert_eq!(Some(error.offset), marked.find('§'), "{marked}");
    }
}
