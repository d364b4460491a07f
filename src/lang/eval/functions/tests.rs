//! Compares numbers, conversions and the functions of values with Terraform.

use std::collections::BTreeMap;

use super::table::TABLE;
use crate::lang::eval::oracle::{assert_agrees, compare, lines, our_text, terraform};
use crate::lang::eval::{Error, Value, constant};
use crate::lang::syntax::parse_expression;

fn evaluate(expression: &str) -> Result<Value, Error> {
    constant(&parse_expression(expression).unwrap())
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> String {
    const LEAVES: [&str; 12] = [
        "1",
        "10",
        "2.5",
        "true",
        "\"a\"",
        "\"1\"",
        "\"\"",
        "\"é b\"",
        "null",
        "tostring(null)",
        "[]",
        "{}",
    ];
    if depth == 0 {
        return LEAVES[random.usize(..LEAVES.len())].into();
    }
    let parts: Vec<_> = (0..random.usize(1..3)).map(|_| random_value(random, depth - 1)).collect();
    let fields = parts.iter().zip(&["a", "b", "c"][random.usize(..2)..]);
    let fields: Vec<_> = fields.map(|(part, name)| format!("{name} = {part}")).collect();
    let (tuple, object) = (format!("[{}]", parts.join(", ")), format!("{{{}}}", fields.join(", ")));
    match random.usize(..8) {
        0..3 => tuple,
        3..5 => object,
        5 => format!("tolist({tuple})"),
        6 => format!("toset({tuple})"),
        _ => format!("tomap({object})"),
    }
}

#[test]
fn a_part_of_a_symbol_has_one_name() {
    for (one, other) in [
        ("element(unknown(), 1)", "unknown()[1]"),
        ("slice(unknown(), 1, 3)[1]", "unknown()[2]"),
        ("lookup(unknown(), \"a\")", "unknown().a"),
        ("lookup(unknown(), \"a b\")", "unknown()[\"a b\"]"),
    ] {
        assert_eq!(evaluate(one), evaluate(other));
    }
}

#[test]
fn what_would_be_huge_is_refused() {
    let thousand = "range(1000)";
    for case in [
        "tonumber(\"1e999999999\")".into(),
        "1e4000 * 1e4000".into(),
        format!("setproduct({thousand}, {thousand}, {thousand}, {thousand})"),
        "slice(split(\"-\", uuid()), 0, 1e15)".into(),
    ] {
        assert!(matches!(evaluate(&case), Err(Error::Limit(_))), "{case}");
    }
}

mod tools {
    use super::*;

    #[test]
    fn numbers_agree_with_terraform() {
        let operands = lines(
        "0\n-0\n1\n-7\n3\n0.1\n0.2\n2.5\n1e100\n1e-30\n9223372036854775807\n(1/3)\n(1/0)
        length([1,2,3])\nlength([1])\npow(2, 0.5)\npow(10, 23)\nparseint(\"-ffffffffffffffffff\", 16)",
    );
        let mut cases = Vec::new();
        for left in &operands {
            let functions = ["abs", "ceil", "floor", "signum", "-"];
            cases.extend(functions.map(|name| format!("tostring({name}({left}))")));
            for right in &operands {
                let operators = ["+", "-", "*", "/", "%", "==", "<"];
                cases.extend(operators.map(|sign| format!("tostring({left} {sign} {right})")));
            }
        }
        for number in 1..260 {
            cases.push(format!("[log({number}, 2), log({number}, 3), pow(1.1, {number} - 99)]"));
        }
        let written =
            "1e3|1E+3|.5|5.|+1|-0|007|0x10|1_0| 1||.|e3|1e|1p3|Inf|-inf|NaN|1e400|1.50|--1";
        cases.extend(written.split('|').map(|text| format!("tostring(tonumber({text:?}))")));
        assert_agrees(&cases);
    }

    #[test]
    fn functions_agree_with_terraform() {
        let cases = lines(include_str!("cases.txt"));
        for signature in TABLE {
            let call = format!("{}(", signature.name);
            assert!(cases.iter().any(|case| case.starts_with(&call)), "no case for {call})");
        }
        assert_agrees(&cases);
    }

    #[test]
    fn random_conversions_agree_with_terraform() {
        let mut random = fastrand::Rng::with_seed(10);
        let cases = (0..2000).map(|round| {
            let depth = random.usize(..3);
            let [one, other] = [(); 2].map(|()| random_value(&mut random, depth));
            match round % 5 {
                0 => format!("tolist([{one}, {other}])"),
                1 => format!("toset([{one}, {other}])"),
                2 => format!("tomap({{a = {one}, b = {other}}})"),
                3 => format!("coalesce({one}, {other})"),
                _ => format!("[{one} == {other}, {one} == {one}]"),
            }
        });
        assert_agrees(&cases.collect::<Vec<_>>());
    }

    /// Where guard claims to know a result, it holds for whatever the symbols turn out to be.
    #[test]
    fn what_is_certain_about_symbols_is_true() {
        // Terraform learns these on apply, and guard never does.
        let with_symbols = |case: &str| {
            case.replace("TEXT", "substr(uuid(), 0, 0)").replace("LIST", "split(\"-\", uuid())")
        };
        let certain = lines(
            r#"length(concat([TEXT], ["a"]))
        keys(merge({a = TEXT}, {b = 1}))
        length(flatten([[TEXT], [["a"]]]))
        length(slice(LIST, 0, 3))
        element([TEXT, "b"], 3)
        lookup({a = TEXT, b = 1}, "b")
        keys(zipmap(["a"], [TEXT]))
        values({a = TEXT, b = 1})[1]
        length(setproduct([TEXT, "a"], [1, 2]))
        length(coalescelist([], [TEXT], LIST))
        length(compact(["${TEXT}-a", "", null]))
        length(distinct(["${TEXT}-a", "${TEXT}-b"]))
        length(toset([TEXT]))
        coalesce("", "a", TEXT)
        contains([TEXT, "a"], "a")
        alltrue([TEXT == "", false])
        "${TEXT}-a" == """#,
        );
        let open = lines(
            r#"length(toset([TEXT, ""]))
        length(distinct([TEXT, ""]))
        length(distinct(["${TEXT}a", "a${TEXT}"]))
        length(compact([TEXT]))
        length(flatten([LIST]))
        length(setsubtract([""], [TEXT]))
        coalesce(TEXT, "a")
        contains([TEXT], "")
        index([TEXT, ""], "")
        tolist(toset([TEXT, "a"]))[0]"#,
        );
        let cases: Vec<_> = certain.into_iter().map(with_symbols).collect();
        for case in compare(&cases, &[]) {
            let ours = our_text(&evaluate(&case.expression).unwrap());
            let is_right = case.real.starts_with(&format!("{ours} of type"));
            assert!(is_right, "{} gave {ours}, not {}", case.expression, case.real);
        }
        for case in open {
            assert!(!evaluate(&with_symbols(case)).unwrap().is_wholly_known(), "{case}");
        }
    }

    #[test]
    fn each_function_of_terraform_is_evaluated_or_knowingly_symbolic() {
        #[derive(serde::Deserialize)]
        struct Listing {
            function_signatures: BTreeMap<String, serde::de::IgnoredAny>,
        }
        let folder = tempfile::tempdir().unwrap();
        let listing = terraform(folder.path(), &["metadata", "functions", "-json"]);
        let Listing { function_signatures } = serde_json::from_str(&listing).unwrap();
        // A function that guard knows refuses null, or so many arguments.
        let is_symbolic = |name: &&String| {
            evaluate(&format!("{name}(null, null, null, null, 1)"))
                .is_ok_and(|value| !value.is_wholly_known())
        };
        let names =
            function_signatures.keys().filter(|name| !name.contains("::") && *name != "can");
        let symbolic: Vec<_> = names.filter(is_symbolic).collect();
        assert_eq!(symbolic, ["bcrypt", "convert", "plantimestamp", "timestamp", "uuid"]);
    }
}
