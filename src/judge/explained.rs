//! The better finding wins: what an error accounts for is not reported again by one that knows less.

use foldhash::HashSet;

use crate::base::address::{Address, Key};
use crate::finding::Finding;
use crate::finding::rule::Rule;

/// Instances, blocks in one module instance, and blocks or modules with all that is in them.
#[derive(Default)]
pub struct Explained(HashSet<Address>);

impl Explained {
    /// The whole blocks that these findings are about.
    pub fn blocks_of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let addresses = findings.into_iter().flat_map(|finding| {
            finding.matches().iter().map(|pair| &pair.from).chain(finding.address())
        });
        addresses.map(Address::without_keys).collect()
    }

    pub fn covers(&self, address: &Address) -> bool {
        let has = |address: &Address| self.0.contains(address);
        !self.0.is_empty()
            && (has(address)
                || has(&address.with_key(Key::None))
                || address.without_keys().prefixes().any(|block| has(&block)))
    }

    /// Drops the findings on these objects that only know of a loss, or have a doubt.
    pub fn displace(&self, findings: &mut Vec<Finding>, except: &Self) {
        findings.retain(|finding| {
            let is_a_doubt = !finding.is_error() && finding.rule == Rule::UNMOVED_RENAME;
            let is_covered = |address| self.covers(address) && !except.covers(address);
            !((finding.rule.is_a_plain_loss() || is_a_doubt)
                && finding.address().is_some_and(is_covered))
        });
    }
}

impl FromIterator<Address> for Explained {
    fn from_iter<I: IntoIterator<Item = Address>>(addresses: I) -> Self {
        Self(addresses.into_iter().collect())
    }
}

impl Extend<Address> for Explained {
    fn extend<I: IntoIterator<Item = Address>>(&mut self, addresses: I) {
        self.0.extend(addresses);
    }
}
