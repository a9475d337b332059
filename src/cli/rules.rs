//! `polykiln rules`: lists the draw rules of every format.

use crate::scene::Result;

use super::{Outcome, console};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    if arguments.json {
        console::write(&console::json(&crate::rules())?)?;
    } else {
        let lines = crate::rules().into_iter().flat_map(|rule| {
            [
                format!("{} ({})", rule.id, rule.evidence.describe()),
                format!("    {}", rule.summary),
                format!("    Off: {}", rule.naive),
            ]
        });
        console::write_lines(&lines.collect::<Vec<_>>())?;
    }
    Ok(Outcome::Success)
}
