//! Image files as textures, recognised by content.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::scene::{Error, Result, Texture};

pub fn decode(bytes: &[u8]) -> Result<Texture> {
    // TGA has no signature, so it is what remains.
    let known = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let failed = |error: image::ImageError| match known {
        Some(_) => Error::new(error.to_string()),
        None => Error::new(format!("not a BMP, PNG, JPEG or WebP image, and not a sound TGA either ({error})")),
    };
    let reader = ImageReader::with_format(Cursor::new(bytes), known.unwrap_or(ImageFormat::Tga));
    let decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    Texture::check_size(width as usize, height as usize)?;
    let texels = DynamicImage::from_decoder(decoder).map_err(failed)?.into_rgba8();
    Texture::new(width as usize, height as usize, texels.as_chunks().0)
}
