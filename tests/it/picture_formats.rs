//! The games' picture formats, and lossy ones.

use std::path::Path;
use std::process::Command;

use polykiln::internals::assets::image::decode_pixels;
use polykiln::internals::output::games::gaf;
use polykiln::internals::scene::{Frame, Size};
use proptest::prelude::*;

use crate::builders::ta::colour;
use crate::support::{Scratch, finish, repository, seeded, with_samples};

pub fn word(file: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(file[offset..][..4].try_into().unwrap()) as usize
}

/// Returns whether Total Annihilation's own pictures use an index.
pub fn is_safe_index(index: u8) -> bool {
    matches!(index, 0 | 16..=239 | 255)
}

fn written(scratch: &Scratch, arguments: &str) -> Vec<u8> {
    scratch.run(&format!("thumb -o - {arguments}")).exits(0).stdout
}

#[test]
fn a_blp_has_the_header_and_the_whole_mip_chain_that_the_games_need() {
    let scratch = with_samples();
    let opaque = written(&scratch, "koi.x --size 64 --background 203040 --image-format blp");
    assert_eq!(opaque.len(), 6641);
    assert_eq!([4, 8, 12, 16, 20, 24].map(|offset| word(&opaque, offset)), [1, 0, 64, 64, 5, 1]);
    assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(|level| word(&opaque, 92 + 4 * level)), [4096, 1024, 256, 64, 16, 4, 1, 0]);

    let clear = written(&scratch, "koi.x --size 16x4 --image-format blp");
    assert_eq!([8, 20].map(|offset| word(&clear, offset)), [8, 4]);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|level| word(&clear, 92 + 4 * level)), [128, 32, 8, 4, 2, 0]);

    let blp2 = written(&scratch, "koi.x --size 64 --image-format blp2");
    assert_eq!(blp2[..12], *b"BLP2\x01\0\0\0\x01\x08\x08\x01");
    assert_eq!(blp2.len(), 148 + 1024 + 2 * 5461);
    scratch.run("thumb koi.x --size 96 --image-format blp2").exits(0).says("powers of two");
}

#[test]
fn a_dds_has_the_plain_header_and_all_its_levels() {
    let scratch = with_samples();
    for (options, four_cc, block_bytes) in [("--background 203040", b"DXT1", 8), ("", b"DXT5", 16)] {
        let file = written(&scratch, &format!("koi.x --size 96 --image-format dds {options}"));
        let blocks: usize = [96, 48, 24, 12, 6, 3, 1].map(|side: usize| side.div_ceil(4).pow(2)).iter().sum();
        assert_eq!(&file[84..88], four_cc);
        assert_eq!([word(&file, 28), file.len()], [7, 128 + blocks * block_bytes]);
    }
}

#[test]
fn a_units_pcx_carries_the_games_palette_and_avoids_its_reserved_entries() {
    let scratch = with_samples();
    let file = written(&scratch, "objects3d/stoker.3do --preset ta-unitpic");
    assert_eq!([&file[..4], &file[65..68]], [&[0x0a, 5, 1, 8][..], &[1, 96, 0]]);
    let (rows, palette) = file[128..].split_at(file.len() - 128 - 769);
    assert_eq!(palette, [vec![0x0c], (0..=255).flat_map(colour).collect()].concat());
    let mut bytes = rows.iter().copied();
    let mut indices = Vec::new();
    while let Some(byte) = bytes.next() {
        let run = if byte >= 0xc0 { vec![bytes.next().unwrap(); usize::from(byte & 0x3f)] } else { vec![byte] };
        indices.extend(run);
    }
    assert_eq!(indices.len(), 96 * 96);
    assert!(indices.into_iter().all(is_safe_index));
}

#[test]
fn each_format_is_known_again_and_compared_as_pixels() {
    let scratch = with_samples();
    for format in ["tga", "bmp", "pcx", "dds", "blp", "blp2", "gaf"] {
        let name = format!("a.{}", format.trim_end_matches('2'));
        let thumb = format!("thumb objects3d/stoker.3do --size 32 --image-format {format} -o");
        scratch.run(&format!("{thumb} one/{name}")).exits(0);
        scratch.run(&format!("{thumb} two/{name}")).exits(0);
        scratch.run(&format!("diff one/{name} two/{name}")).exits(0);
        scratch.run(&format!("{thumb} two/{name} --yaw 90")).exits(0);
        scratch.run(&format!("diff one/{name} two/{name}")).exits(1);
    }
    scratch.run("thumb koi.x -o textures/stoker.gaf").exits(2);
    assert_eq!(
        scratch.read("textures/stoker.gaf"),
        std::fs::read(repository().join("golden/samples/ta/textures/stoker.gaf")).unwrap()
    );
}

