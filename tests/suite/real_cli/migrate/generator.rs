//! Makes modules that repeat by position, in the idioms that people write.

use fastrand::Rng;

const WORDS: [&str; 14] = [
    "zoe", "bob", "Al", "a b", "é/ü", "q\\\"t", "b\\\\s", "$${x}", "%%{y}", "a.b", "[0]", "10",
    "for", "日本",
];

const VARIABLES: &str = r#"
variable "names" { type = list(string) }
variable "zones" { type = list(string) }
variable "items" { type = list(object({ name = string, size = number })) }
variable "sizes" { type = map(number) }
variable "on" { default = true }
variable "off" { default = false }
variable "pick" { default = 1 }
output "names" { value = var.names }
locals {
  loud = [for name in var.names : upper(name)]
  total = length(var.names)
}
"#;

/// Each is the repetition, the instance's name, and one more value.
const COUNTED: [[&str; 3]; 10] = [
    ["length(var.names)", "var.names[count.index]", "1"],
    ["length(var.names)", "element(var.names, count.index)", "\"n-${count.index + 1}\""],
    ["var.on ? length(var.names) : 0", "var.names[count.index]", "true"],
    ["!var.off && var.on ? local.total : 0", "\"x-${var.names[count.index]}\"", "null"],
    ["length(var.names)", "var.names[count.index]", "var.zones[count.index]"],
    ["length(local.loud)", "local.loud[count.index]", "count.index % 2"],
    ["length(var.items)", "var.items[count.index].name", "var.items[count.index][\"size\"]"],
    [
        "length(var.items)",
        "lookup(var.items[count.index], \"name\")",
        "element(var.zones, count.index)",
    ],
    ["length(var.sizes)", "keys(var.sizes)[count.index]", "values(var.sizes)[count.index]"],
    [
        "length(var.names) * length(var.zones)",
        "\"${var.names[floor(count.index / length(var.zones))]}:${var.zones[count.index % length(var.zones)]}\"",
        "0",
    ],
];
const KEYED: [[&str; 3]; 3] = [
    ["{ for i, name in var.names : i => name }", "each.value", "2"],
    ["{ for i, item in var.items : tostring(i) => item }", "each.value.name", "each.value.size"],
    ["{ for i, name in var.names : i => name }", "each.value", "var.zones[each.key]"],
];

/// `@` is the block.
const OF_COUNTED: [&str; 18] = [
    "@[*].id",
    "@.*.id",
    "@.*.id[1]",
    "@[0].id",
    "@.1.id",
    "@[var.pick].id",
    "@[length(@) - 1].id",
    "@[length(terraform_data.first.id) % 2].id",
    "element(@[*].id, 4)",
    "one(slice(@[*].id, 1, 2))",
    "try(@[7].id, \"none\")",
    "length(@)",
    "@",
    "{ for i, each_one in @ : i => each_one.id }",
    "\"${@[1].id}/${join(\",\", @[*].id)}\"",
    "<<-EOT\n    %{ for one in @ ~}\n    ${one.id}\n    %{ endfor ~}\n    ${@[0].id}\n  EOT",
    "{\n    all = @[*].id # in order\n    the_last = reverse(@)[0].id # one\n  }",
    "concat(@[*].id, [\"\"])[0]",
];
const OF_KEYED: [&str; 5] = [
    "@[\"1\"].id",
    "@[0].id",
    "values(@)[*].id",
    "{ for key, one in @ : key => one.id }",
    "keys(@)",
];

/// What the generated modules call.
pub const LEAF: &str = r#"
variable "name" {}
variable "input" { default = null }
resource "terraform_data" "this" {
  triggers_replace = var.name
  input = var.input
}
output "id" { value = terraform_data.this.id }
"#;

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

/// Its code and its address.
fn block(rng: &mut Rng, label: &str, repeat: &str, name: &str, input: &str) -> (String, String) {
    let (header, address, named) = match rng.u8(..4) {
        0 => (format!("module \"{label}\" {{\n  source = \"../leaf\"\n"), "module", "name"),
        _ => (
            format!("resource \"terraform_data\" \"{label}\" {{\n"),
            "terraform_data",
            "triggers_replace",
        ),
    };
    let gap = pick(rng, &["", "\n", "  # Why.\n"]);
    let remark = pick(rng, &["", " # one each"]);
    let code = format!(
        "# About {label}.\n{header}  {repeat}{remark}\n{gap}  {named} = {name}\n  input = {input}\n}}\n"
    );
    (code, format!("{address}.{label}"))
}

pub fn module(rng: &mut Rng, number: usize) -> String {
    let mut code = format!("{VARIABLES}resource \"terraform_data\" \"first\" {{}}\n");
    let idiom = number % (COUNTED.len() + KEYED.len());
    let is_counted = idiom < COUNTED.len();
    let [repeat, name, value] =
        if is_counted { COUNTED[idiom] } else { KEYED[idiom - COUNTED.len()] };
    let repeat = format!("{} = {repeat}", if is_counted { "count" } else { "for_each" });
    let (parent_code, parent) = block(rng, "parent", &repeat, name, value);
    code += &parent_code;

    let (repeat, link) = if is_counted {
        let links = ["@[count.index].id", "element(@[*].id, count.index)", "@.*.id[count.index]"];
        (pick(rng, &[&*repeat, "count = length(@)"]), pick(rng, &links))
    } else {
        pick(rng, &[(&*repeat, "@[each.key].id"), ("for_each = @", "each.value.id")])
    };
    let (child_code, child) = block(rng, "child", repeat, link, "\"fixed\"");
    code += &child_code.replace('@', &parent);

    let references: &[&str] = if is_counted { &OF_COUNTED } else { &OF_KEYED };
    for (at, reference) in references.iter().enumerate() {
        let reference = reference.replace('@', pick(rng, &[&parent, &child]));
        code += &match rng.u8(..8) {
            0 => format!(
                "resource \"terraform_data\" \"r{at}\" {{\n  input = {reference}\n  depends_on = [{parent}[0]]\n}}\n"
            ),
            1..4 => format!("output \"o{at}\" {{\n  value = {reference}\n}}\n"),
            _ => continue,
        };
    }
    code
}

/// A call of that module, which may be counted itself.
pub fn call(rng: &mut Rng, number: usize, label: &str) -> String {
    let mut words = WORDS;
    rng.shuffle(&mut words);
    let each = |range: std::ops::Range<usize>, shape: &str| {
        words[range].iter().map(|word| shape.replace('@', word)).collect::<Vec<_>>().join(", ")
    };
    let (count, first) = match rng.u8(..5) {
        0 => ("  count = length(var.teams)\n", "var.teams[count.index]".to_owned()),
        _ => ("", each(0..1, "\"@\"")),
    };
    format!(
        "module \"{label}\" {{\n  source = \"./m{number}\"\n{count}  names = [{first}, {}]\n  zones = [{}]\n  items = [{}]\n  sizes = {{ {} }}\n}}\noutput \"{label}\" {{ value = module.{label} }}\n",
        each(1..2, "\"@\""),
        each(2..4, "\"@\""),
        each(4..7, "{ name = \"@\", size = 5 }"),
        each(7..9, "\"@\" = 3"),
    )
}
