//! Function calls, and `try`, `can` and `convert`, which take expressions and not values.

use std::io;
use std::path::Path;

use super::expression::entries;
use super::functions::{self, Host};
use super::limits::{BYTES_PER_ELEMENT, LARGEST_VALUE, check_size, too_large};
use super::scope::Scope;
use super::{Constraint, Data, Error, Evaluator, Fields, Number, Origin, Symbol, Type, Value};
use crate::lang::load::{Entry, Files};
use crate::lang::syntax::{self, Call, Expr};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, scope: &Scope) -> Result<Value, Error> {
        let name = call.name.text.strip_prefix("core::").unwrap_or(&call.name.text);
        match (name, &*call.arguments) {
            ("try", all) if !call.expands_last => return self.first_success(all, scope),
            ("can", [only]) if !call.expands_last => return self.succeeds(only, scope),
            ("convert", [value, ty]) if !call.expands_last => {
                return self.converted(value, ty, scope);
            }
            _ if !name.starts_with("provider::") && !functions::exists(name) => {
                return self.unknown_call(name, call, scope);
            }
            _ => {}
        }
        let mut arguments = self.expressions(&call.arguments, scope)?;
        if let Some(last) = arguments.pop_if(|_| call.expands_last) {
            if last.fields().is_some() {
                return Err(Error::invalid("`...` needs a list, a set or a tuple"));
            }
            let Some(entries) = entries(&last)? else {
                self.trail.may_fail = true;
                arguments.push(last);
                return self.derived(&format!("{name}..."), &arguments, Type::Dynamic);
            };
            self.budget.spend(entries.len())?;
            arguments.extend(entries.into_iter().map(|[_, value]| value.marked(last.sensitive)));
        }
        self.apply(name, &arguments)
    }

    fn converted(&mut self, value: &Expr, ty: &Expr, scope: &Scope) -> Result<Value, Error> {
        let value = self.expression(value, scope)?;
        let measure = self.budget.read(&value)?;
        let converted = Constraint::parse(ty)?.apply(&value)?;
        self.trail.may_fail |= !measure.is_known;
        self.budget.admit(converted.marked(measure.holds_a_secret))
    }

    /// A later Terraform may have the function, and take arguments that are no values, as `convert`
    /// takes a type. So one that fails here does not make the call fail.
    fn unknown_call(&mut self, name: &str, call: &Call, scope: &Scope) -> Result<Value, Error> {
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            let attempt = self.attempt(|this| this.expression(argument, scope))?;
            arguments.push(match attempt.result {
                Ok(value) => value,
                Err(_) => Symbol::unread(self.code_at(argument.span, scope)?).into(),
            });
        }
        if let Some(result) = self.extension.and_then(|extension| extension.call(name, &arguments))
        {
            return result;
        }
        self.trail.may_fail = true;
        self.apply(
            &if call.expands_last { format!("{name}...") } else { name.to_owned() },
            &arguments,
        )
    }

    pub(super) fn apply(&mut self, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        if name.starts_with("provider::") {
            if let Some(result) = functions::guard::call(name, arguments) {
                for argument in arguments {
                    self.budget.read(argument)?;
                }
                return self.budget.admit(result?);
            }
            self.trail.may_fail = true;
            let origin = Origin::Other(format!("only its provider can evaluate {name}"));
            return Ok(self.derived(name, arguments, Type::Dynamic)?.with_origin(origin));
        }
        if let Some(picked) = self.picked(name, arguments) {
            return Ok(picked);
        }
        for argument in arguments {
            self.budget.read(argument)?;
        }
        // Inside `try`, Terraform's own cap on a range gives an error that is caught.
        if name == "range" && !self.trail.is_attempt && is_huge_range(arguments) == Some(true) {
            return Err(too_large());
        }
        let result = functions::call(name, arguments, self)?;
        let result = self.doubts.follow_call(name, arguments, result);
        self.trail.may_fail |=
            arguments.iter().chain([&result]).any(|value| value.as_symbol().is_some());
        self.budget.admit(result)
    }

    /// Takes one element without a walk through the others, as each instance of a block may do.
    fn picked(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let (collection, key, element) = match (name, arguments) {
            ("element", [list, index]) => {
                let (Data::List(_, all) | Data::Tuple(all)) = &list.data else { return None };
                let position = usize::try_from(index.as_number()?.to_i64()?).ok()?;
                (list, index, all.get(position.checked_rem(all.len())?)?)
            }
            ("lookup", [map, key, default @ ..]) => {
                let is_suitable = match (&map.data, default) {
                    (_, []) | (Data::Object(_), [_]) => true,
                    (Data::Map(ty, _), [default]) => default.is_null() || default.ty() == *ty,
                    _ => false,
                };
                (map, key, map.fields().filter(|_| is_suitable)?.get(key.as_str()?)?)
            }
            _ => return None,
        };
        Some(element.clone().marked(collection.sensitive || key.sensitive))
    }

    fn first_success(&mut self, choices: &[Expr], scope: &Scope) -> Result<Value, Error> {
        let mut candidates = Vec::new();
        for choice in choices {
            let attempt = self.attempt(|this| this.expression(choice, scope))?;
            let Ok(value) = attempt.result else { continue };
            if !attempt.may_fail && candidates.is_empty() {
                return Ok(value);
            }
            candidates.push(value);
            if !attempt.may_fail {
                return self.derived("try", &candidates, Type::Dynamic);
            }
        }
        self.trail.may_fail |= !candidates.is_empty();
        match &*candidates {
            [] => Err(Error::invalid("every expression of this `try` fails")),
            [only] => Ok(only.clone()),
            several => self.derived("try", several, Type::Dynamic),
        }
    }

    fn succeeds(&mut self, expr: &Expr, scope: &Scope) -> Result<Value, Error> {
        let attempt = self.attempt(|this| this.expression(expr, scope))?;
        match attempt.result {
            Ok(value) if attempt.may_fail => {
                Ok(self.derived("can", &[value], Type::Bool)?.never_null())
            }
            result => Ok(result.is_ok().into()),
        }
    }
}

