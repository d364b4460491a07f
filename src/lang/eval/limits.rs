//! The caps on an evaluation, and the accounts that hold it to them.

use foldhash::HashMap;

use super::{Data, Error, Value};

/// Instances of resources, data sources and modules together.
pub const MOST_INSTANCES: usize = 500_000;
pub const MOST_MODULE_INSTANCES: usize = 50_000;
/// A step is one expression evaluated, or one element made.
pub const MOST_STEPS: usize = 20_000_000;
/// Each instance earns further steps, so that a large estate is not taken for a runaway loop.
pub const STEPS_PER_INSTANCE: usize = 200;
/// The elements of one value at all depths. One that occurs twice counts twice.
pub const LARGEST_VALUE: usize = 4_000_000;
pub const BYTES_PER_ELEMENT: usize = 16;
/// Collections inside collections.
pub const DEEPEST_VALUE: usize = 500;
/// Expressions inside expressions, through any references between them.
pub const DEEPEST_EVALUATION: usize = 30_000;

/// Holds [`DEEPEST_EVALUATION`] in a debug build. Only the pages in use take memory.
const STACK_BYTES: usize = 512 << 20;
/// Reading elements is this much cheaper than making them.
const READS_PER_STEP: usize = 16;
/// Smaller values are quicker to walk again than to remember.
const SMALLEST_REMEMBERED: usize = 48;

/// Runs `work` on a stack that holds the deepest evaluation.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut result = None;
    loop {
        let mut run = || result = work.take().map(|work| work());
        let is_spawned = std::thread::scope(|threads| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let joined = thread.spawn_scoped(threads, &mut run).map(|thread| thread.join());
            joined.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).is_ok()
        });
        // Where address space is rationed, this thread's stack still serves ordinary code.
        if !is_spawned {
            run();
        }
        if let Some(result) = result.take() {
            return result;
        }
    }
}

/// What a walk through a whole value would find.
#[derive(Clone, Copy)]
pub struct Measure {
    pub size: usize,
    depth: usize,
    pub is_known: bool,
    pub holds_a_secret: bool,
}

#[derive(Default)]
pub struct Budget {
    pub steps: usize,
    instances: usize,
    module_instances: usize,
    /// By the address of a collection's elements. The value keeps that address from being reused.
    measures: HashMap<*const (), (Value, Measure)>,
}

fn reached(what: &str, limit: usize, unit: &str) -> Error {
    Error::Limit(format!("{what} more than {limit} {unit}, which is guard's limit"))
}

pub fn too_deep() -> Error {
    reached("expressions and references nest", DEEPEST_EVALUATION, "levels deep")
}

pub fn too_large() -> Error {
    let unit = format!("elements ({BYTES_PER_ELEMENT} bytes of text count as one)");
    reached("a value would have", LARGEST_VALUE, &unit)
}

pub fn check_size(size: usize) -> Result<(), Error> {
    if size > LARGEST_VALUE { Err(too_large()) } else { Ok(()) }
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.steps = self.steps.saturating_add(steps);
        let limit = MOST_STEPS + self.instances * STEPS_PER_INSTANCE;
        if self.steps > limit { Err(reached("evaluation takes", limit, "steps")) } else { Ok(()) }
    }

    pub fn add_instances(&mut self, count: usize, are_modules: bool) -> Result<(), Error> {
        if count > MOST_INSTANCES - self.instances {
            return Err(reached("the code declares", MOST_INSTANCES, "instances"));
        }
        self.instances += count;
        self.module_instances += if are_modules { count } else { 0 };
        if self.module_instances > MOST_MODULE_INSTANCES {
            return Err(reached("the code declares", MOST_MODULE_INSTANCES, "module instances"));
        }
        Ok(())
    }

    /// Pays for a walk through the whole of a value.
    pub fn read(&mut self, value: &Value) -> Result<Measure, Error> {
        let measure = self.measure(value);
        self.spend(measure.size / READS_PER_STEP)?;
        Ok(measure)
    }

    /// Lets a new value through if it is small and shallow enough to be walked.
    pub fn admit(&mut self, value: Value) -> Result<Value, Error> {
        let measure = self.measure(&value);
        check_size(measure.size)?;
        if measure.depth > DEEPEST_VALUE {
            return Err(reached("a value nests", DEEPEST_VALUE, "levels deep"));
        }
        Ok(value)
    }

    pub fn measure(&mut self, value: &Value) -> Measure {
        let mut measure = Measure {
            size: 1 + value.as_str().map_or(0, str::len) / BYTES_PER_ELEMENT,
            depth: 0,
            is_known: value.as_symbol().is_none(),
            holds_a_secret: false,
        };
        let address: *const () = match &value.data {
            Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all) => all.as_ptr().cast(),
            Data::Map(_, fields) | Data::Object(fields) => std::rc::Rc::as_ptr(fields).cast(),
            _ => return Measure { holds_a_secret: value.sensitive, ..measure },
        };
        if let Some((_, remembered)) = self.measures.get(&address) {
            measure = *remembered;
        } else {
            for name in value.fields().into_iter().flat_map(|fields| fields.keys()) {
                measure.size += name.len() / BYTES_PER_ELEMENT;
            }
            for child in value.children() {
                let inner = self.measure(child);
                measure.size = measure.size.saturating_add(inner.size);
                measure.depth = measure.depth.max(inner.depth + 1);
                measure.is_known &= inner.is_known;
                measure.holds_a_secret |= inner.holds_a_secret;
            }
            if measure.size >= SMALLEST_REMEMBERED {
                // What is kept takes memory for good.
                self.steps = self.steps.saturating_add(value.children().count());
                self.measures.insert(address, (value.clone(), measure));
            }
        }
        Measure { holds_a_secret: measure.holds_a_secret || value.sensitive, ..measure }
    }
}
