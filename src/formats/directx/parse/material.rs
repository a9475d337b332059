//! Parses `Material` objects.

use glam::{Vec3, Vec4};

use super::parser::{Item, Parser};
use super::tokens::Lexer;
use crate::assets::reader::until_nul;
use crate::formats::directx::document::{Material, ObjectId, Specular};
use crate::scene::{Result, limits};

impl<'a, L: Lexer<'a>> Parser<L> {
    /// Parses a `Material` and returns its index in the document.
    pub fn material(&mut self, id: ObjectId) -> Result<usize> {
        let face_colour = self.floats().map_or(Vec4::ONE, Vec4::from);
        let specular = self.floats().map(|[power, r, g, b]| Specular { power, colour: Vec3::new(r, g, b) });
        let emissive = self.floats().map_or(Vec3::ZERO, Vec3::from);
        let mut material =
            Material { id, face_colour, specular: specular.unwrap_or_default(), emissive, ..Material::default() };
        self.for_each_child(|parser, template| {
            match template {
                "texturefilename" => {
                    let name = parser.leaf_object(Self::string)?;
                    if material.texture.is_none() {
                        material.texture = name.and_then(texture_name);
                    }
                }
                "effectinstance" => material.effect_texture = parser.effect_texture()?,
                _ => parser.skip_object()?,
            }
            Ok(())
        })?;

        let index = self.document.materials.len();
        limits::PARTS.check(index + 1)?;
        self.document.materials.push(material);
        Ok(index)
    }

    /// Parses an `EffectInstance` and returns the name of its colour texture. The effect itself is never run.
    ///
    /// D3DX calls that parameter `Texture0@Name`. Failing that, the first with `diffuse` in its name is taken.
    fn effect_texture(&mut self) -> Result<Option<Vec<u8>>> {
        let mut texture0 = None;
        let mut diffuse = None;
        while let Some(item) = self.next_item()? {
            let Item::Object { template, .. } = item else { continue };
            let strings = self.leaf_object(|parser| parser.string().zip(parser.string()))?;
            if template == "effectparamstring"
                && let Some((parameter, value)) = strings
            {
                let parameter = String::from_utf8_lossy(parameter).to_lowercase();
                if parameter == "texture0@name" {
                    texture0 = texture_name(value);
                } else if parameter.contains("diffuse") && diffuse.is_none() {
                    diffuse = texture_name(value);
                }
            }
        }
        Ok(texture0.or(diffuse))
    }
}

/// Trims a stored texture name. Returns `None` for `""` and `"_"`, which exporters write for no texture.
fn texture_name(stored: &[u8]) -> Option<Vec<u8>> {
    match until_nul(stored).trim_ascii() {
        b"" | b"_" => None,
        name => Some(name.to_vec()),
    }
}
