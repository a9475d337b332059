//! Texture decoders, and the ciphers and compression of archives.

mod blp {
    use polykiln::internals::assets::blp::decode;
    use polykiln::internals::scene::Texture;

    /// Decodes a BLP1 of two texels, whose one-texel mip level is at the offset `mip`.
    fn paletted(alpha_bits: u32, alphas: &[u8], mip: u32) -> Texture {
        let mut header = [0u32; 39 + 256];
        header[..7].copy_from_slice(&[u32::from_le_bytes(*b"BLP1"), 1, alpha_bits, 2, 1, 4, 1]);
        header[7] = 1182;
        header[8] = mip;
        header[23] = 9;
        header[24] = 2;
        header[40] = 0x0010_2030;
        decode([bytemuck::cast_slice(&header), &[1, 255, 1, 0], alphas].concat()).unwrap()
    }

    #[test]
    fn every_depth_of_alpha_is_read_low_bits_first() {
        for (bits, alphas, expected) in
            [(0, &[][..], [255, 255]), (1, &[0b10], [0, 255]), (4, &[0xf1], [17, 255]), (8, &[7, 9], [7, 9])]
        {
            assert_eq!(paletted(bits, alphas, 1180).base().row(0), [[16, 32, 48, expected[0]], [0, 0, 0, expected[1]]]);
        }
    }

    #[test]
    fn an_invalid_depth_of_alpha_counts_as_none() {
        assert_eq!(paletted(3, &[7, 9], 1180).base().row(0), [[16, 32, 48, 255], [0, 0, 0, 255]]);
    }

    /// Returns a JPEG of 8x8 texels with four components, each of which is 128 or, if marked, 0.
    fn flat_jpeg(is_zero: [bool; 4]) -> Vec<u8> {
        let segment = |marker: u8, data: &[u8]| [&[0xff, marker, 0, data.len() as u8 + 2], data].concat();
        // The DC codes 00 and 01 stand for differences of 0 and 4 bits. The AC code 0 ends a block.
        let dc_table = [&[0x00, 0, 2][..], &[0; 14], &[0, 4]].concat();
        let ac_table = [&[0x10, 1][..], &[0; 15], &[0]].concat();
        // A DC of -8, scaled by 128, lowers each texel by 128.
        let bits = format!("{:1<32}", is_zero.map(|is_zero| if is_zero { "0101110" } else { "000" }).concat());
        let mut scan = u32::from_str_radix(&bits, 2).unwrap().to_be_bytes().to_vec();
        scan.retain(|&byte| byte != 0xff);
        [
            vec![0xff, 0xd8],
            segment(0xdb, &[&[0][..], &[128; 64]].concat()),
            segment(0xc0, &[8, 0, 8, 0, 8, 4, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0, 4, 0x11, 0]),
            segment(0xc4, &dc_table),
            segment(0xc4, &ac_table),
            segment(0xda, &[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]),
            scan,
            vec![0xff, 0xd9],
        ]
        .concat()
    }

    #[test]
    fn an_unknown_content_type_is_jpeg_and_undeclared_alpha_is_used_unless_it_is_all_zero() {
        let first_texel = |content: u32, alpha_bits: u32, has_zero_alpha: bool| {
            let jpeg = flat_jpeg([true, false, false, has_zero_alpha]);
            let mut header = [0u32; 40];
            header[..8].copy_from_slice(&[u32::from_le_bytes(*b"BLP1"), content, alpha_bits, 8, 8, 4, 0, 160]);
            header[23] = jpeg.len() as u32;
            decode([bytemuck::cast_slice(&header), &jpeg[..]].concat()).unwrap().base().row(0)[0]
        };
        assert_eq!([0, 7].map(|content| first_texel(content, 8, false)), [[128, 128, 0, 128]; 2]);
        assert_eq!(
            [first_texel(0, 0, false), first_texel(0, 0, true), first_texel(0, 8, true)].map(|texel| texel[3]),
            [128, 255, 0]
        );
    }

    #[test]
    fn stored_mips_are_used_only_when_they_are_valid() {
        assert_eq!(paletted(0, &[], 1180).mips()[0].row(0), [[16, 32, 48, 255]]);
        assert!(paletted(0, &[], 1182).mips().is_empty() && paletted(0, &[], 9999).mips().is_empty());
    }
}

mod bmp {
    use polykiln::internals::assets::image::decode;
    use proptest::prelude::*;

    use crate::support::seeded;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_colour_table_is_read_whatever_count_the_header_states(
            colours in prop::collection::vec(any::<[u8; 3]>(), 1..=16),
            bit_count in prop::sample::select(&[4_u32, 8][..]),
            stated in prop::sample::select(&[0_u32, 16, 256, 1 << 24][..]),
        ) {
            let last = colours.len() - 1;
            let header = [0, 0, 54 + 4 * colours.len() as u32, 40, 1, 1, bit_count << 16 | 1, 0, 0, 0, 0, stated, 0];
            let table = Vec::from_iter(colours.iter().flat_map(|&[r, g, b]| [b, g, r, 0]));
            let file = [b"BM", bytemuck::cast_slice(&header), &table[..], &[(last as u8) << (8 - bit_count)]].concat();
            let [r, g, b] = colours[last];
            let texture = decode(&file).unwrap();
            prop_assert_eq!(texture.base().row(0), [[r, g, b, 255]]);
        }
    }
}

