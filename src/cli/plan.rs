//! `polykiln run` and `init`, and the arguments of every command that takes a plan.

use std::path::{Path, PathBuf};

use polykiln::internals::common::spelling::counted;
use polykiln::internals::farm::pages;
use polykiln::internals::farm::paths::Glob;
use polykiln::internals::farm::plan::{self, Plan, Selection, Task, Tasks};
use polykiln::internals::output::write_file;
use polykiln::internals::scene::{Error, Result};

use super::batch::RunArgs;
use super::shot_args::ShotArgs;
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct PlanArgs {
    /// A plan, or the folder that holds it
    #[arg(default_value = plan::FILE_NAME)]
    pub plan: PathBuf,
    /// Write the pictures here instead of the plan's output folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only the pictures that match: a model's name, a job's name or a glob. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    only: Vec<Glob>,
    #[command(flatten)]
    pub shot: ShotArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

impl PlanArgs {
    pub fn selection(&self) -> Selection {
        Selection(self.only.clone())
    }

    /// The plan, and those of its tasks that were asked for.
    pub fn load(&self) -> Result<(Plan, Vec<Task>)> {
        self.run.start_threads()?;
        let mut plan = Plan::load(&self.plan)?;
        plan.out = self.out.clone().unwrap_or(plan.out);
        plan.check_folders()?;
        let Tasks { tasks, doubts } = plan.tasks(&self.shot.given)?;
        doubts.iter().filter(|_| !self.run.quiet).for_each(|doubt| console::note(&format!("warning: {doubt}")));
        Ok((plan, self.selection().narrow(tasks)?))
    }
}

#[derive(clap::Args)]
pub struct RunPlanArgs {
    /// Also write an offline page to look at the results
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    plan: PlanArgs,
}

pub fn run(RunPlanArgs { html, plan: arguments }: &RunPlanArgs) -> Result<Outcome> {
    let (plan, tasks) = arguments.load()?;
    let (report, outcome) =
        arguments.run.render(&tasks, &|product| product.write(), &plan.out.display().to_string())?;
    html.iter().try_for_each(|page| console::write_report(page, &pages::gallery(&report, page)?))?;
    Ok(outcome)
}

#[derive(clap::Args)]
pub struct InitArgs {
    /// The folder to search for models and to write the plan in
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn init(arguments: &InitArgs) -> Result<Outcome> {
    let folder = &arguments.folder;
    let file = if folder == Path::new(".") { plan::FILE_NAME.into() } else { folder.join(plan::FILE_NAME) };
    if file.exists() {
        return Err(Error::new("there is a plan already, and it was left as it is").in_file(&file));
    }
    if folder.is_file() {
        return Err(Error::new("expected a folder of models").in_file(folder));
    }
    let (text, models) = plan::starter(folder)?;
    let place = if folder == Path::new(".") { String::new() } else { format!(" {}", folder.display()) };
    write_file(&file, text.as_bytes())?;
    console::note(&format!(
        "wrote {} for {}; `polykiln accept{place}` makes their first goldens",
        file.display(),
        counted(models, "model")
    ));
    Ok(Outcome::Done)
}
