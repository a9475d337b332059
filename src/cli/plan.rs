//! The arguments of every command that takes a plan.

use std::path::PathBuf;

use crate::farm::Input;
use crate::farm::paths::Glob;
use crate::farm::plan::{self, Plan, Selection, Task, Tasks};
use crate::farm::shard::{Shard, Work};
use crate::scene::Result;

use super::batch::RunArgs;
use super::console;
use super::option_args::ShotArgs;

#[derive(clap::Args)]
pub struct PlanPlace {
    /// A plan, or the folder that holds it
    #[arg(default_value = plan::FILE_NAME)]
    pub plan: PathBuf,
    /// Use this instead of the plan's output folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl PlanPlace {
    pub fn load(&self) -> Result<Plan> {
        let mut plan = Plan::load(&self.plan)?;
        plan.out = self.out.clone().unwrap_or(plan.out);
        plan.check_folders().map(|()| plan)
    }
}

#[derive(clap::Args)]
pub struct PlanArgs {
    #[command(flatten)]
    pub place: PlanPlace,
    /// Only the pictures that match: a model's name, a job's name or a glob. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    only: Vec<Glob>,
    #[command(flatten)]
    pub shot: ShotArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(clap::Args, Default)]
pub struct ShardArgs {
    /// Do only part K of N, from 1, and leave the verdict to `merge`
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Take the models from the list that `submit` froze, and do not search
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
}

impl PlanArgs {
    pub fn selection(&self) -> Selection {
        Selection(self.only.clone())
    }

    /// The plan, and those of its tasks that were asked for, in all shards.
    pub fn load(&self, part: &ShardArgs) -> Result<(Plan, Vec<Task>)> {
        self.run.start_threads()?;
        let plan = self.place.load()?;
        let inputs = part.inputs.as_ref().map_or_else(|| plan.search(), |file| plan.thaw(file))?;
        self.tasks(&plan, inputs).map(|tasks| (plan, tasks))
    }

    pub fn tasks(&self, plan: &Plan, inputs: Vec<Vec<Input>>) -> Result<Vec<Task>> {
        let Tasks { tasks, warnings } = plan.tasks(inputs, &self.shot.given)?;
        warnings.iter().filter(|_| !self.run.quiet).for_each(|doubt| console::note(&format!("warning: {doubt}")));
        self.selection().narrow(tasks)
    }

    pub fn work(&self, plan: &Plan, tasks: &[Task], is_check: bool) -> Work {
        Work::new(plan, tasks, is_check, self.only.is_empty())
    }
}
