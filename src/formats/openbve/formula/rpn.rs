//! The postfix notation.

use super::variables::Variable;
use super::{Step, operations};
use crate::formats::openbve::number::strict;
use crate::scene::{Error, Result};

pub fn compile(text: &str) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let mut depth = 0;
    for token in text.split_whitespace() {
        let step =
            step(&token.to_ascii_lowercase()).ok_or_else(|| Error::malformed(format!("`{token}` is unknown")))?;
        let (taken, left) = match step {
            Step::Number(_) | Step::Read(_) => (0, 1),
            Step::ReadIndexed(_) => (1, 1),
            Step::Apply(operation) => (operation.arity, 1),
            Step::Random { .. } => (2, 1),
            Step::Duplicate => (1, 2),
            Step::Swap => (2, 2),
        };
        depth = usize::checked_sub(depth, taken)
            .ok_or_else(|| Error::malformed(format!("`{token}` has too few values before it")))?
            + left;
        steps.push(step);
    }
    if depth == 1 { Ok(steps) } else { Err(Error::malformed(format!("it leaves {depth} values, not one"))) }
}

fn step(token: &str) -> Option<Step> {
    match token {
        "~" => Some(Step::Duplicate),
        "<>" => Some(Step::Swap),
        "random" | "randomint" => Some(Step::Random { is_whole: token == "randomint", seed: None }),
        "pluginstate" | "ats" | "raindrop" | "snowflake" => Variable::named(token).map(Step::ReadIndexed),
        _ => (strict(token).map(Step::Number))
            .or_else(|| operations::of_token(token).map(Step::Apply))
            .or_else(|| Variable::named(token).filter(|variable| variable.takes(0)).map(Step::Read))
            .or_else(|| {
                Variable::named(token.strip_suffix("index")?)
                    .filter(|variable| variable.takes(1))
                    .map(Step::ReadIndexed)
            }),
    }
}
