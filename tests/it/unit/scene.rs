//! Tests of rectangles, textures and quad mapping.

mod rect {
    use polykiln::internals::scene::{Frame, Rect, Size};

    #[test]
    fn the_box_round_a_few_pixels_is_the_same_in_a_frame_that_threads_share() {
        for side in [1300, 2100] {
            let mut frame = Frame::from_colour(Size::new(side, side).unwrap(), vec![[9, 9, 9, 0]; side * side]);
            assert_eq!(Rect::around_masked(&frame, |pixel| pixel >> 24), None);
            for [x, y] in [[700, 130], [5, 640], [1200, 700], [800, 1299]] {
                frame.colour[y * side + x][3] = 1;
            }
            let expected = Rect { x: 5, y: 130, width: 1196, height: 1170 };
            assert_eq!(Rect::around_masked(&frame, |pixel| pixel >> 24), Some(expected));
        }
    }
}

mod texture {
    use polykiln::internals::scene::{AlphaClass, Texture};

    fn greys(width: usize, height: usize, values: &[u8]) -> Texture {
        Texture::new(width, height, &values.iter().map(|&v| [v, v, v, 255]).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn mips_are_box_means_down_to_one_texel() {
        let texture = greys(4, 2, &[0, 10, 100, 200, 20, 30, 100, 200]);
        let reds: Vec<Vec<u8>> = texture.mips().iter().map(|l| l.row(0).iter().map(|t| t[0]).collect()).collect();
        assert_eq!(reds, [vec![15, 150], vec![83]]);
    }

    #[test]
    fn an_odd_side_loses_no_texel() {
        assert_eq!(greys(3, 1, &[0, 0, 90]).mips()[0].row(0), [[30, 30, 30, 255]]);
    }

    #[test]
    fn alpha_is_classified() {
        let class = |alphas: [u8; 2]| Texture::new(2, 1, &alphas.map(|a| [0, 0, 0, a])).unwrap().alpha();
        assert_eq!(
            [[255, 255], [0, 255], [254, 255]].map(class),
            [AlphaClass::Opaque, AlphaClass::CutOut, AlphaClass::Blended]
        );
    }

    #[test]
    fn impossible_sizes_are_refused() {
        assert!(Texture::new(0, 4, &[]).is_err());
        assert!(Texture::new(2, 2, &[[0; 4]]).is_err());
        assert!(Texture::check_size(1 << 20, 1).unwrap_err().to_string().contains("limit of 16384"));
    }
}

mod quad {
    use glam::{Vec2, Vec3};
    use polykiln::internals::scene::QuadMap;

    fn map(corners: [(f32, f32); 4]) -> Option<QuadMap> {
        QuadMap::new(corners.map(|(x, y)| Vec3::new(x, y, 0.0)))
    }

    #[test]
    fn a_parallelogram_has_no_bend() {
        assert_eq!(map([(0., 0.), (2., 0.), (3., 1.), (1., 1.)]).unwrap().warp.bend, Vec2::ZERO);
    }

    #[test]
    fn a_triangle_stored_as_a_quad_is_mapped() {
        assert!(map([(1., 0.), (1., 0.), (2., 2.), (0., 2.)]).is_some());
    }

    #[test]
    fn concave_twisted_and_flat_quads_are_not() {
        assert!(map([(0., 0.), (4., 0.), (1., 1.), (0., 4.)]).is_none());
        assert!(map([(0., 0.), (3., 0.), (0., 2.), (2., 2.)]).is_none());
        assert!(map([(0., 0.), (1., 0.), (2., 0.), (3., 0.)]).is_none());
    }
}
