//! Strings with interpolations and directives.

use super::limits::{BYTES_PER_ELEMENT, check_size};
use super::loops::{bind, entries};
use super::scope::Scope;
use super::{Error, Evaluator, Symbol, Type, Value};
use crate::lang::syntax::{ForDirective, IfDirective, TemplatePart};

impl Evaluator<'_> {
    pub(super) fn template(
        &mut self,
        parts: &[TemplatePart],
        scope: &Scope,
    ) -> Result<Value, Error> {
        match parts {
            [TemplatePart::Interpolation(only)] => self.expression(only, scope),
            _ => self.text(parts, scope),
        }
    }

    fn text(&mut self, parts: &[TemplatePart], scope: &Scope) -> Result<Value, Error> {
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            pieces.push(match part {
                TemplatePart::Text(text) => Value::string(text),
                TemplatePart::Interpolation(expr) => {
                    let value = self.expression(expr, scope)?;
                    self.required(&value, &Type::String, "a value in a template")?
                }
                TemplatePart::If(choice) => self.deeper(|this| this.if_directive(choice, scope))?,
                TemplatePart::For(each) => self.deeper(|this| this.for_directive(each, scope))?,
            });
        }
        self.joined(&pieces)
    }

    fn joined(&mut self, pieces: &[Value]) -> Result<Value, Error> {
        let bytes: usize = pieces.iter().filter_map(Value::as_str).map(str::len).sum();
        check_size(bytes / BYTES_PER_ELEMENT)?;
        self.budget.spend(1 + bytes / BYTES_PER_ELEMENT)?;
        let text = match pieces.iter().map(Value::as_str).collect::<Option<String>>() {
            Some(text) => Value::string(&text).marked(pieces.iter().any(|piece| piece.sensitive)),
            None => Symbol::template(pieces),
        };
        Ok(self.doubts.follow(pieces, text))
    }

    fn if_directive(&mut self, choice: &IfDirective, scope: &Scope) -> Result<Value, Error> {
        let condition = self.condition(&choice.condition, scope)?;
        let Some(holds) = condition.as_bool() else {
            let then = self.attempt(|this| this.text(&choice.then, scope))?;
            let otherwise = self.attempt(|this| this.text(&choice.otherwise, scope))?;
            return self.either(condition, [then, otherwise]);
        };
        let taken = if holds { &choice.then } else { &choice.otherwise };
        Ok(self.text(taken, scope)?.marked(condition.sensitive))
    }

    fn for_directive(&mut self, each: &ForDirective, scope: &Scope) -> Result<Value, Error> {
        let collection = self.expression(&each.collection, scope)?;
        let names = (&each.key_name, &each.value_name);
        let Some(entries) = entries(&collection)? else {
            let entry = self.any_entry(&collection, scope)?;
            let scope = bind(&scope.in_unknown_loop(), names, entry);
            let body = self.speculate(|this| this.text(&each.body, &scope))?;
            return self.derived("for_text", &[collection, body], Type::String);
        };
        let mut pieces = Vec::with_capacity(entries.len());
        for entry in entries {
            pieces.push(self.text(&each.body, &bind(scope, names, entry))?);
        }
        Ok(self.joined(&pieces)?.marked(collection.sensitive))
    }
}
