//! Draws old game models on the CPU, each by its own format's rules, with the same bytes on every
//! machine.
//!
//! ```
//! let mut shot = polykiln::Shot::default();
//! shot.set("size", "128")?.set("team", "red")?;
//! let model = polykiln::Model::open("golden/samples/ta/objects3d/stoker.3do", &shot)?;
//! let picture = model.render()?;
//! assert_eq!(picture.rgba().len(), 128 * 128 * 4);
//! assert!(picture.to_png()?.starts_with(b"\x89PNG"));
//! # Ok::<(), polykiln::Error>(())
//! ```

#![deny(clippy::print_stdout, clippy::print_stderr, clippy::unwrap_used, clippy::expect_used, clippy::panic)]
// Much of the inside exists only for the command line.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

mod api;
mod assets;
mod check;
mod common;
mod farm;
mod formats;
mod output;
mod raster;
mod scene;
mod shot;

pub use api::{Model, Picture};
pub use scene::Error;
pub use shot::Shot;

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
