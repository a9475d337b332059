//! Every bound on what an input may ask for. Each lies far above real content.

use super::{Error, Result};

/// The most of something that polykiln accepts.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// What is counted, as it reads after a number.
    pub what: &'static str,
    pub most: usize,
}

impl Limit {
    /// Returns `count`, or an error that names the limit.
    pub fn check(self, count: usize) -> Result<usize> {
        if count <= self.most {
            Ok(count)
        } else {
            Err(Error::new(format!("{count} {} is over the limit of {}", self.what, self.most)))
        }
    }
}

pub const SPRITES: Limit = Limit { what: "frames in one sheet", most: 1 << 16 };
pub const SHEET_PIXELS: Limit = Limit { what: "pixels in all the frames and passes of one sheet", most: 1 << 28 };
pub const FILE_BYTES: Limit = Limit { what: "bytes in one file", most: 512 << 20 };
pub const MEMBERS: Limit = Limit { what: "entries in one archive", most: 1 << 20 };
pub const PARTS: Limit = Limit { what: "parts in one model", most: 1 << 16 };
pub const VERTICES: Limit = Limit { what: "vertices in one model", most: 1 << 23 };
pub const TRIANGLES: Limit = Limit { what: "triangles in one model", most: 1 << 23 };
pub const DRAWS: Limit = Limit { what: "uses of a material in one model", most: 1 << 20 };
pub const PARTICLES: Limit = Limit { what: "live particles in one model", most: 1 << 14 };
pub const NESTING: Limit = Limit { what: "levels of nesting", most: 256 };
pub const NAME_BYTES: Limit = Limit { what: "bytes in one name", most: 1024 };
pub const TEXTURE_SIDE: Limit = Limit { what: "texels on one side of a texture", most: 1 << 14 };
pub const TEXTURE_TEXELS: Limit = Limit { what: "texels in one texture", most: 1 << 26 };
/// Past it, further textures are left out.
pub const MODEL_TEXELS: Limit = Limit { what: "texels in one model's textures", most: 1 << 30 };
pub const PICTURE_SIDE: Limit = Limit { what: "pixels on one side of a picture", most: 1 << 14 };
pub const GAME_PICTURE_SIDE: Limit = Limit { what: "pixels on one side of a game's own picture", most: 1 << 12 };
pub const GAME_PICTURE_WORK: Limit = Limit { what: "pixels to fill for a game's own picture", most: 1 << 26 };
/// Past either of these, the walk gives up and every group is drawn.
pub const PORTAL_DEPTH: Limit = Limit { what: "portals in a row", most: 32 };
pub const PORTAL_STEPS: Limit = Limit { what: "portals tried for one picture", most: 1 << 15 };
pub const CYLINDER_SIDES: Limit = Limit { what: "sides of one cylinder", most: 1 << 15 };
pub const CORNERS: Limit = Limit { what: "corners in one B3D or CSV file", most: 1 << 22 };
pub const MESH_WORK: Limit = Limit { what: "vertices and corners changed by one file's commands", most: 1 << 27 };
pub const INCLUDES: Limit = Limit { what: "included files", most: 1 << 14 };
pub const ROUTE_COMMANDS: Limit = Limit { what: "commands in one route", most: 1 << 22 };
pub const ROUTE_BLOCKS: Limit = Limit { what: "blocks in one route", most: 1 << 18 };
pub const RAILS: Limit = Limit { what: "rails in one route", most: 1 << 10 };
pub const RAIL_STATES: Limit = Limit { what: "rails in the blocks of one route that change any", most: 1 << 21 };
pub const ANIMATION_WORK: Limit = Limit { what: "steps of animation functions to reach that time", most: 1 << 29 };
pub const SCRIPTS: Limit = Limit { what: "functions or pieces in one script", most: 1 << 10 };
pub const SCRIPT_VALUES: Limit = Limit { what: "variables in one script", most: 1 << 12 };
pub const SCRIPT_STEPS_AT_ONCE: Limit = Limit { what: "script steps without a pause", most: 1 << 16 };
pub const SCRIPT_STEPS: Limit = Limit { what: "script steps in one clip", most: 1 << 23 };
pub const ARCHIVE_NAMES: Limit = Limit { what: "bytes of names in one archive", most: 1 << 27 };
pub const FOLDER_DEPTH: Limit = Limit { what: "folders around a member of an archive", most: 32 };
pub const FOLDERS: Limit = Limit { what: "folders in one archive", most: 1 << 17 };
pub const LOAD_WORK: Limit = Limit { what: "steps to put one model together", most: 1 << 26 };
pub const INFLUENCES: Limit = Limit { what: "bones that move one vertex", most: 256 };
pub const POLYGONS: Limit = Limit { what: "faces in one 3DO", most: 1 << 18 };
pub const GAF_TEXELS: Limit = Limit { what: "texels painted for one model's GAF textures", most: 1 << 26 };
pub const LAYERS: Limit = Limit { what: "layers of one material", most: 64 };
pub const M2_TEXTURES: Limit = Limit { what: "textures in one M2", most: 1 << 10 };
pub const M2_WORK: Limit = Limit { what: "vertices times batches in one M2", most: 1 << 26 };
pub const REUSES: Limit = Limit { what: "names for one file in a building", most: 8 };
pub const FRAMES: Limit = Limit { what: "frames in one animation", most: 10_000 };
pub const COMPARED_PIXELS: Limit = Limit { what: "pixels in an animation to compare", most: 1 << 28 };

/// What the files that jobs share may take, unless `--memory` says otherwise.
pub const SHARED_BYTES: usize = 512 << 20;
