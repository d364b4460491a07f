//! Instances of modules: their variables and outputs, what is cached in each, and the walk through all.

use std::path::{Component, Path};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::constraint::Declaration;
use super::scope::{Binding, ModuleId, Scope};
use super::{
    Constraint, Error, Evaluator, Expanded, Expansion, Fields, Instance, Origin, Provider, Repeat,
    Symbol, Value, constant,
};
use crate::base::address::{Address, Key, Step, is_local_source};
use crate::lang::load::{Definition, Kind, Node};
use crate::lang::syntax::{self, Body, Expr, StepKind};

pub struct Repetition {
    pub repeat: Repeat,
    pub unknown_keys: Option<Rc<Symbol>>,
    /// In the order of their keys.
    pub instances: Vec<(Key, Binding)>,
    /// For a call of a module that is on disk, one for each instance.
    pub children: Vec<ModuleId>,
}

impl Repetition {
    pub fn position(&self, key: &Key) -> Option<usize> {
        self.instances.binary_search_by(|(own, _)| own.cmp(key)).ok()
    }

    pub(super) fn scopes(&self, outer: Scope) -> impl Iterator<Item = Scope> {
        let outer = if self.unknown_keys.is_some() { outer.in_unknown_loop() } else { outer };
        self.instances.iter().map(move |(_, binding)| outer.with_binding(binding))
    }
}

pub(super) struct ModuleInstance<'a> {
    pub node: &'a Node,
    pub path: Vec<Step>,
    /// `path.module`
    pub folder: Rc<str>,
    /// The call, and the scope of its arguments.
    pub caller: Option<(&'a Definition, Scope)>,
    pub unknown_loops: usize,
    pub values: Slots<Value>,
    pub repetitions: Slots<Rc<Repetition>>,
    pub arguments: Slots<Rc<[Rc<Fields>]>>,
    pub(super) inputs: HashMap<*const Expr, Value>,
    pub providers: HashMap<String, Arc<Provider>>,
}

impl<'a> ModuleInstance<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self {
            node,
            path: Vec::new(),
            folder: ".".into(),
            caller: None,
            unknown_loops: 0,
            values: Slots::default(),
            repetitions: Slots::default(),
            arguments: Slots::default(),
            inputs: HashMap::default(),
            providers: HashMap::default(),
        }
    }

    pub fn address_of(&self, block: &Definition) -> Result<Address, Error> {
        let step = Step { block: block.address.as_str().into(), key: Key::None };
        Address::new(&self.path, &[step]).ok_or_else(|| Error::invalid("a block has no address"))
    }
}

pub(super) type Slots<T> = HashMap<*const Definition, Slot<T>>;

/// Holds what is worked out once for a definition.
pub(super) enum Slot<T> {
    Started,
    Done(T),
}

impl<T: Clone> Slot<T> {
    /// None means that the caller is to work it out, and then call [`Self::fill`].
    pub fn claim(slots: &mut Slots<T>, of: &Definition) -> Result<Option<T>, Error> {
        match slots.get(&std::ptr::from_ref(of)) {
            Some(Self::Done(done)) => Ok(Some(done.clone())),
            Some(Self::Started) => {
                Err(Error::Invalid(format!("`{}` depends on itself", of.address)))
            }
            None => {
                slots.insert(of, Self::Started);
                Ok(None)
            }
        }
    }

    pub fn fill(
        slots: &mut Slots<T>,
        of: &Definition,
        result: Result<T, Error>,
    ) -> Result<T, Error> {
        match &result {
            Ok(done) => slots.insert(of, Self::Done(done.clone())),
            Err(_) => slots.remove(&std::ptr::from_ref(of)),
        };
        result
    }
}

/// What listing a block costs, even one with no instance.
const STEPS_PER_BLOCK: usize = 4;

/// A path's names, with no `.` and with `..` only at the start.
fn cleaned(path: &Path) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if names.last().is_some_and(|last| last != "..") => {
                names.pop();
            }
            other => names.push(other.as_os_str().to_string_lossy().into_owned()),
        }
    }
    names
}

