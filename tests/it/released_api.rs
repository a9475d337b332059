//! The examples of the first released library, word for word. They must keep compiling and passing unchanged.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};

#[test]
fn the_crate_example() -> Result<(), polykiln::Error> {
    use polykiln::{Model, Picture, Shot};

    let model = Model::open("golden/samples/ta/objects3d/stoker.3do", &Shot::default())?;
    let picture = model.render()?;
    assert!(picture.to_png()?.starts_with(b"\x89PNG"));

    let golden = Picture::open("golden/samples/pictures/ta/objects3d/stoker.3do.png")?;
    assert_eq!(picture.compare(&golden, 0)?.pixels, 0);
    Ok::<(), polykiln::Error>(())
}

#[test]
fn the_example_of_set() -> Result<(), polykiln::Error> {
    let mut shot = polykiln::Shot::default();
    shot.set("size", "320x200")?.set("unlit", "true")?.set("set", "ta.shadow=off")?;
    assert!(shot.set("aa", "3").is_err());
    Ok::<(), polykiln::Error>(())
}

#[test]
fn the_example_of_warnings() -> Result<(), polykiln::Error> {
    let mut shot = polykiln::Shot::default();
    let model = polykiln::Model::open("golden/samples/x/koi.x", shot.set("clip", "fly")?)?;
    model.render()?;
    assert_eq!(model.warnings()[0].kind(), "fallback");
    Ok::<(), polykiln::Error>(())
}

#[test]
fn the_example_of_compare() -> Result<(), polykiln::Error> {
    use polykiln::{Model, Picture, Shot};

    let golden = Picture::open("golden/samples/pictures/wc3/brazier.mdl.png")?;
    let blue = Model::open("golden/samples/wc3/brazier.mdl", Shot::default().set("team", "blue")?)?.render()?;
    assert!(blue.compare(&golden, 2)?.pixels > 0);
    assert_eq!(blue.compare(&golden, 255)?.pixels, 0);
    Ok::<(), polykiln::Error>(())
}

// The released types keep their traits and their methods' signatures, or this does not compile.
const _: fn() = || {
    use polykiln::{Difference, Error, Model, Picture, Shot, Warning};

    fn value<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn shared<T: Debug + Send + Sync + Unpin + 'static>() {}
    fn error<T: std::error::Error>() {}
    fn message<T: Display>() {}
    fn plain<T: Copy + Eq>() {}

    value::<(Error, Warning, Shot, Picture, Difference)>();
    shared::<Model>();
    error::<Error>();
    message::<Warning>();
    plain::<Difference>();
    let _: fn(&Picture) -> usize = Picture::width;
    let _: fn(&Picture) -> usize = Picture::height;
    let _: fn(&Picture) -> &[u8] = Picture::rgba;
    let _: fn(&Model) -> Vec<Warning> = Model::warnings;
    let _: fn(Difference) -> (usize, u8) = |difference| (difference.pixels, difference.levels);
};
