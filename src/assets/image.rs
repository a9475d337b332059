//! Image files as textures, recognised by content.

use std::borrow::Cow;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use crate::scene::{Error, Result, Rgba, Texture};

const PNG_END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

pub fn decode(bytes: &[u8]) -> Result<Texture> {
    if bytes.starts_with(super::dds::SIGNATURE) {
        return super::dds::decode(bytes);
    }
    if bytes.starts_with(super::blp::SIGNATURE) {
        return super::blp::decode(bytes.to_vec());
    }
    if let Some(texture) = plain_png(bytes) {
        return Ok(texture);
    }
    let picture = decode_any(bytes, Texture::check_size)?;
    let width = picture.width() as usize;
    let height = picture.height() as usize;
    match picture {
        DynamicImage::ImageRgb8(opaque) => {
            Texture::from_rows(width, height, |y, row| add_alpha(&opaque.as_raw()[3 * y * width..], row))
        }
        other => Texture::new(width, height, other.into_rgba8().as_chunks().0),
    }
}

/// Each texel but the last is one load, which takes a byte of the next with it.
fn add_alpha(rgb: &[u8], row: &mut [Rgba]) {
    let Some((last, others)) = row.split_last_mut() else { return };
    for (i, texel) in others.iter_mut().enumerate() {
        *texel = (bytemuck::pod_read_unaligned::<u32>(&rgb[3 * i..3 * i + 4]) | u32::from_ne_bytes([0, 0, 0, 255]))
            .to_ne_bytes();
    }
    *last = [rgb[3 * others.len()], rgb[3 * others.len() + 1], rgb[3 * others.len() + 2], 255];
}

/// The usual kinds go row by row straight into the texture. `None` leaves the rest, and every fault, to the general decoder.
fn plain_png(bytes: &[u8]) -> Option<Texture> {
    use png::ColorType::{Indexed, Rgb, Rgba};
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    let info = reader.info();
    let kind = info.color_type;
    let alphas = info.trns.as_deref().unwrap_or_default();
    if info.interlaced
        || info.bit_depth != png::BitDepth::Eight
        || !(matches!(kind, Indexed | Rgba) || kind == Rgb && alphas.is_empty())
    {
        return None;
    }
    let mut palette = [[0, 0, 0, 255]; 256];
    for (i, (entry, &[r, g, b])) in
        palette.iter_mut().zip(info.palette.as_deref().unwrap_or_default().as_chunks().0).enumerate()
    {
        *entry = [r, g, b, alphas.get(i).copied().unwrap_or(255)];
    }
    let width = info.width as usize;
    let height = info.height as usize;
    let mut is_whole = true;
    let fill = |_, row: &mut [[u8; 4]]| match (is_whole.then(|| reader.next_row().ok()).flatten().flatten(), kind) {
        (None, _) => is_whole = false,
        (Some(own), Indexed) => {
            row.iter_mut().zip(own.data()).for_each(|(texel, &index)| *texel = palette[usize::from(index)])
        }
        (Some(own), Rgb) => add_alpha(own.data(), row),
        (Some(own), _) => row.copy_from_slice(own.data().as_chunks().0),
    };
    Texture::from_rows(width, height, fill).ok().filter(|_| is_whole)
}

/// `check_size` may refuse the image before any memory is taken for it.
pub fn decode_pixels<T>(bytes: &[u8], check_size: fn(usize, usize) -> Result<T>) -> Result<RgbaImage> {
    decode_any(bytes, check_size).map(DynamicImage::into_rgba8)
}

fn decode_any<T>(bytes: &[u8], check_size: fn(usize, usize) -> Result<T>) -> Result<DynamicImage> {
    // TGA has no signature, so it is what remains.
    let known = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let failed = |error: image::ImageError| match known {
        Some(_) => Error::malformed(error.to_string()),
        None => Error::malformed("not a PNG, JPEG or other image that polykiln reads"),
    };
    let bytes = match known {
        // Some writers leave out the last row's padding, or the closing chunk.
        Some(ImageFormat::Bmp) => [bytes, &[0; 3]].concat().into(),
        Some(ImageFormat::Png) if !bytes.ends_with(PNG_END) => [bytes, PNG_END].concat().into(),
        Some(_) => bytes.into(),
        None => mended_tga(bytes),
    };
    let mut reader = ImageReader::with_format(Cursor::new(&*bytes), known.unwrap_or(ImageFormat::Tga));
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    DynamicImage::from_decoder(decoder).map_err(failed)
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
    use image::ImageFormat;

    #[test]
    fn a_file_may_lack_what_follows_its_last_texel() {
        for (format, cut) in [(ImageFormat::Bmp, 1), (ImageFormat::Png, 12)] {
            let mut file = std::io::Cursor::new(Vec::new());
            image::RgbImage::from_pixel(1, 1, image::Rgb([10, 20, 30])).write_to(&mut file, format).unwrap();
            let file = file.into_inner();
            assert_eq!(super::decode(&file[..file.len() - cut]).unwrap().base().row(0), [[10, 20, 30, 255]]);
        }
    }

    #[test]
    fn a_tga_may_declare_alpha_that_it_lacks() {
        let file = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 8, 30, 20, 10];
        assert_eq!(super::decode(&file).unwrap().base().row(0), [[10, 20, 30, 255]]);
    }
}
