//! The resource `guard_plan`. Its work is done while the CLI validates, which no `-target` skips.

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::settings::{Mode, Settings};
use super::{teardown, verdict};
use crate::base::words::{quoted_lines, visible};
use crate::finding::Part;
use crate::host::disk::Disk;
use crate::host::parent;
use crate::lang::eval::with_deep_stack;
use crate::lang::load::{Definition, Dialect, Module, PLAN_GUARD};
use crate::lang::syntax::{Expr, ExprKind};
use crate::plugin::{Attribute, Diagnostic, Evaluation, Object, PRIVATE, Resource, Schema, Type};
use crate::report::Venue;
use crate::rules::guard_removed;
use crate::run::look_ahead::{self, LookAhead, Obstacle};
use crate::run::planner::CliError;

const MOST_RELAYED: usize = 10;

pub fn resource() -> Resource<Settings> {
    Resource {
        name: PLAN_GUARD,
        schema: Schema {
            description: "Gives every plan of the root module the verdict of `check`, by making that plan once beforehand.",
            attributes: vec![
                Attribute::optional(
                    "mode",
                    Type::String,
                    "`\"enforce\"` (the default) fails the plan, `\"warn\"` warns, and `\"silent\"` does nothing. It must be a literal.",
                ),
                Attribute::optional(
                    "refresh",
                    Type::Bool,
                    "`false` looks ahead without asking the cloud, and so misses what only drift causes. It must be a literal.",
                ),
            ],
        },
        migrations: &[],
        validate: |config| Mode::read(config).map(drop),
        refresh: || Some(Object::default()),
        plan,
        plan_removal,
    }
}

/// The call names no address, and no provider is configured yet, so the code has to tell.
struct Root {
    module: Module,
    /// False if guard cannot read a file, which may then hold the block.
    is_whole: bool,
}

impl Root {
    /// A provider's working directory is the root module.
    fn read() -> Self {
        let (folder, files) = (Path::new("."), Disk::for_plan(Path::new(".")));
        match with_deep_stack(|| Module::load(&files, folder, Dialect::of(&files, folder))) {
            Ok((module, failures)) => Self { module, is_whole: failures.is_empty() },
            Err(_) => Self { module: Module::default(), is_whole: false },
        }
    }

    fn blocks(&self) -> usize {
        self.module.plan_guards().count().max(usize::from(!self.is_whole))
    }

    /// The mode and `refresh`. Of several blocks, the strictest counts.
    fn arguments(&self) -> Result<(Mode, bool), Diagnostic> {
        let mut all = Vec::new();
        for block in self.module.plan_guards() {
            let provider = self.module.provider_of(block).map(|provider| self.mode(provider));
            let refresh = self.literal(block, "refresh")?.is_none_or(|text| text != "false");
            all.push((self.mode(block)?.max(provider.transpose()?.unwrap_or_default()), refresh));
        }
        Ok(all
            .into_iter()
            .min_by_key(|&(mode, refresh)| (mode, !refresh))
            .unwrap_or((Mode::Enforce, true)))
    }

    fn mode(&self, block: &Definition) -> Result<Mode, Diagnostic> {
        Mode::named(self.literal(block, "mode")?)
    }

    fn literal<'a>(
        &self,
        block: &'a Definition,
        name: &str,
    ) -> Result<Option<&'a str>, Diagnostic> {
        let Some(Expr { kind, span }) = block.get(name).map(Expr::bare) else { return Ok(None) };
        match kind {
            ExprKind::Null => Ok(None),
            ExprKind::Bool(value) => Ok(Some(if *value { "true" } else { "false" })),
            ExprKind::String(text) => Ok(Some(text)),
            _ => {
                let place = self.module.file(*span).map(|file| file.location(*span));
                let place = place.map(|at| format!(" at {}:{}", visible(&at.file), at.line));
                Err(Diagnostic::error(
                    format!("The {name} of {} must be a literal", block.address),
                    format!(
                        "guard_plan looks ahead before any variable is known, so write the value itself{}.",
                        place.unwrap_or_default()
                    ),
                ))
            }
        }
    }
}

/// Called once for each block, in any module and any order.
pub fn before_planning() -> Vec<Diagnostic> {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    if look_ahead::is_judged_afterwards() {
        return Vec::new();
    }
    let Some(look_ahead) = LookAhead::of_parent().transpose() else { return Vec::new() };
    let (earlier, root) = (CALLS.fetch_add(1, Ordering::Relaxed), Root::read());
    if earlier == root.blocks() {
        return vec![Diagnostic::warning(
            "guard_plan does nothing in a called module",
            "Only a root module can have its plans judged. Declare it there, or use guard_instances in the module.",
        )];
    }
    if earlier > 0 || !parent::is_first_to_ask() {
        return Vec::new();
    }
    match root.arguments() {
        Err(invalid) => vec![invalid],
        Ok((Mode::Silent, _)) => Vec::new(),
        Ok(_) if is_skipped() => {
            vec![not_judged(
                "GUARD_LOOK_AHEAD=0 is set. Run `terraform-provider-guard check` on the saved plan before you apply it.",
            )]
        }
        Ok((mode, refresh)) => judge(look_ahead, mode, refresh),
    }
}

