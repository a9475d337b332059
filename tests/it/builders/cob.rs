//! Assembles COB scripts. A piece of code is its words, with jumps counted from their own place until it is linked.

pub const X: i32 = 0;
pub const Y: i32 = 1;
pub const Z: i32 = 2;

#[derive(Clone)]
pub enum Word {
    Plain(i32),
    Piece(String),
    Function(&'static str),
    Relative(i32),
}

pub type Code = Vec<Word>;

pub fn degrees(angle: f32) -> i32 {
    (angle / 360.0 * 65536.0).round() as i32
}

pub fn units(length: f32) -> i32 {
    (length * 65536.0).round() as i32
}

/// An instruction by its number, which may have a variant after it as in `0x21_001`.
pub fn op(number: i32, inline: &[i32]) -> Code {
    let word = 0x1000_0000 | if number > 0xFF { number } else { number << 12 };
    [&[word], inline].concat().into_iter().map(Word::Plain).collect()
}

pub fn push(values: &[i32]) -> Code {
    values.iter().flat_map(|&value| op(0x21_001, &[value])).collect()
}

/// `pushed` comes first, bottom of the stack first.
pub fn on_piece(number: i32, piece: &str, axis: Option<i32>, pushed: &[i32]) -> Code {
    [push(pushed), op(number, &[]), vec![Word::Piece(piece.to_owned())], axis.map(Word::Plain).into_iter().collect()]
        .concat()
}

pub fn slide(piece: &str, axis: i32, to: f32, speed: f32) -> Code {
    on_piece(0x01, piece, Some(axis), &[units(speed), units(to)])
}

pub fn turn(piece: &str, axis: i32, to: f32, speed: f32) -> Code {
    on_piece(0x02, piece, Some(axis), &[degrees(speed), degrees(to)])
}

pub fn slide_now(piece: &str, axis: i32, to: f32) -> Code {
    on_piece(0x0B, piece, Some(axis), &[units(to)])
}

pub fn turn_now(piece: &str, axis: i32, to: f32) -> Code {
    on_piece(0x0C, piece, Some(axis), &[degrees(to)])
}

pub fn show(piece: &str) -> Code {
    on_piece(0x05, piece, None, &[])
}

pub fn hide(piece: &str) -> Code {
    on_piece(0x06, piece, None, &[])
}

pub fn dont_cache(piece: &str) -> Code {
    on_piece(0x08, piece, None, &[])
}

pub fn sleep(milliseconds: i32) -> Code {
    [push(&[milliseconds]), op(0x13, &[])].concat()
}

/// With `0x61` the caller goes on, and with `0x62` it waits.
pub fn launch(number: i32, function: &'static str, arguments: &[i32]) -> Code {
    [push(arguments), op(number, &[]), vec![Word::Function(function), Word::Plain(arguments.len() as i32)]].concat()
}

pub fn forever(body: Code) -> Code {
    let back = Word::Relative(-(body.len() as i32) - 1);
    [body, op(0x64, &[]), vec![back]].concat()
}

/// Each function gets a return. `pieces` comes first in the script's list, and then any other that the code names.
pub fn script(pieces: &[&str], functions: &[(&str, Code)]) -> Vec<u8> {
    let mut pieces = Vec::from_iter(pieces.iter().map(|&name| name.to_owned()));
    let mut code = Vec::new();
    let mut entries = Vec::new();
    for (_, body) in functions {
        entries.push(code.len() as i32);
        for word in [body.clone(), push(&[0]), op(0x65, &[])].concat() {
            code.push(match word {
                Word::Plain(word) => word,
                Word::Relative(distance) => code.len() as i32 + distance,
                Word::Function(name) => functions.iter().position(|(own, _)| *own == name).unwrap() as i32,
                Word::Piece(name) => pieces.iter().position(|own| *own == name).unwrap_or_else(|| {
                    pieces.push(name);
                    pieces.len() - 1
                }) as i32,
            });
        }
    }
    let [code_words, function_count, piece_count] =
        [code.len(), functions.len(), pieces.len()].map(|count| count as i32);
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
