//! Follows a changed output into the roots that read it, and on from theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::code::Reading;
use super::diff_all::DiffAll;
use super::parallel;
use super::root::Root;
use super::roots::{Environment, Target, environments};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::change::code::backend::Backend;
use crate::change::code::outputs::Outputs;
use crate::change::model::Plan;
use crate::finding::Finding;
use crate::host::disk::Disk;
use crate::host::paths::real;
use crate::lang::eval::{self, Fields, Origin, States, Value};
use crate::policy::Unit;
use crate::rules::shared::upstream::{self, Source};
use crate::rules::unverifiable;

/// Of one root. Roots that read each other may never settle.
const MOST_JUDGMENTS: usize = 32;
/// Of the outputs that are tried one by one, to tell which causes a finding.
const MOST_TRIED: usize = 16;
const DEFAULT_WORKSPACE: &str = "default";

type Place = (PathBuf, Environment);

/// A root in one environment, some of whose outputs change.
#[derive(PartialEq)]
struct Writer {
    name: String,
    /// Each name of its state. One comes with an environment if the root's others have that name too.
    states: Vec<(String, Option<String>)>,
    outputs: Outputs,
}

/// By the names of their states, and then by their own.
type Writers = BTreeMap<String, BTreeMap<String, Arc<Writer>>>;

/// Whether an output, by its root and name, has its new value.
type IsNew = dyn Fn(&str, &str) -> bool + Send + Sync;

/// What one side of a reader gets.
struct View {
    folder: PathBuf,
    /// By the names of their states.
    writers: BTreeMap<String, Arc<Writer>>,
    is_new: Box<IsNew>,
    asked: Mutex<BTreeSet<String>>,
}

impl View {
    fn outputs(&self, state: String) -> Option<Fields> {
        let writer = self.writers.get(&state);
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(state);
        let Writer { name: root, outputs: Outputs(sides), .. } = &**writer?;
        let outputs = sides.iter().flat_map(BTreeMap::keys).filter_map(|name| {
            let output = sides[usize::from((self.is_new)(root, name))].get(name)?;
            Some((name.as_str().into(), output.value(&format!("the output {name} of {root}"))))
        });
        Some(outputs.collect())
    }
}

impl States for View {
    fn of_backend(&self, arguments: &Fields) -> Option<Fields> {
        let workspace = arguments.get("workspace").filter(|name| !name.is_null());
        let workspace = workspace.map_or(Some(DEFAULT_WORKSPACE), Value::as_str)?;
        self.outputs(Backend::of_reader(arguments)?.state(&self.folder, workspace)?)
    }

    fn of_unit(&self, folder: &Path) -> Option<Fields> {
        self.outputs(unit_state(&real(folder)))
    }
}

fn unit_state(folder: &Path) -> String {
    format!("unit {}", shown(folder))
}

/// A root in one environment, with the states that it reads.
struct Reader {
    target: Target,
    states: BTreeSet<String>,
}

