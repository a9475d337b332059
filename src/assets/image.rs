//! Decodes image files as textures. The format is detected from the content.

use std::borrow::Cow;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbImage, RgbaImage};

use super::{bmp, own_gaf, palette};
use crate::scene::{Error, ErrorKind, Result, Rgba, Texture, WHITE, memory};

/// The offset of the byte whose low four bits count a TGA's bits of alpha.
const TGA_DESCRIPTOR: usize = 17;
const PNG_END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

/// What to make of a TGA whose fourth byte is 0 in every pixel, and is not declared to be alpha.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ZeroAlpha {
    /// The byte is padding, since nobody means a whole picture to be transparent.
    Opaque,
    /// The byte is kept, for a game in which alpha is not transparency.
    Kept,
}

/// Decodes a DDS, BLP, PNG, JPEG, BMP, GIF, WebP, TIFF or TGA file.
pub fn decode(bytes: &[u8]) -> Result<Texture> {
    decode_with(bytes, ZeroAlpha::Opaque)
}

pub fn decode_with(bytes: &[u8], zero_alpha: ZeroAlpha) -> Result<Texture> {
    if bytes.starts_with(super::dds::SIGNATURE) {
        return super::dds::decode(bytes);
    }
    if bytes.starts_with(super::blp::SIGNATURE) {
        return super::blp::decode(bytes.to_vec());
    }
    if let Some(texture) = decode_plain_png(bytes) {
        return Ok(texture);
    }
    let picture = decode_any(bytes, Texture::check_size, zero_alpha)?;
    let width = picture.width() as usize;
    let height = picture.height() as usize;
    let _reservation = Texture::reserve(width, height, conversion_bytes(picture.color(), width * height))?;
    match picture {
        DynamicImage::ImageRgb8(opaque) => {
            let fill = |y, row: &mut [Rgba]| expand_rgb_row(&opaque.as_raw()[3 * y * width..], row);
            Texture::from_rows(width, height, fill).map(Texture::known_to_be_opaque)
        }
        other => Texture::new(width, height, other.into_rgba8().as_chunks().0),
    }
}

/// Decodes a sound PNG of the usual kinds straight into a texture, a row at a time, so that it is in memory only once.
fn decode_plain_png(bytes: &[u8]) -> Option<Texture> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    let header = decoder.read_header_info().ok().filter(|header| !header.interlaced)?;
    let width = header.width as usize;
    let height = header.height as usize;
    let transformations = match (header.color_type, header.bit_depth) {
        (png::ColorType::Indexed, png::BitDepth::Eight) => png::Transformations::IDENTITY,
        (png::ColorType::Indexed, _) => png::Transformations::ALPHA,
        (png::ColorType::Rgb | png::ColorType::Rgba, png::BitDepth::Eight) => png::Transformations::EXPAND,
        _ => return None,
    };
    decoder.set_transformations(transformations);
    let _reservation = Texture::reserve(width, height, 0).ok()?;
    let mut reader = decoder.read_info().ok().filter(|reader| reader.info().animation_control.is_none())?;
    let layout = reader.output_color_type().0;
    let palette = if layout == png::ColorType::Indexed { png_palette(reader.info())? } else { [WHITE; 256] };
    let mut read_row = |row: &mut [Rgba]| match layout {
        png::ColorType::Rgba => reader.read_row(row.as_flattened_mut()).ok()?.map(drop),
        png::ColorType::Indexed => reader.next_row().ok()?.map(|indices| {
            for (texel, &index) in row.iter_mut().zip(indices.data()) {
                *texel = palette[usize::from(index)];
            }
        }),
        _ => reader.next_row().ok()?.map(|rgb| expand_rgb_row(rgb.data(), row)),
    };
    let mut is_sound = true;
    let texture = Texture::from_rows(width, height, |_, row| is_sound = is_sound && read_row(row).is_some()).ok()?;
    let is_opaque = layout != png::ColorType::Rgba && palette.iter().all(|&[.., alpha]| alpha == 255);
    let texture = if is_opaque { texture.known_to_be_opaque() } else { texture };
    (is_sound && matches!(reader.next_row(), Ok(None))).then_some(texture)
}

/// Returns the colour of each index, or `None` if the palette and its alphas do not fit each other.
fn png_palette(info: &png::Info<'_>) -> Option<[Rgba; 256]> {
    let (colours, rest) = info.palette.as_deref()?.as_chunks();
    let alphas = info.trns.as_deref().unwrap_or_default();
    let entry = |index: usize| {
        let [red, green, blue] = colours.get(index).copied().unwrap_or_default();
        [red, green, blue, alphas.get(index).copied().unwrap_or(255)]
    };
    (rest.is_empty() && alphas.len() <= colours.len()).then(|| std::array::from_fn(entry))
}

/// Returns the memory that it takes to convert decoded pixels to a layout that a texture can be filled from.
fn conversion_bytes(layout: ColorType, pixels: usize) -> usize {
    if matches!(layout, ColorType::Rgb8 | ColorType::Rgba8) { 0 } else { size_of::<Rgba>() * pixels }
}

/// Expands a row of RGB bytes to opaque texels.
///
/// Each texel but the last is one four-byte load, whose extra byte is then overwritten with the alpha.
fn expand_rgb_row(rgb: &[u8], row: &mut [Rgba]) {
    const OPAQUE: u32 = u32::from_ne_bytes([0, 0, 0, 255]);
    let Some((last, others)) = row.split_last_mut() else { return };
    for (i, texel) in others.iter_mut().enumerate() {
        *texel = (bytemuck::pod_read_unaligned::<u32>(&rgb[3 * i..3 * i + 4]) | OPAQUE).to_ne_bytes();
    }
    let rest = &rgb[3 * others.len()..];
    *last = [rest[0], rest[1], rest[2], 255];
}

