use fastrand::Rng;

use super::*;

const LEAVES: [&str; 7] = ["a", "é.b", "1.5", "null", "\"é\\n\"", "a.0.b", "a[*].b"];
/// Each `@` is an expression, and each `_` is room for a space or a comment.
const SHAPES: [&str; 12] = [
    "(_@\n_)",
    "[_@_,\n@_]",
    "{_k_=_@_\n(@)_:_@_}",
    "f_(_@_,_@ ..._)",
    "(@)_[_@_]_._b",
    "@ -_@",
    "@_*_@_&&_@",
    "!_@",
    "@_?_@ : @",
    "[for v in @ : @ if @_]",
    "\"é${_@_}%{if @ ~} %{endif}\"",
    "(<<-E\n  é${@}\n  E\n)",
];

fn random_expression(random: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        return random.choice(LEAVES).unwrap().to_owned();
    }
    let shape = random.choice(SHAPES).unwrap();
    let fill = |character| match character {
        '@' => {
            let depth = random.usize(..depth);
            random_expression(random, depth)
        }
        '_' => random.choice(["", " ", "\t", " /* é */ "]).unwrap().to_owned(),
        other => other.to_string(),
    };
    shape.chars().map(fill).collect()
}

#[test]
fn the_text_of_a_span_parses_to_the_same_expression() {
    let mut random = Rng::with_seed(1);
    for _ in 0..500 {
        let text = format!("x = {} # end\n", random_expression(&mut random, 4));
        let parsed = parse_native(&text, 0).expect(&text);
        parsed.body.get("x").unwrap().walk(&mut |expr| {
            let own = &text[expr.span.range()];
            assert!(own == own.trim() && !own.starts_with("/*") && !own.ends_with("*/"), "{own}");
            if own != "k" {
                assert_eq!(show(&parse_expression(&format!("{own}\n")).expect(own)), show(expr));
            }
            let mut end = expr.span.start;
            for child in expr.children() {
                assert!(expr.span.contains(child.span) && end <= child.span.start, "{text}");
                end = child.span.end;
            }
        });
    }
}
