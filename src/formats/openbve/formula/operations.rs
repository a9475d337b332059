//! The operators and functions of the formula language. Where a result is undefined, most give 0.

use std::f64::consts::PI;

/// An operator or a function.
#[derive(Debug)]
pub struct Operation {
    /// The lower-case name in an infix formula, which is empty if only RPN has the operation.
    name: &'static str,
    /// The token in RPN.
    token: &'static str,
    pub arity: usize,
    pub apply: fn(&[f64]) -> f64,
}

fn from_bool(is_true: bool) -> f64 {
    u8::from(is_true).into()
}

fn divide(a: f64, b: f64) -> f64 {
    if b == 0.0 { 0.0 } else { a / b }
}

/// Returns the tangent, or 0 for an angle that is within rounding error of a pole.
fn tangent(angle: f64) -> f64 {
    const PRECISION: f64 = 1.384_626_433_832_79e-16;
    let distance_from_pole = (angle / PI - (angle / PI).floor() - 0.5).abs();
    if distance_from_pole < angle.abs().floor() * PRECISION { 0.0 } else { libm::tan(angle) }
}

/// Builds the table from lines of the form `"infix name" "RPN token" |arguments| result;`.
macro_rules! operations {
    ($($name:literal $token:literal |$($argument:ident),*| $body:expr;)*) => {
        &[$(Operation {
            name: $name,
            token: $token,
            arity: [$(stringify!($argument)),*].len(),
            apply: |arguments| if let &[$($argument),*] = arguments { $body } else { 0.0 },
        }),*]
    };
}

const ALL: &[Operation] = operations! {
    "plus" "+" |a, b| a + b;
    "subtract" "-" |a, b| a - b;
    "times" "*" |a, b| a * b;
    "divide" "/" |a, b| divide(a, b);
    "minus" "minus" |a| -a;
    "reciprocal" "reciprocal" |a| divide(1.0, a);
    "power" "power" |a, b| if b < 0.0 { 0.0 } else { libm::pow(a, b) };
    "quotient" "quotient" |a, b| divide(a, b).floor();
    "mod" "mod" |a, b| if b == 0.0 { 0.0 } else { a - b * (a / b).floor() };
    "min" "min" |a, b| if a < b { a } else { b };
    "max" "max" |a, b| if a > b { a } else { b };
    "abs" "abs" |a| a.abs();
    "sign" "sign" |a| from_bool(a > 0.0) - from_bool(a < 0.0);
    "floor" "floor" |a| a.floor();
    "ceiling" "ceiling" |a| a.ceil();
    "round" "round" |a| a.round_ties_even();
    "exp" "exp" |a| libm::exp(a);
    "log" "log" |a| if a <= 0.0 { 0.0 } else { libm::log(a) };
    "sqrt" "sqrt" |a| if a < 0.0 { 0.0 } else { a.sqrt() };
    "sin" "sin" |a| libm::sin(a);
    "cos" "cos" |a| libm::cos(a);
    "tan" "tan" |a| tangent(a);
    "arctan" "arctan" |a| libm::atan(a);
    "equal" "==" |a, b| from_bool(a == b);
    "unequal" "!=" |a, b| from_bool(a != b);
    "less" "<" |a, b| from_bool(a < b);
    "greater" ">" |a, b| from_bool(a > b);
    "lessequal" "<=" |a, b| from_bool(a <= b);
    "greaterequal" ">=" |a, b| from_bool(a >= b);
    "not" "!" |a| from_bool(a == 0.0);
    "and" "&" |a, b| from_bool(a != 0.0 && b != 0.0);
    "or" "|" |a, b| from_bool(a != 0.0 || b != 0.0);
    "xor" "^" |a, b| from_bool((a != 0.0) != (b != 0.0));
    "if" "?" |condition, a, b| if condition != 0.0 { a } else { b };
    "" "!&" |a, b| from_bool(a == 0.0 || b == 0.0);
    "" "!|" |a, b| from_bool(a == 0.0 && b == 0.0);
    "" "++" |a| a + 1.0;
    "" "--" |a| a - 1.0;
    "" "fma" |a, b, c| a * b + c;
};

/// Looks up an operation by its lower-case infix name.
pub fn by_name(name: &str) -> Option<&'static Operation> {
    ALL.iter().find(|operation| operation.name == name && !name.is_empty())
}

/// Looks up an operation by its RPN token.
pub fn by_token(token: &str) -> Option<&'static Operation> {
    ALL.iter().find(|operation| operation.token == token)
}