mod odd_headers {
    use polykiln::internals::assets::image::decode;

    #[test]
    fn a_bmp_whose_pixel_offset_is_too_small_has_its_pixels_after_its_table() {
        for offset in [0, 54] {
            let header = [0, 0, offset, 40, 1, 1, 8 << 16 | 1, 0, 0, 0, 0, 2, 0, 0, 0x01_0203_u32, 1];
            let file = [b"BM", bytemuck::cast_slice(&header)].concat();
            assert_eq!(decode(&file).unwrap().base().row(0), [[1, 2, 3, 255]]);
        }
    }

    #[test]
    fn a_tga_that_declares_no_alpha_is_opaque_if_its_fourth_bytes_are_all_zero() {
        let alphas = |alpha_bits: u8, second: u8| {
            let file = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, alpha_bits, 1, 2, 3, 0, 1, 2, 3, second];
            Vec::from_iter(decode(&file).unwrap().base().row(0).iter().map(|texel| texel[3]))
        };
        assert_eq!([alphas(0, 0), alphas(0, 9), alphas(8, 0)], [[255, 255], [0, 9], [0, 0]]);
    }
}

mod dds {
    use polykiln::internals::assets::dds::decode;
    use polykiln::internals::scene::{Result, Rgba};

    fn first_row(width: u32, format: [u32; 7], data: &[u8]) -> Result<Vec<Rgba>> {
        let mut header = [0u32; 32];
        header[3] = 1;
        header[4] = width;
        header[20..27].copy_from_slice(&format);
        decode(&[bytemuck::cast_slice(&header), data].concat()).map(|texture| texture.base().row(0).to_vec())
    }

    #[test]
    fn masks_are_obeyed_and_a_fourth_byte_without_one_is_not_alpha() {
        let row = |format, data: &[u8]| first_row(1, format, data).unwrap()[0];
        assert_eq!(row([0x40, 0, 32, 0xff_0000, 0xff00, 0xff, 0], &[1, 2, 3, 0]), [3, 2, 1, 255]);
        assert_eq!(row([0x41, 0, 32, 0xff, 0xff00, 0xff_0000, 0xff00_0000], &[1, 2, 3, 4]), [1, 2, 3, 4]);
        assert_eq!(row([0x40, 0, 24, 0xff_0000, 0xff00, 0xff, 0], &[1, 2, 3]), [3, 2, 1, 255]);
        assert_eq!(row([0x41, 0, 16, 0xf00, 0xf0, 0xf, 0xf000], &[0x21, 0x8f]), [255, 34, 17, 136]);
        assert_eq!(row([0x2_0000, 0, 8, 0xff, 0, 0, 0], &[7]), [7, 7, 7, 255]);
    }

    #[test]
    fn rows_may_be_padded_and_a_palette_may_have_alpha() {
        // Two rows of three 8-bit luminance texels.
        let rows = |data: &[u8], pitch| {
            let mut header = [0u32; 32];
            header[3..6].copy_from_slice(&[2, 3, pitch]);
            header[20..24].copy_from_slice(&[0x2_0000, 0, 8, 0xff]);
            let texture = decode(&[bytemuck::cast_slice(&header), data].concat()).unwrap();
            [0, 1].map(|y| Vec::from_iter(texture.base().row(y).iter().map(|texel| texel[0])))
        };
        assert_eq!(rows(b"abc.def.", 4), [b"abc", b"def"]);
        assert_eq!(rows(b"abcdef", 4), [b"abc", b"def"]);
        let paletted = |flags| first_row(1, [flags, 0, 8, 0, 0, 0, 0], &[9; 1025]).unwrap()[0];
        assert_eq!([paletted(0x20), paletted(0x21)], [[9, 9, 9, 255], [9; 4]]);
    }

    #[test]
    fn dxt_blocks_decode_also_when_the_picture_is_smaller_than_one() {
        let row = |code: &[u8; 4], data: &[u8]| first_row(3, [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0], data);
        // Red and blue, with the indices 0, 1 and 3.
        let red_first = [0, 0xf8, 0x1f, 0, 0b11_01_00, 0, 0, 0];
        let blue_first = [0x1f, 0, 0, 0xf8, 0b11_01_00, 0, 0, 0];
        assert_eq!(row(b"DXT1", &red_first).unwrap(), [[255, 0, 0, 255], [0, 0, 255, 255], [85, 0, 170, 255]]);
        assert_eq!(row(b"DXT1", &blue_first).unwrap()[2], [0; 4]);
        let alphas = |code, block: [u8; 8]| {
            row(code, &[block, red_first].concat()).unwrap().iter().map(|texel| texel[3]).collect::<Vec<_>>()
        };
        assert_eq!(alphas(b"DXT3", [0xf1, 0x08, 0, 0, 0, 0, 0, 0]), [17, 255, 136]);
        assert_eq!(alphas(b"DXT5", [210, 70, 0b10_001_000, 0, 0, 0, 0, 0]), [210, 70, 190]);
        assert!(row(b"DXT5", &red_first).unwrap_err().to_string().starts_with("byte 128: 16 bytes are needed"));
    }
}

