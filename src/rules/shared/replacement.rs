//! Why an object is replaced, in words, with the fix for each cause.

use super::scope::Scope;
use crate::analysis::causes::{Chain, Hold, Start, Tracer};
use crate::base::words::{listed, shell_word};
use crate::change::model::Action;
use crate::finding::{Finding, Message, Part};

/// Of one finding.
const MOST_TRACED: usize = 100;
const MOST_TOLD: usize = 2;

/// Traces replacements, each once. Until it is asked about one, it costs nothing.
pub struct Causes<'s, 'a> {
    scope: &'s Scope<'a>,
    tracer: Option<Tracer<'a, 'a>>,
}

impl<'s, 'a> Causes<'s, 'a> {
    pub fn new(scope: &'s Scope<'a>) -> Self {
        Self { scope, tracer: None }
    }

    /// One for each cause of the replacements among these changes.
    pub fn chains(&mut self, changes: &[usize]) -> Vec<Chain> {
        let (scope, mut chains) = (self.scope, Vec::<Chain>::new());
        let is_replaced = |number: &&usize| {
            let change = scope.change(**number);
            change.forced.is_some()
                || (change.action == Action::Replace && !scope.plan.is_predicted)
        };
        for &number in changes.iter().filter(is_replaced).take(MOST_TRACED) {
            let tracer =
                self.tracer.get_or_insert_with(|| Tracer::new(scope.analysis, (scope.code)()));
            for chain in tracer.chains(number).iter() {
                if chains.iter().all(|known| known.cause() != chain.cause()) {
                    chains.push(chain.clone());
                }
            }
        }
        chains
    }

    /// Says why these objects are replaced. Each cause brings its fix, unless the finding has one.
    pub fn explain(&mut self, mut finding: Finding, changes: &[usize]) -> Finding {
        let chains = self.chains(changes);
        finding.causes = chains.iter().map(Chain::cause).collect();
        tell(&mut finding.message, chains, self.scope.plan.is_predicted);
        finding
    }
}

fn tell(message: &mut Message, mut chains: Vec<Chain>, is_predicted: bool) {
    let is_only_replacements = message.remedies.is_empty();
    chains.dedup_by_key(|chain| origin(chain));
    if let ([only], true) = (&chains[..], is_only_replacements) {
        message.sole_cause = Some(origin(only));
    }
    // The objects of one block that were each edited, or each tainted, are told as one.
    chains.dedup_by_key(|chain| {
        (
            chain.cause().kind,
            chain.address.without_keys(),
            chain.attribute.clone(),
            chain.steps.len(),
        )
    });
    for chain in chains.iter().take(MOST_TOLD) {
        let mut is_in_the_table = is_predicted && chain.steps.len() == 1;
        // A lone object that is itself the cause needs no second table.
        if let ([Part::Table { rows, .. }], [[thing, fate]], 1) =
            (&mut message.explanation[..], &chain.steps[..], chains.len())
            && let [row] = &mut rows[..]
            && let [address, _, why] = &mut row[..]
            && address == thing
            && !is_predicted
        {
            (*why, is_in_the_table) = (fate.clone(), true);
        }
        message.explanation.extend(lead(chain).map(Part::Text));
        if !is_in_the_table && !chain.steps.is_empty() {
            message.explanation.push(Part::Table {
                header: &[],
                rows: chain.steps.iter().map(|step| step.to_vec()).collect(),
                omitted: 0,
            });
        }
        for remedy in remedies(chain).into_iter().filter(|_| is_only_replacements) {
            if !message.remedies.contains(&remedy) {
                message.remedies.push(remedy);
            }
        }
    }
}

fn origin(chain: &Chain) -> String {
    match &chain.start {
        Start::Value(behind) if !behind.is_empty() => listed(behind.iter().cloned()),
        Start::Read(Hold { waiting: Some(block), .. }) => format!("the depends_on of {block}"),
        _ => chain.address.to_string(),
    }
}

