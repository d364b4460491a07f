//! One root, plan or module on its way through the rules. What is approved or ignored never reaches
//! a rule, and every finding passes [`Unit::admit`].

use std::sync::OnceLock;

use foldhash::HashSet;

use super::Policy;
use super::decision::RootName;
use super::list::{Naming, Used};
use crate::analysis::between_states::Leftovers;
use crate::analysis::changes::{Affected, Analysis};
use crate::analysis::remembered::by_id::Remembered;
use crate::analysis::remembered::comparison::Comparison as Instances;
use crate::analysis::remembered::{Memory, Planned};
use crate::analysis::revisions::Prediction;
use crate::analysis::revisions::comparison::Comparison;
use crate::base::address::{Address, AddressSet, Key, Step};
use crate::base::failure::Failure;
use crate::change::model::Plan;
use crate::change::wiring::Wiring;
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::rules::on_changes::{self, Sees};
use crate::rules::shared::allow_destroy::{self, Place};
use crate::rules::shared::scope::Scope;
use crate::rules::shared::{blocks, release};
use crate::rules::{
    self, DISPLACEMENTS, OFF_BY_DEFAULT, PLAIN_LOSSES, reordered_output, unmoved_rename,
};

#[derive(Default)]
pub struct Unit {
    /// Its name, in a run on several.
    pub plan: Option<String>,
    pub root: Option<RootName>,
    pub policy: Policy,
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub failures: Vec<Failure>,
    /// What was looked at.
    pub scope: String,
    pub used: Used,
    /// How many findings the settings and approvals have kept out.
    pub hidden: usize,
    /// What another unit may explain.
    pub leftovers: Leftovers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Approved {
    Nothing,
    /// It may be destroyed, replaced or relabelled.
    Loss,
    Anything,
}

impl Unit {
    /// The scope where no input could be read.
    pub const NOTHING: &str = "nothing";

    pub fn new(policy: Policy) -> Self {
        Self { policy, ..Self::default() }
    }

    pub fn failed(failure: Failure) -> Self {
        Self { failures: vec![failure], scope: Self::NOTHING.to_owned(), ..Self::default() }
    }

    /// Gives each finding its severity. An error that knows why objects go takes the place of the
    /// earlier findings that only know that they go, but only if it names every one of their objects.
    pub fn admit(&mut self, findings: impl IntoIterator<Item = Finding>) -> &[Finding] {
        let mut admitted = Vec::new();
        for finding in findings {
            let is_on = !OFF_BY_DEFAULT.contains(&finding.rule);
            match self.policy.filter.apply(finding) {
                Some(finding) => admitted.push(finding),
                None => self.hidden += usize::from(is_on),
            }
        }
        let knows_why = |finding: &&Finding| {
            finding.is_error() && !PLAIN_LOSSES.contains(&finding.rule) && !self.findings.is_empty()
        };
        let named: AddressSet =
            admitted.iter().filter(knows_why).flat_map(Finding::lost).cloned().collect();
        self.findings.retain(|earlier| match earlier.is_error() {
            _ if PLAIN_LOSSES.contains(&earlier.rule) => {
                earlier.lost().next().is_none()
                    || !earlier.lost().all(|object| named.covers(object))
            }
            false if earlier.rule == unmoved_rename::RULE => {
                !earlier.address().is_some_and(|block| named.covers(block))
            }
            _ => true,
        });
        let earlier = self.findings.len();
        self.findings.extend(admitted);
        &self.findings[earlier..]
    }

    fn excuses_nothing(&self) -> bool {
        let Policy { filter, lists, approvals, .. } = &self.policy;
        filter.ignore.is_empty()
            && lists
                .iter()
                .all(|list| list.naming == Naming::Fingerprint || list.entries.is_empty())
            && approvals.iter().all(|(approvals, _)| approvals.is_empty())
    }

