//! `polykiln suite`: tests another engine against the draw rules.

use std::path::PathBuf;

use crate::scene::Result;
use crate::scene::words::{counted, listed};
use crate::suite::{self, Judgement, RuleResult};

use super::run_args::OverwriteArgs;
use super::{Outcome, console};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write each rule's model, its camera and light as numbers, and its pictures with the rule on and off
    Export {
        /// The folder to write the suite in
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        overwrite: OverwriteArgs,
    },
    /// Say for each rule whether an engine's screenshot is nearer to the picture with the rule on or off. Exits with
    /// code 1 unless all are on
    Judge {
        /// The folder that `suite export` wrote
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The folder of the screenshots, each named after its rule, such as x.front-faces.png
        pictures: PathBuf,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(command: &Command) -> Result<Outcome> {
    match command {
        Command::Export { folder, overwrite } => {
            let scenes = counted(suite::export(folder, &overwrite.gate())?, "scene");
            console::note(&format!("wrote {scenes} to {}, where suite.json describes them", folder.display()));
            Ok(Outcome::Success)
        }
        Command::Judge { folder, pictures, json } => {
            let judged = suite::judge(folder, pictures)?;
            let rules = &judged.rules;
            if !judged.ignored.is_empty() {
                console::note(&format!("warning: named after no rule, and ignored: {}", listed(&judged.ignored)));
            }
            if *json {
                console::write(&console::json(&judged)?)?;
            } else {
                console::write_lines(&lines(rules))?;
            }
            let has_passed = rules.iter().all(|rule| matches!(rule.result, RuleResult::On | RuleResult::Missing));
            Ok(if has_passed { Outcome::Success } else { Outcome::CheckFailed })
        }
    }
}

fn lines(rules: &[Judgement]) -> Vec<String> {
    let describe = |Judgement { id, result, naive, .. }: &Judgement| match result {
        RuleResult::On => Some(format!("on       {id}")),
        RuleResult::Off => Some(format!("OFF      {id}: {naive}")),
        RuleResult::Neither => Some(format!("NEITHER  {id}: the screenshot is not clearly nearer to either picture")),
        RuleResult::Hidden => Some(format!("hidden   {id}: it makes no difference while another rule is off")),
        RuleResult::Missing => None,
    };
    let labels = [
        (RuleResult::On, "on"),
        (RuleResult::Off, "off"),
        (RuleResult::Neither, "neither"),
        (RuleResult::Hidden, "hidden"),
        (RuleResult::Missing, "without a screenshot"),
    ];
    let tally = labels.into_iter().filter_map(|(result, label)| {
        let count = rules.iter().filter(|rule| rule.result == result).count();
        (count > 0).then(|| format!("{count} {label}"))
    });
    rules.iter().filter_map(describe).chain([Vec::from_iter(tally).join(", ")]).collect()
}
