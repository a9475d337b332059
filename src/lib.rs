//! Draws old game models on the CPU, each by its own format's rules, with the same bytes on every
//! machine.
//!
//! Open a [`Model`] for a [`Shot`], render it to a [`Picture`], and compare that with a golden:
//!
//! ```
//! use polykiln::{Model, Picture, Shot};
//!
//! let model = Model::open("golden/samples/ta/objects3d/stoker.3do", &Shot::default())?;
//! let picture = model.render()?;
//! assert!(picture.to_png()?.starts_with(b"\x89PNG"));
//!
//! let golden = Picture::open("golden/samples/pictures/ta/objects3d/stoker.3do.png")?;
//! assert_eq!(picture.compare(&golden, 0)?.pixels, 0);
//! # Ok::<(), polykiln::Error>(())
//! ```
//!
//! With `default-features = false`, what only the command line needs is left out.

#![deny(clippy::print_stdout, clippy::print_stderr, clippy::unwrap_used, clippy::expect_used, clippy::panic)]
// Much of the inside exists only for the command line.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

mod api;
mod assets;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod common;
mod farm;
mod formats;
mod output;
mod raster;
mod scene;
mod shot;

pub use api::{Difference, Error, Model, Picture, Shot, Warning};

/// The inside of the crate, for its own binary, benchmarks and tests. Any release may change it.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($module:ident),*) => {$(
            pub mod $module {
                pub use crate::$module::*;
            }
        )*};
    }
    open!(assets, check, common, farm, formats, output, raster, scene, shot);
}
