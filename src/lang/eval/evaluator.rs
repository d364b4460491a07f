//! The state of an evaluation, the ways into it, and how it fails.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::constraint::Declaration;
use super::limits::{self, Budget};
use super::modules::ModuleInstance;
use super::scope::{Binding, ModuleId, Scope};
use super::{Doubts, Expansion, Inputs, Origin, Symbol, Value};
use crate::base::address::Step;
use crate::base::failure::Failure;
use crate::lang::load::{Configuration, Definition, Module};
use crate::lang::syntax::{Expr, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// Terraform fails too, so `try` catches it. The text never quotes a value.
    Invalid(String),
    /// One of guard's own limits, or a file that it cannot parse. That ends the evaluation.
    Limit(String),
}

impl Error {
    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }
}

/// Evaluates what it is asked for, once for each module instance. Use it inside
/// [`super::with_deep_stack`].
#[derive(Default)]
pub struct Evaluator<'a> {
    pub(super) configuration: Option<&'a Configuration>,
    pub(super) inputs: Inputs,
    pub(super) modules: Vec<ModuleInstance<'a>>,
    pub(super) declared: HashMap<*const Definition, Rc<Declaration>>,
    pub(super) budget: Budget,
    pub(super) doubts: Doubts,
    pub(super) trail: Trail,
    pub(super) depth: usize,
    /// The functions that another tool adds to the language.
    pub(super) extension: Option<&'a dyn Extension>,
    errors: BTreeMap<(*const Module, Span), Failure>,
    limit_reached: Option<Failure>,
}

pub(super) trait Extension {
    /// Nothing for a function that it does not evaluate.
    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, Error>>;
}

/// What the expression in hand has met so far.
#[derive(Default)]
pub(super) struct Trail {
    /// The level of the outermost bound name that it read.
    pub outermost_read: Option<usize>,
    /// Some values of its symbols would make it fail.
    pub may_fail: bool,
    /// Its failure may be ignored, as inside `try`.
    pub is_attempt: bool,
    /// The innermost part that failed.
    pub failed_at: Option<Span>,
}

/// Fails only if a limit is reached.
pub fn expand<'a>(
    configuration: &'a Configuration,
    inputs: &Inputs,
) -> Result<Expansion<'a>, Failure> {
    Evaluator::new(configuration, inputs).expand()
}

/// The value of an expression that has no references.
pub fn constant(expr: &Expr) -> Result<Value, Error> {
    Evaluator::default().expression(expr, &Scope::default())
}

impl<'a> Evaluator<'a> {
    pub const ROOT: ModuleId = ModuleId(0);

    pub fn new(configuration: &'a Configuration, inputs: &Inputs) -> Self {
        Self {
            configuration: Some(configuration),
            inputs: inputs.clone(),
            modules: vec![ModuleInstance::root(&configuration.root)],
            ..Self::default()
        }
    }

    pub fn expand(&mut self) -> Result<Expansion<'a>, Failure> {
        let mut expansion = Expansion::default();
        if let Err(Error::Limit(cause) | Error::Invalid(cause)) =
            self.expand_module(Self::ROOT, &mut expansion)
        {
            let folder = self.module(Self::ROOT).node.module.folder.display().to_string();
            return Err(self.limit_reached.take().unwrap_or_else(|| Failure::of(&folder, cause)));
        }
        expansion.errors = self.errors.values().cloned().collect();
        expansion.errors.sort();
        expansion.errors.dedup();
        expansion.doubts = self.doubts.clone();
        Ok(expansion)
    }

    /// The module instance at a path, such as [`crate::base::address::Address::module`] gives.
    pub fn module_at(&mut self, path: &[Step]) -> Option<ModuleId> {
        path.iter().try_fold(Self::ROOT, |module, step| {
            let call = self.module(module).node.module.definition(&step.block)?;
            let repetition = self.repetition(module, call).ok()?;
            repetition.children.get(repetition.position(&step.key)?).copied()
        })
    }

    /// Evaluates any expression as if it stood in a block of that module instance.
    pub fn evaluate(
        &mut self,
        expr: &Expr,
        module: ModuleId,
        binding: &Binding,
    ) -> Result<Value, Error> {
        let scope = self.scope(module).with_binding(binding);
        self.apart(|this| this.expression(expr, &scope))
    }

    pub(super) fn module(&self, id: ModuleId) -> &ModuleInstance<'a> {
        &self.modules[id.0]
    }

    pub(super) fn module_mut(&mut self, id: ModuleId) -> &mut ModuleInstance<'a> {
        &mut self.modules[id.0]
    }

    pub(super) fn scope(&self, module: ModuleId) -> Scope {
        Scope::new(module, self.module(module).unknown_loops)
    }

    /// Does work that is no part of the expression in hand.
    pub(super) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let trail = std::mem::take(&mut self.trail);
        let result = work(self);
        self.trail = trail;
        result
    }

    pub(super) fn deeper<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth >= limits::DEEPEST_EVALUATION {
            return Err(limits::too_deep());
        }
        self.budget.spend(1)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Does work whose failure is recorded, and gives a symbol in place of what fails.
    pub(super) fn recovering<T>(
        &mut self,
        span: Span,
        scope: &Scope,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<Result<T, Value>, Error> {
        let outer = std::mem::take(&mut self.trail);
        let result = self.deeper(work);
        let span = std::mem::replace(&mut self.trail, outer).failed_at.unwrap_or(span);
        match result {
            Ok(done) => Ok(Ok(done)),
            Err(error) => self.record(error, span, scope).map(Err),
        }
    }

    fn record(&mut self, error: Error, span: Span, scope: &Scope) -> Result<Value, Error> {
        let module = &*self.module(scope.module.unwrap_or(Self::ROOT)).node.module;
        let file = module.file(span);
        let failure = |cause: &str| Some(file?.failure(span.range().start, cause.to_owned()));
        let Error::Invalid(cause) = &error else {
            if let (Error::Limit(cause), None) = (&error, &self.limit_reached) {
                self.limit_reached = failure(cause);
            }
            return Err(error);
        };
        let place = (std::ptr::from_ref(module), span);
        if scope.unknown_loops == 0 && !self.errors.contains_key(&place) {
            self.errors.extend(failure(cause).map(|failure| (place, failure)));
        }
        // It is named after the code, since its line may differ between revisions.
        Ok(Symbol::failed(self.code_at(span, scope)?, Origin::Other(cause.clone())).into())
    }

    /// Empty outside a module.
    pub(super) fn code_at(&mut self, span: Span, scope: &Scope) -> Result<&'a str, Error> {
        let file = scope.module.and_then(|module| self.module(module).node.module.file(span));
        let code = file.and_then(|file| file.text.get(span.range())).unwrap_or_default();
        self.budget.spend(code.len() / limits::BYTES_PER_ELEMENT)?;
        Ok(code)
    }

    /// The value of an argument, which is a symbol if it fails.
    pub(super) fn argument(&mut self, expr: &Expr, scope: &Scope) -> Result<Value, Error> {
        let result = self.recovering(expr.span, scope, |this| this.expression(expr, scope))?;
        Ok(result.unwrap_or_else(|symbol| symbol))
    }
}
