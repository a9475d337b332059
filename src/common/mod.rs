//! What several formats need. Nothing here names one.

pub mod lighting;
pub mod polygon;
pub mod reader;
pub mod simd;
pub mod spelling;