    /// One answer for each. What is ignored may do anything.
    pub fn excuse(&mut self, objects: &[Affected<'_>]) -> Vec<Approved> {
        let Self { policy: Policy { filter, lists, approvals, .. }, used, .. } = self;
        let mut answers = Vec::from_iter(objects.iter().map(|object| {
            let approval =
                approvals.iter().rev().find_map(|(approvals, terms)| approvals.find(object, terms));
            used.approvals.extend(approval.cloned());
            match approval {
                _ if filter.ignores(object.address) || filter.ignores(object.stored) => {
                    Approved::Anything
                }
                Some(_) => Approved::Loss,
                None => Approved::Nothing,
            }
        }));
        for list in lists
            .iter()
            .filter(|list| list.naming != Naming::Fingerprint && !list.entries.is_empty())
        {
            let covered = answers.iter_mut().zip(list.cover(objects, used));
            covered
                .filter(|(_, is_covered)| *is_covered)
                .for_each(|(answer, _)| *answer = Approved::Anything);
        }
        answers
    }

    /// `code` runs only if there is a replacement to explain.
    pub fn judge_plan(&mut self, plan: &Plan, code: impl Fn() -> Option<Wiring> + Sync) {
        self.judge(plan, |unit, analysis| unit.on_changes(analysis, &code, None).len());
    }

    /// Asks both questions: what happens with the values at hand, and what with a caller's.
    pub fn judge_revisions(&mut self, prediction: &Prediction) {
        self.judge(&prediction.plan, |unit, analysis| unit.on_revisions(analysis, prediction));
    }

    /// `rules` returns how many objects were excused. No rule has seen those, so to count the findings
    /// that they would have had, the rules run once more with no settings.
    fn judge(&mut self, plan: &Plan, rules: impl Fn(&mut Self, &Analysis<'_>) -> usize) {
        let (options, earlier) = (self.policy.options.clone(), self.hidden);
        let analysis = Analysis::of(plan, &options.protect);
        if rules(self, &analysis) > 0 || self.hidden > earlier {
            let mut bare = Self::new(Policy { options: options.clone(), ..Policy::default() });
            rules(&mut bare, &analysis);
            let key = |finding: &Finding| {
                (finding.rule, finding.address().map(|address| address.with_key(Key::None)))
            };
            let shown: HashSet<_> = self.findings.iter().map(key).collect();
            self.hidden = earlier
                + bare.findings.iter().filter(|finding| !shown.contains(&key(finding))).count();
        }
    }

    /// Returns the old addresses of what is excused.
    fn on_changes<'a>(
        &mut self,
        analysis: &Analysis<'a>,
        code: impl Fn() -> Option<Wiring> + Sync,
        skipped: Option<Rule>,
    ) -> HashSet<&'a Address> {
        let Policy { options, filter, .. } = self.policy.clone();
        let (plan, numbers) = (analysis.plan, 0..analysis.plan.changes.len());
        let mut approved = vec![Approved::Nothing; numbers.len()];
        if !self.excuses_nothing() {
            let affected =
                numbers.clone().filter_map(|number| Some((number, analysis.affected(number)?)));
            let (numbers, objects): (Vec<usize>, Vec<_>) = affected.unzip();
            numbers
                .into_iter()
                .zip(self.excuse(&objects))
                .for_each(|(number, answer)| approved[number] = answer);
        }
        let (wiring, mut is_explained) = (OnceLock::new(), vec![false; numbers.len()]);
        for check in on_changes::CHECKS {
            let is_open = |number: usize| match check.sees {
                Sees::Unexplained => approved[number] == Approved::Nothing && !is_explained[number],
                Sees::Unapproved => approved[number] == Approved::Nothing,
                Sees::Any => approved[number] != Approved::Anything,
            };
            let scope = Scope {
                analysis,
                options: &options,
                is_open: numbers.clone().map(is_open).collect(),
                has_name: &|name| !filter.ignores(name),
                code: &|| wiring.get_or_init(&code).as_ref(),
            };
            let explaining = self
                .admit(
                    check.run(&scope).into_iter().filter(|finding| Some(finding.rule) != skipped),
                )
                .iter()
                .filter(|finding| check.explains && finding.is_error());
            // A deposed object shares its address with another, and is never taken for explained.
            let explained = explaining
                .flat_map(Finding::lost)
                .filter_map(|object| analysis.matching.change_at(object));
            explained.for_each(|number| is_explained[number] = true);
        }
        if self.plan.is_some() {
            self.leftovers =
                Leftovers::of(analysis, |number| approved[number] == Approved::Nothing);
        }
        self.scope = on_changes::extent(plan);
        let excused =
            plan.changes.iter().zip(approved).filter(|(_, answer)| *answer != Approved::Nothing);
        excused.map(|(change, _)| change.stored_address()).collect()
    }

    fn on_revisions<'a>(&mut self, analysis: &Analysis<'a>, prediction: &'a Prediction) -> usize {
        let mut closed = self.on_changes(analysis, || None, None);
        if !self.excuses_nothing() {
            // An object that only other values have has no name to go by.
            let others = Vec::from_iter(
                prediction
                    .endangered()
                    .filter(|object| !closed.contains(object))
                    .map(Affected::nameless),
            );
            let excused = others
                .iter()
                .zip(self.excuse(&others))
                .filter(|(_, answer)| *answer != Approved::Nothing);
            closed.extend(excused.map(|(object, _)| object.address));
        }
        let mut excused = closed.len();
        let comparison = Comparison::new(prediction, analysis, closed);
        let displaced =
            self.blocks(|finding| finding.is_error() && DISPLACEMENTS.contains(&finding.rule));
        let lost = self.blocks(|finding| {
            PLAIN_LOSSES.contains(&finding.rule)
                || finding.rule == rules::safeguard_removed::RULE
                || (DISPLACEMENTS.contains(&finding.rule) && !finding.is_error())
        });
        self.admit(rules::on_blocks(&comparison, &displaced, &lost));
        if prediction.is_reusable {
            excused += self.on_release(prediction);
            self.leftovers = Leftovers::default();
        }
        self.admit(rules::on_other_blocks(&comparison, &self.blocks(|_| true)));
        for finding in self.findings.iter_mut().filter(|finding| finding.location.is_none()) {
            finding.location =
                blocks::locate(finding, comparison.old.outline, comparison.new.outline);
        }
        self.scope = blocks::extent(prediction);
        excused
    }

