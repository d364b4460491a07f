use fastrand::Rng;

use super::generator::{Generator, SORTS};
use super::*;
use crate::lang::eval::oracle::{assert_agrees, assert_same, compare, lines, terraform};
use crate::lang::eval::{Binding, Evaluator, Value, constant};
use crate::lang::syntax::parse_expression;

fn covers(partial: &Value, whole: &Value) -> bool {
    if partial.as_symbol().is_some() || crate::lang::eval::equality::is_unsettled_set(partial) {
        true
    } else if partial.children().next().is_none() {
        // A branch that is not taken may turn a number or a bool into its text.
        our_text(partial) == our_text(whole) || whole.as_str() == Some(&our_text(partial))
    } else {
        partial.children().count() == whole.children().count()
            && partial.fields().map(|all| Vec::from_iter(all.keys()))
                == whole.fields().map(|all| Vec::from_iter(all.keys()))
            && partial.children().zip(whole.children()).all(|(part, all)| covers(part, all))
    }
}

#[test]
fn a_symbol_never_changes_the_known_part_of_a_result() {
    let variables = [
        ("bool", "true"),
        ("number", "1"),
        ("string", "\"a\""),
        ("list(string)", "[\"b\", \"a\"]"),
        ("map(string)", "{ a = \"b\" }"),
    ];
    let declare = |(index, (ty, _))| format!("variable \"v{index}\" {{ type = {ty} }}\n");
    let text: String = variables.into_iter().enumerate().map(declare).collect();
    let configuration = load(&folder_of(&[("main.tf", text)]));
    let mut inputs = Inputs::default();
    for (index, (_, value)) in variables.iter().enumerate() {
        inputs
            .variables
            .insert(format!("v{index}"), constant(&parse_expression(value).unwrap()).unwrap());
    }
    let references = SORTS.into_iter().zip((0..).map(|index| format!("var.v{index}"))).collect();
    let mut generator = Generator { random: Rng::with_seed(2), references };
    let (mut with_symbols, mut unsound) = (0, Vec::new());
    for case in 0..6000 {
        let text = generator.any(1 + case % 3);
        let expr = parse_expression(&text).unwrap();
        let evaluate = |inputs| {
            Evaluator::new(&configuration, inputs).evaluate(&expr, Evaluator::ROOT, &Binding::None)
        };
        let Ok(whole) = evaluate(&inputs) else { continue };
        let mut fewer = inputs.clone();
        fewer.variables.retain(|_, _| generator.random.bool());
        let partial = evaluate(&fewer);
        with_symbols += usize::from(partial.as_ref().is_ok_and(|value| !value.is_wholly_known()));
        if !partial.as_ref().is_ok_and(|partial| covers(partial, &whole)) {
            let (set, partial) = (fewer.variables.keys(), partial.map(|value| our_text(&value)));
            unsound.push(format!("{text} with {set:?}: {partial:?}, not {}", our_text(&whole)));
        }
    }
    assert!(with_symbols > 1000, "{with_symbols}");
    assert!(unsound.is_empty(), "{}", unsound.join("\n"));
}

/// A type, and a value that suits it.
fn typed(random: &mut Rng, depth: usize) -> (String, String) {
    let (ty, value) = match random.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => ("string".into(), (*random.choice(&["1", "\"a\"", "true"]).unwrap()).into()),
        1 => ("number".into(), "\"2\"".into()),
        2 => ("bool".into(), "\"true\"".into()),
        kind @ 3..7 => {
            let (ty, value) = typed(random, depth - 1);
            match kind {
                3 => (format!("list({ty})"), format!("[{value}, null]")),
                4 => (format!("set({ty})"), format!("[{value}, {value}]")),
                5 => (format!("map({ty})"), format!("{{ k = {value} }}")),
                _ => (format!("tuple([{ty}, any])"), format!("[{value}, 1]")),
            }
        }
        _ => {
            let (mut types, mut values) = (String::new(), String::new());
            for name in ["a", "b"] {
                let ((ty, value), kind) = (typed(random, depth - 1), random.u8(..3));
                let ty =
                    [ty.clone(), format!("optional({ty})"), format!("optional({ty}, {value})")];
                types += &format!("{name} = {}, ", ty[usize::from(kind)]);
                if kind == 0 || random.bool() {
                    values += &format!("{name} = {value}, ");
                }
            }
            (format!("object({{ {types} }})"), format!("{{ {values} extra = 1 }}"))
        }
    };
    (ty, if random.u8(..8) == 0 { "null".into() } else { value })
}

