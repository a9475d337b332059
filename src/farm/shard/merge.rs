//! Merges the results of all the shards of a run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{FOLDER, RunIdentity, Shard, ShardReport, finished};
use crate::farm::gate::Gate;
use crate::farm::plan::Plan;
use crate::farm::{BUILD, PathMapper, Report};
use crate::scene::words::listed;
use crate::scene::{Error, Result};

/// The results of a whole run.
pub struct Merged {
    pub identity: RunIdentity,
    pub report: Report,
    /// The result that `check` found for each picture.
    pub pictures: Vec<serde_json::Value>,
}

/// Merges the shards in `folders` into the plan's output folder. With no folders, it looks for them there.
pub fn merge(gate: &Gate, plan: &Plan, folders: &[PathBuf]) -> Result<Merged> {
    let folders = if folders.is_empty() { std::slice::from_ref(&plan.output_dir) } else { folders };
    let shards = find_all_shards(folders)?;
    let reports = shards.iter().map(|(&shard, folder)| ShardReport::read(shard, folder)).collect::<Result<Vec<_>>>()?;
    let identity = common_identity(plan, &reports)?;

    let mapper = PathMapper::new(plan);
    let mut jobs = Vec::new();
    let mut pictures = Vec::new();
    for (report, folder) in reports.into_iter().zip(shards.values()) {
        report.gather_outputs(gate, folder, &plan.output_dir)?;
        jobs.extend(report.jobs.into_iter().map(|record| mapper.to_report(record)));
        pictures.extend(report.pictures);
    }
    Ok(Merged { identity, report: Report::new(jobs), pictures })
}

/// Returns the folder of each shard. Fails unless the folders hold exactly the shards of one run.
fn find_all_shards(folders: &[PathBuf]) -> Result<BTreeMap<Shard, &Path>> {
    let mut shards = BTreeMap::new();
    for folder in folders {
        shards.extend(finished(folder).into_iter().map(|shard| (shard, folder.as_path())));
    }
    let Some(&Shard { count, .. }) = shards.keys().next() else {
        let message = "there is no shard's report here; `run --shard K/N` writes one";
        return Err(Error::not_found(message).in_file(&folders[0].join(FOLDER)));
    };
    if let Some(last) = shards.keys().next_back().filter(|last| last.count != count) {
        let message =
            format!("there are reports of {count} shards and of {}: delete those of the older run", last.count);
        return Err(Error::invalid_option(message));
    }
    let is_missing = |&number: &usize| !shards.contains_key(&Shard { count, number });
    let missing: Vec<_> = (1..=count).filter(is_missing).map(|number| format!("{number}/{count}")).collect();
    if !missing.is_empty() {
        return Err(Error::not_found(format!("no report of shard {}", listed(&missing))));
    }
    Ok(shards)
}

/// Returns the identity that the reports share with each other, the plan and this build.
///
/// The error names the shards that differ from the majority, rather than from the first.
fn common_identity(plan: &Plan, reports: &[ShardReport]) -> Result<RunIdentity> {
    // Only the first reports vote, since comparing every pair would take quadratic time.
    const MAX_VOTERS: usize = 64;
    let identities = || reports.iter().map(|report| &report.identity);
    let votes = |candidate: &&RunIdentity| identities().take(MAX_VOTERS).filter(|voter| voter == candidate).count();
    let majority = identities().max_by_key(votes).ok_or_else(|| Error::internal("there is no shard to merge"))?;
    let identity = RunIdentity { build: BUILD.to_owned(), plan_digest: plan.digest.clone(), ..majority.clone() };

    let mut mismatches = Vec::new();
    for report in reports {
        if let Some(mismatch) = identity.describe_mismatch(&report.identity) {
            mismatches.push(format!("shard {}/{} {mismatch}", report.shard.number, report.shard.count));
        }
    }
    if mismatches.is_empty() { Ok(identity) } else { Err(Error::invalid_option(listed(&mismatches))) }
}