/// Converts an error of the `image` crate.
pub(super) fn image_error(error: ImageError) -> Error {
    let kind = match error {
        ImageError::Unsupported(_) => ErrorKind::Unsupported,
        ImageError::Limits(_) => ErrorKind::Limit,
        _ => ErrorKind::Malformed,
    };
    Error::new(kind, error.to_string()).with_source(error)
}

/// Decodes a file of any format that polykiln writes. `check_size` can refuse it before its pixels are allocated.
pub fn decode_pixels<T>(bytes: &[u8], check_size: fn(usize, usize) -> Result<T>) -> Result<RgbaImage> {
    if bytes.starts_with(super::dds::SIGNATURE) || bytes.starts_with(super::blp::SIGNATURE) {
        Ok(base_pixels(&decode(bytes)?))
    } else if own_gaf::is_own_gaf(bytes) {
        own_gaf::decode(bytes)
    } else if bytes.starts_with(&palette::PCX_SIGNATURE) {
        decode_pcx(bytes, check_size).map(DynamicImage::into_rgba8)
    } else {
        decode_any(bytes, check_size, ZeroAlpha::Opaque).map(DynamicImage::into_rgba8)
    }
}

/// Returns how a photograph must be turned to be upright, or `None` if it already is.
pub fn orientation(bytes: &[u8]) -> Option<Orientation> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()?;
    decoder.orientation().ok().filter(|&orientation| orientation != Orientation::NoTransforms)
}

pub fn turned(texture: &Texture, orientation: Orientation) -> Result<Texture> {
    let _reservation = memory::reserve(3 * texture.bytes(), "turning the picture")?;
    let mut picture = DynamicImage::from(base_pixels(texture));
    picture.apply_orientation(orientation);
    Texture::new(picture.width() as usize, picture.height() as usize, picture.as_bytes().as_chunks().0)
}

fn base_pixels(texture: &Texture) -> RgbaImage {
    let level = texture.base();
    RgbaImage::from_fn(level.width() as u32, level.height() as u32, |x, y| level.row(y as usize)[x as usize].into())
}

fn decode_pcx<T>(bytes: &[u8], check_size: fn(usize, usize) -> Result<T>) -> Result<DynamicImage> {
    let damaged = |error: std::io::Error| Error::malformed(error.to_string()).with_source(error);
    let mut reader = pcx::Reader::from_mem(bytes).map_err(damaged)?;
    let width = usize::from(reader.width());
    let height = usize::from(reader.height());
    check_size(width, height)?;
    let _reservation = memory::reserve(7 * width * height, format_args!("a picture of {width}x{height}"))?;
    let mut picture = RgbImage::new(width as u32, height as u32);
    reader.read_rgb_pixels(&mut picture).map_err(damaged)?;
    Ok(picture.into())
}

fn decode_any<T>(
    bytes: &[u8],
    check_size: fn(usize, usize) -> Result<T>,
    zero_alpha: ZeroAlpha,
) -> Result<DynamicImage> {
    if bytes.is_empty() {
        return Err(Error::malformed("the file is empty"));
    }
    // TGA has no signature, so it is assumed when no other format matches.
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let unreadable = |error: ImageError| match format {
        Some(_) => image_error(error),
        None => Error::unsupported("not a PNG, JPEG or other image that polykiln reads"),
    };
    let failed =
        |error| if is_cut_short(&error) { Error::malformed("the file is cut short") } else { unreadable(error) };
    let declares_no_alpha =
        format.is_none() && bytes.get(TGA_DESCRIPTOR).is_some_and(|descriptor| descriptor & 15 == 0);
    let bytes = match format {
        Some(ImageFormat::Bmp) => bmp::repaired(bytes).into(),
        // Some writers leave out the closing chunk.
        Some(ImageFormat::Png) if !bytes.ends_with(PNG_END) => [bytes, PNG_END].concat().into(),
        Some(_) => bytes.into(),
        None => without_alpha_bits(bytes),
    };
    let mut reader = ImageReader::with_format(Cursor::new(&*bytes), format.unwrap_or(ImageFormat::Tga));
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    // Every caller goes on to copy the pixels as RGBA.
    let bytes = decoder.total_bytes() as usize + size_of::<Rgba>() * width as usize * height as usize;
    let _reservation = memory::reserve(bytes, format_args!("a picture of {width}x{height}"))?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(failed)?;
    // The fourth byte of a TGA that declares no alpha is often alpha all the same, but not if it is 0 everywhere.
    if let DynamicImage::ImageRgba8(pixels) = &mut picture
        && declares_no_alpha
        && zero_alpha == ZeroAlpha::Opaque
        && pixels.pixels().all(|pixel| pixel[3] == 0)
    {
        for pixel in pixels.pixels_mut() {
            pixel[3] = 255;
        }
    }
    Ok(picture)
}

fn is_cut_short(error: &ImageError) -> bool {
    matches!(error, ImageError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof)
}

/// Clears the alpha bit count in the header of a colour TGA.
///
/// Paint programs often declare alpha bits that the pixels have no room for. Games go by the pixel depth alone, and so
/// does the decoder when no alpha bits are declared.
fn without_alpha_bits(file: &[u8]) -> Cow<'_, [u8]> {
    const IMAGE_TYPE: usize = 2;
    let mut file = Cow::from(file);
    if file.len() > TGA_DESCRIPTOR && matches!(file[IMAGE_TYPE], 1 | 2 | 9 | 10) && file[TGA_DESCRIPTOR] & 15 != 0 {
        file.to_mut()[TGA_DESCRIPTOR] &= !15;
    }
    file
}
