//! What `dependency` stands for, where the outputs of another unit are known.

use std::path::Path;

use crate::base::paths::normalized;
use crate::lang::eval::states::with_defaults;
use crate::lang::eval::{Fields, Origin, States, Symbol, Value};

/// `blocks` has the arguments of each `dependency`, by its label.
pub fn value(blocks: &Fields, unit: &Path, states: &dyn States) -> Value {
    let unknown =
        Symbol::new("dependency", Origin::Other("only Terragrunt knows its dependency".into()));
    Value::object(blocks.iter().map(|(label, block)| {
        let known = block.fields().and_then(|block| outputs(block, unit, states));
        let known = known.map(|outputs| Value::object([("outputs".into(), outputs)]));
        (label.clone(), known.unwrap_or_else(|| unknown.attribute(label).into()))
    }))
}

/// A unit that has outputs gets no mocks, unless it asks for them to fill the gaps.
fn outputs(block: &Fields, unit: &Path, states: &dyn States) -> Option<Value> {
    let flag = |name: &str| block.get(name).and_then(Value::as_bool);
    if flag("skip_outputs") == Some(true) || flag("enabled") == Some(false) {
        return None;
    }
    let outputs = states.of_unit(&normalized(&unit.join(block.get("config_path")?.as_str()?)))?;
    let strategy = block.get("mock_outputs_merge_strategy_with_state").and_then(Value::as_str);
    let fills_gaps = strategy
        .map_or(flag("mock_outputs_merge_with_state") == Some(true), |name| name != "no_merge");
    Some(with_defaults(outputs, block.get("mock_outputs").filter(|_| fills_gaps)))
}
