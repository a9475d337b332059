//! Splits a route into expressions, and runs the preprocessor directives, which start with `$`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::rw::{self, Dialect};
use crate::common::random::Random;
use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::loader::{ObjectLoader, include_cycle_message};
use crate::formats::openbve::number::{parse_lenient, round_to_integer};
use crate::formats::openbve::source::SourceFile;
use crate::scene::{Result, WarningKind, limits};

/// Directives are not expanded in an expression that is longer than this.
const MAX_EXPRESSION_BYTES: usize = 1 << 16;
/// Searching this many bytes for a directive counts as one command towards the limit.
const BYTES_PER_COMMAND: usize = 64;

/// One item of a route: a command or a track position.
pub struct Expression {
    pub text: String,
    pub source: Rc<SourceFile>,
    pub line: usize,
    /// The amount that `$Include` adds to the track positions of this file.
    pub position_offset: f64,
}

/// Returns the expressions of a route and of the files that it includes, with all directives expanded.
pub fn preprocess(loader: &mut ObjectLoader, source: SourceFile, dialect: Dialect) -> Result<Vec<Expression>> {
    let mut preprocessor = Preprocessor {
        random: Random(loader.settings.seed),
        loader,
        dialect,
        output: Vec::new(),
        open_files: Vec::new(),
        substitutions: BTreeMap::new(),
        conditionals: Vec::new(),
        command_count: 0,
    };
    preprocessor.process_file(source, 0.0)?;
    if !preprocessor.conditionals.is_empty() {
        let message = "an $If has no $EndIf, so it lasts to the end of the route";
        preprocessor.loader.context.warnings.add(WarningKind::Damaged, message);
    }
    Ok(preprocessor.output)
}

/// Splits a line at the separators outside parentheses, and drops comments.
fn split_expressions(line: &str, dialect: Dialect) -> impl Iterator<Item = &str> {
    let separator = if dialect == Dialect::Rw { '@' } else { ',' };
    let line = if dialect == Dialect::Rw { rw::without_comment(line) } else { line };
    let mut depth = 0;
    let is_separator = move |character| {
        match character {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ => {}
        }
        character == separator && depth == 0
    };
    line.split(is_separator).map(trim).filter(|text| !text.is_empty() && !text.starts_with(';'))
}

/// If the text starts with `(`, returns what is inside that pair of parentheses and what follows it.
pub fn split_parenthesised(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('(')?;
    let mut depth = 1;
    let is_closing = |character| {
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    Some(inside.split_once(is_closing).unwrap_or((inside, "")))
}

/// A directive, as in `$name(arguments)rest`.
struct Directive<'t> {
    /// The name in lower case.
    name: String,
    arguments: &'t str,
    rest: &'t str,
}

impl<'t> Directive<'t> {
    /// Parses the text after a `$`.
    fn parse(text: &'t str) -> Option<Self> {
        let (name, from_parenthesis) = text.split_at(text.find('(')?);
        let (arguments, rest) = split_parenthesised(from_parenthesis)?;
        Some(Self { name: name.trim().to_ascii_lowercase(), arguments, rest })
    }

    /// Returns an argument as an integer, or 0.
    fn integer(&self, index: usize) -> i64 {
        self.arguments.split(';').nth(index).and_then(parse_lenient).map_or(0, round_to_integer)
    }
}

/// An `$If` that has not yet reached its `$EndIf`.
struct Conditional {
    /// Whether the current branch is the one being taken.
    is_active: bool,
    /// Whether this or an earlier branch was taken.
    was_taken: bool,
}

/// The state of preprocessing a route and the files that it includes.
struct Preprocessor<'a> {
    loader: &'a mut ObjectLoader,
    dialect: Dialect,
    output: Vec<Expression>,
    /// The files that are being read, outermost first.
    open_files: Vec<Rc<SourceFile>>,
    /// The texts stored by `$Sub`.
    substitutions: BTreeMap<i64, String>,
    conditionals: Vec<Conditional>,
    random: Random,
    /// The number of commands counted so far towards [`limits::ROUTE_COMMANDS`].
    command_count: usize,
}

