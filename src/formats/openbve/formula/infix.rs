//! The usual notation. Brackets are resolved first, and then the text is split at its loosest operator.
//!
//! That gives the program's own precedence, oddities included: `/` binds tighter than `*` and from
//! the right, `!` negates all that follows it, and a minus cannot follow another operator.

use super::variables::Variable;
use super::{Step, operations};
use crate::formats::openbve::number::strict;
use crate::scene::{Error, Result, limits};

/// Loosest first.
const LEVELS: [&[&str]; 8] =
    [&["|"], &["^"], &["&"], &["!"], &["==", "!=", "<=", ">=", "<", ">"], &["+", "-"], &["*"], &["/"]];
const SYMBOLS: &str = "|^&!=<>+-*/()[],";

type Code = Vec<Step>;

enum Item {
    Operator(&'static str),
    Value(Code),
}

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
    /// A clock such as `10:30` may follow only the variable `time`.
    follows_time: bool,
}

pub fn compile(text: &str) -> Result<Code> {
    let mut parser = Parser { rest: text, depth: 0, follows_time: false };
    let code = parser.expression()?;
    parser.rest.chars().next().map_or(Ok(code), |stray| Err(Error::malformed(format!("a `{stray}` is out of place"))))
}

fn apply(token: &str) -> impl Iterator<Item = Step> + use<> {
    operations::of_token(token).map(Step::Apply).into_iter()
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn close(&mut self, bracket: &str) -> Result<()> {
        if self.take(bracket) { Ok(()) } else { Err(Error::malformed(format!("a `{bracket}` is missing"))) }
    }

    /// Up to a closing bracket, a comma or the end.
    fn expression(&mut self) -> Result<Code> {
        self.depth = limits::NESTING.check(self.depth + 1)?;
        let mut items = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            let operators = LEVELS.iter().copied().flatten().filter(|operator| self.rest.starts_with(**operator));
            if let Some(operator) = operators.max_by_key(|operator| operator.len()) {
                self.take(operator);
                items.push(Item::Operator(operator));
            } else if self.take("(") {
                items.push(Item::Value(self.expression()?));
                self.close(")")?;
            } else if self.rest.starts_with(|letter| !SYMBOLS.contains(letter)) {
                items.push(Item::Value(self.word()?));
            } else {
                self.depth -= 1;
                return reduce(&mut items, 0);
            }
        }
    }

    fn word(&mut self) -> Result<Code> {
        let (word, rest) =
            self.rest.split_at(self.rest.find(|letter| SYMBOLS.contains(letter)).unwrap_or(self.rest.len()));
        let name = word.trim().to_ascii_lowercase();
        let word = word.trim();
        let follows_time = std::mem::replace(&mut self.follows_time, name == "time");
        self.rest = rest;
        let mut arguments = Vec::new();
        let is_call = self.take("[");
        if is_call && !self.take("]") {
            while arguments.is_empty() || self.take(",") {
                arguments.push(self.expression()?);
            }
            self.close("]")?;
        }
        let number = strict(word).or_else(|| clock(word).filter(|_| follows_time)).filter(|_| !is_call);
        let code =
            number.map(|number| vec![Step::Number(number)]).or_else(|| call(&name, &arguments, self.rest.len() as u64));
        code.ok_or_else(|| match Variable::named(&name).is_some() || operations::named(&name).is_some() {
            true => Error::malformed(format!(
                "`{word}` cannot take {} in square brackets",
                crate::scene::words::counted(arguments.len(), "argument")
            )),
            false => Error::malformed(format!("`{word}` is no number, variable or function")),
        })
    }
}

/// `10:30`, or `10:3015` with seconds.
fn clock(word: &str) -> Option<f64> {
    let (hours, rest) = word.split_once(':')?;
    let (minutes, seconds) = rest.split_at_checked(rest.len().min(2))?;
    let whole = |text: &str| text.parse::<u32>().ok().map(f64::from);
    Some(3600.0 * whole(hours)? + 60.0 * whole(minutes)? + if seconds.is_empty() { 0.0 } else { whole(seconds)? })
}

/// `place` tells this call from the others of its formula.
fn call(name: &str, arguments: &[Code], place: u64) -> Option<Code> {
    if let Some(variable) = Variable::named(name).filter(|variable| variable.takes(arguments.len())) {
        return Some(
            arguments
                .first()
                .map_or(vec![Step::Read(variable)], |index| [index, &[Step::ReadIndexed(variable)][..]].concat()),
        );
    }
    if let ("random" | "randomint", 2 | 3) = (name, arguments.len()) {
        let is_drawn_once = matches!(arguments.get(2).map(Vec::as_slice), Some(&[Step::Number(flag)]) if flag == 1.0);
        return Some(
            [
                arguments[..2].concat(),
                vec![Step::Random { is_whole: name == "randomint", seed: is_drawn_once.then_some(place) }],
            ]
            .concat(),
        );
    }
    let operation = operations::named(name)?;
    let step = Step::Apply(operation);
    let count = arguments.len();
    match (name, count) {
        _ if count == operation.arity => Some([arguments.concat(), vec![step]].concat()),
        ("plus" | "or" | "xor", 0) => Some(vec![Step::Number(0.0)]),
        ("times" | "and" | "power", 0) => Some(vec![Step::Number(1.0)]),
        ("plus" | "times" | "power", _) | ("and" | "or" | "xor", 1) => {
            Some([arguments.concat(), vec![step; count - 1]].concat())
        }
        // The program adds the first two of three or more.
        ("and" | "or" | "xor", _) => Some(
            [arguments[..2].concat(), apply("+").collect(), arguments[2..].concat(), vec![step; count - 2]].concat(),
        ),
        _ => None,
    }
}

fn reduce(items: &mut [Item], level: usize) -> Result<Code> {
    let Some(operators) = LEVELS.get(level) else {
        return match items {
            [Item::Value(code)] => Ok(std::mem::take(code)),
            [Item::Operator("-"), Item::Value(code)] => Ok(code.drain(..).chain(apply("minus")).collect()),
            [] | [Item::Operator(_)] => {
                Err(Error::malformed("a value is missing; a negative one after an operator needs brackets"))
            }
            _ => Err(Error::malformed("an operator is missing; a function's arguments go in square brackets")),
        };
    };
    let splits = |(at, item): (usize, &Item)| match item {
        Item::Operator(operator) if operators.contains(operator) && (at, *operator) != (0, "-") => {
            Some((at, *operator))
        }
        _ => None,
    };
    let splits: Vec<(usize, &str)> = items.iter().enumerate().filter_map(splits).collect();
    if let Some(&(last, "!")) = splits.last() {
        // What stands before it is thrown away, and two cancel.
        let mut code = reduce(&mut items[last + 1..], level + 1)?;
        code.extend(apply("!").take(splits.len() % 2));
        return Ok(code);
    }
    let ends = || splits.iter().map(|&(at, _)| at).chain([items.len()]);
    let operands: Vec<_> = [0].into_iter().chain(ends().map(|end| end + 1)).zip(ends()).collect();
    let mut code = Code::new();
    let from_the_right = matches!(operators[0], "/" | "*");
    for (number, (start, end)) in operands.into_iter().enumerate() {
        code.extend(reduce(&mut items[start..end], level + 1)?);
        code.extend(
            number.checked_sub(1).filter(|_| !from_the_right).into_iter().flat_map(|split| apply(splits[split].1)),
        );
    }
    code.extend(splits.iter().filter(|_| from_the_right).flat_map(|&(_, operator)| apply(operator)));
    Ok(code)
}
