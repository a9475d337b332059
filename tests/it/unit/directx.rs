//! The lexer, key tracks and vertex data of .x files.

use glam::{Vec2, Vec3, Vec4};
use polykiln::internals::formats::directx::document::Attributes;
use polykiln::internals::formats::directx::parse::text::TextLexer;
use polykiln::internals::formats::directx::parse::tokens::{Lexer, Token};
use polykiln::internals::formats::directx::parse::vertex_data::{VertexElement, unpack_decl_data, unpack_fvf_data};
use polykiln::internals::formats::directx::parse::{Container, scan_texture_names};
use polykiln::internals::formats::directx::track::{Key, Segment, Track};

use crate::builders::x;

#[test]
fn numbers_are_read_despite_odd_separators_comments_and_nan_spellings() {
    let text = b"3;,,-0.5e1;;+2 // 7\r.25# 8\n4294967295\0-1.#IND00,1.#QNAN0;nan;1e99;1.5f;3DS {";
    let mut lexer = TextLexer::new(text, 0);
    let numbers: Vec<_> = std::iter::from_fn(|| lexer.number()).collect();
    assert_eq!(numbers, [3.0, -5.0, 2.0, 0.25, 4_294_967_295.0, 0.0, 0.0, 0.0, 0.0, 1.5]);
    assert_eq!(lexer.token().unwrap(), Token::Word(b"3DS"));
}

proptest::proptest! {
    #[test]
    fn the_fast_number_parser_agrees_with_the_standard_one(text in "-?[0-9]{1,9}(\\.[0-9]{0,9})?") {
        let padded = format!("{text};{:30}", "");
        let actual = TextLexer::new(padded.as_bytes(), 0).number().unwrap();
        let expected = text.parse::<f64>().unwrap();
        proptest::prop_assert_eq!(actual.to_bits(), expected.to_bits());
    }

    /// The fast paths need bytes to read ahead, so the last number of a file takes the general one.
    #[test]
    fn a_word_reads_the_same_in_the_middle_of_a_file_as_at_its_end(word in "[-+./0-9:e#\u{e9}]{1,6}") {
        let padded = format!("{word}{:30}", "");
        let in_the_middle = || TextLexer::new(padded.as_bytes(), 0);
        let at_the_end = || TextLexer::new(word.as_bytes(), 0);
        proptest::prop_assert_eq!(in_the_middle().number(), at_the_end().number());
        proptest::prop_assert_eq!(in_the_middle().dword(), at_the_end().dword());
    }
}

#[test]
fn a_dword_may_be_long_or_have_decimals_and_a_negative_one_is_out_of_range() {
    let mut lexer = TextLexer::new(b"7,12345678;4294967294 # 5\n3.000000;-1;0; Frame", 0);
    let dwords = Vec::from_iter(std::iter::from_fn(|| lexer.dword()));
    assert_eq!(dwords, [7, 12_345_678, 4_294_967_294, 3, u32::MAX, 0]);
}

#[test]
fn texture_names_are_found_without_parsing_in_every_encoding() {
    let body =
        r#"Material { 1.0;1.0;1.0;1.0;; TextureFilename { "a.png"; } } TextureFileName skin { "b.png"; } TextureFile"#;
    let text = format!("xof 0303txt 0032\n{body}");
    for file in [x::compressed(text.as_bytes()), x::binary(&text, 32), text.into_bytes()] {
        let container = Container::open(&file, Default::default(), &Default::default()).unwrap();
        assert_eq!(Vec::from_iter(scan_texture_names(&container)), [b"a.png", b"b.png"]);
    }
}

#[test]
fn the_scan_for_texture_names_skips_comments_and_gives_up_on_a_flood() {
    let names = |body: &str| {
        let file = format!("xof 0303txt 0032\n{body}\nTextureFilename {{ \"used.png\"; }}");
        let container = Container::open(file.as_bytes(), Default::default(), &Default::default()).unwrap();
        Vec::from_iter(scan_texture_names(&container).map(<[u8]>::to_vec))
    };
    assert_eq!(names("// TextureFilename { \"a.png\"; }\n  # TextureFilename { \"b.png\"; }"), [b"used.png"]);
    assert!(names(&"TextureFilename ;".repeat(1000)).is_empty());
}

#[test]
fn words_end_at_delimiters_and_strings_keep_their_bytes() {
    let mut lexer = TextLexer::new(br#"frm-1.a{<A-B>"c:\t;}"}"#, 0);
    let expected = [
        Token::Word(b"frm-1.a"),
        Token::OpenBrace,
        Token::Guid(b"A-B"),
        Token::String(br"c:\t;}"),
        Token::CloseBrace,
        Token::EndOfFile,
    ];
    for token in expected {
        assert_eq!(lexer.token().unwrap(), token);
    }
}

#[test]
fn keys_are_sorted_the_end_keys_hold_and_equal_times_make_a_step() {
    let mut track = Track::default();
    assert_eq!(track.segment_at(0.0), None);
    track.append(&[(30.0, 'd'), (10.0, 'a'), (20.0, 'b'), (20.0, 'c')].map(|(tick, value)| Key { tick, value }));
    track.sort();
    assert_eq!(track.segment_at(0.0), Some(Segment { from: 'a', to: 'a', t: 0.0 }));
    assert_eq!(track.segment_at(12.5), Some(Segment { from: 'a', to: 'b', t: 0.25 }));
    assert_eq!(track.segment_at(20.0), Some(Segment { from: 'c', to: 'd', t: 0.0 }));
    assert_eq!(track.segment_at(99.0), Some(Segment { from: 'd', to: 'd', t: 0.0 }));
}

#[test]
fn decl_data_skips_unused_elements_and_unpacks_the_rest() {
    let element = |decl_type, usage| VertexElement { decl_type, usage, usage_index: 0 };
    // A FLOAT3 tangent, a DEC3N normal, FLOAT16_2 texture coordinates and a D3DCOLOR colour.
    let elements = [element(2, 6), element(14, 3), element(15, 5), element(4, 10)];
    let mut attributes = Attributes::default();
    unpack_decl_data(&elements, &[9, 9, 9, 511 | 513 << 20, 0xc000_3800, 0x33ff_0000], 1, &mut attributes);
    assert_eq!(attributes.normals, [Vec3::new(1.0, 0.0, -1.0)]);
    assert_eq!(attributes.uvs, [Vec2::new(0.5, -2.0)]);
    assert_eq!(attributes.colours, [Vec4::new(1.0, 0.0, 0.0, 0.2)]);
}

#[test]
fn fvf_data_ignores_the_position_flag() {
    let mut attributes = Attributes::default();
    unpack_fvf_data(0x1_0112, &[0.0, 1.0, 0.0, 0.25, 0.5, 9.0].map(f32::to_bits).repeat(2), 2, &mut attributes);
    assert_eq!(attributes.normals, [Vec3::Y; 2]);
    assert_eq!(attributes.uvs, [Vec2::new(0.25, 0.5); 2]);
}