impl Preprocessor<'_> {
    fn process_file(&mut self, source: SourceFile, position_offset: f64) -> Result<()> {
        let source = Rc::new(source);
        self.open_files.push(Rc::clone(&source));
        let has_description = self.dialect == Dialect::Rw && self.open_files.len() == 1;
        for (line, text) in source.lines().skip_while(|(_, text)| has_description && !rw::ends_description(text)) {
            for text in split_expressions(text, self.dialect) {
                let expression =
                    Expression { text: text.to_owned(), source: Rc::clone(&source), line, position_offset };
                self.process_expression(expression).map_err(|error| source.locate(line, error))?;
            }
        }
        self.open_files.pop();
        Ok(())
    }

    fn count_commands(&mut self, count: usize) -> Result<()> {
        self.command_count = limits::ROUTE_COMMANDS.check(self.command_count + count)?;
        Ok(())
    }

    /// Expands the directives of an expression from right to left, so that inner ones come first.
    fn process_expression(&mut self, mut expression: Expression) -> Result<()> {
        self.count_commands(1)?;
        let is_active = self.conditionals.iter().all(|conditional| conditional.is_active);
        if !is_active && !starts_with_conditional(&expression.text) {
            return Ok(());
        }

        let mut search_end = expression.text.len();
        while expression.text.len() <= MAX_EXPRESSION_BYTES
            && let Some(dollar) = expression.text[..search_end].rfind('$')
        {
            search_end = dollar;
            self.count_commands(expression.text.len() / BYTES_PER_COMMAND)?;
            let Some(directive) = Directive::parse(&expression.text[dollar + 1..]) else { continue };
            match directive.name.as_str() {
                "if" | "elseif" | "else" | "endif" => return self.process_conditional(&directive),
                "include" => return self.include(&expression, directive.arguments),
                _ => {
                    if let Some(expansion) = self.expand(&directive) {
                        expression.text.replace_range(dollar.., &expansion);
                    }
                }
            }
        }
        if is_active && !trim(&expression.text).is_empty() {
            self.output.push(expression);
        }
        Ok(())
    }

    /// Returns the text that replaces a directive and all that follows it, or `None` if the directive is unknown.
    fn expand(&mut self, directive: &Directive<'_>) -> Option<String> {
        let first = directive.integer(0);
        let value = match directive.name.as_str() {
            "chr" | "chruni" | "chrascii" => {
                u32::try_from(first).ok().and_then(char::from_u32).map(String::from).unwrap_or_default()
            }
            "rnd" => {
                let choices = (directive.integer(1) - first + 1).max(1) as u64;
                (first + (self.random.next_u64() % choices) as i64).to_string()
            }
            "sub" => {
                if let Some(assigned) = directive.rest.trim_start().strip_prefix('=') {
                    self.substitutions.insert(first, trim(assigned).to_owned());
                    return Some(String::new());
                }
                self.substitutions.get(&first).cloned().unwrap_or_default()
            }
            _ => return None,
        };
        Some(value + directive.rest)
    }

    fn process_conditional(&mut self, directive: &Directive<'_>) -> Result<()> {
        let is_true = parse_lenient(directive.arguments).is_some_and(|value| value != 0.0);
        match directive.name.as_str() {
            "if" => self.conditionals.push(Conditional { is_active: is_true, was_taken: is_true }),
            "endif" => {
                self.conditionals.pop();
            }
            else_or_elseif => {
                if let Some(innermost) = self.conditionals.last_mut() {
                    innermost.is_active = !innermost.was_taken && (is_true || else_or_elseif == "else");
                    innermost.was_taken |= innermost.is_active;
                }
            }
        }
        limits::NESTING.check(self.conditionals.len())?;
        Ok(())
    }

    /// Picks one name at random from the arguments `name; weight; name; weight`.
    fn choose_include<'t>(&mut self, arguments: &'t str) -> &'t str {
        let fields: Vec<&str> = arguments.split(';').map(trim).collect();
        let weight = |choice: &[&str]| choice.get(1).and_then(|text| parse_lenient(text)).unwrap_or(1.0).max(0.0);
        let total_weight: f64 = fields.chunks(2).map(weight).sum();
        let mut remaining = total_weight * (f64::from(self.random.next_signed()) + 1.0) / 2.0;
        for choice in fields.chunks(2) {
            remaining -= weight(choice);
            if remaining < 0.0 {
                return choice[0];
            }
        }
        fields[0]
    }

    /// Runs an `$Include`. A file name may end in `:offset`, which is added to the file's track positions.
    fn include(&mut self, expression: &Expression, arguments: &str) -> Result<()> {
        let choice = self.choose_include(arguments);
        let with_offset = choice.rsplit_once(':').and_then(|(name, offset)| Some((name, parse_lenient(offset)?)));
        let (name, offset) = with_offset.unwrap_or((choice, 0.0));

        let Expression { source, line, position_offset, .. } = expression;
        self.loader.count_include(source, *line)?;
        limits::NESTING.check(self.open_files.len() + 1)?;
        // The path is relative to the main file, whichever file holds the directive.
        let Some(file) = self.loader.find_file("", &source.candidate_names(name), "include") else { return Ok(()) };
        if self.open_files.iter().any(|open| open.file.is_same_file(&file)) {
            source.warn(&self.loader.context, *line, include_cycle_message(name));
            return Ok(());
        }
        let Some(bytes) = self.loader.read_included(&file)? else { return Ok(()) };
        self.process_file(self.loader.decode_text(file, &bytes), position_offset + offset)
    }
}

fn starts_with_conditional(text: &str) -> bool {
    let starts_with = |prefix: &str| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    ["$if", "$else", "$endif"].into_iter().any(starts_with)
}