#[test]
fn a_lossy_webp_is_under_two_fifths_of_the_lossless_one_and_keeps_its_alpha() {
    let scratch = with_samples();
    for options in ["--preset web --look studio", "--size 512"] {
        let shot = format!("koi.x {options} --image-format");
        let exact = scratch.thumb(&format!("{shot} png"));
        let mut lossless = Vec::new();
        exact.write_to(&mut std::io::Cursor::new(&mut lossless), image::ImageFormat::WebP).unwrap();
        let lossy = written(&scratch, &format!("{shot} webp --quality 80"));
        assert!(5 * lossy.len() < 2 * lossless.len(), "{options}: {} of {}", lossy.len(), lossless.len());
        let decoded = image::load_from_memory(&lossy).unwrap().into_rgba8();
        assert!(decoded.pixels().zip(exact.pixels()).all(|(a, b)| a[3] == b[3]));
    }
}

#[test]
fn a_lossy_webp_of_an_odd_size_has_no_line_at_its_edges() {
    let scratch = with_samples();
    for size in ["33x17", "1x1", "40x25"] {
        let picture = scratch
            .thumb(&format!("koi.x --size {size} --zoom 0.01 --background c04080 --image-format webp --quality 90"));
        let corner = picture[(picture.width() - 1, picture.height() - 1)];
        assert!(
            corner.0.iter().zip([0xc0, 0x40, 0x80]).all(|(got, expected)| got.abs_diff(expected) < 8),
            "{corner:?}"
        );
    }
}

#[test]
fn a_lower_quality_gives_a_smaller_file() {
    let scratch = with_samples();
    for command in ["thumb koi.x -o a.jpg", "thumb koi.x -o a.webp", "turntable koi.x --frames 3 -o b.webp"] {
        let [low, high] = [20, 95].map(|quality| {
            scratch.run(&format!("{command} --quality {quality}")).exits(0);
            scratch.read(command.rsplit(' ').next().unwrap()).len()
        });
        assert!(low < high, "{command}");
    }
    scratch.run("thumb koi.x -o a.jpg --quality 0").exits(2);
}

#[test]
#[ignore = "needs Pillow, Node, and war3-model from npm"]
fn other_readers_open_each_format_and_agree_with_the_png() {
    let scratch = with_samples();
    for (folder, options) in [
        ("icon", "brazier.mdl --preset wc3-icon"),
        ("clear", "koi.x --size 128x64 --look studio"),
        ("odd and clear", "koi.x --size 77x50"),
        ("odd", "koi.x --size 101x75 --background 405060-102030"),
        ("unit", "objects3d/stoker.3do --preset ta-unitpic --ground none --background 404040"),
    ] {
        for format in ["png", "tga", "bmp", "pcx", "dds", "blp", "blp2"] {
            scratch.write(
                format!("{folder}/a.{format}"),
                written(&scratch, &format!("{options} --image-format {format}")),
            );
        }
        scratch.write(
            format!("{folder}/a.webp"),
            written(&scratch, &format!("{options} --image-format webp --quality 90")),
        );
        let readers = repository().join("tests/readers");
        let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("npm").join("node_modules");
        let folder = scratch.path(folder);
        finish(Command::new("node").arg(readers.join("blp.cjs")).arg(&folder).env("NODE_PATH", packages)).exits(0);
        finish(Command::new("python3").arg(readers.join("game_pictures.py")).arg(&folder)).exits(0).says("agree");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_gaf_reads_back_as_it_was_written_and_damage_is_no_panic(
        width in 1..9_usize,
        indices in prop::collection::vec(16..=239_u8, 8..64),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let palette = Vec::from_iter((0..=255).map(colour).map(|[r, g, b]| [r, g, b, 255]));
        let size = Size::new(width, indices.len() / width).unwrap();
        let pixels = Vec::from_iter(indices[..size.pixels()].iter().map(|&index| palette[usize::from(index)]));
        let mut file = gaf::encode("a", &[Frame::from_colour(size, pixels.clone())], &palette);
        prop_assert_eq!(decode_pixels(&file, Size::new).unwrap().into_raw(), pixels.into_flattened());

        *place.get_mut(&mut file) = byte;
        if let Ok(picture) = decode_pixels(&file, Size::new) {
            prop_assert!(picture.len() <= 4 * file.len());
        }
    }
}
