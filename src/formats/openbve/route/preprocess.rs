//! Splits a route into expressions, and carries out the directives that start with `$`.

use std::collections::BTreeMap;

use crate::common::random::Random;
use crate::formats::openbve::library::Library;
use crate::formats::openbve::number::{lenient, rounded};
use crate::formats::openbve::source::{Source, trimmed};
use crate::formats::openbve::world::seed;
use crate::scene::{Result, WarningKind, limits};

pub struct Expression {
    pub text: String,
    /// An index into [`Text::sources`].
    pub source: usize,
    pub line: usize,
    /// What its file adds to track positions.
    pub offset: f64,
}

#[derive(Default)]
pub struct Text {
    pub sources: Vec<std::rc::Rc<Source>>,
    pub expressions: Vec<Expression>,
}

/// One `$If`.
struct Condition {
    holds: bool,
    /// One of its branches has been taken, or none may be.
    is_spent: bool,
}

struct Expander<'a> {
    library: &'a mut Library,
    out: Text,
    stored: BTreeMap<i64, String>,
    conditions: Vec<Condition>,
    random: Random,
    steps: usize,
}

pub fn expand(library: &mut Library, source: Source) -> Result<Text> {
    let random = Random(seed(&library.context));
    let mut expander =
        Expander { library, out: Text::default(), stored: BTreeMap::new(), conditions: Vec::new(), random, steps: 0 };
    expander.file(source, 0.0, &mut Vec::new())?;
    if !expander.conditions.is_empty() {
        expander
            .library
            .context
            .warnings
            .add(WarningKind::Damaged, "an $If has no $EndIf, so it lasts to the end of the route");
    }
    Ok(expander.out)
}

/// At the commas that are outside round brackets.
fn expressions(line: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let ends_here = move |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')' && depth > 0);
        letter == ',' && depth == 0
    };
    line.split(ends_here).map(trimmed).filter(|text| !text.is_empty() && !text.starts_with(';'))
}

/// What is between the bracket that `text` starts with and its partner, and what follows.
pub fn bracketed(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('(')?;
    let mut depth = 1;
    let is_partner = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    Some(inner.split_once(is_partner).unwrap_or((inner, "")))
}

impl Expander<'_> {
    /// `open` has the files that are being read.
    fn file(&mut self, source: Source, offset: f64, open: &mut Vec<usize>) -> Result<()> {
        let source = std::rc::Rc::new(source);
        let number = self.out.sources.len();
        self.out.sources.push(source.clone());
        open.push(number);
        for (line, text) in source.lines().flat_map(|(line, text)| expressions(text).map(move |text| (line, text))) {
            let expression = Expression { text: text.to_owned(), source: number, line, offset };
            self.expression(expression, open)
                .map_err(|error| error.at(crate::scene::Location::Line(line)).in_file(source.file.asset.path()))?;
        }
        open.pop();
        Ok(())
    }

    /// From right to left, so that inner directives come first.
    fn expression(&mut self, mut own: Expression, open: &mut Vec<usize>) -> Result<()> {
        const LONGEST: usize = 1 << 16;
        let is_condition = ["$if", "$else", "$endif"]
            .iter()
            .any(|word| own.text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)));
        let is_live = self.conditions.iter().all(|condition| condition.holds);
        let mut end = own.text.len();
        self.steps = limits::ROUTE_COMMANDS.check(self.steps + 1)?;
        while let Some(start) =
            own.text[..end].rfind('$').filter(|_| (is_live || is_condition) && own.text.len() <= LONGEST)
        {
            end = start;
            self.steps = limits::ROUTE_COMMANDS.check(self.steps + own.text.len() / 64)?;
            let Some((name, rest)) = own.text[start + 1..].find('(').map(|at| own.text[start + 1..].split_at(at))
            else {
                continue;
            };
            let (Some((inner, after)), name) = (bracketed(rest), name.trim().to_ascii_lowercase()) else { continue };
            let number = |index: usize| inner.split(';').nth(index).and_then(lenient).map_or(0, rounded);
            let replacement = match &*name {
                "if" | "elseif" | "else" | "endif" => {
                    return self.condition(&name, lenient(inner).is_some_and(|value| value != 0.0));
                }
                "include" => return self.include(&own, inner, open),
                "chr" | "chruni" | "chrascii" => {
                    u32::try_from(number(0)).ok().and_then(char::from_u32).map(String::from).unwrap_or_default()
                }
                "rnd" => (number(0) + (self.random.next_u64() % (number(1) - number(0) + 1).max(1) as u64) as i64)
                    .to_string(),
                "sub" => match after.trim_start().strip_prefix('=') {
                    Some(text) => {
                        self.stored.insert(number(0), trimmed(text).to_owned());
                        own.text.truncate(start);
                        continue;
                    }
                    None => self.stored.get(&number(0)).cloned().unwrap_or_default(),
                },
                _ => continue,
            };
            own.text = format!("{}{replacement}{after}", &own.text[..start]);
        }
        if is_live && !trimmed(&own.text).is_empty() {
            self.out.expressions.push(own);
        }
        Ok(())
    }

    fn condition(&mut self, name: &str, is_true: bool) -> Result<()> {
        match (name, self.conditions.last_mut()) {
            ("if", _) => self.conditions.push(Condition { holds: is_true, is_spent: is_true }),
            ("endif", _) => _ = self.conditions.pop(),
            (_, Some(last)) => {
                last.holds = !last.is_spent && (is_true || name == "else");
                last.is_spent |= last.holds;
            }
            _ => {}
        }
        limits::NESTING.check(self.conditions.len()).map(drop)
    }

    /// One of `a; weight; b; weight`, each of which may end in `:offset`.
    fn include(&mut self, own: &Expression, list: &str, open: &mut Vec<usize>) -> Result<()> {
        let fields: Vec<&str> = list.split(';').map(trimmed).collect();
        let weight = |pair: &[&str]| pair.get(1).and_then(|weight| lenient(weight)).unwrap_or(1.0).max(0.0);
        let mut left = fields.chunks(2).map(weight).sum::<f64>() * (f64::from(self.random.next_signed()) + 1.0) / 2.0;
        let is_drawn = |pair: &&[&str]| {
            left -= weight(pair);
            left < 0.0
        };
        let name = fields.chunks(2).find(is_drawn).map_or(fields[0], |pair| pair[0]);
        let (name, offset) =
            name.rsplit_once(':').and_then(|(name, offset)| Some((name, lenient(offset)?))).unwrap_or((name, 0.0));

        // Paths count from the main file, wherever the directive stands.
        let from = self.out.sources[own.source].clone();
        self.library.count_include(&from, own.line)?;
        limits::NESTING.check(open.len() + 1)?;
        let Some(file) = self.library.find("", &from.spellings(name), "include") else { return Ok(()) };
        let context = &self.library.context;
        if open.iter().any(|&open| self.out.sources[open].file.is(&file)) {
            from.warn(
                context,
                own.line,
                format!("the includes form a cycle: `{name}` is being read already, and was left out"),
            );
            return Ok(());
        }
        let Some(bytes) = self.library.included(&file)? else { return Ok(()) };
        self.file(Source::new(file, &bytes, context), own.offset + offset, open)
    }
}
