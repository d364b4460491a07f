//! The arguments and stored state of `guard_instances`, checked and turned into plain data.

use std::collections::BTreeMap;

use super::settings::{Mode, known_strings, whole_number};
use crate::analysis::remembered::by_id::{Instance, Known, Remembered};
use crate::analysis::remembered::{Memory, Planned};
use crate::base::address::{Address, Key};
use crate::base::words::{listed, quoted};
use crate::plugin::{Diagnostic, Object, Type, Value};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Values by instance key; `None` is a null element.
type Column = BTreeMap<Key, Option<Known<String>>>;

pub fn validate(config: &Object) -> Result<()> {
    address(config)?;
    Mode::read(config)?;
    max_destroy(config)?;
    instances(config).map(drop)
}

pub fn planned(config: &Object) -> Result<Planned> {
    let needed_now = |name| {
        Diagnostic::invalid(
            name,
            format!("{name} must be known at plan time. Write it as a literal."),
        )
    };
    if config.get("keyed").is_unknown() {
        return Err(needed_now("keyed"));
    }
    Ok(Planned {
        address: address(config)?.ok_or_else(|| needed_now("address"))?,
        instances: instances(config)?,
        allow_destroy: known_strings(config.get("allow_destroy")),
        max_destroy: max_destroy(config)?,
    })
}

pub fn memory(state: &Object) -> Result<Memory> {
    let remembered = |instance: Instance| {
        let name = instance.known_name().map(str::to_owned);
        Some(Remembered { id: instance.id.get()?.clone(), key: instance.key, name })
    };
    let read = || {
        let Known::Is(instances) = instances(state).ok()? else { return None };
        let objects = instances.into_iter().map(remembered).collect::<Option<_>>()?;
        Some(Memory { address: address(state).ok()??, objects })
    };
    read().ok_or_else(|| {
        Diagnostic::error(
            "The stored state of this guard is damaged",
            "Its address, ids or names are not as guard wrote them, so nothing can be verified. \
             Restore the state from a backup, or make the guard start afresh with `state rm`.",
        )
    })
}

fn address(config: &Object) -> Result<Option<Address>> {
    let Some(text) = config.get("address").as_str() else { return Ok(None) };
    let advice = match text.parse::<Address>() {
        Ok(address) if address.is_data_source() => {
            "A data source holds no object to protect.".to_owned()
        }
        Ok(address) if *address.key() == Key::None => return Ok(Some(address)),
        Ok(address) => format!(
            "One guard covers all instances, so write {}.",
            quoted(&address.with_key(Key::None).to_string())
        ),
        Err(_) => "Write it in quotes, as \"aws_s3_bucket.audit\" or \"module.store\".".to_owned(),
    };
    Err(Diagnostic::invalid(
        "address",
        format!("This is not the address of a resource or module block. {advice}"),
    ))
}

fn max_destroy(config: &Object) -> Result<usize> {
    let max = whole_number(config, "max_destroy")?.unwrap_or(0);
    if max > 0 && config.get("names").is_null() && !config.get("ids").is_null() {
        return Err(Diagnostic::invalid(
            "max_destroy",
            "max_destroy needs names, or it would let an index shift through. Set names too.",
        ));
    }
    Ok(max)
}

fn instances(config: &Object) -> Result<Known<Vec<Instance>>> {
    let keyed = !matches!(config.get("keyed"), Value::Null(_) | Value::Bool(false));
    let ids = column("ids", config.get("ids"), keyed)?;
    let names = column("names", config.get("names"), keyed)?;
    let Known::Is(ids) = ids else { return Ok(Known::AtApply) };
    let named = !config.get("names").is_null();
    if let Known::Is(names) = &names
        && named
        && !config.get("ids").is_null()
        && !config.get("keyed").is_unknown()
    {
        same_keys(&ids, names)?;
    }
    let instance = |(key, id): (Key, Option<Known<String>>)| {
        let name = match &names {
            Known::Is(names) => names.get(&key).cloned().flatten(),
            Known::AtApply => Some(Known::AtApply),
        };
        Some(Instance { id: id?, key, name })
    };
    Ok(Known::Is(ids.into_iter().filter_map(instance).collect()))
}

