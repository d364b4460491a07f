use super::*;
use crate::lang::eval::Evaluator;

/// Each local is made from the next one, which `@` stands for.
fn chain(length: usize, link: &str, end: &str) -> String {
    let local =
        |index| format!("l{index} = {}\n", link.replace('@', &format!("local.l{}", index + 1)));
    format!("locals {{\n{}l{length} = {end}\n}}\n", (0..length).map(local).collect::<String>())
}

fn refusal(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
    let failure = expanded(&folder_of(files), |_| ()).unwrap_err();
    assert!(failure.position.is_some(), "{failure:?}");
    failure.cause
}

#[test]
fn runaway_code_is_refused() {
    for (text, limit) in [
        ("resource \"t\" \"n\" { count = 1e9 }".into(), "500000 instances"),
        ("resource \"t\" \"n\" { count = 1e30 }".into(), "500000 instances"),
        (chain(40, "\"${@}${@}\"", "\"x\""), "4000000 elements"),
        (chain(40, "try([@, @], 1)", "1"), "4000000 elements"),
        (chain(0, "", "range(1e9)"), "4000000 elements"),
        (chain(0, "", "setproduct(range(999), range(999), range(999))"), "4000000 elements"),
        (chain(600, "[@]", "1"), "500 levels"),
        (chain(31_000, "@", "1"), "30000 levels"),
    ] {
        let cause = refusal(&[("main.tf", &text)]);
        assert!(cause.contains(limit), "{cause}");
    }
}

#[test]
fn modules_that_double_at_each_level_are_refused() {
    let module = |level: usize| {
        let source = if level == 0 { "./m1".into() } else { format!("../m{}", level + 1) };
        let call = |name| format!("module \"{name}\" {{ source = \"{source}\" }}\n");
        let file = if level == 0 { "main.tf".into() } else { format!("m{level}/main.tf") };
        (file, if level < 20 { call("a") + &call("b") } else { String::new() })
    };
    assert!(refusal(&Vec::from_iter((0..=20).map(module))).contains("50000 module instances"));
}

#[test]
fn a_long_chain_of_locals_is_evaluated() {
    let text = chain(5000, "@ + 1", "0") + "output \"sum\" { value = local.l0 }";
    let outputs = expanded(&folder_of(&[("main.tf", text)]), |expansion| outputs(&expansion));
    assert_eq!(outputs.unwrap()["output.sum"], "5000");
}

#[test]
fn steps_grow_in_line_with_instances() {
    let steps = |count: usize| {
        let text = format!(
            r#"
            locals {{ by_name = {{ for each in t.a : each.name => each.id }} }}
            resource "t" "a" {{
              count = {count}
              name  = "n${{count.index}}"
            }}
            resource "t" "b" {{
              count = length(t.a)
              a = [t.a[count.index].id, element(t.a[*].id, count.index), t.a.*.id[count.index]]
              b = [keys(local.by_name)[count.index], count.index % length(t.a)]
              c = lookup(local.by_name, "n${{count.index}}", null)
            }}"#
        );
        let configuration = load(&folder_of(&[("main.tf", text)]));
        let mut evaluator = Evaluator::new(&configuration, &Inputs::default());
        assert_eq!(evaluator.expand().unwrap().errors, []);
        evaluator.budget.steps
    };
    assert!(steps(2000) < 11 * steps(200));
}

#[test]
fn a_symbol_that_doubles_at_each_step_stays_small_and_keeps_its_objects() {
    for link in ["\"${@}-${@}\"", "max(@, @)", "@[@]"] {
        let term = |attribute: &str| {
            let text = chain(200, link, &format!("t.a.{attribute}"))
                + "resource \"t\" \"a\" {}\noutput \"o\" { value = local.l0 }";
            let read = |expansion: crate::lang::eval::Expansion<'_>| {
                expansion.outputs["output.o"].as_symbol().unwrap().term.clone()
            };
            expanded(&folder_of(&[("main.tf", text)]), read).unwrap()
        };
        let one = term("x");
        assert!(one.shape().len() <= 400 && one.label().len() <= 403, "{link}");
        assert!((1..=64).contains(&one.objects().len()), "{link}");
        assert_eq!(one, term("x"));
        assert_ne!(one, term("y"));
    }
}
