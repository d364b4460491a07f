use super::*;
use crate::lang::syntax::limits::{MAX_CHAIN, MAX_DEPTH};

const NESTINGS: [(&str, &str); 9] = [
    ("(", ")"),
    ("[", "]"),
    ("{a=", "}"),
    ("f(", ")"),
    ("a[", "]"),
    ("\"${", "}\""),
    ("\"%{if ", "}%{endif}\""),
    ("[for a in ", ":a]"),
    ("a||a&&a==a<a+a*(", ")"),
];
const CHAINS: [&str; 4] = ["a||", "a?b:", "!", "1-"];

fn nest((open, close): (&str, &str), depth: usize, inside: &str) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

fn assert_refused<T>(result: Result<T>) {
    assert!(result.err().unwrap().cause.ends_with("guard's limit"));
}

#[test]
fn the_tallest_trees_fit_a_default_stack() {
    let check = || {
        for (nesting, link) in
            NESTINGS.into_iter().flat_map(|nesting| CHAINS.map(|link| (nesting, link)))
        {
            let text = nest(nesting, MAX_DEPTH - 1, &(link.repeat(MAX_CHAIN) + "a"));
            match parse_expression(&text) {
                Ok(expr) => {
                    let mut count = 0;
                    expr.clone().walk(&mut |_| count += 1);
                    assert!(count > MAX_CHAIN);
                }
                Err(error) => assert!(nesting.0.contains("||") && error.cause.contains("chains")),
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn taller_trees_are_refused() {
    for nesting in NESTINGS.into_iter().chain([("a?", ":a")]) {
        assert_refused(parse_expression(&nest(nesting, 10_000, "a")));
    }
    for link in CHAINS {
        assert_refused(parse_expression(&(link.repeat(MAX_CHAIN + 1) + "a")));
    }
    assert_refused(parse_expression(&nest(("(", &("+a".repeat(100) + ")")), 6, "a")));
    assert_refused(parse_expression(&format!("a{}", "[*]".repeat(10_000))));
    assert_refused(parse_template(&"%{if a}".repeat(10_000)));
    assert_refused(parse_native(&"a {\n".repeat(10_000), 0));
    assert_refused(parse_json_values(&nest(("{\"a\":[", "]}"), 1_000, "1"), 0));
    let dynamic = nest((r#"{"dynamic":{"a":{"content":"#, "}}}"), 200, "{}");
    assert_refused(parse_json(&format!(r#"{{"provider":{{"p":{dynamic}}}}}"#), 0));
}

#[test]
fn operators_side_by_side_are_no_chain() {
    assert!(
        parse_expression(&format!("[{}]", "!a || b[*] ? c : d,".repeat(2 * MAX_CHAIN))).is_ok()
    );
}

#[test]
fn a_long_label_is_not_copied_without_end() {
    let (label, blocks) = ("a".repeat(1 << 20), "{},".repeat(10_000));
    assert_refused(parse_json(&format!(r#"{{"module":{{"{label}":[{blocks}{{}}]}}}}"#), 0));
}
