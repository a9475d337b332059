//! The points at which the game attaches weapons, armour and spells.

use glam::Vec3;

use super::array::read_array;
use super::track::Track;
use crate::assets::reader::Reader;
use crate::scene::Result;

#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    id: u32,
    pub bone: usize,
    /// The position in model space, at rest.
    pub position: Vec3,
}

impl Attachment {
    pub fn read_all(field: Reader<'_>, version: u32) -> Result<Vec<Self>> {
        const BYTES_BEFORE_TRACK: usize = 20;
        read_array(field, "attachments", BYTES_BEFORE_TRACK + Track::size(version), |reader| {
            let id = reader.u32()?;
            let bone = reader.u16()?.into();
            reader.skip(2)?;
            Ok(Self { id, bone, position: reader.floats()?.into() })
        })
    }

    /// Returns its id, followed by its use if that is known.
    pub fn name(&self) -> String {
        let purpose = match self.id {
            0 => " shield",
            1 => " hand right",
            2 => " hand left",
            5 => " shoulder right",
            6 => " shoulder left",
            11 => " helmet",
            12 => " back",
            17 => " breath",
            19 => " base",
            20 => " head",
            21 => " spell hand left",
            22 => " spell hand right",
            26 => " sheath main",
            27 => " sheath off",
            28 => " sheath shield",
            34 => " chest",
            _ => "",
        };
        format!("attachment {}{purpose}", self.id)
    }
}