    /// Judges each caller's upgrade, and tells each block's loss once. Returns how many objects were excused.
    fn on_release(&mut self, prediction: &Prediction) -> usize {
        let (options, mut excused) = (self.policy.options.clone(), 0);
        let mut told = release::Told::default();
        self.findings.iter().for_each(|finding| told.add(finding));
        for upgrade in &prediction.upgrades {
            let earlier = std::mem::take(&mut self.findings);
            // How many objects a made-up caller has says nothing.
            excused += self
                .on_changes(
                    &Analysis::of(&upgrade.plan, &options.protect),
                    || None,
                    Some(rules::mass_destroy::RULE),
                )
                .len();
            let mut found = std::mem::replace(&mut self.findings, earlier);
            found.retain(release::is_a_loss);
            let outputs = upgrade.reordered_outputs.iter().map(|name| reordered_output::of(name));
            found.extend(outputs.filter_map(|finding| self.policy.filter.apply(finding)));
            for finding in found {
                if !told.has(&finding) {
                    let finding = release::of_caller(finding, upgrade, prediction);
                    told.add(&finding);
                    self.findings.push(finding);
                }
            }
        }
        // An error stands for the doubts about its block, and for the guards in its module call.
        let (guards, told) = (&prediction.guards, self.blocks(Finding::is_error));
        let doubts =
            [rules::unverifiable::RULE, rules::removed_block::RULE, rules::changed_keys::RULE];
        self.findings.retain(|finding| {
            let is_a_doubt = !finding.is_error() && doubts.contains(&finding.rule);
            !(is_a_doubt && finding.address().is_some_and(|at| told.covers(&at.without_keys())))
        });
        let dropped = guards.dropped.iter().filter(|guard| !told.covers(&guard.address));
        self.admit(dropped.map(|guard| rules::guard_removed::in_release(guards, guard)));
        release::finish(&mut self.findings, prediction);
        excused
    }

    /// The whole blocks that some of the findings so far are about.
    fn blocks(&self, is_meant: fn(&Finding) -> bool) -> AddressSet {
        let findings = self.findings.iter().filter(|finding| is_meant(finding));
        let addresses = findings.flat_map(|finding| {
            finding.matches().iter().map(|pair| &pair.from).chain(finding.address())
        });
        addresses.map(Address::without_keys).collect()
    }

    /// `is_settled` if the `guard_instances` has no unknown input.
    pub fn judge_instances(&mut self, memory: &Memory, planned: &Planned, is_settled: bool) {
        let mut comparison = Instances::new(memory, planned);
        let at_risk = comparison
            .cases
            .iter()
            .zip(0..)
            .filter(|(case, _)| !self.excuses_nothing() && comparison.at_risk(case));
        let (objects, numbers): (Vec<_>, Vec<usize>) = at_risk
            .map(|(case, number)| ((case.object, case.trace.id_at.is_none()), number))
            .unzip();
        for (number, is_excused) in
            numbers.into_iter().zip(self.excuse_remembered(&memory.address, &objects))
        {
            comparison.cases[number].is_open = !is_excused;
        }
        self.admit(rules::on_instances(&comparison, is_settled));
    }

    /// The objects that may not go with their `guard_instances`.
    pub fn exposed<'a>(&mut self, memory: &'a Memory) -> Vec<&'a Remembered> {
        let all = Vec::from_iter(memory.objects.iter().map(|object| (object, true)));
        let answers = memory.objects.iter().zip(self.excuse_remembered(&memory.address, &all));
        answers.filter(|(_, is_excused)| !is_excused).map(|(object, _)| object).collect()
    }

    /// Each object comes with whether it is lost, and not merely relabelled.
    fn excuse_remembered(&mut self, block: &Address, objects: &[(&Remembered, bool)]) -> Vec<bool> {
        // An address here starts in the guard's own module, which no entry may take for the root. The
        // unknown key sees to that.
        let address = |object: &Remembered| {
            let own = Step { block: block.last_block().into(), key: object.key.clone() };
            Address::new(&[Step { block: "module.this".into(), key: Key::Unknown }], &[own])
        };
        let addresses = Vec::from_iter(objects.iter().filter_map(|(object, _)| address(object)));
        let affected =
            objects.iter().zip(&addresses).map(|(&(object, is_lost), address)| Affected {
                address,
                stored: address,
                names: allow_destroy::handles(object, Place::Provider).collect(),
                is_lost,
            });
        self.excuse(&Vec::from_iter(affected))
            .into_iter()
            .map(|answer| answer != Approved::Nothing)
            .collect()
    }

    /// Whether a fingerprint approves it. Every list is asked, so that none takes its entry for unused.
    pub fn accepts(&mut self, finding: &Finding) -> bool {
        let lists = self.policy.lists.iter().filter(|_| finding.approvable);
        lists.filter(|list| list.accepts(&finding.fingerprint, &mut self.used)).count() > 0
    }
}
