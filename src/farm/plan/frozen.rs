//! A plan's inputs as one search found them, so that every shard has the same, and none searches again.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::assets::read_file;
use crate::farm::paths::{slashed, stays_inside};
use crate::farm::write::write_file;
use crate::farm::{Input, Places};
use crate::scene::{Error, Result};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Frozen {
    version: u32,
    plan: String,
    /// For each job, each input's path, the path that its outputs mirror, and its fault.
    jobs: Vec<Vec<(String, String, Option<String>)>>,
}

impl Plan {
    pub fn freeze(&self, inputs: &[Vec<Input>], file: &Path) -> Result<()> {
        let places = Places::new(self, &[]);
        let row = |own: &Input| {
            (places.portable(&own.path), slashed(&own.relative), own.fault.as_ref().map(Error::without_file))
        };
        let jobs = inputs.iter().map(|job| job.iter().map(row).collect()).collect();
        let json = serde_json::to_vec(&Frozen { version: VERSION, plan: self.digest.clone(), jobs });
        write_file(file, &json.map_err(|error| Error::invalid_option(error.to_string()))?)
    }

    pub fn thaw(&self, file: &Path) -> Result<Vec<Vec<Input>>> {
        let places = Places::new(self, &[]);
        let refused = |cause: &str| Error::invalid_option(cause).in_file(file);
        let frozen = serde_json::from_slice(&read_file(file)?).ok().filter(|own: &Frozen| {
            own.version == VERSION
                && own.jobs.iter().flatten().all(|(_, relative, fault)| {
                    fault.is_some() && relative.is_empty() || stays_inside(Path::new(relative))
                })
        });
        let frozen = frozen.ok_or_else(|| refused("this is no list of inputs that `polykiln submit` wrote"))?;
        if frozen.plan != self.digest || frozen.jobs.len() != self.jobs.len() {
            return Err(refused("the plan has changed since its inputs were listed: submit it again"));
        }
        let input = |(path, relative, fault): (String, String, Option<String>)| {
            let path = places.local(&path);
            Input {
                fault: fault.map(|cause| Error::invalid_option(cause).in_file(&path)),
                relative: PathBuf::from(relative),
                path,
            }
        };
        Ok(frozen.jobs.into_iter().map(|job| job.into_iter().map(input).collect()).collect())
    }
}
