//! GAF files, which hold named entries. Each entry is a sequence of frames of palette indices.

use std::collections::BTreeMap;

use glam::IVec2;

use crate::assets::reader::{Reader, until_nul};
use crate::assets::text::windows_name;
use crate::scene::{ErrorKind, Result, Texture, limits};

/// The version of TA3D's variant, whose frames are compressed true colour.
const TRUE_COLOUR_VERSION: u32 = 0x0001_0101;
const ENTRY_TABLE_OFFSET: usize = 12;
const ENTRY_NAME_BYTES: usize = 32;
const FRAME_RECORD_BYTES: usize = 8;
const UNCOMPRESSED: u8 = 0;
const RUN_LENGTH_ENCODED: u8 = 1;

/// A file with an index of its entries. Frames are decoded on request.
#[derive(Debug)]
pub struct Gaf {
    file: Vec<u8>,
    pub entries: Vec<Entry>,
    /// The indices of the entries that have frames, in file order, by their names in lower case.
    by_name: BTreeMap<String, Vec<usize>>,
}

/// A named texture or animation.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub frame_count: usize,
    frame_table_offset: usize,
}

/// A decoded frame.
#[derive(Debug)]
pub struct GafFrame {
    pub width: usize,
    pub height: usize,
    /// The pixel that is placed on the sprite's position.
    pub origin: IVec2,
    /// How long the frame is shown, in thirtieths of a second.
    pub ticks: u16,
    pub transparent_index: u8,
    /// The palette indices, row by row.
    pub indices: Vec<u8>,
}

/// The stored description of a frame or subframe.
struct FrameHeader {
    width: usize,
    height: usize,
    origin: IVec2,
    transparent_index: u8,
    encoding: u8,
    /// If this is not 0, the data is a table of the frames that this one is composed of.
    subframe_count: usize,
    data_offset: usize,
}

impl FrameHeader {
    fn read(mut reader: Reader<'_>) -> Result<Self> {
        let width = reader.u16()?.into();
        let height = reader.u16()?.into();
        let origin = IVec2::new(reader.i16()?.into(), reader.i16()?.into());
        let [transparent_index, encoding, subframe_count, _is_blended] = reader.array()?;
        reader.skip(4)?;
        let data_offset = reader.u32_as_usize()?;
        Ok(Self {
            width,
            height,
            origin,
            transparent_index,
            encoding,
            subframe_count: subframe_count.into(),
            data_offset,
        })
    }
}

impl Gaf {
    pub fn parse(file: Vec<u8>) -> Result<Self> {
        let mut reader = Reader::new(&file);
        if reader.u32()? == TRUE_COLOUR_VERSION {
            let error = reader.at(0).error("this is TA3D's true-colour kind of GAF, which the game cannot read");
            return Err(error.with_kind(ErrorKind::Unsupported));
        }
        let entry_count = reader.i16()?.max(0) as usize;
        let mut entries = Vec::new();
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for mut pointer in reader.at(ENTRY_TABLE_OFFSET).records(entry_count, 4)? {
            let mut record = reader.at(pointer.u32_as_usize()?);
            let frame_count = usize::from(record.u16()?);
            record.skip(6)?;
            let name = windows_name(until_nul(record.bytes(ENTRY_NAME_BYTES)?));
            if frame_count > 0 {
                by_name.entry(name.to_ascii_lowercase()).or_default().push(entries.len());
            }
            entries.push(Entry { name, frame_count, frame_table_offset: record.offset() });
        }
        Ok(Self { file, entries, by_name })
    }

    /// Returns the entries that have frames and this name, in any letter case.
    pub fn entries_named(&self, name: &str) -> impl Iterator<Item = &Entry> {
        self.by_name.get(&name.to_ascii_lowercase()).into_iter().flatten().map(|&index| &self.entries[index])
    }

