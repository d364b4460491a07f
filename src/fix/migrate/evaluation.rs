//! The old code, evaluated with the values at hand and with made-up ones.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::callers::{Callers, Site};
use super::code::{INDEX, ModuleCode, call, each_expression};
use super::group::{Member, chained};
use super::repetition::OldRepetition;
use super::text::index_of;
use crate::analysis::revisions::examples;
use crate::analysis::revisions::samples::{self, STYLES, Sampler};
use crate::base::address::{Address, Key};
use crate::base::failure::Failure;
use crate::lang::eval::{
    Binding, Data, Evaluator, Expansion, Inputs, ModuleId, Origin, Symbol, Type, Value,
};
use crate::lang::load::{self, Configuration, Definition, Kind};
use crate::lang::syntax::{Expr, ExprKind};

/// Of every made-up list.
const SAMPLE_LENGTH: usize = 2;

pub struct Evaluation<'a> {
    pub inputs: Inputs,
    pub expansion: Expansion<'a>,
    evaluator: Evaluator<'a>,
    /// For each definition, its entries in `expansion.blocks`.
    places: HashMap<*const Definition, Vec<usize>>,
}

pub struct Evaluations<'a> {
    pub at_hand: Evaluation<'a>,
    /// Every variable that a caller may set is a symbol.
    symbolic: Option<Evaluation<'a>>,
    pub samples: Vec<Evaluation<'a>>,
    /// Only for a module whose callers are out of sight.
    callers: Option<Callers<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct KeyTraits {
    /// It is a string already, so `each.key` can stand for it.
    pub is_text: bool,
    /// Some values, if only made-up ones, gave keys.
    pub has_known_keys: bool,
}

/// A block in one instance of its module, and what an expression gives for each of its instances.
pub struct Keyed {
    pub block: Address,
    /// The key is [`Key::Unknown`] if the instances are, and the value is missing if it fails.
    pub values: Vec<(Key, Option<Value>)>,
}

impl<'a> Evaluation<'a> {
    pub fn new(configuration: &'a Configuration, inputs: Inputs) -> Result<Self, Failure> {
        let mut evaluator = Evaluator::new(configuration, &inputs);
        let expansion = evaluator.expand()?;
        let mut places: HashMap<_, Vec<usize>> = HashMap::default();
        for (place, block) in expansion.blocks.iter().enumerate() {
            places.entry(std::ptr::from_ref(block.definition)).or_default().push(place);
        }
        Ok(Self { inputs, expansion, evaluator, places })
    }

    /// `source` is the block whose `count` or `each` the expression speaks of.
    pub fn evaluate(
        &mut self,
        block: &Definition,
        source: &'a Definition,
        expr: &Expr,
    ) -> Vec<Keyed> {
        let places = self.places.get(&std::ptr::from_ref(block)).into_iter().flatten();
        let addresses: Vec<Address> =
            places.map(|&place| self.expansion.blocks[place].address.clone()).collect();
        let of_block = |block: Address| {
            let module: ModuleId = self.evaluator.module_at(block.module())?;
            let repetition = self.evaluator.repetition(module, source).ok()?;
            let value = |(key, binding): &(Key, Binding)| {
                (key.clone(), self.evaluator.evaluate(expr, module, binding).ok())
            };
            Some(Keyed { block, values: repetition.instances.iter().map(value).collect() })
        };
        addresses.into_iter().filter_map(of_block).collect()
    }

    pub fn keys(&mut self, code: &ModuleCode<'a>, member: &Member<'a>, key: &Expr) -> Vec<Keyed> {
        self.evaluate(member.definition, source(code, member), key)
    }
}

fn source<'a>(code: &ModuleCode<'a>, member: &Member<'a>) -> &'a Definition {
    let parents = std::iter::successors(chained(code, &member.repetition), |parent| {
        code.named(parent.get("for_each")?).filter(|next| next.get("for_each").is_some())
    });
    parents.take(16).last().unwrap_or(member.definition)
}

