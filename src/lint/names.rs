//! What names say, for where the code alone cannot tell a pool from a list, or a list from a map.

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
const SWITCHES: [&str; 7] = ["enable", "enabled", "create", "use", "is", "has", "deploy"];
/// They say what form a list has, and not what it holds.
const FORMS: [&str; 7] = ["id", "arn", "name", "list", "map", "cidr", "block"];

/// The words of an address or argument, in lower case and without a plural `s`.
fn words(name: &str) -> impl DoubleEndedIterator<Item = String> {
    let name = name.strip_prefix("var.").or(name.strip_prefix("local.")).unwrap_or(name);
    name.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(|word| {
        let word = word.to_lowercase();
        match (word.strip_suffix("ies"), word.strip_suffix("sses"), word.strip_suffix('s')) {
            (Some(stem), ..) => format!("{stem}y"),
            (_, Some(stem), _) => format!("{stem}ss"),
            (.., Some(stem)) if !stem.ends_with('s') && !SWITCHES.contains(&&*word) => {
                stem.to_owned()
            }
            _ => word,
        }
    })
}

/// Where an instance runs, as opposed to which one it is.
pub fn is_a_place(name: &str) -> bool {
    words(name).any(|word| PLACES.contains(&&*word))
}

pub fn is_a_switch(name: &str) -> bool {
    words(name).any(|word| SWITCHES.contains(&&*word))
}

pub fn is_an_index(variable: &str) -> bool {
    ["i", "j", "idx", "index"].contains(&variable)
}

pub fn is_a_name(argument: &str) -> bool {
    words(argument).any(|word| {
        word.ends_with("name")
            || ["key", "identifier", "bucket", "member", "email"].contains(&&*word)
    })
}

/// Such values often come from other resources, and so are unknown at plan time.
pub fn holds_ids(list: &str) -> bool {
    words(list).next_back().is_some_and(|word| word == "id" || word == "arn")
}

/// Whether a number is named for a list, as `subnet_count` is for `private_subnet_ids`.
pub fn counts(number: &str, list: &str) -> bool {
    let noun = words(list).rfind(|word| !FORMS.contains(&&**word)).or_else(|| words(list).next());
    noun.is_some_and(|noun| words(number).any(|word| word == noun))
}
