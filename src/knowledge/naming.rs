//! What an attribute's name says about its part in an object's identity, for any provider.

/// From the weakest sign of identity to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A size or a class, which siblings may trade.
    Setting,
    /// A tag or a description, which may be added to any object.
    Remark,
    /// What the object holds. It may tell objects apart, but is never shown as a name.
    Content,
    Other,
    /// A number that says which object this is, and not how big.
    Port,
    /// Where the name is unique: a namespace, a project or a region.
    Scope,
    /// A name that people read, such as the tag `Name`.
    Label,
    Name,
}

/// The attributes by which other objects refer to one.
pub const HANDLES: [&str; 3] = ["id", "arn", "self_link"];

/// They look like names, but their provider's schema marks them as sensitive.
const SECRET_NAMES: [(&str, &str); 2] = [
    ("google_public_ca_external_account_key", "key_id"),
    ("vault_rabbitmq_secret_backend", "username"),
];
const NAME_SUFFIXES: [&str; 3] = ["name", "id", "identifier"];
const LABELS: [&str; 7] =
    ["display_name", "friendly_name", "title", "hostname", "username", "email", "label"];
/// Maps and blocks whose `name` is that of the object itself.
const HOLDERS: [&str; 8] = [
    "tags",
    "tags_all",
    "labels",
    "freeform_tags",
    "input",
    "keepers",
    "triggers",
    "triggers_replace",
];
const SCOPES: [&str; 10] = [
    "namespace",
    "project",
    "region",
    "location",
    "zone",
    "vpc_id",
    "cluster",
    "database",
    "repository",
    "resource_group_name",
];
const REMARKS: [&str; 8] = [
    "tags",
    "tags_all",
    "labels",
    "effective_labels",
    "terraform_labels",
    "freeform_tags",
    "description",
    "comment",
];
const CONTENTS: [&str; 19] = [
    "secret",
    "passphrase",
    "credentials",
    "certificate",
    "pass",
    "content",
    "contents",
    "body",
    "data",
    "value",
    "text",
    "plaintext",
    "script",
    "template",
    "document",
    "password",
    "token",
    "string",
    "pem",
];
const SETTINGS: [&str; 24] = [
    "size",
    "type",
    "class",
    "sku",
    "tier",
    "version",
    "count",
    "replicas",
    "capacity",
    "mode",
    "cpu",
    "memory",
    "ami",
    "image",
    "flavor",
    "shape",
    "plan",
    "retention",
    "timeout",
    "ttl",
    "weight",
    "level",
    "enabled",
    "schedule",
];

/// Whether the whole purpose of an argument is to force a replacement.
pub fn is_trigger(argument: &str) -> bool {
    ["triggers_replace", "keepers", "triggers"].contains(&argument)
}

/// The role that the keys of a path suggest within a resource type.
pub fn role(ty: &str, keys: &[&str]) -> Role {
    let has_word = |key: &str, words: &[&str]| {
        key.split('_').any(|word| words.iter().any(|listed| listed.eq_ignore_ascii_case(word)))
    };
    let any_has_word = |words: &[&str]| keys.iter().any(|key| has_word(key, words));
    match keys {
        [key] if is_own_name(ty, key) => Role::Name,
        ["metadata", "name"] => Role::Name,
        [key] if LABELS.contains(key) => Role::Label,
        // The provider adds a suffix of its own to these.
        [key] if key.strip_suffix("_prefix").is_some_and(|key| is_own_name(ty, key)) => Role::Label,
        ["metadata", "generate_name"] => Role::Label,
        [holder, key] if HOLDERS.contains(holder) && key.eq_ignore_ascii_case("name") => {
            Role::Label
        }
        [key] | ["metadata", key] if SCOPES.contains(key) => Role::Scope,
        // A secret must not pass for a setting because of another word in its name.
        [.., key] if key.ends_with("_key") || key.ends_with("password") => Role::Content,
        _ if any_has_word(&SETTINGS) => Role::Setting,
        [key, ..] | ["metadata", key, ..] if REMARKS.contains(key) => Role::Remark,
        [.., key] if has_word(key, &["port", "ports"]) => Role::Port,
        [.., key] if has_word(key, &NAME_SUFFIXES) => Role::Other,
        _ if any_has_word(&CONTENTS) => Role::Content,
        _ => Role::Other,
    }
}

/// Whether an attribute says which object this is or where it runs, which providers do not hide.
pub fn is_public(ty: &str, keys: &[&str]) -> bool {
    match (role(ty, keys), keys) {
        (_, [key]) if SECRET_NAMES.contains(&(ty, key)) => false,
        (Role::Other, [key]) => is_placement(key),
        (role, _) => role >= Role::Scope,
    }
}

/// Whether objects of one name are different objects where this argument differs, as a DNS
/// record's type and zone make it.
pub fn qualifies_name(ty: &str, key: &str) -> bool {
    const QUALIFIERS: [&str; 8] = [
        "type",
        "record_type",
        "rtype",
        "set_identifier",
        "zone_id",
        "zone_name",
        "managed_zone",
        "domain",
    ];
    QUALIFIERS.contains(&key) && ty.split('_').any(|word| ["record", "recordset"].contains(&word))
}

