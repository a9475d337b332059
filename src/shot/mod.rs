//! From options and a file to frames: the camera, the light and the moment. It names no format.

mod camera;
mod fit;
mod info;
mod options;
mod parse;
mod still;
mod subject;
mod table;

pub use info::Info;
pub use options::Shot;
pub use still::{Still, Timings};
pub use subject::Subject;
pub use table::{OPTIONS, ShotOption, Takes};
