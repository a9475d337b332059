//! A slip on the command line must not cost a model, a plan or someone's own page.

use std::io::Read;
use std::path::Path;

use crate::assets::read_file;
use crate::scene::{Error, Result};

/// What our pages, reports and atlas files hold. Another program's JUnit file or `SpriteFrames` may too.
const MARKS: [&str; 6] = [
    r#"<meta name="generator" content="polykiln">"#,
    "<testsuites name=",
    "{\n  \"version\": 1,\n  \"jobs\": [",
    r#""app": "polykiln""#,
    r#""app":"polykiln""#,
    r#"[gd_resource type="SpriteFrames" format=3]"#,
];

/// Unless the file is new or empty, or has the same mark as `content`.
pub fn refuse_foreign(file: &Path, content: &[u8]) -> Result<()> {
    let Some(old) = read_file(file).ok().filter(|old| !old.is_empty()) else { return Ok(()) };
    let texts = [&old, content].map(String::from_utf8_lossy);
    if MARKS.iter().any(|mark| texts.iter().all(|text| text.contains(mark))) {
        return Ok(());
    }
    Err(Error::invalid_option("this is no report or atlas file of the kind to be written, so it was not replaced")
        .in_file(file))
}

pub fn refuse_other_than_a_picture(file: &Path) -> Result<()> {
    let mut head = Vec::new();
    let read = || std::fs::File::open(file).and_then(|own| own.take(64).read_to_end(&mut head));
    if file.is_file().then(read).is_some_and(|read| read.is_ok_and(|count| count > 0))
        && image::guess_format(&head).is_err()
    {
        return Err(Error::invalid_option("this file is no picture, so it was not replaced by one").in_file(file));
    }
    Ok(())
}
