//! Quoted strings, heredocs and template files: their interpolations and directives.

use super::cursor::{Cursor, Newlines, leading_word};
use super::template_text::{self, Form};
use super::{Expr, ExprKind, ForDirective, IfDirective, Result, SyntaxError, TemplatePart};

struct Template<'a> {
    form: Form<'a>,
    start: usize,
    /// Nothing of the template has been read.
    is_at_start: bool,
    /// The last sequence ended in `~}`.
    strips_next: bool,
    /// The least indentation of any line so far, for `<<-`.
    indentation: Option<usize>,
}

/// What ends a run of parts.
#[derive(Clone, Copy, PartialEq)]
enum Closer {
    End,
    Else,
    EndIf,
    EndFor,
}

enum Directive {
    Whole(TemplatePart),
    Closer(Closer),
}

struct Run {
    parts: Box<[TemplatePart]>,
    closer: Closer,
    closer_offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn quoted_template(&mut self) -> Result<Expr> {
        let start = self.offset;
        self.advance(1);
        self.template(start, Form::Quoted, false)
    }

    pub fn bare_template(&mut self) -> Result<Expr> {
        self.template(self.offset, Form::Bare, false)
    }

    pub fn heredoc(&mut self) -> Result<Expr> {
        let start = self.offset;
        let is_indented = self.rest().starts_with("<<-");
        self.advance("<<".len() + usize::from(is_indented));
        let delimiter = self.take(leading_word(self.rest()).len());
        match self.bytes() {
            [b'\n', ..] if !delimiter.is_empty() => self.advance(1),
            [b'\r', b'\n', ..] if !delimiter.is_empty() => self.advance(2),
            _ => {
                let cause = "syntax error: expected a word and then a new line after `<<`";
                return Err(SyntaxError::new(self.offset, cause));
            }
        }
        self.template(start, Form::Heredoc(delimiter), is_indented)
    }

    fn template(&mut self, start: usize, form: Form<'a>, is_indented: bool) -> Result<Expr> {
        let indentation = is_indented.then_some(usize::MAX);
        let mut template =
            Template { form, start, is_at_start: true, strips_next: false, indentation };
        let mut parts = self.run(&mut template)?.closed_by(Closer::End)?;
        if let Some(width @ 1..) = template.indentation {
            template_text::unindent(&mut parts, width, true);
        }
        let kind = match &mut *parts {
            [] => ExprKind::String("".into()),
            [TemplatePart::Text(text)] => ExprKind::String(std::mem::take(text)),
            _ => ExprKind::Template(parts),
        };
        self.finish(start, kind)
    }

    fn run(&mut self, template: &mut Template<'a>) -> Result<Run> {
        let mut parts = Vec::with_capacity(1);
        loop {
            let is_last = self.text_part(template, &mut parts)?;
            let closer_offset = self.offset;
            let closer = if is_last {
                Closer::End
            } else if self.bytes().starts_with(b"$") {
                let value = self.nested(Newlines::Ignored, |cursor| cursor.interpolation(template));
                parts.push(TemplatePart::Interpolation(value?));
                continue;
            } else {
                match self.nested(Newlines::Ignored, |cursor| cursor.directive(template))? {
                    Directive::Closer(closer) => closer,
                    Directive::Whole(part) => {
                        parts.push(part);
                        continue;
                    }
                }
            };
            return Ok(Run { parts: parts.into(), closer, closer_offset });
        }
    }

    /// Reads up to the next sequence, and says whether the template ended instead.
    fn text_part(
        &mut self,
        template: &mut Template,
        parts: &mut Vec<TemplatePart>,
    ) -> Result<bool> {
        let is_first = std::mem::take(&mut template.is_at_start);
        let (mut text, is_last) = self.literal_text(template.form, template.start, is_first)?;
        // Text that is stripped to nothing still makes `" ${~x}"` a string.
        let is_written = !text.is_empty();
        let strips_end = !is_last && matches!(self.bytes(), [_, _, b'~', ..]);
        if template.strips_next || strips_end {
            text =
                template_text::strip(&text, template.form, template.strips_next, strips_end).into();
        }
        if let Some(least) = &mut template.indentation {
            *least = template_text::indentation(&text, is_first, is_last).min(*least);
        }
        if is_written {
            self.usage.add_items(usize::from(!is_last), self.offset)?;
            parts.push(TemplatePart::Text(text));
        }
        Ok(is_last)
    }

    fn open_sequence(&mut self) {
        self.advance(if matches!(self.bytes(), [_, _, b'~', ..]) { 3 } else { 2 });
    }

    fn close_sequence(&mut self, template: &mut Template) -> Result<()> {
        template.strips_next = self.eat("~}");
        if template.strips_next { Ok(()) } else { self.require("}", "`}`") }
    }

    fn interpolation(&mut self, template: &mut Template) -> Result<Expr> {
        self.open_sequence();
        let value = self.expression()?;
        self.close_sequence(template)?;
        Ok(value)
    }

    fn directive(&mut self, template: &mut Template<'a>) -> Result<Directive> {
        self.open_sequence();
        if self.eat_keyword("if") {
            return self.if_directive(template).map(Directive::Whole);
        }
        if self.eat_keyword("for") {
            return self.for_directive(template).map(Directive::Whole);
        }
        let closers =
            [("else", Closer::Else), ("endif", Closer::EndIf), ("endfor", Closer::EndFor)];
        let Some((_, closer)) = closers.into_iter().find(|(word, _)| self.eat_keyword(word)) else {
            return Err(self.expected("`if`, `else`, `endif`, `for` or `endfor` after `%{`"));
        };
        self.close_sequence(template)?;
        Ok(Directive::Closer(closer))
    }

    fn if_directive(&mut self, template: &mut Template<'a>) -> Result<TemplatePart> {
        let condition = self.expression()?;
        self.close_sequence(template)?;
        let first = self.run(template)?;
        let (then, otherwise) = if first.closer == Closer::Else {
            (first.parts, self.run(template)?.closed_by(Closer::EndIf)?)
        } else {
            (first.closed_by(Closer::EndIf)?, Box::default())
        };
        Ok(TemplatePart::If(Box::new(IfDirective { condition, then, otherwise })))
    }

    fn for_directive(&mut self, template: &mut Template<'a>) -> Result<TemplatePart> {
        let (key_name, value_name, collection) = self.for_clause()?;
        self.close_sequence(template)?;
        let body = self.run(template)?.closed_by(Closer::EndFor)?;
        Ok(TemplatePart::For(Box::new(ForDirective { key_name, value_name, collection, body })))
    }
}

impl Run {
    fn closed_by(self, wanted: Closer) -> Result<Box<[TemplatePart]>> {
        if self.closer == wanted {
            return Ok(self.parts);
        }
        let (wanted, found) = (wanted.describe(), self.closer.describe());
        let cause = format!("syntax error: expected {wanted}, but found {found}");
        Err(SyntaxError::new(self.closer_offset, cause))
    }
}

impl Closer {
    fn describe(self) -> &'static str {
        match self {
            Self::End => "the end of the string",
            Self::Else => "`%{ else }`",
            Self::EndIf => "`%{ endif }`",
            Self::EndFor => "`%{ endfor }`",
        }
    }
}
