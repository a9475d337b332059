//! Pages to look at a batch with. They work offline, and names from files stay text in them.

use serde::Serialize;

use crate::scene::{Error, Result, Warning};

/// One model of a gallery.
#[derive(Serialize)]
pub struct Tile<'a> {
    pub name: &'a str,
    /// A URL from the page.
    pub picture: Option<String>,
    pub error: Option<&'a str>,
    pub warnings: &'a [Warning],
}

/// One page of a sprite sheet.
#[derive(Serialize)]
pub struct SheetPage {
    /// The URL of its folder, with a closing slash unless that is the preview's own.
    pub folder: String,
    pub atlas: serde_json::Value,
}

pub fn gallery(tiles: &[Tile<'_>]) -> Result<Vec<u8>> {
    filled(include_str!("gallery.html"), tiles)
}

/// A page that is opened as a file may show pictures, but not fetch JSON, so it holds a copy of each atlas.
pub fn preview(pages: &[SheetPage]) -> Result<Vec<u8>> {
    filled(include_str!("preview.html"), pages)
}

/// A relative path with forward slashes, as a URL.
pub fn url(path: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(path, ESCAPED).to_string()
}

fn filled(template: &str, data: &(impl Serialize + ?Sized)) -> Result<Vec<u8>> {
    let json =
        serde_json::to_string(data).map_err(|error| Error::invalid_option(format!("cannot write JSON: {error}")))?;
    // Nothing but a `<` can end a script element.
    let page =
        template.replace("/*STYLE*/", include_str!("style.css")).replace("/*DATA*/", &json.replace('<', "\\u003c"));
    Ok(page.into_bytes())
}
