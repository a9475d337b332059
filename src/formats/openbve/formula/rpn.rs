//! Compiles formulas in reverse Polish notation.

use super::variables::Variable;
use super::{Instruction, operations};
use crate::formats::openbve::number::parse_strict;
use crate::scene::{Error, Result};

/// Compiles a formula, and checks that it leaves exactly one value on the stack.
pub fn compile(text: &str) -> Result<Vec<Instruction>> {
    let mut code = Vec::new();
    let mut depth = 0;
    for token in text.split_whitespace() {
        let Some(instruction) = compile_token(&token.to_ascii_lowercase()) else {
            return Err(Error::malformed(format!("`{token}` is unknown")));
        };
        let (popped, pushed) = match instruction {
            Instruction::Constant(_) | Instruction::Load(_) => (0, 1),
            Instruction::LoadIndexed(_) => (1, 1),
            Instruction::Apply(operation) => (operation.arity, 1),
            Instruction::Random { .. } => (2, 1),
            Instruction::Duplicate => (1, 2),
            Instruction::Swap => (2, 2),
        };
        if depth < popped {
            return Err(Error::malformed(format!("`{token}` has too few values before it")));
        }
        depth = depth - popped + pushed;
        code.push(instruction);
    }
    if depth == 1 { Ok(code) } else { Err(Error::malformed(format!("it leaves {depth} values, not one"))) }
}

/// Compiles a lower-case token.
fn compile_token(token: &str) -> Option<Instruction> {
    match token {
        "~" => return Some(Instruction::Duplicate),
        "<>" => return Some(Instruction::Swap),
        "random" => return Some(Instruction::Random { is_integer: false, fixed_seed: None }),
        "randomint" => return Some(Instruction::Random { is_integer: true, fixed_seed: None }),
        // Every other indexed variable has `index` at the end of its token.
        "pluginstate" | "ats" | "raindrop" | "snowflake" => {
            return Variable::by_name(token).map(Instruction::LoadIndexed);
        }
        _ => {}
    }
    let variable = |name, index_count| Variable::by_name(name).filter(|found| found.accepts_index_count(index_count));
    parse_strict(token)
        .map(Instruction::Constant)
        .or_else(|| operations::by_token(token).map(Instruction::Apply))
        .or_else(|| variable(token, 0).map(Instruction::Load))
        .or_else(|| variable(token.strip_suffix("index")?, 1).map(Instruction::LoadIndexed))
}
