//! Draws old game models on the CPU, each by its own format's rules, with the same bytes on every machine.
//!
//! A [`Loader`] opens a [`Model`], and a [`Shot`] says how to show it:
//!
//! ```
//! use polykiln::{Loader, Picture, Shot, View};
//!
//! let shot = Shot::default();
//! let model = Loader::new().open("golden/samples/ta/objects3d/stoker.3do", &shot)?;
//!
//! let golden = Picture::open("golden/samples/pictures/ta/objects3d/stoker.3do.png")?;
//! assert_eq!(model.render()?.compare(&golden, 0)?.pixels, 0);
//!
//! let walking = model.render_with(&shot.size(512, 512).view(View::Iso).clip("walk").time(0.25))?;
//! assert!(walking.to_png()?.starts_with(b"\x89PNG"));
//! # Ok::<(), polykiln::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Render a picture | [`Model::render`], [`Model::render_with`] |
//! | Render an animation | [`Model::turntable`] with [`TurntableOptions`] |
//! | Render a sprite sheet | [`Sheet::render`] with [`SheetOptions`] |
//! | List clips, parts and textures | [`Model::info`] |
//! | Find out why a picture looks as it does | [`Model::explain`], [`Model::explain_against`], [`rules`] |
//! | Load from memory, or from storage of your own | [`MemoryFs`], [`FileSystem`] |
//! | Tell failures apart | [`Error::kind`] |
//!
//! The library never writes a file or prints. Where a message gives advice such as `--size 64`, the option has a setter
//! of the same name.
//!
//! The default feature `cli` builds the `polykiln` command. Turn it off with `default-features = false` to leave out
//! the command line, plans, golden tests and reports, with their dependencies.

#![deny(clippy::print_stdout, clippy::print_stderr, clippy::unwrap_used, clippy::expect_used, clippy::panic)]
// With `internals`, the private modules are public too, and need not document every item.
#![cfg_attr(not(feature = "internals"), deny(missing_docs))]
// The lower modules have hooks that only the front ends call. Only a build with all of them reports unused code.
#![cfg_attr(not(all(feature = "python", feature = "viewer")), allow(dead_code, unused_imports))]

mod api;
mod assets;
mod common;
mod compose;
mod explain;
mod formats;
mod lineup;
mod output;
mod poses;
mod raster;
mod scene;
mod sheet;
mod shot;
mod studio;
mod thumbnail;
mod turntable;

#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod farm;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "cli")]
mod suite;
#[cfg(feature = "viewer")]
mod viewer;

/// Compiles and runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

pub use api::{Difference, Loader, Model, Picture, Sheet, SheetFile, Turntable, rules};
pub use assets::{DirEntry, DiskFs, FileSystem, MemoryFs, Metadata, ReadSeek};
pub use compose::Attachment;
pub use explain::{
    Cause, DifferenceCauses, Explanation, FaceGroup, FaceHit, FaceStatus, HitStatus, PartFaces, PixelTrace, RuleCount,
    Suspect, SuspectKind, Texel,
};
pub use lineup::{LineupOptions, LineupOrder};
pub use output::ImageFormat;
pub use output::animation::AnimationFormat;
pub use scene::{Clip, Error, ErrorKind, Evidence, Part, Rule, TextureInfo, Warning};
pub use sheet::{AtlasFormat, Layout, Pass, Pivot, SheetOptions, Turn};
pub use shot::options::{Axis, Preset, TextureFilter, View};
pub use shot::{BoundingBox, Info, Overlay, Shot};
pub use studio::{Border, Look, Shadow};
pub use turntable::TurntableOptions;

/// The private modules, for the crate's own tests and benchmarks. Any release may change them.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! export {
        ($($module:ident),*) => {$(
            pub mod $module {
                pub use crate::$module::*;
            }
        )*};
    }
    export!(
        api, assets, check, common, compose, explain, farm, formats, output, raster, scene, shot, studio, turntable
    );
}
