//! Turns a model and a shot into a frame: the options, the camera, the light and the time. It names no format.

pub mod camera;
mod chosen;
mod close_up;
mod compose_setup;
mod fit;
mod frame;
mod framing;
pub mod game_view;
mod info;
mod load;
pub mod option_table;
mod option_values;
pub mod options;
mod orbit;
mod overlay;
pub mod parse;
mod preset_camera;
mod renderer;
mod stats;
mod still;
mod still_builder;
mod studio_setup;

pub use chosen::{ChosenShot, Moment};
pub use compose_setup::Composed;
pub use fit::visible_area;
pub use frame::PreparedFrame;
pub use framing::FrameCamera;
pub use info::{BoundingBox, Info, describe};
pub use load::{LoadOptions, LoadedModel};
pub use option_values::OptionValues;
pub use options::Shot;
pub use orbit::Orbit;
pub use overlay::{Overlay, Strokes};
pub use renderer::Renderer;
pub use stats::{Stats, Timings, timed};
pub use still::Still;
