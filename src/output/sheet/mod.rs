//! Sprites as pages, and the atlas files that say where each is.

mod aseprite;
mod atlas;
mod godot;
mod pack;
mod page;
mod pixel_art;
mod sprite;
mod texture_packer;

pub use atlas::{Atlas, AtlasFormat, Names};
pub use pack::{Item, Layout, Packing, Page};
pub use page::Strips;
pub use pixel_art::{PixelArt, Swatches};
pub use sprite::{Sprite, shows_at_its_edge};