impl DiffAll<'_> {
    /// One for each target, and for each other root that reads an output which changes.
    pub(super) fn units(&self) -> Vec<Unit> {
        let judged = parallel::map("Judging roots", &self.targets, |target| {
            self.judge_and_publish(target, [self.reading; 2])
        });
        let (units, mut changed): (Vec<Unit>, Vec<_>) = judged.into_iter().unzip();
        if changed.iter().all(Option::is_none) {
            return units;
        }
        let readers = self.readers();
        let mut by_state: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (number, reader) in readers.iter().enumerate() {
            reader.states.iter().for_each(|state| by_state.entry(state).or_default().push(number));
        }
        let (mut writers, mut judgments) = (Writers::new(), vec![0; readers.len()]);
        let mut reached: BTreeMap<usize, Unit> = BTreeMap::new();
        while !changed.is_empty() {
            let mut due = BTreeSet::new();
            for writer in changed.drain(..).flatten().map(Arc::new) {
                for (state, _) in &writer.states {
                    let earlier = writers
                        .entry(state.clone())
                        .or_default()
                        .insert(writer.name.clone(), writer.clone());
                    if earlier.as_ref() != Some(&writer) {
                        due.extend(by_state.get(state.as_str()).into_iter().flatten().copied());
                    }
                }
            }
            let due = Vec::from_iter(due.into_iter().filter(|&number| {
                judgments[number] += 1;
                judgments[number] <= MOST_JUDGMENTS
            }));
            let judged = parallel::map("Following outputs", &due, |&number| {
                self.judge_reader(&readers[number], &writers)
            });
            for (number, (unit, writer)) in
                due.into_iter().zip(judged).filter_map(|(number, end)| Some((number, end?)))
            {
                reached.insert(number, unit);
                changed.push(writer);
            }
        }
        let again = BTreeSet::from_iter(reached.values().map(|unit| unit.plan.clone()));
        units
            .into_iter()
            .filter(|unit| !again.contains(&unit.plan))
            .chain(reached.into_values())
            .collect()
    }

    /// Those that may read a state, by the text of their code.
    pub(super) fn possible_readers(&self) -> Vec<&Path> {
        let reads = |folder: &&Path| {
            self.sides.new.folders.get(*folder).is_some_and(|folder| folder.reads_states)
        };
        let mut roots = self.sides.new.wanted(&self.sides.start, self.policies).unwrap_or_default();
        roots.retain(|root| self.sides.new.used_by(root).iter().any(reads));
        roots
    }

    fn environments(&self, root: &Path) -> Vec<Environment> {
        let file = self.policies.settings(root);
        file.map(|file| environments(&self.sides.new, root, &file)).unwrap_or_default()
    }

    fn readers(&self) -> Vec<Reader> {
        let affected = BTreeMap::from_iter(self.targets.iter().filter_map(|target| {
            let (root, environment) = target.new.as_ref()?;
            Some(((root.as_path(), environment.name.clone()), &target.old))
        }));
        let found =
            parallel::map("Finding who reads the outputs", &self.possible_readers(), |&root| {
                let reader = |environment: Environment| {
                    let old = affected.get(&(root, environment.name.clone()));
                    let place = (root.to_owned(), environment);
                    let (reading, view) = self.seeing(&place, BTreeMap::new(), |_, _| false);
                    // One that cannot be read names no state.
                    let (code, reading) = self.load(&place, &reading, false).ok()?;
                    eval::expand(&code.configuration, &code.inputs(&reading).ok()?).ok()?;
                    let states = view.asked.lock().unwrap_or_else(PoisonError::into_inner).clone();
                    let old = old.map_or_else(|| Some(place.clone()), |old| (*old).clone());
                    Some(Reader { target: Target { old, new: Some(place) }, states })
                };
                Vec::from_iter(self.environments(root).into_iter().filter_map(reader))
            });
        found.into_iter().flatten().collect()
    }

    fn seeing(
        &self,
        (root, _): &Place,
        writers: BTreeMap<String, Arc<Writer>>,
        is_new: impl Fn(&str, &str) -> bool + Send + Sync + 'static,
    ) -> (Reading, Arc<View>) {
        let view = Arc::new(View {
            folder: root.clone(),
            writers,
            is_new: Box::new(is_new),
            asked: Mutex::default(),
        });
        (Reading { states: Some(view.clone()), ..self.reading.clone() }, view)
    }

    fn load(
        &self,
        (root, environment): &Place,
        reading: &Reading,
        is_old: bool,
    ) -> Result<(Root, Reading), Failure> {
        let folder = self.sides.start.spell(root);
        let reading =
            reading.with_files(environment.files.iter().map(|file| self.sides.start.spell(file)));
        let root = match is_old {
            true => Root::load(&reading, Arc::new(self.sides.revision.for_root(&folder)), &folder),
            false => Root::load(&reading, Arc::new(Disk::around(&folder)), &folder),
        };
        Ok((root?, reading))
    }

    fn judge_and_publish(
        &self,
        target: &Target,
        readings: [&Reading; 2],
    ) -> (Unit, Option<Writer>) {
        let (unit, plan) = self.unit(target, readings);
        (unit, Outputs::may_change(&plan).then(|| self.writer(target, readings, &plan)).flatten())
    }

    fn writer(&self, target: &Target, readings: [&Reading; 2], plan: &Plan) -> Option<Writer> {
        let place @ (folder, environment) = target.new.as_ref()?;
        let old = self.load(target.old.as_ref()?, readings[0], true).ok()?;
        let new = self.load(place, readings[1], false).ok()?;
        let inputs = new.0.inputs(&new.1).ok()?;
        let before = eval::expand(&old.0.configuration, &old.0.inputs(&old.1).ok()?).ok()?;
        let outputs =
            Outputs::of([&before, &eval::expand(&new.0.configuration, &inputs).ok()?], plan);
        outputs.changed().first()?;
        let backend = new.0.backend().unwrap_or_else(Backend::local);
        let shared_by = environment.name.clone().filter(|_| self.environments(folder).len() > 1);
        let selected =
            backend.state(folder, inputs.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE));
        // An environment is most often applied in the workspace of its name.
        let named = environment.name.as_ref().and_then(|name| backend.state(folder, name));
        let unit = new.0.unit.as_ref().map(|_| unit_state(folder));
        let own = named.filter(|named| Some(named) != selected.as_ref()).into_iter().chain(unit);
        let states =
            own.map(|state| (state, None)).chain(selected.clone().map(|state| (state, shared_by)));
        Some(Writer { name: self.name(place).to_string(), states: states.collect(), outputs })
    }

    /// Nothing if the outputs that change are another environment's.
    fn judge_reader(
        &self,
        Reader { target, states }: &Reader,
        writers: &Writers,
    ) -> Option<(Unit, Option<Writer>)> {
        let place = target.new.as_ref()?;
        let read = BTreeMap::from_iter(states.iter().filter_map(|state| {
            let is_meant = |writer: &&Arc<Writer>| {
                writer
                    .states
                    .iter()
                    .any(|(own, only)| own == state && (only.is_none() || *only == place.1.name))
            };
            Some((state.clone(), writers.get(state)?.values().find(is_meant)?.clone()))
        }));
        read.first_key_value()?;
        let old = self.seeing(place, read.clone(), |_, _| false).0;
        let new = self.seeing(place, read.clone(), |_, _| true).0;
        let (mut unit, writer) = self.judge_and_publish(target, [&old, &new]);
        let sources = BTreeSet::from_iter(read.values().flat_map(|writer| {
            let is_gone = |output| !writer.outputs.0[1].contains_key(output);
            writer.outputs.changed().into_iter().map(move |output| Source {
                root: &writer.name,
                output,
                is_gone: is_gone(output),
            })
        }));
        let reader = self.name(place).to_string();
        if !unit.findings.is_empty() {
            let key = |finding: &Finding| (finding.rule.name, finding.subject.to_string());
            let found = |new: &Reading| {
                BTreeSet::from_iter(self.unit(target, [&old, new]).0.findings.iter().map(key))
            };
            let alone = Vec::from_iter(sources.iter().take(MOST_TRIED).map(|source| {
                let only = (source.root.to_owned(), source.output.to_owned());
                (
                    source,
                    found(
                        &self
                            .seeing(place, read.clone(), move |root, output| {
                                only.0 == root && only.1 == output
                            })
                            .0,
                    ),
                )
            }));
            let own = found(&old);
            for finding in unit.findings.iter_mut().filter(|finding| !own.contains(&key(finding))) {
                let causes = alone.iter().filter(|(_, found)| found.contains(&key(finding)));
                let causes = Vec::from_iter(causes.map(|(source, _)| *source));
                upstream::explain(
                    finding,
                    &reader,
                    &if causes.is_empty() { Vec::from_iter(&sources) } else { causes },
                );
            }
        }
        if sources.iter().any(|source| source.is_gone) {
            let [before, after] =
                [&old, &new].map(|reading| self.errors(place, reading).unwrap_or_default());
            let is_missed = |source: &&Source<'_>| {
                let name = format!("`{}`", source.output);
                source.is_gone && after.difference(&before).any(|cause| cause.contains(&name))
            };
            unit.admit(
                sources
                    .iter()
                    .filter(is_missed)
                    .map(|source| unverifiable::missing_output(&reader, source)),
            );
        }
        Some((unit, writer))
    }

    /// Why parts of the code, or of a unit's inputs, have no value.
    fn errors(&self, place: &Place, reading: &Reading) -> Option<BTreeSet<String>> {
        let (root, reading) = self.load(place, reading, false).ok()?;
        let inputs = root.inputs(&reading).ok()?;
        let origins = inputs
            .variables
            .values()
            .filter_map(Value::as_symbol)
            .flat_map(|symbol| &symbol.origins);
        let passed = origins.filter_map(|origin| {
            if let Origin::Other(cause) = origin { Some(cause.clone()) } else { None }
        });
        let errors = eval::expand(&root.configuration, &inputs).ok()?.errors;
        Some(errors.into_iter().map(|failure| failure.cause).chain(passed).collect())
    }
}
