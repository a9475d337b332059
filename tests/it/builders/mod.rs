//! Makes the binary models under `golden/`, and any that a test needs.

pub mod bve;
pub mod casc;
pub mod casc_tables;
pub mod cob;
pub mod hpi;
pub mod m2;
pub mod m2_effects;
pub mod m2_rules;
pub mod mpq;
pub mod s3o;
pub mod ta;
pub mod ta_rules;
pub mod ta_sample;
pub mod ta_units;
pub mod wc3;
pub mod wc3_rules;
pub mod wc3_sample;
pub mod wdbc;
pub mod wmo;
pub mod wmo_dungeon;
pub mod wow_rules;
pub mod wow_sample;
pub mod x;
pub mod x_sample;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};

/// A list of files, each as its path and its contents.
pub type Files = Vec<(String, Vec<u8>)>;

/// Moves files into a folder.
pub fn under(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)).collect()
}

/// Returns every generated file, with its path in `golden/`.
pub fn all() -> Files {
    [
        under("ta/game", ta_rules::game()),
        under("ta/spring", ta_rules::spring()),
        under("ta/game", ta_units::scripted()),
        under("ta/view", ta_units::in_the_games_view()),
        under("ta/kingdoms", ta_units::kingdoms()),
        under("ta/s3o", s3o::game()),
        under("samples/ta", ta_sample::files()),
        under("x/models", x::textures()),
        under("samples/x", x_sample::files()),
        under("wc3/models", wc3_rules::files()),
        under("samples/wc3", wc3_sample::files()),
        under("wow/models", wow_rules::files()),
        under("wow/models", m2_rules::files()),
        under("wow/scenes", m2_rules::scene()),
        under("samples/wow", wow_sample::files()),
        under("bve/models", bve::rule_textures()),
        under("bve/scenery", bve::scenery_textures()),
        under("samples/bve/parts", bve::sample_textures()),
    ]
    .concat()
}

/// Returns a PNG that is compressed as a paint program's is, and not as polykiln's own are.
pub fn png(width: u32, height: u32, pixel_at: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Adaptive);
    image::RgbaImage::from_fn(width, height, |x, y| pixel_at(x, y).into()).write_with_encoder(encoder).unwrap();
    file
}