fn is_huge_range(arguments: &[Value]) -> Option<bool> {
    let length = match &*arguments.iter().map(Value::as_number).collect::<Option<Vec<_>>>()? {
        [end] => Number::clone(end),
        [start, end] => end.subtract(start).ok()?,
        [start, end, step] => end.subtract(start).ok()?.divide(step).ok()?,
        _ => return None,
    };
    let largest = Number::from(LARGEST_VALUE);
    Some(length > largest || length.negate() > largest)
}

impl Host for Evaluator<'_> {
    fn spend(&mut self, size: usize) -> Result<(), Error> {
        check_size(size)?;
        self.budget.spend(size)
    }

    fn files(&self) -> &dyn Files {
        self.configuration.map_or(&NoFiles, |configuration| &*configuration.files)
    }

    fn root_folder(&self) -> &Path {
        self.configuration.map_or(Path::new("."), |configuration| &configuration.root.module.folder)
    }

    fn render(&mut self, template: &str, variables: &Fields) -> Result<Value, Error> {
        self.budget.spend(variables.len() + template.len() / BYTES_PER_ELEMENT)?;
        let template = syntax::parse_template(template)
            .map_err(|_| Error::invalid("the template has a syntax error"))?;
        let mut scope = Scope::default();
        for (name, value) in variables {
            scope = scope.with(name, value.clone());
        }
        let (result, may_fail) =
            self.apart(|this| (this.expression(&template, &scope), this.trail.may_fail));
        self.trail.may_fail |= may_fail;
        result
    }
}

struct NoFiles;

impl Files for NoFiles {
    fn list(&self, _: &Path) -> io::Result<Vec<Entry>> {
        Err(io::ErrorKind::PermissionDenied.into())
    }

    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::PermissionDenied.into())
    }
}
