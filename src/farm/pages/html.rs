//! Fills in the web pages that show a batch. They work offline, and never treat a name from a file as markup.

use serde::Serialize;

use super::Contents;
use crate::scene::{Error, Result, Warning};

/// The style that the pages share with the viewer.
pub const STYLE: &str = include_str!("style.css");

/// One model of a gallery.
#[derive(Serialize)]
pub struct Tile<'a> {
    pub name: String,
    /// The picture's URL, relative to the page.
    pub picture: Option<String>,
    /// The name of the plan's job that made it.
    pub job: Option<&'a str>,
    #[serde(flatten)]
    pub contents: &'a Contents,
    pub error: Option<&'a str>,
    pub warnings: &'a [Warning],
}

/// One page of a sprite sheet.
#[derive(Serialize)]
pub struct SheetPage {
    /// The URL of its folder, with a closing slash unless that is the preview's own.
    pub folder: String,
    /// The model that it was made from.
    pub label: String,
    pub atlas: serde_json::Value,
}

/// Returns a page with a tile for each model.
pub fn gallery(tiles: &[Tile<'_>]) -> Result<Vec<u8>> {
    fill_template(include_str!("gallery.html"), tiles)
}

/// Returns a page that plays sprite sheets. It embeds each atlas, since a page opened as a file cannot fetch JSON.
pub fn sprite_player(pages: &[SheetPage]) -> Result<Vec<u8>> {
    fill_template(include_str!("preview.html"), pages)
}

/// Converts a relative path with forward slashes to a URL.
pub fn url(path: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(path, ESCAPED).to_string()
}

fn fill_template(template: &str, data: &(impl Serialize + ?Sized)) -> Result<Vec<u8>> {
    let json = serde_json::to_string(data).map_err(|error| Error::internal(format!("cannot write JSON: {error}")))?;
    // Nothing but a `<` can end a script element.
    let page = template
        .replace("/*STYLE*/", STYLE)
        .replace("/*SCRIPT*/", include_str!("common.js"))
        .replace("/*DATA*/", &json.replace('<', "\\u003c"));
    Ok(page.into_bytes())
}
