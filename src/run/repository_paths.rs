//! GitHub reads paths from the repository's root, wherever guard was run.

use std::path::Path;

use foldhash::HashMap;

use crate::base::words::shown;
use crate::host::paths::{real, repository_around};
use crate::policy::Decision;

/// A path that lies in no repository stays as it is.
pub fn from_root(decision: &Decision) -> Decision {
    let mut decision = decision.clone();
    let working = real(Path::new("."));
    let own_root = repository_around(&working);
    let mut known: HashMap<String, Option<String>> = HashMap::default();
    let mut respell = |file: &mut String| {
        let spelled = known.entry(file.clone()).or_insert_with(|| within(file, own_root));
        if let Some(spelled) = spelled {
            file.clone_from(spelled);
        }
    };
    for finding in &mut decision.findings {
        finding.finding.location.iter_mut().for_each(|location| respell(&mut location.file));
    }
    // These may also name what is no file, such as standard input or a git revision.
    let names = (decision
        .findings
        .iter_mut()
        .filter(|finding| finding.root.is_none())
        .flat_map(|finding| &mut finding.plan))
    .chain(decision.plans.iter_mut().map(|plan| &mut plan.name))
    .chain(decision.failures.iter_mut().map(|failure| &mut failure.file))
    .chain([&mut decision.subject]);
    names.filter(|name| Path::new(name).exists()).for_each(respell);
    decision
}

fn within(file: &str, own_root: Option<&Path>) -> Option<String> {
    let file = real(Path::new(file));
    let root =
        own_root.filter(|root| file.starts_with(root)).or_else(|| repository_around(&file))?;
    Some(shown(&Path::new(".").join(file.strip_prefix(root).ok()?)))
}
