//! Animated PNG. The animation chunks are written here, so that frames can be compressed in parallel.

use png::chunk::{IDAT, acTL, fcTL, fdAT};

use super::{AnimationSpec, AnimationWriter, CompressedFrame};
use crate::output::png::{image_data, write_header};
use crate::output::{WriteSeek, write_error};
use crate::scene::{Frame, Result};

const LOOP_FOR_EVER: u32 = 0;
const TICKS_PER_SECOND: u16 = 1000;
const DISPOSE_OP_NONE: u8 = 0;
const BLEND_OP_SOURCE: u8 = 0;

pub fn compress(frame: &Frame) -> Result<CompressedFrame> {
    Ok(CompressedFrame::whole(image_data(frame)?, frame.size))
}

fn big_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

pub struct Writer<'s> {
    spec: AnimationSpec,
    png: png::Writer<&'s mut dyn WriteSeek>,
}

impl<'s> Writer<'s> {
    pub fn new(spec: AnimationSpec, stream: &'s mut dyn WriteSeek) -> Result<Self> {
        let mut encoder = png::Encoder::new(stream, spec.size.width() as u32, spec.size.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        let mut png = write_header(encoder)?;
        png.write_chunk(acTL, &big_endian(&[spec.frame_count as u32, LOOP_FOR_EVER])).map_err(write_error)?;
        Ok(Self { spec, png })
    }
}

impl AnimationWriter for Writer<'_> {
    fn write_frame(&mut self, index: usize, frame: CompressedFrame) -> Result<()> {
        // fcTL and fdAT chunks share one sequence. The first frame's data is an IDAT, which takes no number.
        let sequence = (2 * index as u32).saturating_sub(1);
        let size = self.spec.size;
        let mut control = big_endian(&[sequence, size.width() as u32, size.height() as u32, 0, 0]);
        control.extend(self.spec.duration(index, TICKS_PER_SECOND).to_be_bytes());
        control.extend(TICKS_PER_SECOND.to_be_bytes());
        control.extend([DISPOSE_OP_NONE, BLEND_OP_SOURCE]);
        self.png.write_chunk(fcTL, &control).map_err(write_error)?;
        if index == 0 {
            self.png.write_chunk(IDAT, &frame.data).map_err(write_error)
        } else {
            self.png.write_chunk(fdAT, &[big_endian(&[sequence + 1]), frame.data].concat()).map_err(write_error)
        }
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.png.finish().map_err(write_error)
    }
}
