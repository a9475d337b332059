//! Tests of single modules, reached through the `internals` feature.

mod common;
mod directx;
mod openbve;
mod raster;
mod ta;
mod warcraft3;
