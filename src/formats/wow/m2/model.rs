//! An M2 that is drawn by itself, and not as a doodad.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::{Mat3, Mat4, Vec3};
use serde_json::json;

use super::attachment::Attachment;
use super::clip_names::clip_name;
use super::document::{Document, Sequence};
use super::{BatchQueue, LoadedM2, M2Pose, Placement};
use crate::common::billboard::camera_axes;
use crate::formats::LoadContext;
use crate::formats::wow::AXES;
use crate::formats::wow::files::GameFiles;
use crate::formats::wow::textures::REPLACEABLE_TEXTURES;
use crate::scene::{
    Axes, Bounds, Camera, Clip, DebugLine, DebugLineKind, Description, DrawList, DrawOptions, Error, FrameNumbering,
    Model, Part, Pose, PoseRequest, Poses, Result, View, Viewpoint, WarningKind,
};

struct M2Model {
    m2: LoadedM2,
    /// One clip for each sequence.
    clips: Vec<Clip>,
}

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    for (key, _) in context.settings.family(&REPLACEABLE_TEXTURES) {
        if key.parse::<u32>().is_err() {
            return Err(Error::invalid_option(format!("wow.texture.{key}: a texture's type is a number, such as 11")));
        }
    }
    let document = Document::parse(file)?;
    let files =
        Arc::new(GameFiles::new(context, document.textures.iter().filter_map(|texture| texture.name.as_ref()))?);
    warn_if_given_textures_are_unused(&document, &files);
    let clips = document.sequences.iter().map(to_clip).collect();
    let location = files.own_location();
    let m2 = LoadedM2::new(&files, document, &location.folder, &location.stem)?;
    Ok(Box::new(M2Model { m2, clips }))
}

fn to_clip(sequence: &Sequence) -> Clip {
    let name = clip_name(sequence.id, sequence.variation);
    Clip { name, seconds: f64::from(sequence.length) / 1000.0, looping: sequence.looping }
}

/// Warns if `wow.texture` was given only for types that the model does not have.
///
/// A model with no replaceable textures gets no warning, since the setting may be meant for other models in the run.
fn warn_if_given_textures_are_unused(document: &Document, files: &GameFiles) {
    let replaceable = document.textures.iter().filter(|texture| texture.is_replaceable());
    let types: BTreeSet<u32> = replaceable.map(|texture| texture.texture_type).collect();
    let given: BTreeSet<u32> = files.textures.given_types().collect();
    if !types.is_empty() && !given.is_empty() && types.is_disjoint(&given) {
        let types = types.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
        let message = format!("wow.texture was not used: this model's types are {types}");
        files.context.warnings.add(WarningKind::Fallback, message);
    }
}

impl Model for M2Model {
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
        self.m2.idle_sequence()
    }

    /// Returns the first time at which something is visible, since an effect may start out invisible.
    fn default_time(&self, clip: Option<usize>) -> f64 {
        const SAMPLES: u8 = 8;
        const CLEARLY_VISIBLE: f32 = 0.1;
        let seconds = clip.map_or(0.0, |clip| self.clips[clip].seconds);
        let is_visible_at = |&time: &f64| {
            let pose = M2Pose::new(&self.m2, clip, time);
            self.m2.profile.batches.iter().any(|batch| pose.tint(batch).is_ok_and(|tint| tint.alpha > CLEARLY_VISIBLE))
        };
        (0..SAMPLES).map(|step| seconds * f64::from(step) / f64::from(SAMPLES)).find(is_visible_at).unwrap_or(0.0)
    }

    /// Frames are milliseconds, on a shared timeline in old versions.
    fn frame_numbering(&self, clip: usize) -> Option<FrameNumbering> {
        Some(FrameNumbering { first: self.m2.document.sequences.get(clip)?.start.into(), per_second: 1000.0 })
    }

    fn point_names(&self) -> Vec<String> {
        let Document { attachments, bones, .. } = &self.m2.document;
        attachments.iter().map(Attachment::name).chain((0..bones.len()).map(|bone| format!("bone {bone}"))).collect()
    }

    fn describe(&self) -> Description {
        let LoadedM2 { document, profile, textures, files, .. } = &self.m2;
        let mut parts = Vec::new();
        for (index, section) in profile.sections.iter().enumerate() {
            let triangles = &profile.triangles[section.triangles.clone()];
            let vertices = BTreeSet::from_iter(triangles.as_flattened()).len();
            let name = format!("section {index} (id {})", section.id);
            let label = format!("section {index}");
            parts.push(Part { vertices, faces: triangles.len(), label, ..Part::new(name, None) });
        }
        for texture in self.m2.used_textures() {
            files.warn_if_missing(texture);
        }
        let details = [
            ("version", json!(document.version)),
            ("bones", json!(document.bones.len())),
            ("batches", json!(profile.batches.len())),
        ];
        Description {
            triangles: profile.triangles.len(),
            parts,
            unlisted_parts: Vec::new(),
            textures: textures.iter().map(|texture| texture.reference.info()).collect(),
            details: details.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        let pose =
            move |time| StandalonePose { pose: M2Pose::new(&self.m2, clip, time), framing_points: OnceLock::new() };
        Box::new(times.into_iter().map(move |time| Ok(Box::new(pose(time)) as Box<dyn Pose>)))
    }
}

/// The pose of an [`M2Model`], which stands alone at the origin.
struct StandalonePose<'m> {
    pose: M2Pose<'m>,
    framing_points: OnceLock<Vec<Vec3>>,
}

impl StandalonePose<'_> {
    fn bone_lines(&self, view: &View) -> Vec<DebugLine> {
        let bones = &self.pose.m2.document.bones;
        let matrices = self.pose.bone_matrices(&camera_axes(&view.view_from_world));
        let joint = |bone: usize| matrices[bone].transform_point3(bones[bone].pivot);
        let line = |bone: usize| DebugLine {
            kind: DebugLineKind::Bone,
            from: joint(bones[bone].parent.unwrap_or(bone)),
            to: joint(bone),
        };
        (0..bones.len()).map(line).collect()
    }
}

impl Pose for StandalonePose<'_> {
    fn bounds(&self) -> Option<Bounds> {
        let positions = self.pose.positions();
        Bounds::around(self.pose.m2.triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]))
    }

    fn framing_points(&self) -> &[Vec3] {
        self.framing_points.get_or_init(|| {
            let surface_points = self.pose.surface_points();
            if surface_points.is_empty() { self.pose.visible_points() } else { surface_points }
        })
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        let Document { attachments, bones, .. } = &self.pose.m2.document;
        let matrices = self.pose.bone_matrices(&Mat3::IDENTITY);
        let at = |bone: usize, position| Some(*matrices.get(bone)? * Mat4::from_translation(position));
        match point.checked_sub(attachments.len()) {
            Some(bone) => at(bone, bones.get(bone)?.pivot),
            None => at(attachments[point].bone, attachments[point].position),
        }
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        let record = self.pose.m2.document.portrait_camera.filter(|_| viewpoint == Viewpoint::Portrait);
        Ok(record.and_then(|record| record.at(&self.pose.clock)))
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        let mut list = DrawList::default();
        let mut queue = BatchQueue::new(view, options);
        let placement = Placement {
            world_from_model: Mat4::IDENTITY,
            light: options.light,
            fog: None,
            part_prefix: "",
            rules: &[],
        };
        queue.add(&mut list, &self.pose, &placement);
        queue.finish(&mut list);
        if options.explain {
            list.debug_lines = self.bone_lines(view);
        }
        Ok(list)
    }
}
