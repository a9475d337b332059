//! Tests of single modules, reached through the `internals` feature.

mod assets;
mod codecs;
mod common;
mod desktop;
mod directx;
mod farm;
mod openbve;
mod products;
mod raster;
mod reports;
mod scene;
mod ta;
mod warcraft3;
