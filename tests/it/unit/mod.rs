//! Tests of single modules, reached through the `internals` feature.

mod assets;
mod codecs;
mod common;
mod directx;
mod farm;
mod openbve;
mod products;
mod raster;
mod scene;
mod ta;
mod warcraft3;
