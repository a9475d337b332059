//! Turntables: animations of a model that turns, plays a clip, or both.

mod encode;
mod options;
mod product;
mod sequence;
pub mod timing;

pub use encode::{FrameSource, TOO_FAINT_FOR_GIF, encode};
pub use options::TurntableOptions;
pub use product::PRODUCT;
pub use sequence::Sequence;
