//! A set of instances, of blocks in one module instance, and of blocks or modules with all that is in them.

use foldhash::HashSet;

use super::{Address, Key};

#[derive(Default)]
pub struct AddressSet(HashSet<Address>);

impl AddressSet {
    pub fn covers(&self, address: &Address) -> bool {
        let has = |address: &Address| self.0.contains(address);
        !self.0.is_empty()
            && (has(address)
                || has(&address.with_key(Key::None))
                || address.without_keys().prefixes().any(|block| has(&block)))
    }
}

impl FromIterator<Address> for AddressSet {
    fn from_iter<I: IntoIterator<Item = Address>>(addresses: I) -> Self {
        Self(addresses.into_iter().collect())
    }
}

impl Extend<Address> for AddressSet {
    fn extend<I: IntoIterator<Item = Address>>(&mut self, addresses: I) {
        self.0.extend(addresses);
    }
}