fn lead(Chain { start, attribute, .. }: &Chain) -> Option<String> {
    let name = attribute.as_deref().unwrap_or("value");
    Some(match start {
        Start::Value(behind) if !behind.is_empty() => format!("The new {name} is made from {}.", listed(behind.iter().cloned())),
        Start::Read(_) | Start::Function => "Nobody edited it. A value is unknown in this plan, and that alone forces a replacement:".to_owned(),
        Start::Unknown => "guard finds no cause. It is no taint, -replace, import or change outside Terraform, and no edit or late read that \
            the plan shows. What is left is a function such as timestamp(), which only the code shows, or the provider itself, as after an upgrade.".to_owned(),
        _ => return None,
    })
}

fn remedies(Chain { address, attribute, start, .. }: &Chain) -> Vec<Vec<Part>> {
    let name = attribute.as_deref().unwrap_or("the argument");
    let top = name.split('.').next().unwrap_or_default();
    let word = shell_word(&address.to_string());
    let text = |line: &str| vec![Part::from(line)];
    match start {
        Start::Value(behind) => {
            let cut = format!(
                "Or cut the link: write the old {name} into the code, in place of what it is made from."
            );
            [text("To keep the data, undo that change.")]
                .into_iter()
                .chain(behind.first().map(|_| text(&cut)))
                .collect()
        }
        Start::New => vec![text(&format!(
            "To keep the data, refer to the old object in place of {address}. If that only has a new address, add a moved block."
        ))],
        Start::Read(Hold { waiting, pending, reads_something_new }) => {
            let cut = match (waiting, pending) {
                _ if *reads_something_new => None,
                (Some(block), _) => Some(format!(
                    "Remove the depends_on of {block}, and pass it the value that it needs instead."
                )),
                (None, Some(object)) => {
                    Some(format!("Take the value from {object} itself, and not from {address}."))
                }
                (None, None) => None,
            };
            let first = pending.as_ref().map(|object| {
                format!("terraform apply -target={}", shell_word(&object.to_string()))
            });
            match (cut, first) {
                (Some(cut), first) => [cut]
                    .into_iter()
                    .chain(first.map(|command| {
                        format!("Or apply that change first, and plan again: {command}")
                    }))
                    .map(|line| text(&line))
                    .collect(),
                (None, Some(command)) => vec![vec![
                    "Apply that change first. The next plan then knows the value:".into(),
                    Part::Command(command),
                ]],
                (None, None) => vec![text(&format!(
                    "Apply what {address} waits for first, with -target. The next plan then knows the value."
                ))],
            }
        }
        Start::Function => vec![vec![
            format!(
                "Keep the value that state holds. Add this to the lifecycle block of {address}:"
            )
            .into(),
            Part::Code(format!("ignore_changes = [{top}]")),
        ]],
        Start::Trigger { is_an_update: true } => vec![text(&format!(
            "Narrow replace_triggered_by to the attribute that matters. With the id of {address}, only its replacement counts."
        ))],
        Start::Trigger { .. } => vec![text(&format!(
            "Undo the change to {address}, or take it out of replace_triggered_by."
        ))],
        Start::Drift(Some(line)) | Start::Import(Some(line)) => vec![vec![
            format!("Write the real {name} into the code of {address}:").into(),
            Part::Code(line.clone()),
        ]],
        Start::Drift(None) | Start::Import(None) => vec![text(&format!(
            "Write the real {name} into the code of {address}. The plan shows it as the old value."
        ))],
        Start::Tainted => vec![vec![
            "If the object is sound, clear that mark:".into(),
            Part::Command(format!("terraform untaint {word}")),
        ]],
        Start::Requested => vec![text(&format!("Plan again without -replace={word}."))],
        Start::Unknown => vec![text(
            "Run check beside the code, or name its folder with --source. If the provider was upgraded, read its upgrade guide.",
        )],
    }
}
