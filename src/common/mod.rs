//! Code that several formats share. Nothing here names a format.

pub mod billboard;
pub mod effects;
pub mod lazy;
pub mod lighting;
pub mod parse_warnings;
pub mod placeholder;
pub mod polygon;
pub mod random;
pub mod resample;
pub mod rule_log;
pub mod simd;
pub mod skinning;
pub mod spelling;
pub mod sphere_map;
pub mod text;
pub mod texture_set;
