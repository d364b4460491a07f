//! Follows values through module calls. Each module is traced three times at most: for the shapes
//! that it passes down, for its outputs, and then with all that its callers and callees tell.

use foldhash::HashMap;
use rayon::prelude::*;

use super::numerals::{Tfvars, in_tfvars};
use super::summary::ValueSummary;
use super::{Flow, Provenance};
use crate::lang::load::{CallGraph, GraphModule, Kind};
use crate::lang::syntax::ExprKind;

/// What `read` makes of each member that is a target, with that member's position.
pub fn each_target<T: Send>(
    graph: &CallGraph,
    read: impl Fn(&GraphModule, &Flow<'_>) -> T + Sync,
) -> Vec<(usize, T)> {
    let (members, layers) = (&graph.members, graph.layers());
    let mut callers = vec![0; members.len()];
    members.iter().flat_map(|member| &member.calls).for_each(|call| callers[call.callee] += 1);

    let tfvars = members.par_iter().map(|member| in_tfvars(&member.tfvars)).collect();
    let calls = Calls { members, layers, callers, tfvars };

    // Only shapes go into the outputs, or one caller's taint would come out at another.
    let mut outputs = vec![Outputs::default(); members.len()];
    let (mut shapes, _) =
        calls.downwards(&outputs, |member| !member.calls.is_empty(), |_, _| None::<()>);
    shapes.iter_mut().for_each(|passed| _ = passed.remove(DEPENDS_ON));
    for passed in shapes.iter_mut().flat_map(PassedArguments::values_mut) {
        passed.summary = std::mem::take(&mut passed.summary).shapes_alone();
    }
    for layer in &calls.layers {
        let called = layer.par_iter().filter(|&&number| calls.callers[number] > 0);
        let traced = called
            .map(|&number| (number, outputs_of(&calls.trace(number, &outputs, &shapes[number]))));
        for (number, found) in traced.collect::<Vec<_>>() {
            outputs[number] = found;
        }
    }
    let matters = |member: &GraphModule| member.target.is_some() || !member.calls.is_empty();
    calls.downwards(&outputs, matters, |member, flow| member.target.map(|_| read(member, flow))).1
}

struct Calls<'a> {
    members: &'a [GraphModule],
    layers: Vec<Vec<usize>>,
    /// How often each member is called.
    callers: Vec<usize>,
    tfvars: Vec<Tfvars>,
}

impl Calls<'_> {
    /// Traces callers before what they call. It gives what each member is passed, and what was read.
    fn downwards<T: Send>(
        &self,
        outputs: &[Outputs],
        matters: impl Fn(&GraphModule) -> bool + Sync,
        read: impl Fn(&GraphModule, &Flow<'_>) -> Option<T> + Sync,
    ) -> (Vec<PassedArguments>, Vec<(usize, T)>) {
        let mut passed: Vec<PassedArguments> =
            self.members.iter().map(|_| PassedArguments::default()).collect();
        let mut results = Vec::new();
        for layer in self.layers.iter().rev() {
            for &number in layer {
                for argument in passed[number].values_mut() {
                    argument.is_set_by_all = argument.calls == self.callers[number];
                }
            }
            let wanted = layer.par_iter().filter(|&&number| matters(&self.members[number]));
            let traced = wanted.map(|&number| {
                let member = &self.members[number];
                let flow = self.trace(number, outputs, &passed[number]);
                let calls = member
                    .calls
                    .iter()
                    .map(|call| (call.callee, arguments_of(&flow, call.definition)));
                (read(member, &flow).map(|result| (number, result)), calls.collect::<Vec<_>>())
            });
            for (result, calls) in traced.collect::<Vec<_>>() {
                results.extend(result);
                calls
                    .into_iter()
                    .for_each(|(callee, arguments)| add(&mut passed[callee], arguments));
            }
        }
        results.sort_by_key(|(number, _)| *number);
        (passed, results)
    }

    fn trace<'a>(
        &'a self,
        number: usize,
        outputs: &'a [Outputs],
        passed: &'a PassedArguments,
    ) -> Flow<'a> {
        let member = &self.members[number];
        let calls = member.calls.iter().map(|call| (call.definition, &outputs[call.callee]));
        let (passed, tfvars) = (Some(passed), Some(&self.tfvars[number]));
        Flow::within(&member.module, CallContext { passed, outputs: calls.collect(), tfvars })
    }
}

