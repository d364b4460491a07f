//! Whether a value depends on a managed resource. Terraform defers a data source that reads one
//! whenever that resource has a change pending.

use foldhash::HashSet;

use crate::lang::load::{self, Callee, Configuration, Definition, Kind, Node, Reference};
use crate::lang::syntax::StepKind;

/// The calls that lead to a module, each with the module that holds it.
type Path<'a> = Vec<(&'a Node, &'a Definition)>;

/// The first such resource behind a definition of the root module, by its whole address.
pub fn resource_behind(configuration: &Configuration, address: &str) -> Option<String> {
    let mut waiting = vec![(Path::new(), &*configuration.root, address.to_owned())];
    let mut seen = HashSet::default();
    while let Some((path, node, address)) = waiting.pop() {
        let calls: String = path.iter().map(|(_, call)| format!("{}.", call.address)).collect();
        let Some(definition) = node.module.definition(&address) else { continue };
        if !seen.insert(format!("{calls}{address}")) {
            continue;
        }
        match definition.kind {
            Kind::Resource => return Some(format!("{calls}{address}")),
            Kind::Variable => waiting.extend(passed(&path, &[definition.name()])),
            kind => {
                let references = load::references(&definition.body);
                waiting.extend(
                    references.iter().flat_map(|reference| targets(&path, node, reference)),
                );
                // `depends_on` on a call defers the data sources inside it.
                let around = (1..=path.len()).filter(|_| kind == Kind::Data);
                waiting.extend(around.flat_map(|depth| passed(&path[..depth], &["depends_on"])));
            }
        }
    }
    None
}

type Target<'a> = (Path<'a>, &'a Node, String);

/// What these arguments of the innermost call refer to, and what `each` and `count` there do.
fn passed<'a>(path: &[(&'a Node, &'a Definition)], arguments: &[&str]) -> Vec<Target<'a>> {
    let Some((&(caller, call), outer)) = path.split_last() else { return Vec::new() };
    let expressions =
        arguments.iter().chain(&["count", "for_each"]).filter_map(|name| call.get(name));
    expressions
        .flat_map(load::references_in)
        .flat_map(|reference| targets(outer, caller, &reference))
        .collect()
}

/// A call stands for the output that is read from it, or else for all that it holds.
fn targets<'a>(
    path: &[(&'a Node, &'a Definition)],
    node: &'a Node,
    reference: &Reference<'_>,
) -> Vec<Target<'a>> {
    let call = node
        .module
        .definition(&reference.address)
        .filter(|definition| definition.kind == Kind::Module);
    let Some((call, Callee::Loaded(child))) =
        call.and_then(|call| Some((call, node.calls.get(call.name())?)))
    else {
        return vec![(path.to_vec(), node, reference.address.clone())];
    };
    let output = reference.rest.iter().find_map(|step| match &step.kind {
        StepKind::Attribute(name) => child.module.definition(&format!("output.{name}")),
        _ => None,
    });
    let whole = child
        .module
        .definitions
        .iter()
        .filter(|definition| matches!(definition.kind, Kind::Output | Kind::Resource));
    let inner = [path, &[(node, call)]].concat();
    let read = output.map_or_else(|| whole.collect(), |output| vec![output]);
    read.into_iter()
        .map(|definition| (inner.clone(), &**child, definition.address.clone()))
        .collect()
}
