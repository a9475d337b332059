//! The textures of the OpenBVE models. The models are text files, and need no builder.

use super::{Files, png};

/// The colour that the models make transparent.
const KEY: [u8; 4] = [0, 0, 255, 255];

pub fn rule_textures() -> Files {
    let is_letter = |x, y| {
        (4..=24).contains(&x) && (4..10).contains(&y)
            || (4..=11).contains(&x) && (4..28).contains(&y)
            || (4..=20).contains(&x) && (14..20).contains(&y)
    };
    let quarters = [[220, 60, 50, 255], [60, 110, 220, 255], [240, 190, 60, 255], [70, 180, 90, 255]];
    vec![
        ("letter.png".to_owned(), png(32, 32, |x, y| if is_letter(x, y) { [255; 4] } else { KEY })),
        ("quarters.png".to_owned(), png(2, 2, |x, y| quarters[(y * 2 + x) as usize])),
    ]
}

/// Returns a PNG of 8 by 8 texels whose palette has the two colours. The second is that of a square in its middle.
pub fn paletted_png(palette: [[u8; 3]; 2]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut file, 8, 8);
    encoder.set_color(::png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    let indices = Vec::from_iter((0..64).map(|i| u8::from([i % 8, i / 8].iter().all(|along| (2..6).contains(along)))));
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    file
}

pub fn scenery_textures() -> Files {
    let sky = |[r, g, b]: [u8; 3]| {
        let is_hill = |x: u32, y: u32| y + x.abs_diff(16).min(12) / 2 > 24 || y > 12 + x.abs_diff(16);
        png(
            32,
            32,
            move |x, y| if is_hill(x, y) { [50, 90, 80, 255] } else { [r + 3 * y as u8, g + 2 * y as u8, b, 255] },
        )
    };
    let disc = |colour: [u8; 4]| {
        png(16, 16, move |x, y| if x.abs_diff(8).pow(2) + y.abs_diff(8).pow(2) < 49 { colour } else { [0, 0, 0, 255] })
    };
    let seven = png(8, 8, |x, y| {
        if y == 1 && (1..7).contains(&x) || y > 1 && x == 7 - y.div_ceil(2) { [0, 0, 0, 255] } else { [255; 4] }
    });
    let textures = [
        ("Object/day.png", sky([110, 160, 240])),
        ("Object/dawn.png", sky([150, 70, 90])),
        ("Object/paletted.png", paletted_png([[0, 0, 250], [240, 190, 60]])),
        ("Object/signal0.png", disc([220, 60, 50, 255])),
        ("Object/signal4.png", disc([70, 220, 90, 255])),
        ("Object/halo0.png", disc([255, 170, 170, 255])),
        ("Compatibility/Limits/Graphics/limit_7.png", seven),
    ];
    textures.map(|(name, bytes)| (name.to_owned(), bytes)).into()
}

pub fn sample_textures() -> Files {
    const MESSAGE: [&str; 5] = [
        "#  # ### # # ###    #  ###    #  ###      ",
        "## # #   # #  #    ##  # # # ##    #      ",
        "# ## ##   #   #     #  # #    #  ###      ",
        "#  # #   # #  #     #  # # #  #  #        ",
        "#  # ### # #  #    ### ###   ### ###      ",
    ];
    let message = |x: u32, y: u32| {
        let row = (y as usize / 4).checked_sub(1).and_then(|row| MESSAGE.get(row));
        let is_lit = row.is_some_and(|row| row.as_bytes()[x as usize / 4] == b'#');
        if is_lit { [255, 176, 32, 255] } else { [20, 16, 12, 255] }
    };
    let brick = |x: u32, y: u32| {
        let along = x + y / 8 % 2 * 8;
        let shade = ((along / 16 % 2 * 3 + y / 8 * 5) % 4 * 9) as u8;
        if y % 8 == 7 || along % 16 == 15 { [205, 196, 180, 255] } else { [160 + shade, 78 + shade, 58, 255] }
    };
    let halo = |x: u32, y: u32| {
        let squared = (2 * x as i32 - 31).pow(2) + (2 * y as i32 - 31).pow(2);
        let level = ((961 - squared).max(0).pow(3) / 5_000_000) as u8;
        [level, level, level, 255]
    };
    vec![
        ("message.png".to_owned(), png(168, 28, message)),
        ("brick.png".to_owned(), png(32, 32, brick)),
        ("sleeper.png".to_owned(), png(16, 1, |x, _| if (5..11).contains(&x) { [96, 66, 44, 255] } else { KEY })),
        ("halo.png".to_owned(), png(32, 32, halo)),
    ]
}
