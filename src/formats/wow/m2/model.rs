//! An M2 that is drawn by itself, and not as a doodad.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::{Mat3, Mat4, Vec3};

use super::attachment::Attachment;
use super::clip_names::clip_name;
use super::document::Document;
use super::skeleton::Sequence;
use super::{BatchQueue, LoadedM2, M2Pose, Placement, Playback, appearance, defaults, describe};
use crate::common::billboard::camera_axes;
use crate::formats::wow::files::{FileName, GameFiles};
use crate::formats::wow::textures::REPLACEABLE_TEXTURES;
use crate::formats::wow::{AXES, tables};
use crate::formats::{AnySetting, LoadContext, Setting};
use crate::scene::{
    Axes, Bounds, Camera, Clip, DebugLine, DebugLineKind, Description, DrawList, DrawOptions, Error, FrameNumbering,
    Model, Pose, PoseRequest, Poses, Result, View, Viewpoint, WarningKind,
};

/// The outer `Option` is whether it was given, and the inner one is `None` for `auto`.
pub const DISPLAY: Setting<Option<Option<u32>>> = Setting::custom(
    "wow.display",
    "auto|ID",
    |text| if text.eq_ignore_ascii_case("auto") { Some(None) } else { text.parse().ok().map(Some) },
    "The row of CreatureDisplayInfo.dbc that gives a creature its skins. `auto` takes the first whose files are \
     found. `info` lists them, and `--vary 'wow.display=*'` draws them all",
)
.for_one_model()
.with_values_of_model();

struct M2Model {
    m2: LoadedM2,
    clips: Vec<Clip>,
    default_clip: OnceLock<Option<usize>>,
    /// The default time of each clip.
    default_times: Vec<OnceLock<f64>>,
}

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    for (key, _) in context.settings.family(&REPLACEABLE_TEXTURES) {
        if key.parse::<u32>().is_err() {
            return Err(Error::invalid_option(format!("wow.texture.{key}: a texture's type is a number, such as 11")));
        }
    }
    let document = Document::parse(file)?;
    let table_names = tables::ROOT_MARKERS.map(|path| FileName::Path(path.to_owned()));
    let table_names = if appearance::has_table_skins(&document) { &table_names[..] } else { &[] };
    let textures = document.textures.iter().filter_map(|texture| texture.name.as_ref());
    let files = Arc::new(GameFiles::new(context, textures.chain(table_names))?);
    warn_if_given_textures_are_unused(&document, &files);
    let display = context.settings.get(&DISPLAY).flatten();
    let m2 = LoadedM2::new(&files, Arc::new(document), files.own_location.clone(), display)?;
    let clips = Vec::from_iter(m2.rig.sequences().map(to_clip));
    Ok(Box::new(M2Model {
        m2,
        default_clip: OnceLock::new(),
        default_times: vec![OnceLock::new(); clips.len()],
        clips,
    }))
}

fn to_clip(sequence: &Sequence) -> Clip {
    let name = clip_name(sequence.id, sequence.variation);
    Clip { name, seconds: f64::from(sequence.length) / 1000.0, looping: sequence.looping }
}

/// Warns if `wow.texture` was given only for types that the model does not have.
///
/// A model with no replaceable textures gets no warning, since the setting may be meant for other models in the run.
fn warn_if_given_textures_are_unused(document: &Document, files: &GameFiles) {
    let types = BTreeSet::from_iter(document.replaceable_types());
    let given = BTreeSet::from_iter(files.textures.given().map(|(texture_type, _)| texture_type));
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
        *self.default_clip.get_or_init(|| defaults::default_clip(&self.m2))
    }

    fn default_time(&self, clip: Option<usize>) -> f64 {
        let best_time = |clip| defaults::best_moment(&self.m2, clip).map_or(0.0, |moment| moment.seconds);
        clip.map_or(0.0, |clip| *self.default_times[clip].get_or_init(|| best_time(clip)))
    }

    /// Frames are milliseconds, on a shared timeline in old versions.
    fn frame_numbering(&self, clip: usize) -> Option<FrameNumbering> {
        Some(FrameNumbering { first: self.m2.rig.sequences().nth(clip)?.start.into(), per_second: 1000.0 })
    }

    fn point_names(&self) -> Vec<String> {
        let bones = (0..self.m2.rig.bones().len()).map(|bone| format!("bone {bone}"));
        self.m2.rig.attachments().iter().map(Attachment::name).chain(bones).collect()
    }

    fn setting_values(&self, key: &str) -> Vec<String> {
        if !DISPLAY.matches(key) {
            return Vec::new();
        }
        tables::displays_of(&self.m2.files.context, &self.m2.location)
            .iter()
            .map(|display| display.id.to_string())
            .collect()
    }

    /// A scene, such as the login screen, is a stage set that looks like nothing from any other place.
    fn is_portrait(&self) -> bool {
        self.m2.camera().is_some_and(|camera| camera.is_for_scene) && !self.m2.profile.batches.is_empty()
    }

    fn describe(&self) -> Description {
        describe::describe(&self.m2)
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        let playback = Playback::new(&self.m2, clip);
        let pose =
            move |time| StandalonePose { pose: M2Pose::new(playback.clone(), time), framing_points: OnceLock::new() };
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
        let bones = self.pose.m2.rig.bones();
        let matrices = self.pose.playback.bone_matrices(self.pose.time, &camera_axes(&view.view_from_world));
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
        Bounds::around(self.pose.m2.profile.triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]))
    }

    fn framing_points(&self) -> &[Vec3] {
        self.framing_points.get_or_init(|| self.pose.framing_points())
    }

    fn mesh_framing_points(&self) -> Option<Vec<Vec3>> {
        self.pose.m2.emitters().next()?;
        Some(if self.pose.solid_triangles() > 0 { self.pose.surface_points() } else { Vec::new() })
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        let M2Pose { m2, playback, time, .. } = &self.pose;
        let attachments = m2.rig.attachments();
        let (bone, position) = match point.checked_sub(attachments.len()) {
            Some(bone) => (bone, m2.rig.bones().get(bone)?.pivot),
            None => (attachments[point].bone, attachments[point].position),
        };
        Some(*playback.bone_matrices(*time, &Mat3::IDENTITY).get(bone)? * Mat4::from_translation(position))
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        let record = self.pose.m2.camera().filter(|_| viewpoint == Viewpoint::Portrait);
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
            effects: Some(0),
        };
        queue.add(&mut list, &self.pose, &placement);
        queue.finish(&mut list);
        if options.explain {
            list.debug_lines = self.bone_lines(view);
        }
        Ok(list)
    }
}
