//! Loads a .x file with its textures and clips.

use glam::Vec3;
use serde_json::json;

use super::animation::{self, Motion};
use super::document::Index;
use super::hierarchy::Hierarchy;
use super::mesh::{Builder, XMesh};
use super::parse::{Parsed, parse};
use super::pose::Stance;
use super::{CLIPS, TICKS_PER_SECOND, material, rules, upright};
use crate::assets::Asset;
use crate::formats::LoadContext;
use crate::scene::{
    Axes, Clip, Description, Error, Handedness, Model, Part, Pose, PoseRequest, Poses, Result, RuleSwitches,
    TextureInfo, WarningKind, Warnings, limits,
};

pub struct Scene {
    pub hierarchy: Hierarchy,
    pub meshes: Vec<XMesh>,
    /// One for each clip.
    pub motions: Vec<Motion>,
    pub switches: RuleSwitches,
    clips: Vec<Clip>,
    idle_clip: Option<usize>,
    axes: Axes,
    textures: Vec<TextureInfo>,
    encoding: String,
}

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    let Parsed { container, document, mut parse_warnings } = parse(file, &context.warnings)?;
    let switches = super::switches(context);
    let frames = Index::new(document.frames.iter().map(|frame| &frame.label));
    let hierarchy = Hierarchy::new(&document, &frames, &switches, &mut parse_warnings)?;
    let finishes = material::finishes(&document, &switches, context)?;
    let materials = Index::new(document.materials.iter().map(|material| &material.label));
    let mut builder = Builder {
        finishes: &finishes,
        materials: &materials,
        frames: &frames,
        hierarchy: &hierarchy,
        switches: &switches,
        parse_warnings: &mut parse_warnings,
    };
    let meshes: Vec<XMesh> = document.meshes.iter().map(|mesh| builder.mesh(mesh)).collect();

    let placed = || hierarchy.placements.iter().map(|placement| &meshes[placement.mesh]);
    limits::VERTICES.check(placed().map(|mesh| mesh.positions.len().max(mesh.stored_vertices)).sum())?;
    context
        .assets
        .charge(limits::LOAD_WORK, placed().flat_map(|mesh| &mesh.skin).map(|skin| 16 * skin.bones.len()).sum())?;
    limits::DRAWS.check(placed().map(|mesh| mesh.groups.len()).sum())?;
    if limits::TRIANGLES.check(placed().map(|mesh| mesh.triangles.len()).sum())? == 0 {
        if let Some(error) = parse_warnings.first_error(|offset| container.place(offset)) {
            return Err(error.context("no face could be read"));
        }
        let advice =
            if document.sets.is_empty() { "" } else { ", only clips: apply them to a model with --set x.clips=FILE" };
        context.warnings.add(WarningKind::Empty, format!("the file holds no geometry{advice}"));
    } else {
        for (frame, _) in document.sets.iter().flat_map(|set| &set.animations) {
            if frames.find(frame).is_none() {
                parse_warnings.add("keys name a frame that the file lacks, and were left out", frame.offset);
            }
        }
    }
    parse_warnings.report(|offset| container.place(offset), &context.warnings);

    let forced_rate = context.settings.get(&TICKS_PER_SECOND);
    let mut bound = animation::bind(&document.sets, &frames, [document.ticks_per_second, forced_rate], &switches);
    // Borrowed clips follow the model's own, and are the ones that play unless another is named.
    let mut preferred = 0;
    if let Some(path) = context.settings.get(&CLIPS).as_deref() {
        let bytes = context.assets.decoded(&Asset::from_path(path), Ok::<Vec<u8>, _>)?;
        let damage = Warnings::default();
        let Parsed { container, document: other, parse_warnings } =
            parse(&bytes, &damage).map_err(|error| error.in_file(path))?;
        parse_warnings.report(|offset| container.place(offset), &damage);
        for warning in damage.to_vec() {
            context.warnings.add(warning.kind, format!("{}: {}", path.display(), warning.message));
        }
        preferred = bound.len();
        bound.extend(animation::bind(&other.sets, &frames, [other.ticks_per_second, forced_rate], &switches));
        if bound[preferred..].iter().all(|(_, motion)| motion.keys.is_empty()) {
            return Err(Error::malformed(format!("{} has no clip for any frame of this model", path.display())));
        }
    }
    let (clips, motions): (Vec<_>, Vec<_>) = bound.into_iter().unzip();
    let playable = || (preferred..clips.len()).filter(|&clip| !motions[clip].keys.is_empty());
    let is_idle =
        |&clip: &usize| ["idle", "stand", "loiter"].iter().any(|word| clips[clip].name.to_lowercase().contains(word));
    let idle_clip = playable()
        .find(is_idle)
        .or_else(|| playable().find(|&clip| clips[clip].seconds > 0.0))
        .or_else(|| playable().next());

    let handedness = if switches.is_on(&rules::LEFT_HANDED) { Handedness::Left } else { Handedness::Right };
    let axes = Axes { handedness, up: Vec3::Y, front: Vec3::NEG_Z };
    let mut scene = Scene {
        hierarchy,
        meshes,
        motions,
        switches,
        clips,
        idle_clip,
        axes,
        textures: finishes.textures,
        encoding: container.encoding,
    };
    scene.axes = scene.upright_axes();
    Ok(Box::new(scene))
}

impl Scene {
    fn upright_axes(&self) -> Axes {
        if !self.switches.is_on(&rules::UPRIGHT) {
            return self.axes;
        }
        let (up, front) =
            upright::guess(&self.hierarchy.nodes, &Stance::new(self, self.idle_clip, 0.0).world_from_node);
        self.axes.with_overrides(up, front)
    }
}

impl Model for Scene {
    fn axes(&self) -> Axes {
        self.axes
    }

    fn clip_names(&self) -> Vec<&str> {
        self.clips.iter().map(|clip| &*clip.name).collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        self.clips.get(index).cloned()
    }

    fn idle_clip(&self) -> Option<usize> {
        self.idle_clip
    }

    fn describe(&self) -> Description {
        let Hierarchy { nodes, placements, .. } = &self.hierarchy;
        let frames =
            nodes.iter().map(|node| Part { name: node.name.clone(), parent: node.parent, vertices: 0, faces: 0 });
        let meshes = placements.iter().map(|placement| {
            let mesh = &self.meshes[placement.mesh];
            Part {
                name: mesh.name.clone(),
                parent: placement.node,
                vertices: mesh.stored_vertices,
                faces: mesh.stored_faces,
            }
        });
        let motion = self.idle_clip.map(|clip| &self.motions[clip]);
        let details = [
            ("encoding", json!(self.encoding)),
            ("ticks_per_second", json!(motion.map(|motion| motion.ticks_per_second))),
            ("rate_is_guessed", json!(motion.map(|motion| motion.counts_frames))),
        ];
        Description {
            triangles: placements.iter().map(|placement| self.meshes[placement.mesh].stored_triangles).sum(),
            parts: frames.chain(meshes).collect(),
            textures: self.textures.clone(),
            details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        let local = move |time: f64| clip.map_or(0.0, |clip| self.clips[clip].local_time(time));
        Box::new(times.into_iter().map(move |time| Ok(Box::new(Stance::new(self, clip, local(time))) as Box<dyn Pose>)))
    }
}