fn is_skipped() -> bool {
    std::env::var_os("GUARD_LOOK_AHEAD").is_some_and(|value| value == "0")
}

/// Whether `guard_instances` can leave this run's verdict to the rules on the whole plan.
pub fn gives_the_verdict() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let root = Root::read();
        let has_block = root.module.plan_guards().next().is_some();
        // A saved plan has had its verdict, and can be applied where its code is not.
        if look_ahead::applies_a_saved_plan() {
            return has_block || root.module.definitions.is_empty();
        }
        // Without a refresh, the look-ahead misses a loss that drift causes.
        let looks_ahead = || {
            !is_skipped()
                && matches!(LookAhead::of_parent(), Ok(Some(_)))
                && matches!(root.arguments(), Ok((Mode::Enforce, true)))
        };
        has_block && (look_ahead::is_judged_afterwards() || looks_ahead())
    });
    *ANSWER
}

fn not_judged(cause: &str) -> Diagnostic {
    Diagnostic::warning("guard did not judge this plan", cause)
}

fn judge(look_ahead: Result<LookAhead, Obstacle>, mode: Mode, refresh: bool) -> Vec<Diagnostic> {
    let (venue, findings) = match look_ahead {
        Ok(plan) => (Some(Venue::run(plan.program_name(), plan.planning())), plan.judge(refresh)),
        Err(obstacle) => (None, Err(obstacle)),
    };
    let errors = match findings {
        Ok(mut findings) => {
            // The CLI shows the line of guard_plan.
            for finding in findings.iter_mut().map(|reported| &mut reported.finding) {
                let place = finding
                    .location
                    .as_ref()
                    .map(|at| format!("In the code: {}:{}", visible(&at.file), at.line));
                finding.message.explanation.extend(place.map(Part::Text));
            }
            return verdict::diagnostics_for(&venue.unwrap_or_default(), findings, mode);
        }
        Err(Obstacle::Code(errors)) if mode == Mode::Enforce => {
            errors.iter().take(MOST_RELAYED).map(relayed).collect()
        }
        // The real plan will say the same.
        Err(Obstacle::Code(_)) => vec![not_judged("The plan fails.")],
        Err(Obstacle::SetUp { title, cause }) => {
            let command = venue.as_ref().and_then(Venue::run_command).unwrap_or("terraform plan");
            vec![Diagnostic::error(
                format!("guard_plan cannot look ahead: {title}"),
                format!(
                    "{cause}\n\nOr have guard make the plan, only once. That works for apply and destroy too:\n\n  terraform-provider-guard run -- {command}"
                ),
            )]
        }
        Err(Obstacle::Other(error)) => vec![Diagnostic::error(
            "guard_plan cannot judge this plan",
            visible(&format!("{error:#}")),
        )],
    };
    errors
        .into_iter()
        .map(|error| Diagnostic { is_error: mode == Mode::Enforce, ..error })
        .collect()
}

fn relayed(error: &CliError) -> Diagnostic {
    let place = quoted_lines(&error.place().unwrap_or_default());
    let detail = Vec::from_iter(error.detail.lines().map(visible)).join("\n");
    Diagnostic::error(
        visible(&error.summary),
        format!(
            "The plan itself fails, at this line and not at guard_plan:\n\n{place}\n\n{detail}"
        ),
    )
}

/// A block in a called module guards nothing, so it is marked as free to go.
fn plan(_: &Settings, _: Option<&Object>, _: &Object) -> Result<Evaluation, Diagnostic> {
    let mark = (Root::read().blocks() == 0).then(|| (PRIVATE, "in a called module".into()));
    Ok(Evaluation { outputs: Object::from_iter(mark), diagnostics: Vec::new() })
}

fn plan_removal(settings: &Settings, state: &Object) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mode = settings.mode_of(state)?;
    let is_judged =
        || look_ahead::is_judged_afterwards() || Root::read().module.plan_guards().next().is_some();
    if mode == Mode::Silent
        || !state.get(PRIVATE).is_null()
        || is_judged()
        || look_ahead::is_a_test_run()
    {
        return Ok(Vec::new());
    }
    if teardown::is_requested() {
        return Ok(vec![not_judged(
            "guard_plan is no longer in the code, and GUARD_ALLOW_TEARDOWN=1 lets it go. Read the rest of this plan yourself.",
        )]);
    }
    Ok(verdict::diagnostics([guard_removed::with_no_plan().into()], mode))
}
