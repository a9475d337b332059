//! Tests of single modules, reached through the `internals` feature.

mod common;
mod raster;
