//! Image files as textures, recognised by content.

use std::borrow::Cow;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use crate::scene::{Error, Result, Texture};

pub fn decode(bytes: &[u8]) -> Result<Texture> {
    if bytes.starts_with(super::dds::SIGNATURE) {
        return super::dds::decode(bytes);
    }
    let texels = decode_pixels(bytes, Texture::check_size)?;
    let (width, height) = texels.dimensions();
    Texture::new(width as usize, height as usize, texels.as_chunks().0)
}

/// `check_size` may refuse the image before any memory is taken for it.
pub fn decode_pixels<T>(bytes: &[u8], check_size: fn(usize, usize) -> Result<T>) -> Result<RgbaImage> {
    // TGA has no signature, so it is what remains.
    let known = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let failed = |error: image::ImageError| match known {
        Some(_) => Error::new(error.to_string()),
        None => Error::new("not a PNG, JPEG or other image that polykiln reads"),
    };
    let bytes = if known.is_some() { bytes.into() } else { mended_tga(bytes) };
    let mut reader = ImageReader::with_format(Cursor::new(&*bytes), known.unwrap_or(ImageFormat::Tga));
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    Ok(DynamicImage::from_decoder(decoder).map_err(failed)?.into_rgba8())
}

/// Paint programs often declare alpha bits that a colour TGA has no room for. Games go by its
/// depth alone, which is also what the decoder does when none are declared.
fn mended_tga(file: &[u8]) -> Cow<'_, [u8]> {
    const KIND: usize = 2;
    const DESCRIPTOR: usize = 17;
    let mut file = Cow::from(file);
    if file.len() > DESCRIPTOR && matches!(file[KIND], 1 | 2 | 9 | 10) && file[DESCRIPTOR] & 15 != 0 {
        file.to_mut()[DESCRIPTOR] &= !15;
    }
    file
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tga_may_declare_alpha_that_it_lacks() {
        let file = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 8, 30, 20, 10];
        assert_eq!(super::decode(&file).unwrap().full().row(0), [[10, 20, 30, 255]]);
    }
}
