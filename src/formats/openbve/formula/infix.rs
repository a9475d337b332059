//! Compiles infix formulas. Brackets are resolved first, and the rest is split at the lowest-precedence operators.
//!
//! That reproduces OpenBVE's precedence with its quirks: `/` binds tighter than `*` and groups from the right, `!`
//! negates everything after it, and a minus cannot follow another operator.

use super::variables::Variable;
use super::{Instruction, operations};
use crate::formats::openbve::number::parse_strict;
use crate::scene::words::counted;
use crate::scene::{Error, Result, limits};

/// The operators of each precedence level, from the lowest to the highest.
const PRECEDENCE: [&[&str]; 8] =
    [&["|"], &["^"], &["&"], &["!"], &["==", "!=", "<=", ">=", "<", ">"], &["+", "-"], &["*"], &["/"]];
/// The characters that end a word.
const PUNCTUATION: &str = "|^&!=<>+-*/()[],";

/// Instructions that leave one value on the stack.
type Code = Vec<Instruction>;

/// An element of an expression whose brackets and function calls have been compiled.
enum Term {
    Operator(&'static str),
    Operand(Code),
}

/// Compiles a whole formula.
pub fn compile(text: &str) -> Result<Code> {
    let mut parser = Parser { rest: text, depth: 0, last_word_was_time: false };
    let code = parser.expression()?;
    match parser.rest.chars().next() {
        Some(stray) => Err(Error::malformed(format!("a `{stray}` is out of place"))),
        None => Ok(code),
    }
}

/// A recursive parser for brackets and function calls.
struct Parser<'t> {
    rest: &'t str,
    depth: usize,
    /// A time of day such as `10:30` is accepted only after the variable `time`.
    last_word_was_time: bool,
}

impl Parser<'_> {
    /// Reads `token` if it comes next, and returns whether it did.
    fn accept(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(Error::malformed(format!("a `{token}` is missing"))) }
    }

    /// Compiles the text up to a closing bracket, a comma or the end.
    fn expression(&mut self) -> Result<Code> {
        self.depth = limits::NESTING.check(self.depth + 1)?;
        let mut terms = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            let operators = PRECEDENCE.into_iter().flatten().filter(|operator| self.rest.starts_with(**operator));
            if let Some(operator) = operators.max_by_key(|operator| operator.len()) {
                self.accept(operator);
                terms.push(Term::Operator(operator));
            } else if self.accept("(") {
                terms.push(Term::Operand(self.expression()?));
                self.expect(")")?;
            } else if self.rest.starts_with(|letter| !PUNCTUATION.contains(letter)) {
                terms.push(Term::Operand(self.operand()?));
            } else {
                self.depth -= 1;
                return compile_terms(&mut terms, 0);
            }
        }
    }

    /// Compiles a number, a variable or a function call.
    fn operand(&mut self) -> Result<Code> {
        let length = self.rest.find(|letter| PUNCTUATION.contains(letter)).unwrap_or(self.rest.len());
        let word = self.rest[..length].trim();
        self.rest = &self.rest[length..];
        let name = word.to_ascii_lowercase();
        let follows_time = std::mem::replace(&mut self.last_word_was_time, name == "time");

        let mut arguments = Vec::new();
        if self.accept("[") {
            arguments = self.arguments()?;
        } else if let Some(number) = parse_strict(word) {
            return Ok(vec![Instruction::Constant(number)]);
        } else if follows_time && let Some(seconds) = parse_clock(word) {
            return Ok(vec![Instruction::Constant(seconds)]);
        }

        if let Some(code) = compile_call(&name, &arguments, self.rest.len() as u64) {
            Ok(code)
        } else if Variable::by_name(&name).is_some() || operations::by_name(&name).is_some() {
            let arguments = counted(arguments.len(), "argument");
            Err(Error::malformed(format!("`{word}` cannot take {arguments} in square brackets")))
        } else {
            Err(Error::malformed(format!("`{word}` is not a number, variable or function")))
        }
    }

    /// Compiles a list of arguments whose `[` has been read.
    fn arguments(&mut self) -> Result<Vec<Code>> {
        if self.accept("]") {
            return Ok(Vec::new());
        }
        let mut arguments = vec![self.expression()?];
        while self.accept(",") {
            arguments.push(self.expression()?);
        }
        self.expect("]")?;
        Ok(arguments)
    }
}

