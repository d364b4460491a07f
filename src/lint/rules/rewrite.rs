//! The `for_each` to write in place of a positional `count`.

use crate::address::Address;
use crate::config::{self, Kind};
use crate::lint::trace::{Flow, Pick, Shape, Source, Traced};
use crate::lint::{code, names};
use crate::report::Finding;
use crate::report::words::visible;
use crate::syntax::{Expr, ExprKind};

const MAX_HOPS: usize = 8;

/// A `count` taken apart: `on ? length(list) : 0`.
#[derive(Default)]
struct Count {
    conditions: Vec<Option<String>>,
    list: Option<String>,
}

/// `through` is the counted block that `pick` takes instances of, if it does.
pub fn for_each(
    finding: Finding,
    trace: &Flow<'_>,
    block: &Traced<'_>,
    pick: &Pick<'_>,
    through: Option<&Source>,
) -> Finding {
    let module = trace.module;
    let count = block.definition.get("count").map(|it| take_apart(trace, it)).unwrap_or_default();
    let map = through
        .map(|it| it.name.to_string())
        .or_else(|| code::snippet(module, pick.collection.listed_map?));
    let counted = block.count.as_ref().is_some_and(|it| it.lengths == pick.collection.sources);
    let list = (count.list.filter(|_| counted))
        .or_else(|| code::snippet(module, pick.collection_span))
        .or_else(|| pick.collection.path.as_ref().map(|it| visible(&it.name)));
    let filter = match count.conditions.iter().flatten().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [only] => format!(" if {only}"),
        ref several => format!(
            " if {}",
            several.iter().map(|it| format!("({it})")).collect::<Vec<_>>().join(" && ")
        ),
    };
    let field = key_field(block, pick).filter(|_| map.is_none());
    let (value, uses) = match (map, list, field) {
        (Some(map), ..) if filter.is_empty() => (map, "each.key or each.value"),
        (Some(map), ..) => (
            format!("{{ for key, item in {map} : key => item{filter} }}"),
            "each.key or each.value",
        ),
        (_, Some(list), Some(field)) => {
            (format!("{{ for item in {list} : item.{field} => item{filter} }}"), "each.value")
        }
        (_, Some(list), _) if filter.is_empty() => (format!("toset({list})"), "each.value"),
        (_, Some(list), _) => (format!("toset([for item in {list} : item{filter}])"), "each.value"),
        _ => {
            return finding.text(
                "Put the collection in a local, and key the instances by name with for_each.",
            );
        }
    };
    let first =
        through.map(|it| format!("Give {} a for_each first. ", it.name)).unwrap_or_default();
    let of_ids =
        through.is_none() && pick.collection.sources.iter().any(|it| names::holds_ids(&it.name));
    finding
        .text(format!("{first}Write this in place of count, and {uses} in place of the element:"))
        .code(format!("for_each = {value}"))
        .text_if(count.conditions.contains(&None), "Keep the condition of count, as an `if` in a for expression.")
        .text_if(field.is_some_and(|it| !names::is_a_name(it)), "If that attribute can repeat or change, give each element a name to key by.")
        .text_if(of_ids, "Keys must be known at plan time. If these ids are not, pass them as a map with fixed keys.")
}

fn take_apart<'a>(trace: &Flow<'a>, mut expression: &'a Expr) -> Count {
    let (mut count, snippet) =
        (Count::default(), |it: &Expr| code::snippet(trace.module, it.bare().span));
    for _ in 0..MAX_HOPS {
        expression = match &expression.bare().kind {
            ExprKind::Conditional(parts) if code::number(&parts[2]) == Some(0.0) => {
                count.conditions.push(snippet(&parts[0]));
                &parts[1]
            }
            ExprKind::Conditional(parts) if code::number(&parts[1]) == Some(0.0) => {
                count.conditions.push(snippet(&parts[0]).map(|it| format!("!({it})")));
                &parts[2]
            }
            ExprKind::Access(access) if access.steps.len() == 1 => {
                let [config::Reference { address, .. }] = &config::references_in(expression)[..]
                else {
                    break;
                };
                let local =
                    trace.find(address).map(|it| it.definition).filter(|it| it.kind == Kind::Local);
                let Some(value) = local.and_then(|it| it.get("value")) else { break };
                value
            }
            ExprKind::Call(call) if call.name.text == "length" => {
                count.list = call.arguments.first().and_then(snippet);
                break;
            }
            _ => break,
        };
    }
    count
}

/// For a list of objects, the attribute that most likely names one.
fn key_field<'a>(block: &Traced<'a>, pick: &Pick<'a>) -> Option<&'a str> {
    let is_plain = |field: &&str| format!("t.{field}").parse::<Address>().is_ok();
    let siblings =
        block.seen.picks.iter().filter(|it| it.collection.sources == pick.collection.sources);
    let mut read = siblings.filter_map(|it| it.field).filter(is_plain);
    let element = pick.collection.element();
    let field =
        read.clone().find(|it| names::is_a_name(it)).or(element.naming_field().filter(is_plain));
    field.or(read.next()).or((element.shape == Shape::Map).then_some("name"))
}