/// A credential that a service issues. People rotate one by declaring it again under a new label.
/// What `random` and `tls` make exists only in the state, and nobody issues it again.
pub fn is_credential(ty: &str) -> bool {
    const NOUNS: [&str; 6] = ["key", "token", "password", "secret", "credential", "credentials"];
    let mut words = unversioned(ty).split('_');
    words.next().is_some_and(|provider| !["random", "tls"].contains(&provider))
        && words.next_back().is_some_and(|noun| NOUNS.contains(&noun))
}

/// Whether a name speaks of where an object runs, as opposed to which one it is.
pub fn is_placement(name: &str) -> bool {
    const PLACES: [&str; 14] = [
        "zone",
        "az",
        "availability",
        "subnet",
        "subnetwork",
        "vswitch",
        "region",
        "location",
        "datacenter",
        "dc",
        "datastore",
        "placement",
        "fault",
        "rack",
    ];
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    words.any(|word| PLACES.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// `3`, `0.5`, `512Mi` or `true`.
pub fn is_quantity(text: &str) -> bool {
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    is_flag(text) || (text.len() - number.len() <= 3 && number.parse::<f64>().is_ok())
}

pub fn is_flag(text: &str) -> bool {
    ["true", "false"].contains(&text)
}

/// Several words or lines, or a document.
pub fn is_prose(text: &str) -> bool {
    text.contains(char::is_whitespace) || text.starts_with(['{', '['])
}

/// A whole number, an IPv4 address, or the start of an IPv4 range.
pub fn as_number(text: &str) -> Option<i128> {
    let address = text.split('/').next()?.parse::<std::net::Ipv4Addr>().ok();
    address
        .map(|address| address.to_bits().into())
        .or_else(|| Some(text.parse::<i64>().ok()?.into()))
}

/// How the names of two types of one provider suggest that they manage the same thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kin {
    /// `kubernetes_secret` and `kubernetes_secret_v1`.
    Version,
    /// `aws_s3_bucket_object` and `aws_s3_object`.
    Refinement,
    /// `aws_elasticsearch_domain` and `aws_opensearch_domain`.
    SameNoun,
}

/// A type with one of these words manages other objects than its namesake without.
const KINDS: [&str; 8] =
    ["private", "public", "ecrpublic", "internal", "external", "global", "region", "regional"];

pub fn kin(one: &str, other: &str) -> Option<Kin> {
    let mut types = [one, other].map(|ty| unversioned(ty).split('_').collect::<Vec<_>>());
    types.sort_by_key(Vec::len);
    let [short, long] = types;
    let (noun, other_noun) = (short.last()?, long.last()?);
    let mut words = long.iter();
    let are_apart = KINDS.iter().any(|kind| short.contains(kind) != long.contains(kind));
    if are_apart
        || short.first() != long.first()
        || !(noun.ends_with(other_noun) || other_noun.ends_with(noun))
    {
        None
    } else if short == long {
        Some(Kin::Version)
    } else if short.iter().all(|word| words.any(|other| other == word)) {
        Some(Kin::Refinement)
    } else {
        Some(Kin::SameNoun)
    }
}

/// Without a last word such as `v1` or `v2beta1`.
fn unversioned(ty: &str) -> &str {
    let is_version =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains('_');
    ty.rsplit_once("_v").filter(|(_, rest)| is_version(rest)).map_or(ty, |(ty, _)| ty)
}

/// `name`, or one made of the type's own noun: `bucket`, `function_name`, `dataset_id`.
fn is_own_name(ty: &str, key: &str) -> bool {
    let ty = unversioned(ty);
    let is_its_noun = |noun: &str| ty.strip_suffix(noun).is_some_and(|rest| rest.ends_with('_'));
    match key.rsplit_once('_') {
        Some((noun, suffix)) => NAME_SUFFIXES.contains(&suffix) && is_its_noun(noun),
        // Most other nouns, such as `policy` or `secret`, hold the object's content.
        None => {
            ["name", "identifier"].contains(&key)
                || (key == "filename" && is_its_noun("file"))
                || (["bucket", "domain", "zone", "topic"].contains(&key) && is_its_noun(key))
        }
    }
}

#[test]
fn roles() {
    for (ty, path, expected) in [
        ("aws_s3_bucket", "bucket", Role::Name),
        ("google_bigquery_dataset", "dataset_id", Role::Name),
        ("aws_rds_cluster", "cluster_identifier", Role::Name),
        ("aws_cloudwatch_metric_alarm", "alarm_name", Role::Name),
        ("kubernetes_secret_v1", "metadata.name", Role::Name),
        ("local_sensitive_file", "filename", Role::Name),
        ("aws_lambda_function", "filename", Role::Other),
        ("local_file", "content", Role::Content),
        ("aws_iam_role", "name_prefix", Role::Label),
        ("aws_security_group_rule", "from_port", Role::Port),
        ("aws_instance", "tags.Team", Role::Remark),
        ("aws_instance", "tags.Name", Role::Label),
        ("aws_elasticache_replication_group", "subnet_group_name", Role::Other),
        ("aws_instance", "key_name", Role::Other),
        ("aws_instance", "instance_type", Role::Setting),
        ("azurerm_key_vault", "sku.name", Role::Setting),
        ("google_bigquery_table", "dataset_id", Role::Other),
    ] {
        assert_eq!(role(ty, &path.split('.').collect::<Vec<_>>()), expected, "{path}");
    }
}
