//! An address as a list of steps. Rules look up every module around an object, so a prefix costs
//! the same to make, to hash and to test for equality however deep it lies.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::quality::RandomState;

use super::{Key, Step};

/// Up to this many steps, they are simply compared.
const SHALLOW: usize = 8;

static HASHERS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);

/// Any number of module calls, then at most one resource. Never empty.
#[derive(Clone)]
pub struct Address {
    /// Those of the address that this is a prefix of.
    all: Arc<[Step]>,
    length: usize,
    deep: Option<Arc<Deep>>,
}

struct Deep {
    /// For each step, 128 bits of hash over all up to it.
    digests: Vec<[u64; 2]>,
    keyless: OnceLock<Option<Address>>,
}

/// The first steps of an address, borrowed. It may be empty.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    pub steps: &'a [Step],
    digest: Option<[u64; 2]>,
}

impl Address {
    pub fn new(outer: &[Step], inner: &[Step]) -> Option<Self> {
        let is_empty = outer.is_empty() && inner.is_empty();
        (!is_empty).then(|| Self::of(outer.iter().chain(inner).cloned().collect(), &[]))
    }

    fn of(all: Arc<[Step]>, known_digests: &[[u64; 2]]) -> Self {
        let deep = (all.len() > SHALLOW).then(|| {
            let mut digests = known_digests.to_vec();
            for step in &all[known_digests.len()..] {
                let before = digests.last();
                digests.push(HASHERS.each_ref().map(|hasher| hasher.hash_one((before, step))));
            }
            Arc::new(Deep { digests, keyless: OnceLock::new() })
        });
        Self { length: all.len(), all, deep }
    }

    pub fn steps(&self) -> &[Step] {
        &self.all[..self.length]
    }

    pub fn path(&self, length: usize) -> Steps<'_> {
        let deep = self.deep.as_ref().filter(|_| length > SHALLOW);
        Steps { steps: &self.steps()[..length], digest: deep.map(|deep| deep.digests[length - 1]) }
    }

    fn digests(&self, length: usize) -> &[[u64; 2]] {
        self.deep.as_ref().map_or(&[], |deep| &deep.digests[..length])
    }

    pub fn with_key(&self, key: Key) -> Self {
        if *self.key() == key {
            return self.clone();
        }
        let last = Step { block: self.last_block().into(), key };
        let steps = self.module().iter().cloned().chain([last]).collect();
        Self::of(steps, self.digests(self.length - 1))
    }

    /// With the key that `rekey` gives for each of its prefixes.
    pub fn with_keys(&self, mut rekey: impl FnMut(&Self) -> Key) -> Self {
        let step = |prefix: Self| Step { block: prefix.last_block().into(), key: rekey(&prefix) };
        Self::of(self.prefixes().map(step).collect(), &[])
    }

    /// The block of code, whichever instance of it and of its modules is meant.
    pub fn without_keys(&self) -> Self {
        let stripped = |steps: &[Step]| {
            let step = |step: &Step| Step { block: step.block.clone(), key: Key::None };
            let has_keys = steps.iter().any(|step| step.key != Key::None);
            has_keys.then(|| Self::of(steps.iter().map(step).collect(), &[]))
        };
        let keyless = match &self.deep {
            Some(deep) => deep.keyless.get_or_init(|| stripped(&self.all)).clone(),
            None => stripped(self.steps()),
        };
        Self { length: self.length, ..keyless.unwrap_or_else(|| self.clone()) }
    }

    /// Each module instance around it, from the outermost, and then itself.
    pub fn prefixes(&self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (1..self.length + 1).map(|length| Self { length, ..self.clone() })
    }

    /// Whether it is `outer`, or lies within it.
    pub fn starts_with(&self, outer: &Self) -> bool {
        self.length >= outer.length && self.path(outer.length) == outer.path(outer.length)
    }
}

impl PartialEq for Steps<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && (self.digest.is_some() || self.steps == other.steps)
    }
}

impl Eq for Steps<'_> {}

impl Hash for Steps<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.digest {
            Some(digest) => digest.hash(state),
            None => self.steps.hash(state),
        }
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.path(self.length) == other.path(other.length)
    }
}

impl Eq for Address {}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path(self.length).hash(state);
    }
}

impl Ord for Address {
    fn cmp(&self, other: &Self) -> Ordering {
        let [ours, theirs] = [self, other].map(|address| address.digests(address.length));
        let (mut shared, mut end) = (0, ours.len().min(theirs.len()));
        while shared < end {
            let middle = shared.midpoint(end);
            (shared, end) =
                if ours[middle] == theirs[middle] { (middle + 1, end) } else { (shared, middle) };
        }
        self.steps()[shared..].cmp(&other.steps()[shared..])
    }
}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Debug for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self}")
    }
}

#[test]
fn addresses_compare_as_their_steps_do_at_any_depth() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut any = || {
        let mut step = || if rng.u8(..12) == 0 { "module.a[1]." } else { "module.a." };
        let whole: Address = format!("{}t.n", [(); 14].map(|()| step()).concat()).parse().unwrap();
        let prefix = whole.prefixes().nth(rng.usize(5..15)).unwrap();
        [prefix.without_keys(), prefix.with_key(Key::Index(1)), prefix][rng.usize(..3)].clone()
    };
    for _ in 0..5000 {
        let (one, other) = (any(), any());
        assert_eq!(one.cmp(&other), one.steps().cmp(other.steps()));
        assert_eq!(one == other, one.steps() == other.steps());
        assert_eq!(one.starts_with(&other), one.steps().starts_with(other.steps()));
        let copy: Address = one.to_string().parse().unwrap();
        assert_eq!(HASHERS[0].hash_one(&one), HASHERS[0].hash_one(&copy));
    }
}