impl<'a> Evaluations<'a> {
    pub fn new(
        configuration: &'a Configuration,
        inputs: &Inputs,
        is_published: bool,
    ) -> Result<Self, Failure> {
        let at_hand = Evaluation::new(configuration, inputs.clone())?;
        let free: Vec<&Definition> = (configuration.root.module.all(Kind::Variable))
            .filter(|variable| !inputs.variables.contains_key(variable.name()))
            .filter(|variable| !configuration.is_root || variable.get("default").is_none())
            .collect();
        let with = |values: Vec<(&str, Value)>| {
            let mut inputs = inputs.clone();
            inputs
                .variables
                .extend(values.into_iter().map(|(name, value)| (name.to_owned(), value)));
            Evaluation::new(configuration, inputs).ok()
        };
        // In a root, this shows what a block that is switched off would be keyed by.
        let is_off = at_hand.expansion.blocks.iter().any(|block| block.instances.is_empty());
        let unset =
            configuration.root.module.all(Kind::Variable).filter(|_| is_off || !free.is_empty());
        let symbols: Vec<_> = unset
            .map(|variable| (variable.name(), Symbol::variable(variable.name()).into()))
            .collect();
        let symbolic = Some(symbols).filter(|symbols| !symbols.is_empty()).and_then(with);

        let origins = symbolic
            .iter()
            .flat_map(|symbolic| &symbolic.expansion.blocks)
            .flat_map(|block| &block.unknown_keys)
            .flat_map(|symbol| &symbol.origins);
        let switches: HashSet<&str> = origins.filter_map(Origin::variable).collect();
        let lengths = length_variables(configuration);
        let sampler = Sampler::new([configuration; 2]).reading(positional_reads(configuration));
        let mut seen = BTreeSet::new();
        let choices = STYLES
            .into_iter()
            .filter(|style| !style.has_capitals && !free.is_empty())
            .flat_map(|style| [(style, false), (style, true)]);
        let sample = |(style, with_switches)| {
            let values = free.iter().filter_map(|variable| {
                let mut json = sampler.sample(variable, style)?;
                if !json.is_number()
                    && !json.is_boolean()
                    && lengths.contains(variable.address.as_str())
                {
                    json = SAMPLE_LENGTH.into();
                }
                let is_needed =
                    json.is_array() || json.is_object() || variable.get("default").is_none();
                (is_needed || (with_switches && switches.contains(variable.name())))
                    .then_some((variable.name(), json))
            });
            let values: Vec<_> = values.collect();
            seen.insert(format!("{values:?}")).then(|| {
                with(values.iter().map(|(name, json)| (*name, samples::value(json))).collect())
            })?
        };
        let samples = choices.filter_map(sample).collect();
        let callers = (is_published && !free.is_empty()).then(|| Callers {
            configuration,
            inputs: inputs.clone(),
            free,
            sampler,
            examples: examples::of(configuration, &[]),
        });
        Ok(Self { at_hand, symbolic, samples, callers })
    }

    pub fn has_unseen_callers(&self) -> bool {
        self.callers.is_some()
    }

