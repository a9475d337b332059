//! Saves the inputs that one search found, so that every shard has the same ones and none searches again.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::assets::read_file;
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::paths::{stays_inside, with_forward_slashes};
use crate::farm::{Input, PathMapper};
use crate::scene::{Error, Result};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct InputList {
    version: u32,
    #[serde(rename = "plan")]
    plan_digest: String,
    /// The inputs of each job.
    jobs: Vec<Vec<FrozenInput>>,
}

/// An [`Input`] with portable paths.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "StoredInput", into = "StoredInput")]
struct FrozenInput {
    path: String,
    relative: String,
    error: Option<String>,
}

/// The JSON array that holds the fields of a [`FrozenInput`].
type StoredInput = (String, String, Option<String>);

impl From<StoredInput> for FrozenInput {
    fn from((path, relative, error): StoredInput) -> Self {
        Self { path, relative, error }
    }
}

impl From<FrozenInput> for StoredInput {
    fn from(input: FrozenInput) -> Self {
        (input.path, input.relative, input.error)
    }
}

impl FrozenInput {
    fn new(input: &Input, mapper: &PathMapper) -> Self {
        let error = input.error.as_ref().map(Error::without_file);
        Self { path: mapper.to_portable(&input.path), relative: with_forward_slashes(&input.relative), error }
    }

    /// Returns whether the input's outputs, if it can have any, stay inside the output folder.
    fn is_valid(&self) -> bool {
        self.error.is_some() && self.relative.is_empty() || stays_inside(Path::new(&self.relative))
    }

    fn to_input(&self, mapper: &PathMapper) -> Input {
        let path = mapper.to_local(&self.path);
        let error = self.error.as_deref().map(|message| Error::not_found(message).in_file(&path));
        Input { path, relative: self.relative.clone().into(), error }
    }
}

impl Plan {
    /// Writes the inputs of each job to a file.
    pub fn save_inputs(&self, gate: &Gate, inputs: &[Vec<Input>], file: &Path) -> Result<()> {
        let mapper = PathMapper::new(self);
        let jobs =
            inputs.iter().map(|job| job.iter().map(|input| FrozenInput::new(input, &mapper)).collect()).collect();
        let list = InputList { version: FORMAT_VERSION, plan_digest: self.digest.clone(), jobs };
        gate.write(file, Claim::Kind(FileKind::InputList), &serde_json::to_vec(&list).map_err(Error::internal)?)
    }

    /// Reads a file that [`Plan::save_inputs`] wrote for this plan.
    pub fn load_inputs(&self, file: &Path) -> Result<Vec<Vec<Input>>> {
        let is_valid =
            |list: &InputList| list.version == FORMAT_VERSION && list.jobs.iter().flatten().all(FrozenInput::is_valid);
        let Some(list) = serde_json::from_slice(&read_file(file)?).ok().filter(is_valid) else {
            return Err(Error::malformed("this is no list of inputs that `polykiln submit` wrote").in_file(file));
        };
        if list.plan_digest != self.digest || list.jobs.len() != self.jobs.len() {
            let message = "the plan has changed since its inputs were listed: submit it again";
            return Err(Error::invalid_option(message).in_file(file));
        }
        let mapper = PathMapper::new(self);
        Ok(list.jobs.iter().map(|job| job.iter().map(|input| input.to_input(&mapper)).collect()).collect())
    }
}
