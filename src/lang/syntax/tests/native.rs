use super::*;

fn assert_values(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let parsed = parse_native(&format!("x = {text}\n"), 0);
        assert_eq!(show(parsed.expect(text).body.get("x").unwrap()), *expected, "{text}");
    }
}

#[test]
fn operators_group_as_in_terraform() {
    assert_values(&[
        ("1 - 2 - 3", "Subtract(Subtract(1 2) 3)"),
        ("1 + 2 * 3 % 4", "Add(1 Modulo(Multiply(2 3) 4))"),
        ("a || b && c == d <= e", "Or(a And(b Equal(c LessOrEqual(d e))))"),
        ("!a.b != - -1 / 2", "NotEqual(Not(a.b) Divide(Negate(Negate(1)) 2))"),
        ("a ? b : c ? d : e", "If(a b If(c d e))"),
        ("a ? b ? c : d : e || f", "If(a If(b c d) Or(e f))"),
        ("a-b -c", "Subtract(a-b c)"),
        ("(a\n  + b # why\n)", "(Add(a b))"),
    ]);
}

#[test]
fn terms_and_steps() {
    assert_values(&[
        ("[1.50, 2e-3, 007, null, true,\n]", "[1.50 2e-3 007 null true]"),
        ("a.0.1.b", "a.#0.#1.b"),
        ("a.*.b[0][*].c", "a.*.b[0][*].c"),
        ("größe.名前", "größe.名前"),
        ("provider::guard::key_by(a, [1]...)", "provider::guard::key_by(a [1]...)"),
        ("f (1...)[0]", "f(1...)[0]"),
        (
            "{a = 1, a: 2\n\n null = 3 # c\n (b) = 4, for = 5,}",
            r#"{"a" 1 "a" 2 "null" 3 (b) 4 "for" 5}"#,
        ),
        ("{a = b\n(c) = d\n-1 = e}", r#"{"a" b (c) d Negate(1) e}"#),
        ("[for v in a : v if v]", "For(_ v a v v)"),
        ("{\nfor k, v in a :\nk => v...\n}", "Group(k v a k v)"),
        ("[format, for_each]", "[format for_each]"),
    ]);
}

#[test]
fn quoted_strings() {
    assert_values(&[
        (r#""\n\r\t\"\\\u00e9\U0001F600""#, r#""\n\r\t\"\\é😀""#),
        (r#""$${a} %%{b} $$ $$${c} 5%""#, r#""${a} %{b} $$ $${c} 5%""#),
        (r#""${"${a}"}""#, "<<a>>"),
        (r#""a \n ${~ b ~} \n c""#, r#"<"a" b "c">"#),
        (r#"" ${~a}""#, r#"<"" a>"#),
        ("\"${\na\n}\"", "<a>"),
        (r#""%{if a}b%{else}c%{endif}""#, r#"<if a <"b"> <"c">>"#),
        (r#""%{ for v in a ~} ${v} %{~ endfor }""#, r#"<for v a <"" v "">>"#),
    ]);
}

#[test]
fn heredocs() {
    assert_values(&[
        ("<<E\nE", r#""""#),
        ("<<E\n a\\n\"\nEND\nE x\n  E  ", r#"" a\\n\"\nEND\nE x\n""#),
        ("<<-E\n    a\n\n \n  b\n      E", r#""  a\n\n \nb\n""#),
        ("<<-E\r\n  a\r\n\r\n   b\r\n  E\r", r#""a\r\n\r\n b\r\n""#),
        ("<<-E\n  a\n${b}E\nE", r#"<"  a\n" b "E\n">"#),
        ("<<-E\n  ${a}  b\n   c\nE", r#"<"" a "  b\n c\n">"#),
        ("<<E\na \n ${~b~} \n c\nE", r#"<"a \n" b " c\n">"#),
        ("<<-E\n  %{if a~}\n  b\n  %{endif}\nE", r#"<"" if a <"  b\n"> <> "\n">"#),
        ("[<<E\na\nE\n, 1]", r#"["a\n" 1]"#),
    ]);
}

#[test]
fn bodies_and_comments() {
    let text = "\u{feff}# one\r\na \"b\" c { d = 1 } // two\r\ne {\r\n  f /* three\n */ = 2\r\n  g {}\r\n}";
    let parsed = parse_native(text, 0).unwrap();
    assert_eq!(show_body(&parsed.body), "a b c {d=1}; e {f=2; g {}}");
    let comments: Vec<_> =
        parsed.comments.iter().map(|comment| &text[comment.span.range()]).collect();
    assert_eq!(comments, ["# one", "// two", "/* three\n */"]);
    let block = &parsed.body.blocks[0];
    assert_eq!(&text[block.span.range()], "a \"b\" c { d = 1 }");
    assert_eq!(&text[block.labels[0].span.range()], "\"b\"");
}

#[test]
fn lone_expressions_and_templates() {
    assert_eq!(show(&parse_expression("\na +\n1\n").unwrap()), "Add(a 1)");
    assert!(parse_expression("a b").is_err());
    assert_eq!(show(&parse_template("\"\\n${a}\n").unwrap()), r#"<"\"\\n" a "\n">"#);
}

#[test]
fn errors_say_where_and_what_was_expected() {
    // The error is at the `§`.
    for (marked, expected) in [
        ("a = §\n1", "expected an expression, but found the end of the line"),
        ("a = 1 §b = 2", "expected the end of the line, but found `b`"),
        ("a = b §\"secret\"", "but found a string"),
        ("a = b ? c§\n: d", "expected `:`"),
        ("a = [1\n§2]", "expected `,` or `]`, but found a number"),
        ("a = {b = 1 §c = 2}", "expected `,`, a new line or `}`"),
        ("a = {for §= 1}", "a variable's name"),
        ("a = [for b in c : b§...]", "expected `]`"),
        ("a = f(b...§, c)", "`)` after `...`"),
        ("a = §1.2.3", "expected a number"),
        ("a = §'b'", "found `'`"),
        ("a = §“b”", "U+201C"),
        ("a = §\"b\nc\"", "to close this string"),
        ("a = \"§\\d\"", "one of the escapes"),
        ("a = \"§\\ud800\"", "one of the escapes"),
        ("a = \"%{if b}§%{endfor}\"", "expected `%{ endif }`, but found `%{ endfor }`"),
        ("a = §<<E\nb\n", "`E` and a new line"),
        ("a = 1 §/* b", "a comment with no `*/`"),
        ("a { b = 1§, c = 2 }", "only one argument"),
        ("a { b §{} }", "only an argument"),
        ("a {\nb = 1 §}", "the end of the line"),
        ("a {\n§", "`}` to close the block"),
        ("a §\"${b}\" {}", "a label with no"),
        ("§}", "an argument or a block"),
        ("a = 1\nb = 2\n§a = 3", "`a` is set twice"),
    ] {
        let error = parse_native(&marked.replace('§', ""), 0).expect_err(marked);
        assert!(error.cause.contains(expected), "{marked}: {error:?}");
        assert_eq!(Some(error.offset), marked.find('§'), "{marked}");
    }
}