impl<'a> Evaluator<'a> {
    pub(super) fn enter(
        &mut self,
        parent: ModuleId,
        (call, node): (&'a Definition, &'a Node),
        key: Key,
        scope: Scope,
    ) -> Result<ModuleId, Error> {
        let parent = self.module(parent);
        let names = match call.get("source").and_then(Expr::as_str) {
            Some(source) if is_local_source(source) => {
                cleaned(&Path::new(&*parent.folder).join(source.replace('\\', "/")))
            }
            _ => {
                // Only one of the two may be relative, as with a download by `--get`.
                let [root, own] = [self.module(Self::ROOT).node, node].map(|node| {
                    let folder = &node.module.folder;
                    cleaned(&std::path::absolute(folder).unwrap_or_else(|_| folder.clone()))
                });
                let shared =
                    root.iter().zip(&own).take_while(|(left, right)| left == right).count();
                let up = root.iter().skip(shared).map(|_| "..".to_owned());
                up.chain(own.into_iter().skip(shared)).collect()
            }
        };
        let instance = ModuleInstance {
            path: parent.address_of(call)?.with_key(key).steps().to_vec(),
            folder: if names.is_empty() { ".".into() } else { names.join("/").into() },
            unknown_loops: scope.unknown_loops,
            caller: Some((call, scope)),
            ..ModuleInstance::root(node)
        };
        self.modules.push(instance);
        Ok(ModuleId(self.modules.len() - 1))
    }

    /// What the caller passes for a variable.
    pub(super) fn input(&mut self, module: ModuleId, name: &str) -> Result<Option<Value>, Error> {
        let Some((call, scope)) = self.module(module).caller.clone() else {
            return Ok(self.inputs.variables.get(name).cloned());
        };
        call.get(name).map(|expr| self.passed(module, expr, &scope)).transpose()
    }

    pub(super) fn passed(
        &mut self,
        to: ModuleId,
        expr: &Expr,
        scope: &Scope,
    ) -> Result<Value, Error> {
        if let Some(value) = self.module(to).inputs.get(&std::ptr::from_ref(expr)) {
            return Ok(value.clone());
        }
        let value = self.argument(expr, scope)?;
        self.module_mut(to).inputs.insert(expr, value.clone());
        Ok(value)
    }

    pub(super) fn outputs(&mut self, module: ModuleId) -> Result<Value, Error> {
        let mut fields = Vec::new();
        for output in self.module(module).node.module.all(Kind::Output) {
            fields.push((output.name().into(), self.value_of(module, output)?));
        }
        Ok(Value::object(fields))
    }