mod mpq_cipher {
    use polykiln::internals::assets::archive::mpq::cipher::{HashType, hash_string};

    #[test]
    fn the_tables_have_their_published_keys() {
        assert_eq!(
            [hash_string(b"(hash table)", HashType::FileKey), hash_string(b"(BLOCK table)", HashType::FileKey)],
            [0xC3AF_3770, 0xEC83_B3A3]
        );
    }
}

mod hpi_chunk {
    use polykiln::internals::assets::archive::hpi_chunk::decompress_lz77;

    #[test]
    fn a_copy_may_overlap_what_it_writes_but_not_pass_the_stated_length() {
        let payload = [0b1100, b'a', b'b', 1 << 4 | 3, 0, 0, 0];
        assert_eq!(decompress_lz77(&payload, 7).unwrap(), b"abababa");
        assert!(decompress_lz77(&payload, 6).is_none());
    }
}

mod png_files {
    use polykiln::internals::assets::image::decode;
    use polykiln::internals::output::png::encode_rgba;
    use polykiln::internals::scene::AlphaClass;
    use polykiln::internals::scene::{Frame, Size};
    use proptest::prelude::*;

    /// Returns bytes that repeat in runs, so that both literals and matches are coded.
    fn noise(seed: u64, count: usize) -> Vec<u8> {
        let mut state = seed;
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            std::iter::repeat_n((state >> 56) as u8, 1 + (state >> 40) as usize % 4 / 3 * 40)
        };
        std::iter::repeat_with(&mut next).flatten().take(count).collect()
    }

    #[test]
    fn a_picture_in_bands_is_one_sound_stream_whatever_the_threads() {
        // The widths give bands of many lengths, so that their blocks end at every bit of a byte.
        for (width, height) in [(1024, 1024), (1501, 1703), (16384, 65), (65, 16384)] {
            let bytes = noise(width as u64, 4 * width * height);
            let frame = Frame::from_colour(Size::new(width, height).unwrap(), bytes.as_chunks().0.to_vec());
            let on = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| encode_rgba(&frame).unwrap())
            };
            let file = on(1);
            assert!(file == on(3));

            let mut options = png::DecodeOptions::default();
            options.set_ignore_adler32(false);
            let mut reader = png::Decoder::new_with_options(std::io::Cursor::new(file), options).read_info().unwrap();
            let mut decoded = vec![0; bytes.len()];
            reader.next_frame(&mut decoded).unwrap();
            reader.finish().unwrap();
            assert!(decoded == bytes, "{width}x{height}");
        }
    }

    proptest! {
        #![proptest_config(crate::support::seeded(200))]

        #[test]
        fn a_texture_has_the_pixels_that_the_image_crate_decodes(
            (width, height) in (1..20u32, 1..6u32),
            (colour, bits) in prop::sample::select(vec![(2, 8), (6, 8), (3, 8), (3, 4), (3, 1), (2, 16), (0, 8)]),
            has_transparency: bool,
            seed: u64,
        ) {
            let colour = png::ColorType::from_u8(colour).unwrap();
            let data = noise(seed, (width as usize * colour.samples() * usize::from(bits)).div_ceil(8) * height as usize);
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, width, height);
            encoder.set_color(colour);
            encoder.set_depth(png::BitDepth::from_u8(bits).unwrap());
            if colour == png::ColorType::Indexed {
                // Some indices lie past the end of this palette.
                encoder.set_palette(noise(!seed, 3 * (1 << (bits - 1))));
            }
            match colour {
                png::ColorType::Indexed if has_transparency => encoder.set_trns(vec![7]),
                png::ColorType::Rgb if has_transparency => encoder.set_trns(vec![0, data[0], 0, data[1], 0, data[2]]),
                _ => {}
            }
            encoder.write_header().unwrap().write_image_data(&data).unwrap();

            let texture = decode(&file).unwrap();
            let rows = Vec::from_iter((0..height as usize).map(|y| texture.base().row(y).as_flattened()));
            let expected = image::load_from_memory(&file).unwrap().into_rgba8();
            prop_assert_eq!(texture.alpha() == AlphaClass::Opaque, expected.pixels().all(|pixel| pixel[3] == 255));
            prop_assert_eq!(rows.concat(), expected.into_raw());
        }
    }
}
