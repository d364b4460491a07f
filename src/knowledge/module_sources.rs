//! Whether a module's source names a store, going by the words of the types that hold data.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::{facts, forcing};

/// Of some types, how many there are and how many hold data.
#[derive(Clone, Copy, Default)]
struct Share {
    all: usize,
    with_data: usize,
}

/// The types that have a word as their service, as their noun, and anywhere.
#[derive(Default)]
struct Uses {
    first: Share,
    last: Share,
    anywhere: Share,
}

/// Only a table lists all of a provider's types, and so shows how common a word is.
static WORDS: LazyLock<HashMap<&str, Uses>> = LazyLock::new(|| {
    let mut uses: HashMap<&str, Uses> = HashMap::default();
    let stores: HashSet<&str> = facts::stores().collect();
    for ty in forcing::types() {
        let words = Vec::from_iter(ty.split('_').skip(1));
        for (at, word) in words.iter().enumerate() {
            let Uses { first, last, anywhere } = uses.entry(word).or_default();
            let places = [(first, at == 0), (last, at + 1 == words.len()), (anywhere, true)];
            for (share, _) in places.into_iter().filter(|(_, is_there)| *is_there) {
                share.all += 1;
                share.with_data += usize::from(stores.contains(ty));
            }
        }
    }
    uses
});

/// Such as `keyvault`: the types of several words, without their provider and their underscores.
static PHRASES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let names = facts::stores().filter_map(|ty| Some(ty.split_once('_')?.1));
    names.filter(|name| name.contains('_')).map(|name| name.replace('_', "")).collect()
});

impl Share {
    fn is_one_in(self, number: usize) -> bool {
        self.with_data > 0 && self.with_data * number >= self.all
    }
}

impl Uses {
    fn name_a_store(&self) -> bool {
        let Self { first, last, anywhere } = self;
        // A product such as `s3` has many types of settings around its store. A plain word such as
        // `storage` turns up elsewhere too, and needs a larger share.
        let is_product = first.is_one_in(14) && 4 * first.all >= 3 * anywhere.all;
        let is_service = first.is_one_in(9) && 2 * first.all >= anywhere.all;
        let is_noun = last.with_data >= 3 && 4 * last.with_data >= 3 * last.all;
        is_product || is_service || is_noun
    }

    /// Such as `policy`.
    fn name_an_accessory(&self) -> bool {
        self.anywhere.all >= 4 && !self.anywhere.is_one_in(20) && !self.name_a_store()
    }
}

/// Only the module's own name counts, and not its host, its owner or the repository around it.
pub fn names_a_store(source: &str) -> bool {
    let path = source.split('?').next().unwrap_or_default().to_lowercase();
    let is_provider = |word: &str| facts::stores().any(|ty| forcing::provider_of(ty) == word);
    let mut segments = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/').peekable();
    // A registry's address ends with the provider.
    segments.next_if(|last| !path.contains("//") && is_provider(last));
    let name = segments.next().unwrap_or_default();
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| !["terraform", "module"].contains(word)));
    let is = |word: &str, test: fn(&Uses) -> bool| WORDS.get(word).is_some_and(test);
    let ends_with_a_type = (1..=words.len().min(5))
        .any(|last| PHRASES.contains(&words[words.len() - last..].concat()));
    ends_with_a_type
        || (words.iter().any(|word| is(word, Uses::name_a_store))
            && !words.last().is_some_and(|word| is(word, Uses::name_an_accessory)))
}

#[test]
fn a_store_is_told_from_what_only_serves_one() {
    let stores = [
        "terraform-aws-modules/rds/aws",
        "terraform-aws-modules/rds-aurora/aws",
        "terraform-aws-modules/s3-bucket/aws",
        "terraform-aws-modules/dynamodb-table/aws",
        "github.com/acme/terraform-ecr-credentials?ref=1",
        "github.com/acme/terraform-elasticache-cluster",
        "git::https://example.test/modules.git//aws/efs?ref=v1",
        "git@example.test:acme/terraform-sqs.git",
        "terraform-google-modules/cloud-storage/google",
        "terraform-google-modules/sql-db/google//modules/postgresql",
        "Azure/avm-res-keyvault-vault/azurerm",
        "acme/key-vault/azurerm",
    ];
    let others = [
        "terraform-aws-modules/vpc/aws",
        "terraform-aws-modules/eks/aws",
        "terraform-aws-modules/lambda/aws",
        "terraform-aws-modules/ec2-instance/aws",
        "terraform-aws-modules/security-group/aws",
        "terraform-aws-modules/key-pair/aws",
        "terraform-aws-modules/s3-bucket/aws//modules/notification",
        "terraform-aws-modules/cloudwatch/aws//modules/metric-alarm",
        "cloudposse/elastic-beanstalk/aws",
        "github.com/database/terraform-irsa?ref=rds",
        "acme/s3-bucket-policy/aws",
        "",
    ];
    let missed = stores.iter().filter(|source| !names_a_store(source));
    let wrong = Vec::from_iter(missed.chain(others.iter().filter(|source| names_a_store(source))));
    assert!(wrong.is_empty(), "{wrong:?}");
}
