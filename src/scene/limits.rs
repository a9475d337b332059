//! Every bound on what an input may ask for. Each lies far above real content.

use super::{Error, Result};

/// An upper bound on a count.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// What is counted, worded to follow a number.
    pub unit: &'static str,
    pub max: usize,
}

impl Limit {
    /// Returns `count`, or an error that names the limit.
    pub fn check(self, count: usize) -> Result<usize> {
        if count <= self.max {
            Ok(count)
        } else {
            Err(Error::limit(format!("{count} {} is over the limit of {}", self.unit, self.max)))
        }
    }
}

pub const SPRITES: Limit = Limit { unit: "frames in one sheet", max: 1 << 16 };
pub const SHEET_PIXELS: Limit = Limit { unit: "pixels in all the frames and passes of one sheet", max: 1 << 28 };
pub const FILE_BYTES: Limit = Limit { unit: "bytes in one file", max: 512 << 20 };
pub const MEMBERS: Limit = Limit { unit: "entries in one archive", max: 1 << 20 };
pub const PARTS: Limit = Limit { unit: "parts in one model", max: 1 << 16 };
pub const VERTICES: Limit = Limit { unit: "vertices in one model", max: 1 << 23 };
pub const TRIANGLES: Limit = Limit { unit: "triangles in one model", max: 1 << 23 };
pub const DRAWS: Limit = Limit { unit: "draw calls in one model", max: 1 << 20 };
pub const PARTICLES: Limit = Limit { unit: "live particles in one model", max: 1 << 14 };
pub const NESTING: Limit = Limit { unit: "levels of nesting", max: 256 };
pub const NAME_BYTES: Limit = Limit { unit: "bytes in one name", max: 1024 };
pub const TEXTURE_SIDE: Limit = Limit { unit: "texels on one side of a texture", max: 1 << 14 };
pub const TEXTURE_TEXELS: Limit = Limit { unit: "texels in one texture", max: 1 << 26 };
/// Textures beyond this total are left out.
pub const MODEL_TEXELS: Limit = Limit { unit: "texels in one model's textures", max: 1 << 30 };
pub const PICTURE_SIDE: Limit = Limit { unit: "pixels on one side of a picture", max: 1 << 14 };
pub const VIEWER_SIDE: Limit = Limit { unit: "pixels on one side of a picture in the viewer", max: 1 << 12 };
pub const GAME_PICTURE_SIDE: Limit = Limit { unit: "pixels on one side of a game-view picture", max: 1 << 12 };
pub const GAME_PICTURE_WORK: Limit = Limit { unit: "pixels to fill in a game-view picture", max: 1 << 26 };
/// Beyond this limit or [`PORTAL_STEPS`], portal traversal stops and every group is drawn.
pub const PORTAL_DEPTH: Limit = Limit { unit: "portals along one line of sight", max: 32 };
pub const PORTAL_STEPS: Limit = Limit { unit: "portals tested for one picture", max: 1 << 15 };
pub const CYLINDER_SIDES: Limit = Limit { unit: "sides of one cylinder", max: 1 << 15 };
pub const CORNERS: Limit = Limit { unit: "face vertices in one B3D or CSV file", max: 1 << 22 };
pub const MESH_WORK: Limit = Limit { unit: "vertices processed by one file's commands", max: 1 << 27 };
pub const INCLUDES: Limit = Limit { unit: "included files", max: 1 << 14 };
pub const FORMULA_BYTES: Limit = Limit { unit: "bytes in one formula", max: 1 << 18 };
pub const ROUTE_COMMANDS: Limit = Limit { unit: "commands in one route", max: 1 << 22 };
pub const ROUTE_BLOCKS: Limit = Limit { unit: "blocks in one route", max: 1 << 18 };
pub const RAILS: Limit = Limit { unit: "rails in one route", max: 1 << 10 };
pub const RAIL_STATES: Limit = Limit { unit: "rail states stored for one route", max: 1 << 21 };
pub const CARS: Limit = Limit { unit: "cars in one train", max: 256 };
pub const ANIMATION_WORK: Limit = Limit { unit: "animation function steps to reach the requested time", max: 1 << 29 };
pub const SCRIPTS: Limit = Limit { unit: "functions or pieces in one script", max: 1 << 10 };
pub const SCRIPT_VALUES: Limit = Limit { unit: "variables in one script", max: 1 << 12 };
pub const SCRIPT_STEPS_AT_ONCE: Limit = Limit { unit: "script steps without a pause", max: 1 << 16 };
pub const SCRIPT_STEPS: Limit = Limit { unit: "script steps in one clip", max: 1 << 23 };
pub const ARCHIVE_NAMES: Limit = Limit { unit: "bytes of names in one archive", max: 1 << 27 };
pub const FOLDER_DEPTH: Limit = Limit { unit: "folder levels in the path of an archive member", max: 32 };
pub const ROOT_BLOCKS: Limit = Limit { unit: "blocks in the root table of a CASC storage", max: 1 << 16 };
pub const FOLDERS: Limit = Limit { unit: "folders in one archive", max: 1 << 17 };
pub const LOAD_WORK: Limit = Limit { unit: "steps to assemble one model", max: 1 << 26 };
pub const INFLUENCES: Limit = Limit { unit: "bone influences on one vertex", max: 256 };
pub const POLYGONS: Limit = Limit { unit: "faces in one 3DO", max: 1 << 18 };
pub const GAF_TEXELS: Limit = Limit { unit: "texels decoded for one model's GAF textures", max: 1 << 26 };
pub const LAYERS: Limit = Limit { unit: "layers of one material", max: 64 };
pub const M2_TEXTURES: Limit = Limit { unit: "textures in one M2", max: 1 << 10 };
pub const M2_WORK: Limit = Limit { unit: "vertices times batches in one M2", max: 1 << 26 };
pub const M2_EMITTERS: Limit = Limit { unit: "particle or ribbon emitters in one M2", max: 1 << 10 };
pub const EMITTER_KEYS: Limit = Limit { unit: "entries in one list of an emitter", max: 1 << 8 };
pub const SKELETONS: Limit = Limit { unit: "skeleton files of one M2", max: 4 };
pub const TABLE_ROWS: Limit = Limit { unit: "rows in one client table", max: 1 << 20 };
pub const REUSES: Limit = Limit { unit: "references to one file in a building", max: 8 };
pub const ATTACHMENTS: Limit = Limit { unit: "attached models", max: 64 };
pub const ATTACHMENT_DEPTH: Limit = Limit { unit: "models attached to one another", max: 8 };
pub const CHAINED_CLIPS: Limit = Limit { unit: "clips in a row", max: 64 };
pub const VARIED_KEYS: Limit = Limit { unit: "varied options", max: 4 };
pub const VARIANTS: Limit = Limit { unit: "varied pictures of one model", max: 1 << 12 };
pub const LINEUP_MODELS: Limit = Limit { unit: "models in one line-up", max: 1 << 10 };
pub const FRAMES: Limit = Limit { unit: "frames in one animation", max: 10_000 };
pub const ANIMATION_PIXELS: Limit = Limit { unit: "pixels in an animation held in memory", max: 1 << 28 };

/// The default size of the shared texture and archive cache.
pub const DEFAULT_CACHE_BYTES: usize = 512 << 20;