    /// A reference to one output depends on that output alone, so two modules may feed each other.
    pub(super) fn through_call<'s>(
        &mut self,
        module: ModuleId,
        call: &'a Definition,
        steps: &'s [syntax::Step],
        scope: &Scope,
    ) -> Result<(Value, &'s [syntax::Step]), Error> {
        let repetition = self.repetition(module, call)?;
        let mut rest = steps;
        let key = match (repetition.repeat, rest.split_off_first().map(|step| &step.kind)) {
            (Repeat::Single, _) => {
                rest = steps;
                Some(Key::None)
            }
            (_, Some(StepKind::Index(key))) => {
                let key = self.expression(key, scope)?;
                let index = key.as_number().and_then(|index| index.to_usize()).map(Key::Index);
                index.or(key.as_str().map(|name| Key::Name(name.into()))).filter(|_| !key.sensitive)
            }
            (_, Some(StepKind::LegacyIndex(index))) => Some(Key::Index(*index)),
            (_, Some(StepKind::Attribute(name))) => Some(Key::Name(name.clone())),
            _ => None,
        };
        if let Some(&child) =
            key.and_then(|key| repetition.children.get(repetition.position(&key)?))
            && let Some(StepKind::Attribute(name)) = rest.split_off_first().map(|step| &step.kind)
        {
            let output = self.module(child).node.module.definition(&format!("output.{name}"));
            let missing = || Error::Invalid(format!("`{}` has no output `{name}`", call.address));
            return Ok((self.value_of(child, output.ok_or_else(missing)?)?, rest));
        }
        Ok((self.value_of(module, call)?, steps))
    }

    pub(super) fn expand_module(
        &mut self,
        module: ModuleId,
        expansion: &mut Expansion<'a>,
    ) -> Result<(), Error> {
        let node = self.module(module).node;
        let path = Address::new(&self.module(module).path, &[]);
        let prefix = path.map(|path| format!("{path}.")).unwrap_or_default();
        for definition in &node.module.definitions {
            match definition.kind {
                Kind::Resource | Kind::Data | Kind::Module => {
                    self.expand_block(module, definition, expansion)?;
                }
                Kind::Output => {
                    let value = self.value_of(module, definition)?;
                    expansion.outputs.insert(format!("{prefix}{}", definition.address), value);
                }
                Kind::Local => drop(self.value_of(module, definition)?),
                _ => {}
            }
        }
        Ok(())
    }

    fn expand_block(
        &mut self,
        module: ModuleId,
        definition: &'a Definition,
        expansion: &mut Expansion<'a>,
    ) -> Result<(), Error> {
        let cost = STEPS_PER_BLOCK + self.module(module).path.len();
        self.recovering(definition.header, &self.scope(module), |this| this.budget.spend(cost))?
            .ok();
        let repetition = self.repetition(module, definition)?;
        let arguments = self.arguments(module, definition)?;
        let instances = repetition.instances.iter().zip(arguments.iter());
        expansion.blocks.push(Expanded {
            providers: self.providers(module, definition)?,
            address: self.module(module).address_of(definition)?,
            node: self.module(module).node,
            definition,
            unknown_keys: repetition.unknown_keys.clone(),
            instances: instances
                .map(|((key, _), arguments)| Instance {
                    key: key.clone(),
                    arguments: arguments.clone(),
                })
                .collect(),
        });
        for &child in &repetition.children {
            self.deeper(|this| this.expand_module(child, expansion))?;
        }
        Ok(())
    }

    pub(super) fn variable(
        &mut self,
        module: ModuleId,
        variable: &Definition,
    ) -> Result<Value, Error> {
        let declared = self.declared(variable)?;
        let input = self.input(module, variable.name())?;
        match (input, &declared.default) {
            (Some(input), _) if declared.is_nullable || !input.is_null() => {
                self.typed(variable, &input)
            }
            (_, Some(default)) => default.clone(),
            (Some(_), None) => Err(problem(variable, "must not be null")),
            (None, None) if module == Self::ROOT => {
                let origin = Origin::Variable(variable.name().to_owned());
                let symbol =
                    Symbol::leaf(super::term::Node::Variable(variable.address.to_string()), origin)
                        .with_type(declared.constraint.ty.clone());
                Ok(Symbol { is_not_null: !declared.is_nullable, ..symbol }.into())
            }
            (None, None) => {
                Err(problem(variable, "has no default, and its caller passes no value"))
            }
        }
    }

    /// Converts the value of a variable or an output.
    pub(super) fn typed(&mut self, block: &Definition, value: &Value) -> Result<Value, Error> {
        self.budget.read(value)?;
        match self.declared(block)?.apply(value) {
            Err(Error::Invalid(cause)) => {
                Err(problem(block, &format!("has the wrong type: {cause}")))
            }
            converted => self.budget.admit(converted?),
        }
    }

    fn declared(&mut self, block: &Definition) -> Result<Rc<Declaration>, Error> {
        if let Some(declared) = self.declared.get(&std::ptr::from_ref(block)) {
            return Ok(declared.clone());
        }
        let (first, overrides) = block.declarations.split_first().unwrap_or((&block.body, &[]));
        let constraint = Constraint::declared_in(first)?;
        let mut declared = Declaration {
            default: self.default_in(first, &constraint),
            constraint,
            replaced: None,
            is_nullable: flag(block, "nullable") != Some(false),
        };
        // Terraform converts the default after each file, so a set stays sorted as a list.
        for body in overrides {
            let own = Constraint::declared_in(body)?;
            let default = self.default_in(body, &own).or(declared.default.take());
            if own.is_declared {
                let earlier = std::mem::replace(&mut declared.constraint, own.without_defaults());
                declared.replaced.get_or_insert(earlier);
            }
            let convert = |value| self.budget.admit(declared.constraint.apply(&value)?);
            declared.default = default.map(|default| default.and_then(convert));
        }
        if let (Some(Ok(default)), Some(_)) = (&declared.default, &declared.replaced) {
            declared.default = Some(declared.apply(default));
        }
        let declared = Rc::new(declared);
        self.declared.insert(block, declared.clone());
        Ok(declared)
    }

    fn default_in(&mut self, body: &Body, constraint: &Constraint) -> Option<Result<Value, Error>> {
        body.get("default").map(|default| {
            let value = self.apart(|this| this.expression(default, &Default::default()))?;
            self.budget.admit(constraint.apply(&value)?)
        })
    }
}

/// A setting such as `sensitive = true`.
pub(super) fn flag(block: &Definition, name: &str) -> Option<bool> {
    let value = constant(block.get(name)?).ok()?;
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

fn problem(block: &Definition, text: &str) -> Error {
    Error::Invalid(format!("`{}` {text}", block.address))
}