    /// Decodes a frame. `texels_decoded` is the running total for one model, which is checked against the limit.
    pub fn decode_frame(&self, entry: &Entry, index: usize, texels_decoded: &mut usize) -> Result<GafFrame> {
        let file = Reader::new(&self.file);
        let mut record = file.at(entry.frame_table_offset + index * FRAME_RECORD_BYTES);
        let header = FrameHeader::read(file.at(record.u32_as_usize()?))?;
        let ticks = record.u16()?;
        let FrameHeader { width, height, origin, transparent_index, .. } = header;
        let area = if width * height == 0 { 0 } else { Texture::check_size(width, height)? };
        limits::GAF_TEXELS.check(*texels_decoded + area)?;
        let mut frame =
            GafFrame { width, height, origin, ticks, transparent_index, indices: vec![transparent_index; area] };
        self.blit(&header, 0, &mut frame, texels_decoded)?;
        Ok(frame)
    }

    /// Draws a frame, or each of its subframes, into `target` so that their origins coincide.
    fn blit(
        &self,
        source: &FrameHeader,
        depth: usize,
        target: &mut GafFrame,
        texels_decoded: &mut usize,
    ) -> Result<()> {
        // Subframes may be shared, so even empty ones must cost something, or a small file could take for ever.
        const MIN_COST: usize = 64;
        *texels_decoded += (source.width * source.height).max(MIN_COST);
        limits::GAF_TEXELS.check(*texels_decoded)?;

        let mut data = Reader::new(&self.file).at(source.data_offset);
        if source.subframe_count > 0 {
            limits::NESTING.check(depth + 1).map_err(|error| error.context("a frame's parts"))?;
            for mut pointer in data.records(source.subframe_count, 4)? {
                self.blit(&FrameHeader::read(data.at(pointer.u32_as_usize()?))?, depth + 1, target, texels_decoded)?;
            }
            return Ok(());
        }

        let top_left = target.origin - source.origin;
        let mut row = vec![None; source.width];
        for y in top_left.y..top_left.y + source.height as i32 {
            read_row(source, &mut data, &mut row)?;
            if !(0..target.height as i32).contains(&y) {
                continue;
            }
            for (x, &pixel) in (top_left.x..).zip(&row) {
                if let Some(index) = pixel
                    && (0..target.width as i32).contains(&x)
                {
                    target.indices[y as usize * target.width + x as usize] = index;
                }
            }
        }
        Ok(())
    }
}

/// Reads the next row of a frame. A transparent pixel is `None`.
fn read_row(frame: &FrameHeader, data: &mut Reader<'_>, row: &mut [Option<u8>]) -> Result<()> {
    match frame.encoding {
        UNCOMPRESSED => {
            for (pixel, &index) in row.iter_mut().zip(data.bytes(frame.width)?) {
                *pixel = (index != frame.transparent_index).then_some(index);
            }
        }
        RUN_LENGTH_ENCODED => {
            let length = data.u16()?;
            decode_runs(data.bytes(length.into())?, row);
        }
        other => {
            let error = data.error(format!("frame encoding {other} is not one of Total Annihilation's"));
            return Err(error.with_kind(ErrorKind::Unsupported));
        }
    }
    Ok(())
}

/// Expands one run-length encoded row. Runs are cut off at its end, and pixels that no run reaches are transparent.
pub fn decode_runs(encoded: &[u8], row: &mut [Option<u8>]) {
    row.fill(None);
    let mut bytes = encoded.iter().copied();
    let mut rest = row;
    while let Some(command) = bytes.next() {
        let is_skip = command & 1 != 0;
        let is_repeat = command & 2 != 0;
        let length = if is_skip { usize::from(command >> 1) } else { usize::from(command >> 2) + 1 };
        let (run, after_run) = rest.split_at_mut(length.min(rest.len()));
        rest = after_run;
        if is_skip {
            continue;
        }
        if is_repeat {
            run.fill(bytes.next());
        } else {
            run.fill_with(|| bytes.next());
        }
    }
}
