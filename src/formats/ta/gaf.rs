//! GAF files: named entries, each a run of frames of palette indices.

use std::collections::BTreeMap;

use crate::assets::reader::{Reader, until_nul};
use crate::assets::text::windows_name;
use crate::scene::{Result, Texture, limits};

/// TA3D's variant, whose frames are compressed true colour.
const TRUE_COLOUR_VERSION: u32 = 0x0001_0101;
const FRAME_RECORD_BYTES: usize = 8;

/// A file and its index. Frames are decoded when asked for.
#[derive(Debug)]
pub struct Gaf {
    file: Vec<u8>,
    pub entries: Vec<Entry>,
    /// The entries that have frames, by name in lower case, in file order.
    by_name: BTreeMap<String, Vec<usize>>,
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub frame_count: usize,
    frame_records: usize,
}

#[derive(Debug)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// The pixel that sits on the anchor.
    pub origin: [i16; 2],
    /// How long the frame lasts, in thirtieths of a second.
    pub ticks: u16,
    pub transparent: u8,
    pub indices: Vec<u8>,
}

struct Header {
    size: [usize; 2],
    origin: [i16; 2],
    transparent: u8,
    encoding: u8,
    parts: usize,
    data: usize,
}

impl Gaf {
    pub fn parse(file: Vec<u8>) -> Result<Self> {
        let mut reader = Reader::new(&file);
        if reader.u32()? == TRUE_COLOUR_VERSION {
            return Err(reader.at(0).error("this is TA3D's true-colour kind of GAF, which the game cannot read"));
        }
        let count = reader.i16()?.max(0) as usize;
        let mut entries = Vec::new();
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for mut pointer in reader.at(12).records(count, 4)? {
            let mut record = reader.at(pointer.size()?);
            let frame_count = usize::from(record.u16()?);
            record.skip(6)?;
            let name = windows_name(until_nul(record.bytes(32)?));
            if frame_count > 0 {
                by_name.entry(name.to_ascii_lowercase()).or_default().push(entries.len());
            }
            entries.push(Entry { name, frame_count, frame_records: record.offset() });
        }
        Ok(Self { file, entries, by_name })
    }

    /// The entries with this name, whatever its letter case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Entry> {
        self.by_name.get(&name.to_ascii_lowercase()).into_iter().flatten().map(|&index| &self.entries[index])
    }

    /// `work` is the texels that have been painted for the same model.
    pub fn picture(&self, entry: &Entry, frame: usize, work: &mut usize) -> Result<Picture> {
        let mut record = Reader::new(&self.file).at(entry.frame_records + frame * FRAME_RECORD_BYTES);
        let header = Header::read(record.at(record.clone().size()?))?;
        let ticks = record.skip(4).and_then(|()| record.u16())?;
        let [width, height] = header.size;
        let origin = header.origin;
        let transparent = header.transparent;
        let area = if width * height == 0 { 0 } else { Texture::check_size(width, height)? };
        limits::GAF_TEXELS.check(*work + area)?;
        let mut picture = Picture { width, height, origin, ticks, transparent, indices: vec![transparent; area] };
        self.paint(&header, 0, &mut picture, work)?;
        Ok(picture)
    }

    /// Paints a frame, or each of its parts, so that its origin falls on the picture's.
    fn paint(&self, frame: &Header, depth: usize, picture: &mut Picture, work: &mut usize) -> Result<()> {
        // Parts may be shared, so a small file could otherwise ask for endless painting.
        const LEAST_WORK: usize = 64;
        *work += (frame.size[0] * frame.size[1]).max(LEAST_WORK);
        limits::GAF_TEXELS.check(*work)?;
        let mut data = Reader::new(&self.file).at(frame.data);
        if frame.parts > 0 {
            limits::NESTING.check(depth + 1).map_err(|error| error.context("a frame's parts"))?;
            for mut pointer in data.records(frame.parts, 4)? {
                self.paint(&Header::read(data.at(pointer.size()?))?, depth + 1, picture, work)?;
            }
            return Ok(());
        }
        let [left, top] = [0, 1].map(|axis| isize::from(picture.origin[axis]) - isize::from(frame.origin[axis]));
        let mut row = vec![None; frame.size[0]];
        for y in top..top + frame.size[1] as isize {
            match frame.encoding {
                0 => row
                    .iter_mut()
                    .zip(data.bytes(frame.size[0])?)
                    .for_each(|(out, &index)| *out = (index != frame.transparent).then_some(index)),
                1 => {
                    let length = data.u16()?;
                    unpack_row(data.bytes(length.into())?, &mut row);
                }
                other => return Err(data.error(format!("frame encoding {other} is not one of Total Annihilation's"))),
            }
            for (x, index) in (left..).zip(&row) {
                if let Some(index) = index
                    .filter(|_| (0..picture.width as isize).contains(&x) && (0..picture.height as isize).contains(&y))
                {
                    picture.indices[y as usize * picture.width + x as usize] = index;
                }
            }
        }
        Ok(())
    }
}

impl Header {
    fn read(mut reader: Reader<'_>) -> Result<Self> {
        let size = [reader.u16()?, reader.u16()?].map(usize::from);
        let origin = [reader.i16()?, reader.i16()?];
        let [transparent, encoding, parts, _blended] = reader.array()?;
        reader.skip(4)?;
        Ok(Self { size, origin, transparent, encoding, parts: parts.into(), data: reader.size()? })
    }
}

/// Expands one run-length row. Runs are cut at its width, and what they do not reach is transparent.
fn unpack_row(commands: &[u8], row: &mut [Option<u8>]) {
    row.fill(None);
    let mut commands = commands.iter().copied();
    let mut pixels = row.iter_mut();
    while let Some(command) = commands.next() {
        let length = usize::from(command >> 2) + 1;
        if command & 1 != 0 {
            pixels.by_ref().take(usize::from(command >> 1)).for_each(drop);
        } else if command & 2 != 0 {
            let index = commands.next();
            pixels.by_ref().take(length).for_each(|pixel| *pixel = index);
        } else {
            pixels.by_ref().take(length).for_each(|pixel| *pixel = commands.next());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_skip_repeat_and_copy_and_stop_at_the_rows_end() {
        let mut row = [Some(0); 7];
        unpack_row(&[2 << 1 | 1, 1 << 2 | 2, 7, 1 << 2, 8, 9, 5 << 2 | 2, 4], &mut row);
        assert_eq!(row, [None, None, Some(7), Some(7), Some(8), Some(9), Some(4)]);
    }

    #[test]
    fn a_frame_that_contains_itself_is_refused() {
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let entry = [words(&[0x10100, 1, 0, 16, 1, 0]), vec![b'a'; 32], words(&[64, 0])].concat();
        let frame = words(&[0x0001_0001, 0, 2 << 16, 0, 88, 0, 64, 64]);
        let gaf = Gaf::parse([entry, frame].concat()).unwrap();
        assert!(gaf.picture(&gaf.entries[0], 0, &mut 0).unwrap_err().to_string().contains("nesting"));
    }
}
