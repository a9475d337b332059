//! The arguments of every command that takes a plan.

use std::path::PathBuf;

use crate::Loader;
use crate::farm::Input;
use crate::farm::gate::Gate;
use crate::farm::paths::Glob;
use crate::farm::plan::{self, Plan, Selection, Task, Tasks};
use crate::farm::shard::{RunIdentity, RunKind, Shard};
use crate::scene::Result;

use super::console;
use super::option_args::ShotArgs;
use super::run_args::RunArgs;

#[derive(clap::Args)]
pub struct PlanFileArgs {
    /// The plan file, or the folder that holds it
    #[arg(default_value = plan::FILE_NAME)]
    pub plan: PathBuf,
    /// Output folder [default: the plan's `out`]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl PlanFileArgs {
    pub fn load(&self, gate: &Gate) -> Result<Plan> {
        let mut plan = Plan::load(&self.plan)?;
        gate.inputs().add([&plan.file]);
        if let Some(out) = &self.out {
            plan.output_dir = out.clone();
        }
        plan.check_folders()?;
        Ok(plan)
    }
}

#[derive(clap::Args)]
pub struct PlanArgs {
    #[command(flatten)]
    pub file: PlanFileArgs,
    /// Select pictures by model name, by job name in the plan, or by glob. A picture's whole name selects that picture alone. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    only: Vec<Glob>,
    #[command(flatten)]
    pub shot: ShotArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(clap::Args, Default)]
pub struct ShardArgs {
    /// Split the work into N parts and do only part K, counting from 1. `merge` combines the parts
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Read the list of models that `submit` wrote, instead of searching for them
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
}

impl PlanArgs {
    pub fn selection(&self) -> Selection {
        Selection { globs: self.only.clone() }
    }

    /// Returns the plan and the tasks that `--only` selects. `--shard` is not applied yet.
    pub fn load(&self, gate: &Gate, loader: &Loader, sharding: &ShardArgs) -> Result<(Plan, Vec<Task>)> {
        let plan = self.file.load(gate)?;
        let inputs = match &sharding.inputs {
            Some(file) => plan.load_inputs(file)?,
            None => plan.search(&self.shot.given, loader)?,
        };
        gate.inputs().add(inputs.iter().flatten().map(|input| &input.path));
        let tasks = self.selected_tasks(&plan, inputs, loader)?;
        Ok((plan, tasks))
    }

    /// Returns the tasks that `--only` selects, and prints the plan's warnings.
    pub fn selected_tasks(&self, plan: &Plan, inputs: Vec<Vec<Input>>, loader: &Loader) -> Result<Vec<Task>> {
        let Tasks { tasks, warnings } = plan.tasks(inputs, &self.shot.given, loader)?;
        if !self.run.quiet {
            for warning in warnings {
                console::note(&format!("warning: {warning}"));
            }
        }
        self.selection().filter(tasks, &plan.golden_dir)
    }

    pub fn run_identity(&self, plan: &Plan, tasks: &[Task], kind: RunKind) -> RunIdentity {
        RunIdentity::new(plan, tasks, kind, self.only.is_empty())
    }
}
