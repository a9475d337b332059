//! The textures of the .x rule models, and .x files in the binary and compressed encodings.

use super::ta::{colour, tga};
use super::{Files, ta_rules};

pub fn textures() -> Files {
    let opaque = |[r, g, b]: [u8; 3]| [r, g, b, 255];
    let from_middle = |x: usize, y: usize| (2 * x).abs_diff(15).pow(2) + (2 * y).abs_diff(15).pow(2);
    let shine = tga(16, |x, y| opaque([255 - from_middle(x, y).min(255) as u8; 3]));
    let files = [
        ("letter.tga", tga(16, |x, y| opaque(colour(ta_rules::letter_f(x, y))))),
        ("ring.tga", tga(16, |x, y| [255, 200, 40, if (70..230).contains(&from_middle(x, y)) { 255 } else { 0 }])),
        ("shine.sph", shine.clone()),
        ("shine.spa", shine),
    ];
    files.map(|(name, bytes)| (name.to_owned(), bytes)).into()
}

/// A text file with no comments in it as a binary one. A number with a dot is a float, and
/// neighbouring numbers of one kind share a list, as in real files.
pub fn binary(text: &str, float_bits: u8) -> Vec<u8> {
    let body: String = text.lines().skip(1).filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join(" ");
    let spaced = body.replace([',', ';'], " ").replace('{', " { ").replace('}', " } ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let is_float = |word: &str| word.parse::<f64>().ok().map(|_| word.parse::<u32>().is_err());
    let mut file = format!("xof 0303bin 00{float_bits}").into_bytes();
    for run in words.chunk_by(|a, b| is_float(a).is_some() && is_float(a) == is_float(b)) {
        let counted =
            |token: u8, count: usize, bytes: Vec<u8>| [&[token, 0][..], &(count as u32).to_le_bytes(), &bytes].concat();
        let float = |word: &&str| {
            if float_bits == 32 {
                word.parse::<f32>().unwrap().to_le_bytes().to_vec()
            } else {
                word.parse::<f64>().unwrap().to_le_bytes().to_vec()
            }
        };
        file.extend(match (run[0], is_float(run[0])) {
            (_, Some(true)) => counted(7, run.len(), run.iter().flat_map(float).collect()),
            (_, Some(false)) => {
                counted(6, run.len(), run.iter().flat_map(|word| word.parse::<u32>().unwrap().to_le_bytes()).collect())
            }
            ("{", _) => vec![10, 0],
            ("}", _) => vec![11, 0],
            (word, _) if word.starts_with('"') => {
                counted(2, word.len() - 2, [word.trim_matches('"').as_bytes(), &[20, 0]].concat())
            }
            (word, _) => counted(1, word.len(), word.into()),
        });
    }
    file
}

/// MSZIP, with each block compressed on its own.
pub fn compressed(file: &[u8]) -> Vec<u8> {
    let mut packed = [&file[..9], b"zip", &file[12..16], &(file.len() as u32).to_le_bytes()].concat();
    for block in file[16..].chunks(32768) {
        let stream = miniz_oxide::deflate::compress_to_vec(block, 6);
        packed.extend(
            [&(block.len() as u16).to_le_bytes()[..], &(stream.len() as u16 + 2).to_le_bytes(), b"CK", &stream]
                .concat(),
        );
    }
    packed
}
