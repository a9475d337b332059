//! What several formats need. Nothing here names one.

pub mod facing;
pub mod faults;
pub mod lighting;
pub mod polygon;
pub mod random;
pub mod simd;
pub mod skinning;
pub mod spelling;
pub mod stand_in;
pub mod text;
pub mod track;
