//! Parses the top level of a file and `Frame` objects, which may hold the same kinds of children.

use super::parser::{Item, Parser};
use super::tokens::Lexer;
use crate::formats::directx::document::{Child, Frame, ObjectId};
use crate::scene::{Result, limits};

/// An `AnimTicksPerSecond` below this is ignored.
const MIN_TICKS_PER_SECOND: f64 = 1e-3;

impl<'a, L: Lexer<'a>> Parser<L> {
    pub fn top_level(&mut self) -> Result<()> {
        // A surplus `}` ends the inner loop, and the outer one carries on after it.
        while !self.is_at_end() {
            while let Some(item) = self.next_item()? {
                if let Item::Object { template, id } = item {
                    self.depth = 1;
                    if let Some(child) = self.object(&template, id)? {
                        self.document.roots.push(child);
                    }
                    self.depth = 0;
                }
            }
        }
        Ok(())
    }

    /// Parses an object at the top level or in a frame, and returns it if it is a frame or a mesh.
    fn object(&mut self, template: &str, id: ObjectId) -> Result<Option<Child>> {
        match template {
            "frame" => return Ok(Some(Child::Frame(self.frame(id)?))),
            "mesh" => return Ok(Some(Child::Mesh(self.mesh(id)?))),
            "material" => {
                self.material(id)?;
            }
            "animationset" => self.animation_set(id)?,
            "animtickspersecond" => self.anim_ticks_per_second()?,
            "patchmesh" | "patchmesh9" => {
                self.warn("curved patches are not supported, and were left out");
                self.skip_object()?;
            }
            "compressedanimationset" => {
                self.warn("compressed clips are not supported, and were left out");
                self.skip_object()?;
            }
            _ if template == "template" || id.name.is_empty() => self.skip_object()?,
            _ => self.defer_object(template, id.name)?,
        }
        Ok(None)
    }

    fn anim_ticks_per_second(&mut self) -> Result<()> {
        if let Some(rate) = self.leaf_object(|parser| parser.lexer.number())?
            && rate >= MIN_TICKS_PER_SECOND
        {
            self.ticks_per_second = Some(rate);
            self.document.ticks_per_second.get_or_insert(rate);
        }
        Ok(())
    }

    /// Parses a `Frame` and returns its index in the document.
    fn frame(&mut self, id: ObjectId) -> Result<usize> {
        let index = self.document.frames.len();
        limits::PARTS.check(index + 1)?;
        self.document.frames.push(Frame { id, ..Frame::default() });
        self.depth = limits::NESTING.check(self.depth + 1)?;
        while let Some(item) = self.next_item()? {
            match item {
                Item::Object { template, .. } if template == "frametransformmatrix" => {
                    self.document.frames[index].parent_from_frame = self.leaf_object(Self::matrix)?;
                }
                Item::Object { template, id } => {
                    if let Some(child) = self.object(&template, id)? {
                        self.document.frames[index].children.push(child);
                    }
                }
                Item::Reference(id) => self.document.frames[index].children.push(Child::Reference(id)),
            }
        }
        self.depth = self.depth.saturating_sub(1);
        Ok(index)
    }
}
