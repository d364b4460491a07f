//! `migrate --all`: a module is rewritten only if one rewrite fits all its callers, in every environment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use super::Migrate;
use super::files::{self, EditScope};
use super::writing::{preview, write};
use crate::base::address::Address;
use crate::base::words::{shown, visible};
use crate::fix::migrate::{self, Migration, MigrationRequest};
use crate::host::disk::Disk;
use crate::host::paths::{Anchor, real};
use crate::host::terminal::{note, print, with_progress};
use crate::lang::load::Dialect;
use crate::report::migration;
use crate::run::roots::{Survey, environments};

/// From a folder that must stay as it is to the reason.
type Excluded = BTreeMap<PathBuf, String>;

/// For one root, with a migration for each of its environments.
struct Attempt<'a> {
    root: &'a Path,
    dialect: Dialect,
    migrations: Vec<Migration>,
}

/// Returns whether all is rewritten. Use it inside [`crate::lang::eval::with_deep_stack`].
pub fn migrate_all(arguments: &Migrate<'_>) -> anyhow::Result<bool> {
    let start = Anchor::new(arguments.folder);
    let survey = Survey::of_disk(&start).with_context(|| shown(arguments.folder))?;
    let mut roots = survey.wanted(&start, arguments.policies)?;
    roots.retain(|root| {
        !survey.folders[*root].is_unit
            && (survey.folders[*root].looks_like_root || arguments.reading.root)
    });
    anyhow::ensure!(
        !roots.is_empty(),
        "{}: it holds no root module that migrate can rewrite",
        shown(arguments.folder)
    );
    let mut excluded = Excluded::new();
    for other in survey.roots.iter().filter(|root| !roots.contains(&root.as_path())) {
        let why = format!(
            "{} calls it too, and this run cannot write its moved blocks. Run `migrate --no-moved` on the module, and then `diff --moved` on each caller",
            shown(&start.spell(other))
        );
        excluded.extend(
            survey.used_by(other).into_iter().map(|folder| (folder.to_owned(), why.clone())),
        );
    }
    // Its moved blocks would apply in its callers too, and theirs would not apply in it.
    let has_own_state =
        |folder: &Path| survey.roots.contains(folder) || folder.join("terraform.tfstate").exists();
    for root in &roots {
        for called in survey
            .used_by(root)
            .into_iter()
            .filter(|folder| folder != root && has_own_state(folder))
        {
            let why = format!(
                "{} is a root, and {} also calls it, so no one set of moved blocks is sure to fit both",
                shown(&start.spell(called)),
                shown(&start.spell(root))
            );
            excluded.extend(
                survey.used_by(called).into_iter().map(|folder| (folder.to_owned(), why.clone())),
            );
        }
    }
    // Each round excludes one folder at least, or is the last.
    let attempts = loop {
        let attempts = with_progress("Trying rewrites of roots", Some(roots.len()), |bar| {
            bar.wrap_iter(roots.iter())
                .map(|root| attempt(root, &survey, &start, &excluded, arguments))
                .collect::<anyhow::Result<Vec<_>>>()
        })
        .context("no file was changed")?;
        let conflicting = conflicts(&attempts, &survey);
        if conflicting.is_empty() {
            break attempts;
        }
        anyhow::ensure!(
            conflicting.keys().any(|folder| !excluded.contains_key(folder)),
            "no file was changed: the roots need different rewrites of one module"
        );
        excluded.extend(conflicting);
    };
    let (mut changes, mut taken, mut is_all_done) = (Vec::new(), BTreeSet::new(), true);
    for Attempt { root, dialect, migrations } in attempts {
        let (folder, mut whole) = (start.spell(root), combined(migrations));
        let moved = folder.join("moved.tf");
        if !(whole.migrated.is_empty() && whole.declined.is_empty()) {
            let cautions = EditScope::of(arguments.folder, true)?.stale_tests(&whole);
            note(format!(
                "== {}\n{}",
                visible(&shown(&folder)),
                migration::summary(&whole, &cautions, true, false)
            ));
        }
        is_all_done &= whole.declined.is_empty();
        whole.files.retain(|file| taken.insert(real(&file.path)));
        changes.extend(files::changes(&whole, &moved, dialect).context("no file was changed")?);
    }
    print(&String::from_iter(changes.iter().map(|(_, change)| preview(change))))
        .context("cannot write to standard output")?;
    match (changes.is_empty(), arguments.write) {
        (true, _) => note("There is nothing to write."),
        (false, false) => note("Nothing was written. Pass --write to make these changes."),
        (false, true) => is_all_done &= write(changes, None, false)?,
    }
    Ok(is_all_done)
}