fn add(all: &mut PassedArguments, call: PassedArguments) {
    for (name, mut argument) in call {
        if let Some(earlier) = all.remove(&name) {
            argument = Passed {
                summary: earlier.summary.join(argument.summary),
                length_of: earlier.length_of.or(argument.length_of),
                calls: earlier.calls + 1,
                ..argument
            };
        }
        all.insert(name, argument);
    }
}

fn outputs_of(flow: &Flow<'_>) -> Outputs {
    let outputs = flow.blocks.iter().filter(|block| block.definition.kind == Kind::Output);
    let summaries = outputs.filter_map(|output| {
        let (_, value) = output.arguments.iter().find(|(name, _)| *name == "value")?;
        Some((
            output.definition.name().to_owned(),
            ValueSummary::of(value, flow, "the called module"),
        ))
    });
    summaries.collect()
}

fn arguments_of(flow: &Flow<'_>, call: usize) -> PassedArguments {
    let arguments = &flow.blocks[call].arguments;
    let mut lists = HashMap::default();
    for (name, value) in arguments.iter().filter(|(_, value)| value.number.lengths.is_empty()) {
        // Lists that are written out share the name of their definition.
        if let [list] = &value.length.lengths[..]
            && (list.origin != Provenance::Literal || list.name.starts_with("local."))
        {
            lists.entry(&list.name).or_insert(*name);
        }
    }
    let passed = arguments.iter().map(|(name, value)| {
        let length_of = match &value.number.lengths[..] {
            [list] if !value.number.scaled => lists.get(&list.name).map(|name| (*name).to_owned()),
            _ => None,
        };
        let summary = ValueSummary::of(value, flow, "the caller");
        ((*name).to_owned(), Passed { summary, length_of, calls: 1, is_set_by_all: false })
    });
    let inherited =
        flow.call_context.has_depends_on().then(|| (DEPENDS_ON.to_owned(), Passed::default()));
    let is_empty = |name: &str| {
        flow.blocks[call]
            .definition
            .get(name)
            .is_some_and(|list| matches!(&list.kind, ExprKind::Tuple(all) if all.is_empty()))
    };
    passed.filter(|(name, _)| name != DEPENDS_ON || !is_empty(name)).chain(inherited).collect()
}

/// What the modules around one tell about its values.
#[derive(Default)]
pub struct CallContext<'a> {
    /// By the variable's name.
    pub passed: Option<&'a PassedArguments>,
    /// By the position of the `module` block.
    pub outputs: HashMap<usize, &'a Outputs>,
    pub tfvars: Option<&'a Tfvars>,
}

/// It passes down to the modules that a module calls, as if each call set it.
pub const DEPENDS_ON: &str = "depends_on";

impl CallContext<'_> {
    /// Whether some call of the module, or of one around it, has `depends_on`.
    pub fn has_depends_on(&self) -> bool {
        self.passed.is_some_and(|passed| passed.contains_key(DEPENDS_ON))
    }
}

pub type PassedArguments = HashMap<String, Passed>;

pub type Outputs = HashMap<String, ValueSummary>;

#[derive(Default)]
pub struct Passed {
    pub summary: ValueSummary,
    /// The other variable that this one is the length of, in some call.
    pub length_of: Option<String>,
    /// How many calls set it.
    pub(super) calls: usize,
    pub is_set_by_all: bool,
}
