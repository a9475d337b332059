//! Assembles COB scripts from fragments of code that can be concatenated.

pub const X: i32 = 0;
pub const Y: i32 = 1;
pub const Z: i32 = 2;

// These are opcodes for `op`. Those with three more digits include a variant.
pub const MOVE: i32 = 0x01;
pub const TURN: i32 = 0x02;
const SHOW: i32 = 0x05;
const HIDE: i32 = 0x06;
const DONT_CACHE: i32 = 0x08;
pub const MOVE_NOW: i32 = 0x0B;
const TURN_NOW: i32 = 0x0C;
pub const WAIT_FOR_TURN: i32 = 0x11;
pub const WAIT_FOR_MOVE: i32 = 0x12;
const SLEEP: i32 = 0x13;
const PUSH_CONSTANT: i32 = 0x21_001;
pub const PUSH_LOCAL: i32 = 0x21_002;
pub const PUSH_STATIC: i32 = 0x21_004;
pub const NEW_LOCAL: i32 = 0x22;
pub const POP_STATIC: i32 = 0x23_004;
pub const ADD: i32 = 0x31;
pub const MULTIPLY: i32 = 0x33;
pub const RAND: i32 = 0x41;
pub const GET_VALUE: i32 = 0x42;
pub const START_SCRIPT: i32 = 0x61;
pub const CALL_SCRIPT: i32 = 0x62;
pub const JUMP: i32 = 0x64;
const RETURN: i32 = 0x65;
pub const SIGNAL: i32 = 0x67;
pub const SET_SIGNAL_MASK: i32 = 0x68;
pub const SET_VALUE: i32 = 0x82;

/// A word of code, or a symbol that [`script`] resolves to one.
#[derive(Clone)]
pub enum Word {
    Plain(i32),
    Piece(String),
    Function(&'static str),
    /// A jump target, counted from this word.
    Relative(i32),
}

pub type Code = Vec<Word>;

/// Converts degrees to a script's angle.
pub fn degrees(angle: f32) -> i32 {
    (angle / 360.0 * 65536.0).round() as i32
}

/// Converts a length to 16.16 fixed point.
pub fn units(length: f32) -> i32 {
    (length * 65536.0).round() as i32
}

/// Returns an instruction with its operands.
pub fn op(opcode: i32, operands: &[i32]) -> Code {
    let word = 0x1000_0000 | if opcode > 0xFF { opcode } else { opcode << 12 };
    [&[word], operands].concat().into_iter().map(Word::Plain).collect()
}

pub fn push(values: &[i32]) -> Code {
    values.iter().flat_map(|&value| op(PUSH_CONSTANT, &[value])).collect()
}

/// Returns code that pushes the given values in order, and then runs an instruction on a piece.
pub fn on_piece(opcode: i32, piece: &str, axis: Option<i32>, pushed: &[i32]) -> Code {
    [push(pushed), op(opcode, &[]), vec![Word::Piece(piece.to_owned())], axis.map(Word::Plain).into_iter().collect()]
        .concat()
}

pub fn move_to(piece: &str, axis: i32, to: f32, speed: f32) -> Code {
    on_piece(MOVE, piece, Some(axis), &[units(speed), units(to)])
}

pub fn turn_to(piece: &str, axis: i32, to: f32, speed: f32) -> Code {
    on_piece(TURN, piece, Some(axis), &[degrees(speed), degrees(to)])
}

pub fn move_now(piece: &str, axis: i32, to: f32) -> Code {
    on_piece(MOVE_NOW, piece, Some(axis), &[units(to)])
}

pub fn turn_now(piece: &str, axis: i32, to: f32) -> Code {
    on_piece(TURN_NOW, piece, Some(axis), &[degrees(to)])
}

pub fn show(piece: &str) -> Code {
    on_piece(SHOW, piece, None, &[])
}

pub fn hide(piece: &str) -> Code {
    on_piece(HIDE, piece, None, &[])
}

pub fn dont_cache(piece: &str) -> Code {
    on_piece(DONT_CACHE, piece, None, &[])
}

pub fn sleep(milliseconds: i32) -> Code {
    [push(&[milliseconds]), op(SLEEP, &[])].concat()
}

/// Returns a call, whose opcode is [`START_SCRIPT`] or [`CALL_SCRIPT`].
pub fn call(opcode: i32, function: &'static str, arguments: &[i32]) -> Code {
    [push(arguments), op(opcode, &[]), vec![Word::Function(function), Word::Plain(arguments.len() as i32)]].concat()
}

/// Returns an endless loop.
pub fn forever(body: Code) -> Code {
    let back = Word::Relative(-(body.len() as i32) - 1);
    [body, op(JUMP, &[]), vec![back]].concat()
}

/// Links a COB file, and adds a return to each function.
///
/// Its pieces are `pieces`, followed by any others that the code names.
pub fn script(pieces: &[&str], functions: &[(&str, Code)]) -> Vec<u8> {
    let mut pieces = Vec::from_iter(pieces.iter().map(|&name| name.to_owned()));
    let mut code = Vec::new();
    let mut entries = Vec::new();
    for (_, body) in functions {
        entries.push(code.len() as i32);
        for word in [body.clone(), push(&[0]), op(RETURN, &[])].concat() {
            code.push(match word {
                Word::Plain(word) => word,
                Word::Relative(distance) => code.len() as i32 + distance,
                Word::Function(name) => functions.iter().position(|(other, _)| *other == name).unwrap() as i32,
                Word::Piece(name) => pieces.iter().position(|other| *other == name).unwrap_or_else(|| {
                    pieces.push(name);
                    pieces.len() - 1
                }) as i32,
            });
        }
    }
    let code_words = code.len() as i32;
    let function_count = functions.len() as i32;
    let piece_count = pieces.len() as i32;
    let entries_at = 44 + 4 * code_words;
    let functions_at = entries_at + 4 * function_count;
    let pieces_at = entries_at + 8 * function_count;
    let mut names = Vec::new();
    let mut pointers = Vec::new();
    for name in functions.iter().map(|(name, _)| *name).chain(pieces.iter().map(String::as_str)) {
        pointers.push(pieces_at + 4 * piece_count + names.len() as i32);
        names.extend(name.bytes().chain([0]));
    }
    let header = vec![4, function_count, piece_count, code_words, 4, 0, entries_at, functions_at, pieces_at, 44, 0];
    [header, code, entries, pointers].concat().into_iter().flat_map(i32::to_le_bytes).chain(names).collect()
}