/// Parses `HH:MM` or `HH:MMSS` as seconds since midnight.
fn parse_clock(word: &str) -> Option<f64> {
    let parse = |digits: &str| digits.parse::<u32>().ok().map(f64::from);
    let (hours, rest) = word.split_once(':')?;
    let (minutes, seconds) = rest.split_at_checked(rest.len().min(2))?;
    let seconds = if seconds.is_empty() { 0.0 } else { parse(seconds)? };
    Some(3600.0 * parse(hours)? + 60.0 * parse(minutes)? + seconds)
}

/// Appends the operation that has this RPN token.
fn push_operator(code: &mut Code, token: &str) {
    if let Some(operation) = operations::by_token(token) {
        code.push(Instruction::Apply(operation));
    }
}

/// Compiles a variable or a function call, or returns `None` if the name or the number of arguments is wrong.
///
/// `call_site` differs between the calls of one formula, and seeds a random number that is drawn only once.
fn compile_call(name: &str, arguments: &[Code], call_site: u64) -> Option<Code> {
    let count = arguments.len();
    if let Some(variable) = Variable::by_name(name).filter(|variable| variable.accepts_index_count(count)) {
        let mut code = arguments.concat();
        code.push(if count == 0 { Instruction::Load(variable) } else { Instruction::LoadIndexed(variable) });
        return Some(code);
    }
    if let ("random" | "randomint", 2 | 3) = (name, count) {
        let is_drawn_once = matches!(arguments.get(2).map(Vec::as_slice), Some([Instruction::Constant(1.0)]));
        let mut code = arguments[..2].concat();
        code.push(Instruction::Random {
            is_integer: name == "randomint",
            fixed_seed: is_drawn_once.then_some(call_site),
        });
        return Some(code);
    }

    let operation = operations::by_name(name)?;
    let (mut code, applications) = match (name, count) {
        _ if count == operation.arity => (arguments.concat(), 1),
        ("plus" | "or" | "xor", 0) => return Some(vec![Instruction::Constant(0.0)]),
        ("times" | "and" | "power", 0) => return Some(vec![Instruction::Constant(1.0)]),
        ("plus" | "times" | "power", _) | ("and" | "or" | "xor", 1) => (arguments.concat(), count - 1),
        // Given three or more arguments, OpenBVE adds the first two.
        ("and" | "or" | "xor", _) => {
            let mut code = arguments[..2].concat();
            push_operator(&mut code, "+");
            code.extend(arguments[2..].concat());
            (code, count - 2)
        }
        _ => return None,
    };
    code.extend(std::iter::repeat_n(Instruction::Apply(operation), applications));
    Some(code)
}

/// An operator at which a list of terms is split.
struct Split {
    position: usize,
    operator: &'static str,
}

/// Compiles terms that hold no operator below the given level of [`PRECEDENCE`].
fn compile_terms(terms: &mut [Term], level: usize) -> Result<Code> {
    let Some(operators) = PRECEDENCE.get(level) else { return compile_single_operand(terms) };
    let mut splits = Vec::new();
    for (position, term) in terms.iter().enumerate() {
        if let &Term::Operator(operator) = term
            && operators.contains(&operator)
            && !(position == 0 && operator == "-")
        {
            splits.push(Split { position, operator });
        }
    }

    if let Some(&Split { position, operator: "!" }) = splits.last() {
        // Everything before the last `!` is discarded, and two of them cancel.
        let mut code = compile_terms(&mut terms[position + 1..], level + 1)?;
        if splits.len() % 2 == 1 {
            push_operator(&mut code, "!");
        }
        return Ok(code);
    }

    let groups_from_right = matches!(operators[0], "/" | "*");
    let term_count = terms.len();
    let operand_end = |index: usize| splits.get(index).map_or(term_count, |split| split.position);
    let mut code = compile_terms(&mut terms[..operand_end(0)], level + 1)?;
    for (index, split) in splits.iter().enumerate() {
        code.extend(compile_terms(&mut terms[split.position + 1..operand_end(index + 1)], level + 1)?);
        if !groups_from_right {
            push_operator(&mut code, split.operator);
        }
    }
    if groups_from_right {
        for split in &splits {
            push_operator(&mut code, split.operator);
        }
    }
    Ok(code)
}

/// Compiles terms that must be one operand, with or without a minus before it.
fn compile_single_operand(terms: &mut [Term]) -> Result<Code> {
    match terms {
        [Term::Operand(code)] => Ok(std::mem::take(code)),
        [Term::Operator("-"), Term::Operand(code)] => {
            push_operator(code, "minus");
            Ok(std::mem::take(code))
        }
        [] | [Term::Operator(_)] => {
            Err(Error::malformed("a value is missing; a negative one after an operator needs brackets"))
        }
        _ => Err(Error::malformed("an operator is missing; a function's arguments go in square brackets")),
    }
}
