//! An M2 as a model of its own.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::{Mat4, Vec3};
use serde_json::json;

use super::clip_names::clip_name;
use super::document::Document;
use super::{Figure, Sorter, Stance, Surroundings, TEXTURE};
use crate::common::billboard::camera_axes;
use crate::formats::LoadContext;
use crate::formats::wow::AXES;
use crate::formats::wow::files::Files;
use crate::scene::{
    Axes, Bounds, Clip, DebugLine, DebugLineKind, Description, DrawList, DrawOptions, Error, Model, Part, Pose,
    PoseRequest, Poses, Result, View, WarningKind,
};

struct Alone {
    figure: Figure,
    clips: Vec<Clip>,
}

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    if let Some((kind, _)) = context.settings.family(&TEXTURE).find(|(kind, _)| kind.parse::<u32>().is_err()) {
        return Err(Error::malformed(format!("wow.texture.{kind}: a texture's type is a number, such as 11")));
    }
    let document = Document::parse(file)?;
    let open = BTreeSet::from_iter(document.textures.iter().map(|slot| slot.kind).filter(|&kind| kind != 0));
    let is_open = |(kind, _): (String, std::path::PathBuf)| kind.parse().is_ok_and(|kind| open.contains(&kind));
    // In a batch, a skin that is given suits some models only. One that has none is not meant.
    if !open.is_empty()
        && context.settings.family(&TEXTURE).next().is_some()
        && !context.settings.family(&TEXTURE).any(is_open)
    {
        let kinds = Vec::from_iter(open.iter().map(u32::to_string)).join(", ");
        context
            .warnings
            .add(WarningKind::Fallback, format!("wow.texture was not used: this model's types are {kinds}"));
    }
    let files = Arc::new(Files::new(context, document.textures.iter().filter_map(|slot| slot.name.as_ref()))?);
    let clip = |own: &super::document::Sequence| Clip {
        name: clip_name(own.id, own.variation),
        seconds: f64::from(own.length) / 1000.0,
        looping: own.looping,
    };
    let clips = document.sequences.iter().map(clip).collect();
    Ok(Box::new(Alone {
        figure: Figure::new(&files, document, context.assets.model_dir(), &context.assets.model_stem())?,
        clips,
    }))
}

impl Model for Alone {
    fn axes(&self) -> Axes {
        AXES
    }

    fn clip_names(&self) -> Vec<&str> {
        self.clips.iter().map(|clip| &*clip.name).collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        self.clips.get(index).cloned()
    }

    fn idle_clip(&self) -> Option<usize> {
        self.figure.idle_sequence()
    }

    /// An effect may start out invisible.
    fn default_time(&self, clip: Option<usize>) -> f64 {
        const TRIED: u8 = 8;
        let seconds = clip.map_or(0.0, |clip| self.clips[clip].seconds);
        let shows = |&time: &f64| {
            let stance = Stance::new(&self.figure, clip, time);
            self.figure.view.batches.iter().any(|batch| stance.tint(batch).is_ok_and(|(_, alpha)| alpha > 0.1))
        };
        (0..TRIED).map(|step| seconds * f64::from(step) / f64::from(TRIED)).find(shows).unwrap_or(0.0)
    }

    fn describe(&self) -> Description {
        let Figure { document, view, skins, files, .. } = &self.figure;
        let part = |(number, section): (usize, &super::view::Section)| {
            let corners =
                std::collections::BTreeSet::from_iter(view.triangles[section.triangles.clone()].as_flattened());
            Part {
                name: format!("section {number} (id {})", section.id),
                parent: None,
                vertices: corners.len(),
                faces: section.triangles.len(),
            }
        };
        self.figure.used_skins().for_each(|skin| files.warn_if_missing(skin));
        let details = [
            ("version", json!(document.version)),
            ("bones", json!(document.bones.len())),
            ("batches", json!(view.batches.len())),
        ];
        Description {
            triangles: view.triangles.len(),
            parts: view.sections.iter().enumerate().map(part).collect(),
            textures: skins.iter().map(|skin| skin.describe()).collect(),
            details: details.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        let pose = move |time| Moment { stance: Stance::new(&self.figure, clip, time), subject: OnceLock::new() };
        Box::new(times.into_iter().map(move |time| Ok(Box::new(pose(time)) as Box<dyn Pose>)))
    }
}

struct Moment<'m> {
    stance: Stance<'m>,
    subject: OnceLock<Vec<Vec3>>,
}

impl Pose for Moment<'_> {
    fn bounds(&self) -> Option<Bounds> {
        let positions = self.stance.positions();
        Bounds::around(self.stance.figure.triangles.as_flattened().iter().map(|&corner| positions[corner as usize]))
    }

    fn framing_points(&self) -> &[Vec3] {
        let matter = || Some(self.stance.showing(true)).filter(|points| !points.is_empty());
        self.subject.get_or_init(|| matter().unwrap_or_else(|| self.stance.showing(false)))
    }

    fn draw(&self, view: &View, look: &DrawOptions) -> Result<DrawList> {
        let mut list = DrawList::default();
        let mut sorter = Sorter::default();
        let around = Surroundings {
            view,
            look,
            world_from_model: Mat4::IDENTITY,
            light: look.light,
            haze: None,
            name: "",
            rules: &[],
        };
        sorter.add(&mut list, &self.stance, &around);
        sorter.finish(&mut list);
        if look.explain {
            let bones = &self.stance.figure.document.bones;
            let matrices = self.stance.bones(camera_axes(&view.view_from_world));
            let joint = |bone: usize| matrices[bone].transform_point3(bones[bone].pivot);
            let guide = |bone: usize| DebugLine {
                kind: DebugLineKind::Bone,
                from: joint(bones[bone].parent.unwrap_or(bone)),
                to: joint(bone),
            };
            list.debug_lines = (0..bones.len()).map(guide).collect();
        }
        Ok(list)
    }
}
