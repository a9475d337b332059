//! The textures of the .x rule models, and .x files in the binary and compressed encodings.

use super::ta::{colour, tga};
use super::{Files, ta_rules};

pub fn textures() -> Files {
    let opaque = |[r, g, b]: [u8; 3]| [r, g, b, 255];
    let squared_radius = |x: usize, y: usize| (2 * x).abs_diff(15).pow(2) + (2 * y).abs_diff(15).pow(2);
    let shine = tga(16, |x, y| opaque([255 - squared_radius(x, y).min(255) as u8; 3]));
    let files = [
        ("letter.tga", tga(16, |x, y| opaque(colour(ta_rules::letter_f(x, y))))),
        ("ring.tga", tga(16, |x, y| [255, 200, 40, if (70..230).contains(&squared_radius(x, y)) { 255 } else { 0 }])),
        ("shine.sph", shine.clone()),
        ("shine.spa", shine),
    ];
    files.map(|(name, bytes)| (name.to_owned(), bytes)).into()
}

/// Converts a text file, which may have comments only on lines of their own, to the binary encoding.
///
/// A number that is not a `u32` is a float. As in real files, consecutive numbers of one type share a list.
pub fn binary(text: &str, float_bits: u8) -> Vec<u8> {
    const NAME: u8 = 1;
    const STRING: u8 = 2;
    const INTEGER_LIST: u8 = 6;
    const FLOAT_LIST: u8 = 7;
    const OPEN_BRACE: [u8; 2] = [10, 0];
    const CLOSE_BRACE: [u8; 2] = [11, 0];
    const SEMICOLON: [u8; 2] = [20, 0];

    let body = text.lines().skip(1).filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join(" ");
    let spaced = body.replace([',', ';'], " ").replace('{', " { ").replace('}', " } ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let list_type = |word: &str| {
        word.parse::<f64>().ok()?;
        Some(if word.parse::<u32>().is_ok() { INTEGER_LIST } else { FLOAT_LIST })
    };
    let number_bytes = |word: &&str| match word.parse::<u32>() {
        Ok(integer) => integer.to_le_bytes().to_vec(),
        Err(_) if float_bits == 32 => word.parse::<f32>().unwrap().to_le_bytes().to_vec(),
        Err(_) => word.parse::<f64>().unwrap().to_le_bytes().to_vec(),
    };
    let counted =
        |token: u8, count: usize, data: &[u8]| [&[token, 0][..], &(count as u32).to_le_bytes(), data].concat();

    let mut file = format!("xof 0303bin 00{float_bits}").into_bytes();
    for run in words.chunk_by(|a, b| list_type(a).is_some() && list_type(a) == list_type(b)) {
        match (run[0], list_type(run[0])) {
            (_, Some(token)) => {
                file.extend(counted(token, run.len(), &Vec::from_iter(run.iter().flat_map(number_bytes))))
            }
            ("{", _) => file.extend(OPEN_BRACE),
            ("}", _) => file.extend(CLOSE_BRACE),
            (quoted, _) if quoted.starts_with('"') => {
                file.extend(counted(STRING, quoted.len() - 2, quoted.trim_matches('"').as_bytes()));
                file.extend(SEMICOLON);
            }
            (name, _) => file.extend(counted(NAME, name.len(), name.as_bytes())),
        }
    }
    file
}

/// Compresses a file with MSZIP. No block refers to an earlier one.
pub fn compressed(file: &[u8]) -> Vec<u8> {
    let mut output = [&file[..9], b"zip", &file[12..16], &(file.len() as u32).to_le_bytes()].concat();
    for block in file[16..].chunks(32768) {
        let stream = miniz_oxide::deflate::compress_to_vec(block, 6);
        output.extend((block.len() as u16).to_le_bytes());
        output.extend((stream.len() as u16 + 2).to_le_bytes());
        output.extend(b"CK");
        output.extend(stream);
    }
    output
}