mod tools {
    use super::*;

    #[test]
    fn corner_cases_agree_with_terraform() {
        assert_agrees(&lines(
            r#"
        false && [][0]
        [][0] && false
        [][0] || true
        true && [][0]
        null && true
        true && null
        null || true
        null || false
        false && "x"
        true ? 1 : "a${[][0]}"
        true ? 1 : [][0]
        true ? null : 1
        true ? [] : ["a"]
        true ? {} : { a = 1 }
        true ? 1 : []
        true ? 1 : sensitive(2)
        [{ a = [1, 2] }, { a = [3] }].*.a[0]
        [{ a = [1, 2] }, { a = [3] }][*].a[0]
        [{ a = [1, 2] }, { a = [3] }].*.a.0
        null[*]
        "a${-0}"
        true ? [] : [[][0]]
        true ? {} : { a = [][0] }
        true ? ["a", 1] : [[][0]]
        (true ? null : ["a"])[*]
        slice(tolist([{ a = 1 }]), 0, 0)[*].a
        ["a", "b"]["1"]
        ["a", "b"][0.5]
        ["a", "b"][-1]
        { 1 = "a", true = "b" }[true]
        toset(["a"])[0]
        { a = 1, a = 2 }
        { for v in ["a", "a"] : v => 1 }
        { (sensitive("a")) = 1 }
        [for v in sensitive([1]) : v]
        [for v in [sensitive(1), 2] : v]
        ["a"][sensitive(0)]
        sensitive([{ a = 1 }])[*].a
        "a${sensitive(1)}"
        "${null}"
        "a${null}"
        max(toset([1, 2])...)
        max({ a = 1 }...)
        element([sensitive(1), 2], 3)
        element(sensitive([1, 2]), 0)
        lookup({ a = 1, b = sensitive(2) }, "a", sensitive(3))
        lookup(tomap({ a = 1 }), "a", null)
        lookup(tomap({ a = 1 }), "a", "x")
        can(sensitive(1))
        "#,
        ));
    }

    #[test]
    fn random_expressions_agree_with_terraform() {
        let mut generator = Generator { random: Rng::with_seed(1), references: Vec::new() };
        let cases: Vec<_> = (0..2000).map(|case| generator.any(1 + case % 3)).collect();
        let mut comparisons = compare(&cases, &[]);
        // Terraform's state, from which its answers are read, drops the sign of zero.
        let negative_zero = regex::Regex::new(r"-0([], ])").unwrap();
        for case in comparisons.iter_mut().filter(|case| case.real != case.ours) {
            case.ours = negative_zero.replace_all(&case.ours, "0$1").into();
        }
        let failures = comparisons.iter().filter(|case| case.real == "error").count();
        assert!((100..1000).contains(&failures), "{failures}");
        assert_same(comparisons);
    }

    #[test]
    fn random_types_convert_as_in_terraform() {
        let mut random = Rng::with_seed(3);
        let (mut module, mut call) = (String::new(), String::new());
        for index in 0..300 {
            let (ty, value) = typed(&mut random, 3);
            module += &format!(
                "variable \"v{index}\" {{ type = {ty} }}\noutput \"v{index}\" {{ value = var.v{index} }}\n"
            );
            call += &format!("v{index} = {value}\n");
        }
        let root = format!(
            "module \"m\" {{\nsource = \"./m\"\n{call}}}\noutput \"all\" {{ value = module.m }}\n"
        );
        let folder = folder_of(&[("main.tf", root), ("m/main.tf", module)]);
        let ours = expanded(&folder, |expansion| {
            assert_eq!(expansion.errors, []);
            outputs(&expansion).remove("output.all").unwrap()
        });
        terraform(folder.path(), &["init"]);
        terraform(folder.path(), &["apply", "-auto-approve"]);
        let real = terraform(folder.path(), &["output", "-json", "all"]);
        assert_eq!(
            ours.unwrap(),
            our_text(&constant(&parse_expression(real.trim()).unwrap()).unwrap())
        );
    }
}
