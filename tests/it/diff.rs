//! Tests of `diff`.

use image::imageops;

use crate::support::{Scratch, painted_box};

#[test]
fn two_pictures_are_compared_within_a_tolerance() {
    let scratch = Scratch::new();
    let mut picture = scratch.thumb("SAMPLE --size 64 --background 808080");
    scratch.save("a.png", &picture);
    scratch.save("same.bmp", &picture);
    picture.get_pixel_mut(1, 2)[0] += 3;
    scratch.save("b.png", &picture);
    scratch.run("diff a.png same.bmp").exits(0).says("1 pass");
    scratch.run("diff a.png b.png --html d.html --junit d.xml").exits(1).says("1 pixel changed, by up to 3 levels");
    assert!(scratch.path("d.html").exists() && scratch.path("d.xml").exists());
    for tolerance in ["--levels 3", "--pixels 1", "--ignore 1,2,1,1"] {
        scratch.run(&format!("diff a.png b.png {tolerance}")).exits(0);
    }
    scratch.run("diff a.png nowhere.png").exits(2).says("nowhere.png: cannot read");
    scratch.run("diff a.png .").exits(2).says("two of a kind");
    scratch.run("diff a.png d.xml").exits(2).says("d.xml: not a PNG");
}

#[test]
fn folders_pair_by_path_or_by_stem() {
    let scratch = Scratch::new();
    let picture = scratch.thumb("SAMPLE --size 32");
    for name in ["ours/units/stoker.3do.png", "ours/shared.png", "engine/STOKER.tga", "engine/shared.png"] {
        scratch.save(name, &picture);
    }
    scratch.run("diff ours engine").exits(1).says("1 new, 1 stale, 1 pass").says("only in engine");
    scratch.run("diff ours engine --by-stem").exits(0).says("2 pass");
    scratch.save("engine/old/stoker.png", &picture);
    scratch.run("diff ours engine --by-stem").exits(2).says("have the same stem");
}

#[test]
fn aligning_finds_a_crop_or_a_shift_but_hides_no_difference() {
    for background in ["transparent", "305070"] {
        let scratch = Scratch::new();
        let [left, right, top, bottom] = painted_box(&scratch.thumb("SAMPLE --size 200x120"));
        let whole = scratch.thumb(&format!("SAMPLE --size 200x120 --background {background}"));
        let mut cropped = imageops::crop_imm(&whole, left, top, right - left + 1, bottom - top + 1).to_image();
        let mut shifted = image::RgbaImage::from_pixel(200, 120, *whole.get_pixel(0, 0));
        imageops::replace(&mut shifted, &cropped, 5, 1);
        for (name, picture) in [("whole.png", &whole), ("cropped.png", &cropped), ("shifted.png", &shifted)] {
            scratch.save(name, picture);
        }
        scratch.run("diff whole.png cropped.png").exits(1).says("size changed");
        for pair in ["whole.png cropped.png", "cropped.png whole.png", "whole.png shifted.png"] {
            scratch.run(&format!("diff {pair} --align")).exits(0);
        }
        cropped.put_pixel(0, 0, [255, 0, 255, 255].into());
        scratch.save("marked.png", &cropped);
        scratch.run("diff whole.png marked.png --align").exits(1).says("1 pixel changed");
        scratch.save(
            "beheaded.png",
            &imageops::crop_imm(&whole, left, top + 20, right - left + 1, bottom - top - 19).to_image(),
        );
        let lost =
            whole.enumerate_pixels().filter(|(_, y, pixel)| *y < top + 20 && *pixel != whole.get_pixel(0, 0)).count();
        scratch.run("diff whole.png beheaded.png --align").exits(1).says(&format!("{lost} pixels changed"));
    }
}