    fn check_callers(
        &mut self,
        code: &ModuleCode<'a>,
        group: &[Member<'a>],
        key: &Expr,
    ) -> Result<(), String> {
        let (Some(callers), Some(symbolic)) = (&self.callers, &mut self.symbolic) else {
            return Ok(());
        };
        let keyed =
            Vec::from_iter(group.iter().flat_map(|member| symbolic.keys(code, member, key)));
        let keys = keyed
            .iter()
            .flat_map(|keyed| &keyed.values)
            .filter_map(|(_, key)| key.as_ref()?.as_symbol());
        let around: HashSet<Address> = keyed
            .iter()
            .flat_map(|keyed| Vec::from_iter(keyed.block.without_keys().prefixes()))
            .collect();
        let counts = (symbolic.expansion.blocks.iter())
            .filter(|block| around.contains(&block.address.without_keys()))
            .flat_map(|block| block.unknown_keys.iter().flat_map(|symbol| &symbol.origins));
        let origins = counts.chain(keys.flat_map(|symbol| &symbol.origins));
        let deciding = origins.filter_map(Origin::variable).map(str::to_owned).collect();

        let mut sites = Vec::new();
        for member in group {
            let addresses: BTreeSet<&Address> = (self.samples.iter().chain([&self.at_hand]))
                .flat_map(|sample| {
                    let places = sample.places.get(&std::ptr::from_ref(member.definition));
                    places
                        .into_iter()
                        .flatten()
                        .map(|&place| &sample.expansion.blocks[place].address)
                })
                .collect();
            let source = source(code, member);
            sites.extend(addresses.into_iter().map(|address| Site {
                address: address.clone(),
                member,
                source,
            }));
        }
        callers.check(&sites, key, &deciding)
    }

    /// Whether the values at hand give it two instances, so that a key is really put to the test.
    pub fn has_siblings(&self, group: &[Member<'a>]) -> bool {
        let Evaluation { places, expansion, .. } = &self.at_hand;
        let mut places = group
            .iter()
            .filter_map(|member| places.get(&std::ptr::from_ref(member.definition)))
            .flatten();
        places.any(|&place| expansion.blocks[place].instances.len() > 1)
    }

    /// The attributes of an element that hold a string or a number.
    pub fn attributes(&mut self, group: &[Member<'a>], element: &Expr) -> Vec<String> {
        let Some(Member { definition, .. }) = group.first() else { return Vec::new() };
        let of = |evaluation: &mut Evaluation<'a>| {
            let mut values = evaluation
                .evaluate(definition, definition, element)
                .into_iter()
                .flat_map(|keyed| keyed.values);
            let Type::Object(fields) = values.next()?.1?.ty() else { return None };
            Some(
                fields
                    .iter()
                    .filter(|(_, ty)| matches!(ty, Type::String | Type::Number))
                    .map(|(name, _)| name.to_string())
                    .collect(),
            )
        };
        [&mut self.at_hand].into_iter().chain(&mut self.symbolic).find_map(of).unwrap_or_default()
    }

    /// The error completes the sentence "the key ...".
    pub fn assess(
        &mut self,
        code: &ModuleCode<'a>,
        group: &[Member<'a>],
        key: &Expr,
    ) -> Result<KeyTraits, String> {
        let all = |evaluation: &mut Evaluation<'a>| -> Vec<Keyed> {
            group.iter().flat_map(|member| evaluation.keys(code, member, key)).collect()
        };
        let values = |blocks: &[Keyed]| -> Vec<Value> {
            blocks
                .iter()
                .flat_map(|keyed| &keyed.values)
                .filter_map(|(_, value)| value.clone())
                .collect()
        };
        let at_hand = all(&mut self.at_hand);
        at_hand.iter().try_for_each(check_known)?;
        let real: Vec<Value> =
            values(&at_hand).into_iter().filter(Value::is_wholly_known).collect();

        let mut has_known_keys = !real.is_empty();
        let mut sampled_types = Vec::new();
        for sample in &mut self.samples {
            let sampled = values(&all(sample));
            sampled.iter().try_for_each(|value| check_origin(value, false))?;
            has_known_keys |= sampled.iter().any(|value| text(value).is_some());
            sampled_types.extend(sampled.iter().map(Value::ty));
        }
        let general: Vec<Keyed> = at_hand
            .into_iter()
            .chain(self.symbolic.as_mut().map(all).unwrap_or_default())
            .collect();
        if !has_known_keys
            && general.iter().flat_map(|keyed| &keyed.values).any(|(_, value)| value.is_none())
        {
            return Err("cannot be worked out for every instance".to_owned());
        }
        let general = values(&general);
        general.iter().filter(|_| real.is_empty()).try_for_each(|value| {
            check_origin(value, has_known_keys).and_then(|()| check_type(value))
        })?;
        let typed = if real.is_empty() { &general } else { &real };
        let is_text = !typed.is_empty() && typed.iter().all(|value| value.ty() == Type::String);
        // Some sample makes an object of each element whose type is open, but never a number of an attribute.
        let is_an_element = call(key, "element").is_some()
            || matches!(&key.kind, ExprKind::Access(access) if access.steps.last().and_then(index_of).is_some_and(|index| index.as_str().is_none()));
        let is_declared_text = real.is_empty()
            && has_known_keys
            && is_an_element
            && sampled_types.iter().all(|ty| *ty == Type::String);
        self.check_callers(code, group, key)?;
        Ok(KeyTraits { has_known_keys, is_text: is_text || is_declared_text })
    }
}

/// What `for_each` makes of a value.
pub fn text(value: &Value) -> Option<String> {
    match &value.data {
        Data::String(text) => Some(text.to_string()),
        Data::Number(number) => Some(number.to_string()),
        Data::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

fn check_known(Keyed { block, values }: &Keyed) -> Result<(), String> {
    let old: HashSet<&Key> = values.iter().map(|(key, _)| key).collect();
    let mut seen = HashSet::default();
    for (key, value) in values.iter().filter(|(key, _)| *key != Key::Unknown) {
        let instance = block.with_key(key.clone());
        let value = value
            .as_ref()
            .filter(|value| !value.is_null())
            .ok_or(format!("has no value for {instance}"))?;
        check_origin(value, false).and_then(|()| check_type(value))?;
        let Some(new) = text(value).map(|text| Key::Name(text.into())) else { continue };
        if new != *key && old.contains(&new) {
            return Err(format!(
                "of {instance} is another instance's old key, and Terraform refuses such a move"
            ));
        }
        if !seen.insert(new) {
            return Err(format!("is not unique: {instance} repeats an earlier one"));
        }
    }
    Ok(())
}

/// `has_known_keys` says that made-up values gave known keys, so a symbol's origins overstate the case.
fn check_origin(value: &Value, has_known_keys: bool) -> Result<(), String> {
    let origins = || {
        value.as_symbol().into_iter().filter(|_| !has_known_keys).flat_map(|symbol| &symbol.origins)
    };
    let fault = if value.sensitive {
        "is sensitive"
    } else if origins().any(|origin| matches!(origin, Origin::Computed | Origin::Unstable(_))) {
        "is unknown on a first apply"
    } else if origins().any(|origin| matches!(origin, Origin::Opaque(_))) {
        "comes from a module that is not on disk, so it may be unknown on a first apply (run init)"
    } else {
        return Ok(());
    };
    Err(fault.to_owned())
}

fn check_type(value: &Value) -> Result<(), String> {
    let is_scalar = matches!(value.ty(), Type::String | Type::Number | Type::Bool | Type::Dynamic);
    is_scalar.then_some(()).ok_or_else(|| "is not a string or a number".to_owned())
}

/// The look-ups that go through `count.index`, such as `var.rules[count.index].port`.
fn positional_reads(configuration: &Configuration) -> Vec<&Expr> {
    let mut reads = Vec::new();
    for definition in &configuration.root.module.definitions {
        each_expression(&definition.body, &mut |argument| {
            argument.walk(&mut |expr| {
                let is_a_read = matches!(expr.kind, ExprKind::Access(_) | ExprKind::Call(_));
                if is_a_read && matches!(&load::references_in(expr)[..], [first, second] if first.address == INDEX || second.address == INDEX) {
                    reads.push(expr);
                }
            });
        });
    }
    reads
}

/// Old code takes a list's length as a variable of its own, often typed as a string.
fn length_variables(configuration: &Configuration) -> HashSet<&str> {
    let code = ModuleCode::new(&configuration.root.module);
    let repetitions = code
        .module
        .definitions
        .iter()
        .filter_map(|definition| OldRepetition::of(&code, definition));
    let variables = repetitions.filter_map(|repetition| length_variable(&code, &repetition));
    variables.map(|variable| variable.address.as_str()).collect()
}

pub fn length_variable<'a>(
    code: &ModuleCode<'a>,
    repetition: &OldRepetition<'a>,
) -> Option<&'a Definition> {
    let OldRepetition::Counted(length) = repetition else { return None };
    code.named(length.number).filter(|named| named.kind == Kind::Variable)
}
