use super::*;
use crate::base::address::Address;
use crate::lang::eval::oracle::terraform;
use crate::lang::eval::{Binding, Evaluator, Origin, Value};
use crate::lang::syntax::parse_expression;

const BLOCKS: &str = r#"
    variable "names" { type = set(string) }
    variable "secret" {
      default   = "hunter2"
      sensitive = true
    }
    data "t" "one" { name = "a" }
    data "t" "many" {
      for_each = toset(["a", "b"])
      name     = each.key
    }
    module "far" { source = "example.com/a/b/c" }
    resource "t" "one" {
      count = 1
      id    = "x"
      name  = "a"
      zones = ["b", "a"]
      size  = 1
      rule { port = 1 }
      dynamic "rule" {
        for_each = [2, 3]
        iterator = each_port
        content { port = each_port.value }
      }
      lifecycle { ignore_changes = [size] }
    }
    resource "t" "open" {
      for_each = var.names
      name     = each.key
    }
    resource "t" "follower" {
      for_each = t.open
      parent   = t.open[each.key].id
    }
    resource "t" "off" {
      lifecycle { enabled = false }
    }
"#;

#[test]
fn references_know_only_what_is_certain() {
    let cases = [
        ("t.one[0].name", "\"a\""),
        ("t.one[0].id", "<t.one[0].id>"),
        ("t.one[0].zones", "<t.one[0].zones>"),
        ("t.one[0].size", "<t.one[0].size>"),
        ("t.one[0] != null", "true"),
        ("try(t.one[0].arn, null)", "<t.one[0].arn>"),
        ("try(t.one[1].arn, null)", "null"),
        ("try(t.one[0].rule[0], 1)", "<try(t.one[0].rule[0], 1)>"),
        ("t.one[*].arn", "[<t.one[0].arn>]"),
        ("t.open[\"a\"].name", "<t.open.a.name>"),
        ("t.off", "null"),
        ("data.t.one.id == data.t.many[\"a\"].id", "true"),
        ("data.t.one.id == data.t.many[\"b\"].id", "<==(data.t.one.id, data.t.many[\"b\"].id)>"),
        ("\"${module.far.id}-x\" != \"\"", "true"),
        ("\"${module.far.id}-${var.secret}\"", "<${module.far.id}-(sensitive)>"),
    ];
    let output = |(index, (code, _))| format!("output \"o{index}\" {{ value = {code} }}\n");
    let text: String = cases.into_iter().enumerate().map(output).collect();
    expanded(&folder_of(&[("main.tf", BLOCKS), ("outputs.tf", &text)]), |expansion| {
        assert_eq!(expansion.errors, []);
        for (index, (code, expected)) in cases.into_iter().enumerate() {
            assert_eq!(outputs(&expansion)[&format!("output.o{index}")], expected, "{code}");
        }
        let block = |address: &str| {
            expansion.blocks.iter().find(|block| block.definition.address == address).unwrap()
        };
        let argument = |address, name: &str| our_text(&block(address).instances[0].arguments[name]);
        assert_eq!(argument("t.one", "rule"), r#"[["port" = 1], ["port" = 2], ["port" = 3]]"#);
        assert_eq!(argument("t.follower", "parent"), "<t.open[?].id>");
        let cause = block("t.follower").unknown_keys.as_ref().unwrap();
        assert!(cause.origins.contains(&Origin::Variable("names".into())));
    })
    .unwrap();
}

#[test]
fn any_expression_is_evaluated_in_a_module_instance() {
    let root = "module \"m\" {\ncount = 2\nsource = \"./m\"\nname = \"n${count.index}\"\n}";
    let configuration =
        load(&folder_of(&[("main.tf", root), ("m/main.tf", "variable \"name\" {}")]));
    let mut evaluator = Evaluator::new(&configuration, &Inputs::default());
    let module = evaluator.module_at("module.m[1]".parse::<Address>().unwrap().steps()).unwrap();
    let key = parse_expression("\"${var.name}-${each.key}\"").unwrap();
    let binding = Binding::Each { key: Value::string("k"), value: Value::null() };
    assert_eq!(evaluator.evaluate(&key, module, &binding), Ok(Value::string("n1-k")));
}

#[test]
fn keys_rest_on_data_sources_and_on_a_workspace_that_is_unknown() {
    let text = r#"
        data "t" "all" {}
        resource "t" "n" { for_each = toset(concat(data.t.all.names, [terraform.workspace])) }
    "#;
    let configuration = load(&folder_of(&[("main.tf", text)]));
    let mut inputs = Inputs::default();
    let open = expand(&configuration, &inputs).unwrap();
    let origins = [Origin::Workspace, Origin::Data("data.t.all.names".into())];
    assert_eq!(open.blocks[1].unknown_keys.as_ref().unwrap().origins, origins.into());
    inputs.workspace = Some("b".into());
    let known = expand(&configuration, &inputs).unwrap();
    let origins = [Origin::Data("data.t.all.names".into())];
    assert_eq!(known.blocks[1].unknown_keys.as_ref().unwrap().origins, origins.into());
}

#[test]
fn an_error_is_listed_once_and_the_rest_is_evaluated() {
    let text = r#"locals { loop = local.loop }
        resource "t" "a" { count = local.loop }
        resource "t" "b" {
          count = 2
          name  = [][count.index]
        }
        resource "t" "c" { for_each = sensitive({ hunter2 = 1 }) }
    "#;
    expanded(&folder_of(&[("main.tf", text)]), |expansion| {
        assert_eq!(addresses(&expansion), ["t.a[?]", "t.b[0]", "t.b[1]", "t.c[?]"]);
        let lines: Vec<_> =
            expansion.errors.iter().map(|error| error.position.unwrap().0).collect();
        assert_eq!(lines, [1, 5, 7]);
    })
    .unwrap();
}

mod tools {
    use super::*;

    #[test]
    fn instances_and_outputs_agree_with_terraform() {
        let root = r#"
        module "a" {
          source = "./m/../m"
          first  = module.b["x"].second
          second = null
        }
        module "b" {
          for_each = toset(["x"])
          source   = "./m"
          first    = "1"
        }
        module "c" {
          source = "./m"
          first  = 1
          second = module.d.first
        }
        module "d" {
          source = "./m"
          first  = module.c.first
        }
        resource "terraform_data" "list" {
          count = "2"
          input = ["n${count.index}"]
        }
        resource "terraform_data" "keyed" {
          for_each = { for each in terraform_data.list : each.input[0] => each }
        }
        resource "terraform_data" "follower" { for_each = terraform_data.keyed }
        output "paths" { value = join(" ", [module.a.folder, path.root, path.module]) }
    "#;
        let module = r#"
        variable "first" { type = number }
        variable "second" {
          default  = 2
          nullable = false
        }
        resource "terraform_data" "n" { count = var.first + var.second }
        output "first" { value = var.first }
        output "second" { value = var.second }
        output "folder" { value = path.module }
    "#;
        let folder = folder_of(&[("main.tf", root), ("m/main.tf", module)]);
        let (ours, outputs) = expanded(&folder, |expansion| {
            assert_eq!(expansion.errors, []);
            (addresses(&expansion), outputs(&expansion))
        })
        .unwrap();
        terraform(folder.path(), &["init"]);
        terraform(folder.path(), &["apply", "-auto-approve"]);
        let state = terraform(folder.path(), &["state", "list"]);
        let mut real: Vec<_> = state.lines().collect();
        real.sort_unstable();
        assert_eq!(ours, real);
        assert_eq!(outputs["output.paths"], terraform(folder.path(), &["output", "paths"]).trim());
    }
}
