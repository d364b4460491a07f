//! Follows remembered objects into a plan by their ids and names, in linear time.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::base::address::Key;

#[derive(Clone, Debug, PartialEq)]
pub enum Known<T> {
    Is(T),
    AtApply,
}

impl<T> Known<T> {
    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Is(value) => Some(value),
            Self::AtApply => None,
        }
    }
}

/// An object as of the last apply.
#[derive(Clone, Debug)]
pub struct Remembered {
    pub key: Key,
    pub id: String,
    pub name: Option<String>,
}

/// An instance that the plan declares.
#[derive(Clone, Debug)]
pub struct Instance {
    pub key: Key,
    pub id: Known<String>,
    pub name: Option<Known<String>>,
}

impl Instance {
    pub fn known_name(&self) -> Option<&str> {
        self.name.as_ref()?.get().map(String::as_str)
    }

    fn known_id(&self) -> Option<&str> {
        self.id.get().map(String::as_str)
    }
}

/// Numbers are positions in the list of instances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trace {
    /// The instance that has the object's id. Without one, the object is lost.
    pub id_at: Option<usize>,
    pub name: Whereabouts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    /// With the id or, where that is lost, still at the same address.
    Stays,
    At(usize),
    /// At this instance or at another with the same name.
    Among(usize),
    Nowhere,
}

/// `same_block` is false when the block's address has changed.
pub fn trace(objects: &[Remembered], instances: &[Instance], same_block: bool) -> Vec<Trace> {
    // With duplicates, the most telling pairs go first.
    let mut ids = Pairing::new(objects, instances);
    if same_block {
        ids.pair(
            |object| Some((&*object.id, &object.key)),
            |instance| Some((instance.known_id()?, &instance.key)),
        );
    }
    ids.pair(
        |object| Some((&*object.id, object.name.as_deref()?)),
        |instance| instance.known_id().zip(instance.known_name()),
    );
    ids.pair(
        |object| Some((&*object.id, &object.key)),
        |instance| Some((instance.known_id()?, &instance.key)),
    );
    ids.pair(|object| Some(&*object.id), Instance::known_id);

    let mut names = Pairing::new(objects, instances);
    for (object, &at) in ids.partner.iter().enumerate() {
        let name = objects[object].name.as_deref();
        if let Some(at) = at.filter(|&at| name.is_some() && instances[at].known_name() == name) {
            names.join(object, at);
        }
    }
    names.pair(
        |object| Some((object.name.as_deref()?, &object.key)),
        |instance| Some((instance.known_name()?, &instance.key)),
    );

    let unclaimed = names.free_instances(Instance::known_name);
    let mut claimants: HashMap<&str, usize> = HashMap::new();
    for (object, _) in objects.iter().zip(&names.partner).filter(|(_, at)| at.is_none()) {
        if let Some(name) = &object.name {
            *claimants.entry(name).or_default() += 1;
        }
    }
    let whereabouts = |object: &Remembered, id_at: Option<usize>, name_at: Option<usize>| match (
        name_at,
        object.name.as_deref().and_then(|name| unclaimed.get_key_value(name)),
    ) {
        (Some(_), _) if name_at == id_at => Whereabouts::Stays,
        (Some(_), _) if same_block && id_at.is_none() => Whereabouts::Stays,
        (Some(at), _) => Whereabouts::At(at),
        (None, Some((name, free))) if free.len() == 1 && claimants[name] == 1 => {
            Whereabouts::At(free[0])
        }
        (None, Some((_, free))) => Whereabouts::Among(free[0]),
        (None, None) => Whereabouts::Nowhere,
    };
    let partners = ids.partner.iter().zip(&names.partner);
    let traces = objects.iter().zip(partners);
    traces.map(|(o, (&id_at, &at))| Trace { id_at, name: whereabouts(o, id_at, at) }).collect()
}

/// A one-to-one matching, built in rounds.
struct Pairing<'a> {
    objects: &'a [Remembered],
    instances: &'a [Instance],
    partner: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    fn new(objects: &'a [Remembered], instances: &'a [Instance]) -> Self {
        let (partner, taken) = (vec![None; objects.len()], vec![false; instances.len()]);
        Self { objects, instances, partner, taken }
    }

    fn join(&mut self, object: usize, instance: usize) {
        self.partner[object] = Some(instance);
        self.taken[instance] = true;
    }

    /// Pairs the objects and instances that are still free and give the same value.
    fn pair<K: Hash + Eq>(
        &mut self,
        of_object: impl Fn(&'a Remembered) -> Option<K>,
        of_instance: impl Fn(&'a Instance) -> Option<K>,
    ) {
        let mut free = self.free_instances(of_instance);
        for (position, object) in self.objects.iter().enumerate() {
            if self.partner[position].is_none()
                && let Some(at) = of_object(object).and_then(|key| free.get_mut(&key)?.pop_front())
            {
                self.join(position, at);
            }
        }
    }

    fn free_instances<K: Hash + Eq>(
        &self,
        value_of: impl Fn(&'a Instance) -> Option<K>,
    ) -> HashMap<K, VecDeque<usize>> {
        let mut free: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (at, instance) in self.instances.iter().enumerate().filter(|(at, _)| !self.taken[*at]) {
            if let Some(value) = value_of(instance) {
                free.entry(value).or_default().push_back(at);
            }
        }
        free
    }
}