fn same_keys(ids: &Column, names: &Column) -> Result<()> {
    let only_in = |label: &str, here: &Column, there: &Column| {
        let extra = here.iter().filter(|(key, value)| value.is_some() && !there.contains_key(key));
        let show = |key: &Key| {
            if *key == Key::None { "a single value".to_owned() } else { key.to_string() }
        };
        let extra = listed(extra.map(|(key, _)| show(key)));
        if extra.is_empty() { extra } else { format!(" Only {label} has {extra}.") }
    };
    let difference = only_in("ids", ids, names) + &only_in("names", names, ids);
    if difference.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::invalid(
        "names",
        format!(
            "ids and names must have the same keys.{difference} Build both with the same for expression."
        ),
    ))
}

fn column(name: &'static str, value: &Value, keyed: bool) -> Result<Known<Column>> {
    let wrong = |found: &str| {
        let attribute = if name == "ids" { "id" } else { "name" };
        Diagnostic::invalid(
            name,
            format!(
                "{name} must be a string, or a list or map of strings, but {found}. For a single \
                 instance write TYPE.NAME.{attribute}, and for count or for_each:\n\n  \
                 {name} = {{ for k, v in TYPE.NAME : k => v.{attribute} }}"
            ),
        )
    };
    check_type(&value.ty(), keyed).map_err(|found| wrong(&found))?;
    let cell = |value: &Value| match value {
        Value::Unknown(_) => Some(Known::AtApply),
        other => other.to_text().map(Known::Is),
    };
    Ok(Known::Is(if let Some(elements) = value.elements() {
        elements.iter().enumerate().map(|(at, element)| (Key::Index(at), cell(element))).collect()
    } else if let Some(entries) = value.entries() {
        let counted = !keyed && (0..entries.len()).all(|at| entries.contains_key(&at.to_string()));
        let key = |text: &str| match text.parse() {
            Ok(index) if counted => Key::Index(index),
            _ => Key::Name(text.into()),
        };
        entries.iter().map(|(text, entry)| (key(text), cell(entry))).collect()
    } else if matches!(value, Value::Unknown(ty) if !matches!(ty, Type::String | Type::Number)) {
        return Ok(Known::AtApply);
    } else {
        [(Key::None, cell(value))].into()
    }))
}

/// Goes by the type alone, which `validate` often has before any value.
fn check_type(ty: &Type, keyed: bool) -> std::result::Result<(), String> {
    const WHOLE_RESOURCE: &str = "it is a whole resource, whose secrets would be copied into state";
    let element = |ty: &Type| match ty {
        Type::String | Type::Number | Type::Dynamic => Ok(()),
        Type::Object(_) => Err(
            "it holds objects, such as whole resources, whose secrets would be copied into state"
                .to_owned(),
        ),
        other => Err(format!("an element is {}", other.noun())),
    };
    match ty {
        Type::String | Type::Number | Type::Dynamic => Ok(()),
        Type::Bool => Err("it is a bool".to_owned()),
        Type::Set(_) => Err("it is a set, which has neither order nor keys".to_owned()),
        Type::List(inner) | Type::Map(inner) => element(inner),
        Type::Tuple(types) => types.iter().try_for_each(element),
        Type::Object(types) if !keyed && is_resource(types) => {
            Err(format!("{WHOLE_RESOURCE} (if \"id\" really is a for_each key, set keyed = true)"))
        }
        Type::Object(types) => types.values().try_for_each(element),
    }
}

/// A `for_each` may have the key "id" too, but then its values are all of one kind.
fn is_resource(attributes: &BTreeMap<String, Type>) -> bool {
    let Some(id) = attributes.get("id") else { return false };
    let common = ["arn", "self_link", "triggers_replace"]
        .iter()
        .any(|attribute| attributes.contains_key(*attribute));
    common || attributes.values().any(|ty| ty != id && ![ty, id].contains(&&Type::Dynamic))
}
