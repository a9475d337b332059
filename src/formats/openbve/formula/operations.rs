//! The functions. Where mathematics has no answer, most give 0.

use std::f64::consts::PI;

#[derive(Debug)]
pub struct Operation {
    /// As infix text calls it, in lower case, and as RPN does.
    pub names: [&'static str; 2],
    pub arity: usize,
    pub apply: fn(&[f64]) -> f64,
}

fn truth(is_true: bool) -> f64 {
    u8::from(is_true).into()
}

fn divide(a: f64, b: f64) -> f64 {
    if b == 0.0 { 0.0 } else { a / b }
}

fn tangent(angle: f64) -> f64 {
    const PRECISION: f64 = 1.384_626_433_832_79e-16;
    let from_a_pole = (angle / PI - (angle / PI).floor() - 0.5).abs();
    if from_a_pole < angle.abs().floor() * PRECISION { 0.0 } else { libm::tan(angle) }
}

macro_rules! operations {
    ($($name:literal $token:literal |$($argument:ident),*| $body:expr;)*) => {
        &[$(Operation {
            names: [$name, $token],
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
    "sign" "sign" |a| truth(a > 0.0) - truth(a < 0.0);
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
    "equal" "==" |a, b| truth(a == b);
    "unequal" "!=" |a, b| truth(a != b);
    "less" "<" |a, b| truth(a < b);
    "greater" ">" |a, b| truth(a > b);
    "lessequal" "<=" |a, b| truth(a <= b);
    "greaterequal" ">=" |a, b| truth(a >= b);
    "not" "!" |a| truth(a == 0.0);
    "and" "&" |a, b| truth(a != 0.0 && b != 0.0);
    "or" "|" |a, b| truth(a != 0.0 || b != 0.0);
    "xor" "^" |a, b| truth((a != 0.0) != (b != 0.0));
    "if" "?" |condition, a, b| if condition != 0.0 { a } else { b };
    "" "!&" |a, b| truth(a == 0.0 || b == 0.0);
    "" "!|" |a, b| truth(a == 0.0 && b == 0.0);
    "" "++" |a| a + 1.0;
    "" "--" |a| a - 1.0;
    "" "fma" |a, b, c| a * b + c;
};

pub fn named(name: &str) -> Option<&'static Operation> {
    ALL.iter().find(|operation| operation.names[0] == name && !name.is_empty())
}

pub fn of_token(token: &str) -> Option<&'static Operation> {
    ALL.iter().find(|operation| operation.names[1] == token)
}
