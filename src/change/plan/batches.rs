//! Spreads the entries of `resource_changes` over the cores, and gathers them in their order.

use std::io::Read;
use std::mem;
use std::ops::Range;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::change::Changes;
use super::cursor::JsonCursor;
use super::fault::{Fault, Position, Problem};

const BATCH_BYTES: usize = 512 << 10;
/// A backlog gives the other cores work while the sections after the changes are read.
const BATCHES_IN_FLIGHT: usize = 24;

/// A batch's changes, once they are parsed.
type Pending = Receiver<Result<Changes, Fault>>;

pub struct Spreader(SyncSender<Pending>);

pub struct Gatherer(Receiver<Pending>);

#[derive(Default)]
struct Batch {
    json: String,
    /// Where each entry starts in the input, and where it lies in `json`.
    entries: Vec<(Position, Range<usize>)>,
}

pub fn channel() -> (Spreader, Gatherer) {
    let (sender, receiver) = sync_channel(BATCHES_IN_FLIGHT);
    (Spreader(sender), Gatherer(receiver))
}

impl Spreader {
    pub fn spread(&self, cursor: &mut JsonCursor<impl Read>) -> Result<(), Fault> {
        rayon::in_place_scope_fifo(|scope| {
            let start_on = |batch: Batch| {
                let (result, pending) = sync_channel(1);
                scope.spawn_fifo(move |_| drop(result.send(batch.parse())));
                // The gatherer hangs up only on a fault of its own, which is the one reported.
                self.0.send(pending).map_err(|_| Problem::Cut.into())
            };
            let mut batch = Batch::default();
            cursor.array(|cursor| {
                let (start, json) = cursor.value()?;
                if batch.json.len() + json.len() > BATCH_BYTES {
                    start_on(mem::take(&mut batch))?;
                    batch.json.reserve(BATCH_BYTES);
                }
                batch.push(start, json);
                Ok(())
            })?;
            start_on(batch)
        })
    }
}

impl Gatherer {
    /// Ends when the [`Spreader`] is dropped, or at the first fault.
    pub fn gather(self) -> Result<Changes, Fault> {
        let mut all = Changes::default();
        for batch in self.0.into_iter().flatten() {
            all.append(batch?);
        }
        Ok(all)
    }
}

impl Batch {
    fn push(&mut self, start: Position, json: &str) {
        self.entries.push((start, self.json.len()..self.json.len() + json.len()));
        self.json += json;
    }

    fn parse(self) -> Result<Changes, Fault> {
        let mut changes = Changes::default();
        for (start, range) in self.entries {
            changes.add(start, &self.json[range])?;
        }
        Ok(changes)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::BATCH_BYTES;
    use crate::change::plan::read;
    use crate::rules::Options;
    use crate::rules::tests::plans::{change, judged, plan_of};

    /// Puts about `together` entries in a batch.
    fn padded(mut entries: Vec<Value>, together: usize) -> Vec<Value> {
        for entry in &mut entries {
            entry["padding"] = " ".repeat(BATCH_BYTES / together).into();
        }
        entries
    }

    #[test]
    fn where_the_batches_end_changes_no_finding() {
        for name in ["cascade_shift", "foreach_no_moved", "ingress_dynamic_open"] {
            let path = format!("{}/tests/fixtures/plans/{name}.json", env!("CARGO_MANIFEST_DIR"));
            let plan: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            let expected = judged(plan.clone(), &Options::default());
            assert!(!expected.is_empty());
            for together in [1, 4] {
                let entries = plan["resource_changes"].as_array().unwrap().clone();
                let mut plan = plan.clone();
                plan["resource_changes"] = padded(entries, together).into();
                assert_eq!(judged(plan, &Options::default()), expected, "{name}");
            }
        }
    }

    #[test]
    fn a_secret_in_one_batch_is_hidden_in_all() {
        let user = |name| json!({ "name": name });
        let mut marked = change("t.other", user("hunter2"), user("hunter2"));
        marked["change"]["before_sensitive"] = json!({ "name": true });
        let mut entries = vec![
            change("t.n[0]", user("alice"), user("hunter2")),
            change("t.n[1]", user("hunter2"), Value::Null),
        ];
        let shows_it = |entries: &[Value]| {
            let findings = judged(plan_of(padded(entries.to_vec(), 1)), &Options::default());
            format!("{findings:?}").contains("hunter2")
        };
        assert!(shows_it(&entries));
        entries.push(marked);
        assert!(!shows_it(&entries));
    }

    #[test]
    fn the_first_fault_is_reported_however_many_batches_follow() {
        let entry = |index| {
            let address = if index < 2 { format!("t.n[{index}]") } else { "bad".to_owned() };
            change(&address, Value::Null, json!({}))
        };
        let entries = padded((0..2 * super::BATCHES_IN_FLIGHT).map(entry).collect(), 1);
        let lines = Vec::from_iter(entries.iter().map(Value::to_string)).join(",\n");
        let text = format!(r#"{{"format_version":"1.2","resource_changes":[{lines}]}}"#);
        let position = read(text.as_bytes()).err().unwrap().position.unwrap();
        assert_eq!((position.line, position.column), (3, 1));
    }
}