fn attempt<'a>(
    root: &'a Path,
    survey: &Survey,
    start: &Anchor,
    excluded: &Excluded,
    arguments: &Migrate<'_>,
) -> anyhow::Result<Attempt<'a>> {
    let (folder, file) = (start.spell(root), arguments.policies.settings(root)?);
    let mut attempt = Attempt { root, dialect: Dialect::default(), migrations: Vec::new() };
    for environment in environments(survey, root, &file) {
        let reading =
            arguments.reading.with_files(environment.files.iter().map(|file| start.spell(file)));
        let (scope, excluded) =
            (EditScope::of(arguments.folder, false)?.edit_refusal(), excluded.clone());
        let edit_refusal = move |file: &Path| {
            scope(file).or_else(|| {
                Some(format!(
                    "{} stays as it is: {}",
                    shown(file),
                    excluded.get(real(file).parent()?)?
                ))
            })
        };
        let request = MigrationRequest {
            lint: file.filter.clone(),
            edit_refusal: Some(Box::new(edit_refusal)),
            ..MigrationRequest::default()
        };
        let migrated =
            reading.load(std::sync::Arc::new(Disk::around(&folder)), &folder).and_then(|code| {
                attempt.dialect = code.dialect;
                migrate::migrate(&code, &reading.inputs(&code)?, &request)
            });
        attempt.migrations.push(migrated.map_err(|failure| anyhow!("{failure}"))?);
    }
    Ok(attempt)
}

fn conflicts(attempts: &[Attempt<'_>], survey: &Survey) -> Excluded {
    let (mut agreed, mut conflicting) = (BTreeMap::new(), Excluded::new());
    for Attempt { root, migrations, .. } in attempts {
        let (mut targets, mut sources) = (BTreeMap::new(), BTreeMap::new());
        for migration in migrations {
            for folder in survey.used_by(root) {
                let texts = BTreeMap::from_iter(
                    migration
                        .files
                        .iter()
                        .map(|file| (real(&file.path), &file.new))
                        .filter(|(path, _)| path.parent() == Some(folder)),
                );
                if *agreed.entry(folder).or_insert_with(|| texts.clone()) != texts {
                    conflicting.insert(folder.to_owned(), "no one rewrite fits all its callers and environments. Run migrate on each of those to see why".to_owned());
                }
            }
            let clashes = migration.moves.iter().filter(|each| {
                *targets.entry(&each.from).or_insert(&each.to) != &each.to
                    || *sources.entry(&each.to).or_insert(&each.from) != &each.from
            });
            for folder in Vec::from_iter(clashes.flat_map(|each| folders_of(&each.from, migration)))
            {
                conflicting.insert(folder, "the environments of one root have other objects at the same index, so no one set of moved blocks fits them all".to_owned());
            }
        }
    }
    conflicting
}

/// Those of the rewritten blocks on the way to an object.
fn folders_of(address: &Address, migration: &Migration) -> Vec<PathBuf> {
    let blocks = migration
        .migrated
        .iter()
        .map(|migrated| &migrated.block)
        .filter(|block| address.steps().iter().any(|step| step.block == block.address));
    blocks
        .filter_map(|block| {
            Some(real(Path::new(&block.location.as_ref()?.file)).parent()?.to_owned())
        })
        .collect()
}

/// They have the same files. A move does nothing in an environment that lacks its object.
fn combined(migrations: Vec<Migration>) -> Migration {
    let moves: BTreeSet<_> =
        migrations.iter().flat_map(|migration| migration.moves.iter().cloned()).collect();
    Migration {
        moves: moves.into_iter().collect(),
        ..migrations.into_iter().next().unwrap_or_default()
    }
}
