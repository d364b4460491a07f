//! What all functions of values share: counting and converting arguments, nulls, marks and symbols.

use super::Host;
use crate::lang::eval::convert::convert;
use crate::lang::eval::equality::is_unsettled_set;
use crate::lang::eval::{Data, Error, Number, Symbol, Type, Value};

pub struct Signature {
    pub name: &'static str,
    pub parameters: &'static [Accepts],
    /// For any further arguments.
    pub rest: Option<Accepts>,
    pub marks: Marks,
    /// The type of a result that is unknown.
    pub result: Accepts,
    pub run: fn(&[Value], &mut dyn Host) -> Outcome,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Accepts {
    /// Anything but null. The function sees symbols here.
    Open,
    /// As `Open`, and null too.
    Nullable,
    /// Anything but null. From here on, a symbol makes the result unknown.
    Any,
    Bool,
    Number,
    String,
    List,
    Set,
    Bools,
    Strings,
    StringsByName,
}

/// Which marks of the arguments make the whole result sensitive.
#[derive(Clone, Copy, PartialEq)]
pub enum Marks {
    /// All, however deep.
    Deep,
    /// Those on the arguments themselves. Elements keep their own.
    Outer,
    /// The function sees to it.
    Own,
}

pub type Outcome = Result<Value, Stop>;

pub enum Stop {
    /// The result depends on a symbol.
    Unknown,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub fn invalid<T>(cause: &str) -> Result<T, Stop> {
    Err(Error::invalid(cause).into())
}

/// For arguments that do not fit a function's pattern.
pub fn wrong_count<T>() -> Result<T, Stop> {
    invalid("the number of arguments is wrong")
}

impl Accepts {
    fn ty(self) -> Type {
        match self {
            Self::Open | Self::Nullable | Self::Any => Type::Dynamic,
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::String => Type::String,
            Self::List => Type::List(Type::Dynamic.into()),
            Self::Set => Type::Set(Type::Dynamic.into()),
            Self::Bools => Type::List(Type::Bool.into()),
            Self::Strings => Type::List(Type::String.into()),
            Self::StringsByName => Type::Map(Self::Strings.ty().into()),
        }
    }
}

impl Signature {
    pub fn call(&self, arguments: &[Value], host: &mut dyn Host) -> Result<Value, Error> {
        match self.outcome(arguments, host) {
            Ok(value) => Ok(value),
            Err(Stop::Unknown) => Ok(self.unknown(arguments)),
            Err(Stop::Failed(Error::Invalid(cause))) => {
                Err(Error::Invalid(format!("{}: {cause}", self.name)))
            }
            Err(Stop::Failed(limit)) => Err(limit),
        }
    }

    fn unknown(&self, arguments: &[Value]) -> Value {
        let ty = self.result.ty();
        if arguments.iter().all(Value::is_wholly_known) {
            return super::unevaluated(self.name, arguments, ty);
        }
        let mut result = Symbol::derived(self.name, arguments, ty);
        if let Data::Symbol(symbol) = &mut result.data {
            std::rc::Rc::make_mut(symbol).is_not_null = self.result != Accepts::Nullable;
        }
        result
    }

    fn outcome(&self, arguments: &[Value], host: &mut dyn Host) -> Outcome {
        if arguments.len() < self.parameters.len() {
            return wrong_count();
        }
        let (mut prepared, mut sensitive, mut is_unknown) = (Vec::new(), false, false);
        for (position, argument) in arguments.iter().enumerate() {
            let Some(parameter) = self.parameters.get(position).copied().or(self.rest) else {
                return wrong_count();
            };
            if argument.is_null() && parameter != Accepts::Nullable {
                return invalid("an argument must not be null");
            }
            let mut argument = convert(argument, &parameter.ty())?;
            is_unknown |= argument.as_symbol().is_some()
                && !matches!(parameter, Accepts::Open | Accepts::Nullable);
            if self.marks == Marks::Deep && argument.holds_a_secret() {
                (argument, sensitive) = (argument.unmarked(), true);
            } else if self.marks == Marks::Outer {
                sensitive |= std::mem::take(&mut argument.sensitive);
            }
            prepared.push(argument);
        }
        if is_unknown {
            return Err(Stop::Unknown);
        }
        Ok((self.run)(&prepared, host)?.marked(sensitive))
    }
}

/// Stops with "unknown" for a symbol, and with the complaint for anything else.
pub fn unfit<T>(value: &Value, complaint: &str) -> Result<T, Stop> {
    if value.as_symbol().is_some() { Err(Stop::Unknown) } else { invalid(complaint) }
}

pub fn number(value: &Value) -> Result<&Number, Stop> {
    value.as_number().map_or_else(|| unfit(value, "a number is required"), Ok)
}

pub fn whole(value: &Value) -> Result<i64, Stop> {
    number(value)?.to_i64().map_or_else(|| invalid("a whole number is required"), Ok)
}

pub fn size(value: &Value) -> Result<usize, Stop> {
    whole(value)?.try_into().or_else(|_| invalid("the number must not be negative"))
}

pub fn text(value: &Value) -> Result<&str, Stop> {
    value.as_str().map_or_else(|| unfit(value, "a string is required"), Ok)
}

/// Of a list or a tuple.
pub fn sequence(value: &Value) -> Result<&[Value], Stop> {
    match &value.data {
        Data::List(_, elements) | Data::Tuple(elements) => Ok(elements),
        _ => unfit(value, "a list or a tuple is required"),
    }
}

/// Of a list, a tuple, or a set whose size and order are certain.
pub fn elements(value: &Value) -> Result<&[Value], Stop> {
    if is_unsettled_set(value) {
        return Err(Stop::Unknown);
    }
    value.elements().map_or_else(|| unfit(value, "a list, a set or a tuple is required"), Ok)
}

pub fn known(value: &Value) -> Result<&Value, Stop> {
    if value.is_wholly_known() { Ok(value) } else { Err(Stop::Unknown) }
}

/// Dynamic for all but lists, sets and maps.
pub fn element_type(value: &Value) -> Type {
    match &value.data {
        Data::List(ty, _) | Data::Set(ty, _) | Data::Map(ty, _) => ty.clone(),
        Data::Symbol(symbol) => match &symbol.ty {
            Type::List(ty) | Type::Set(ty) | Type::Map(ty) => Type::clone(ty),
            _ => Type::Dynamic,
        },
        _ => Type::Dynamic,
    }
}

pub fn list(ty: Type, elements: impl IntoIterator<Item = Value>) -> Value {
    Data::List(ty, elements.into_iter().collect()).into()
}

/// A tuple if the source is a tuple or an object, and otherwise a list of the source's kind.
pub fn like(source: &Value, elements: impl IntoIterator<Item = Value>) -> Value {
    match source.data {
        Data::Tuple(_) | Data::Object(_) => Value::tuple(elements),
        _ => list(element_type(source), elements),
    }
}
