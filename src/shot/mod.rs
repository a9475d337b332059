//! From options and a file to frames: the camera, the light and the moment. It names no format.

mod camera;
mod fit;
mod game;
mod info;
mod layer;
mod options;
mod overlay;
pub mod parse;
mod renderer;
mod sheet;
mod stats;
mod still;
mod table;
mod turntable;

pub use info::Info;
pub use layer::OptionLayer;
pub use options::Shot;
pub use overlay::Strokes;
pub use renderer::Renderer;
pub use sheet::{Animation, Cell, Pass, Sampling, Storyboard, parse_facing};
pub use stats::Stats;
pub use still::{Still, Timings};
pub use table::{OPTIONS, ShotOption, Takes, option_named, suggestions};
pub use turntable::{Motion, Turntable};
