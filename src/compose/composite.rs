//! A model with others attached to it, parts left out, and more clips.

use std::sync::Arc;

use glam::{Mat3, Mat4};

use super::attachment::change_of_axes;
use super::part_filter::PartFilter;
use super::pose::{CompositePose, PlacedPose, Scene};
use super::{Attachment, Composition, Cut, points};
use crate::scene::words::unique_name;
use crate::scene::{
    Axes, Clip, Description, Error, FrameNumbering, Identity, Light, Model, Part, Pose, PoseRequest, Poses, Result,
    Rgba, WarningKind, Warnings, limits,
};

/// A model that takes part in a composite.
#[derive(Clone)]
pub struct Member {
    pub model: Arc<dyn Model>,
    /// What its parts and points are listed under, if it is attached.
    pub name: String,
    /// The name of its format. Models of one format are attached without turning their axes, as their game does it.
    pub format: &'static str,
    pub axes: Axes,
    /// The clip that it plays, if it is attached.
    pub clip: Option<usize>,
}

/// An attached model.
struct Guest {
    member: Member,
    /// The earlier guest that it is attached to, or `None` for the host.
    carrier: Option<usize>,
    /// The carrier's point, or `None` for its origin.
    point: Option<usize>,
    point_from_model: Mat4,
}

pub struct Composite {
    host: Member,
    guests: Vec<Guest>,
    /// The clips that follow the host's own.
    cuts: Vec<Cut>,
    own_clip_count: usize,
    /// The length of the longest clip that a guest plays. A host that stands still takes that long to loop.
    guest_seconds: f64,
    /// The clip that was added for a host that has none, so that its guests can play.
    added_idle_clip: Option<usize>,
    scene: Scene,
}

impl Composite {
    /// Composes a model. `guests` has a model for each of the composition's attachments.
    pub fn new(
        host: Member,
        guests: Vec<Member>,
        composition: &Composition,
        cuts: Vec<Cut>,
        warnings: &Arc<Warnings>,
    ) -> Result<Self> {
        let scene = Scene::new(host.axes, Arc::clone(warnings));
        let own_clip_count = host.model.clip_names().len();
        let mut composite =
            Self { host, guests: Vec::new(), cuts, own_clip_count, guest_seconds: 0.0, added_idle_clip: None, scene };
        for (guest, attachment) in guests.into_iter().zip(&composition.attachments) {
            match composite.place_guest(guest, attachment) {
                Ok(guest) => composite.add_guest(guest)?,
                Err(miss) => composition.report_miss(miss, warnings)?,
            }
        }
        if own_clip_count == 0 && composite.guest_seconds > 0.0 {
            composite.added_idle_clip = Some(composite.cuts.len());
            composite.cuts.push(Cut::rest_pose("play", composite.guest_seconds));
        }
        if !(composition.hide.is_empty() && composition.focus.is_empty()) {
            let Description { parts, unlisted_parts, .. } = composite.describe();
            let parts = [parts, unlisted_parts].concat();
            let filter = |globs| {
                let (filter, misses) = PartFilter::new(&parts, globs);
                misses.into_iter().try_for_each(|miss| composition.report_miss(miss, warnings)).map(|()| filter)
            };
            composite.scene.hidden = filter(&composition.hide)?;
            composite.scene.focus = filter(&composition.focus)?;
            if composite.scene.hidden.is_empty() && !composition.hide.is_empty() && !composition.is_for_batch {
                warnings.add(WarningKind::Fallback, "the parts to hide have no faces, so nothing was hidden");
            }
            if composite.scene.focus.is_empty() && !composition.focus.is_empty() && !composition.is_for_batch {
                return Err(Error::invalid_option("the parts to focus on have no faces to frame"));
            }
        }
        Ok(composite)
    }

    /// Finds the point of an attachment. `NAME/POINT` is a point of a model that was attached earlier.
    fn place_guest(&self, mut member: Member, attachment: &Attachment) -> Result<Guest> {
        let on_guest = attachment.point.split_once('/').and_then(|(name, point)| {
            Some((self.guests.iter().position(|guest| guest.member.name.eq_ignore_ascii_case(name))?, point))
        });
        let carrier = on_guest.map(|(index, _)| index);
        let wanted = on_guest.map_or(attachment.point.as_str(), |(_, point)| point);
        let holder = carrier.map_or(&self.host, |index| &self.guests[index].member);
        let point = points::find(&holder.model.point_names(), wanted);
        if point.is_none() && !wanted.eq_ignore_ascii_case(points::ORIGIN) {
            return Err(points::miss(&self.point_names(), &attachment.point));
        }
        let turn =
            if member.format == holder.format { Mat3::IDENTITY } else { change_of_axes(member.axes, holder.axes) };
        member.name = unique_name(&member.name, |name| self.guests.iter().all(|guest| guest.member.name != name));
        Ok(Guest { member, carrier, point, point_from_model: attachment.point_from_model(turn) })
    }

    fn add_guest(&mut self, guest: Guest) -> Result<()> {
        let carriers = std::iter::successors(guest.carrier, |&index| self.guests[index].carrier);
        limits::ATTACHMENT_DEPTH.check(carriers.count() + 1)?;
        let clip = guest.member.clip.and_then(|clip| guest.member.model.clip(clip));
        self.guest_seconds = self.guest_seconds.max(clip.map_or(0.0, |clip| clip.seconds));
        self.guests.push(guest);
        Ok(())
    }

    fn cut(&self, clip: usize) -> Option<&Cut> {
        self.cuts.get(clip.checked_sub(self.own_clip_count)?)
    }

    /// Returns the poses of one of the host's own clips. The guests play their clips from the same start.
    fn composed_poses(&self, request: PoseRequest) -> Poses<'_> {
        if self.guests.is_empty() && !self.scene.is_filtered() {
            return self.host.model.poses(request);
        }
        let mut guest_poses = Vec::from_iter(self.guests.iter().map(|Guest { member, .. }| {
            let start = member.model.default_time(member.clip);
            member.model.poses(PoseRequest {
                clip: member.clip,
                times: request.times.iter().map(|time| start + time).collect(),
            })
        }));
        Box::new(self.host.model.poses(request).map(move |host| {
            let guests = guest_poses.iter_mut().filter_map(Iterator::next).collect::<Result<_>>()?;
            Ok(Box::new(self.assemble(host?, guests)) as Box<dyn Pose>)
        }))
    }

    /// Puts each guest on its point. One whose point is scaled to nothing is left out, with all that it carries.
    fn assemble<'m>(&'m self, host: Box<dyn Pose + 'm>, poses: Vec<Box<dyn Pose + 'm>>) -> CompositePose<'m> {
        let mut placed: Vec<Option<PlacedPose<'m>>> = Vec::new();
        for (guest, pose) in self.guests.iter().zip(poses) {
            let point_of =
                |pose: &dyn Pose| guest.point.map_or(Some(Mat4::IDENTITY), |point| pose.world_from_point(point));
            let world_from_point = match guest.carrier.map(|index| &placed[index]) {
                None => point_of(&*host),
                Some(carrier) => {
                    carrier.as_ref().and_then(|carrier| Some(carrier.world_from_model * point_of(&*carrier.pose)?))
                }
            };
            let matrix = world_from_point.map(|world_from_point| world_from_point * guest.point_from_model);
            placed.push(matrix.filter(|matrix| matrix.is_finite() && matrix.determinant().is_normal()).map(
                |world_from_model| PlacedPose {
                    pose,
                    world_from_model,
                    handedness: guest.member.axes.handedness,
                    name: &guest.member.name,
                },
            ));
        }
        CompositePose::new(&self.scene, Some(host), placed.into_iter().flatten().collect())
    }
}

/// Adds a guest to a description. Its parts become children of one that has its name.
fn describe_guest(description: &mut Description, guest: &Member) {
    let own = guest.model.describe();
    let root = description.parts.len();
    let moved = |part: Part| Part {
        name: format!("{}/{}", guest.name, part.name),
        label: if part.label.is_empty() { part.label } else { format!("{}/{}", guest.name, part.label) },
        parent: Some(part.parent.map_or(root, |parent| root + 1 + parent)),
        vertex_bones: part.vertex_bones.iter().map(|bone| bone.map(|bone| root + 1 + bone)).collect(),
        ..part
    };
    description.triangles += own.triangles;
    description.parts.push(Part::new(&guest.name, None));
    description.parts.extend(own.parts.into_iter().map(moved));
    description.unlisted_parts.extend(own.unlisted_parts.into_iter().map(moved));
    description.textures.extend(own.textures);
}

impl Model for Composite {
    fn axes(&self) -> Axes {
        self.host.model.axes()
    }

    fn clip_names(&self) -> Vec<&str> {
        self.host.model.clip_names().into_iter().chain(self.cuts.iter().map(|cut| cut.clip.name.as_str())).collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        if let Some(cut) = self.cut(index) {
            return Some(cut.clip.clone());
        }
        let own = self.host.model.clip(index)?;
        let only_guests_move = own.seconds == 0.0 && self.guest_seconds > 0.0;
        Some(if only_guests_move { Clip { seconds: self.guest_seconds, looping: true, ..own } } else { own })
    }

    fn idle_clip(&self) -> Option<usize> {
        self.host.model.idle_clip().or(self.added_idle_clip)
    }

    fn portrait_clip(&self) -> Option<usize> {
        self.host.model.portrait_clip().or(self.added_idle_clip)
    }

    fn default_time(&self, clip: Option<usize>) -> f64 {
        match clip.and_then(|clip| self.cut(clip)) {
            Some(cut) => cut.renamed_clip().map_or(0.0, |own| self.host.model.default_time(Some(own))),
            None => self.host.model.default_time(clip),
        }
    }

    fn frame_numbering(&self, clip: usize) -> Option<FrameNumbering> {
        self.host.model.frame_numbering(clip).filter(|_| clip < self.own_clip_count)
    }

    fn point_names(&self) -> Vec<String> {
        let of_guest = |Guest { member, .. }: &Guest| {
            Vec::from_iter(member.model.point_names().iter().map(|point| format!("{}/{point}", member.name)))
        };
        self.host.model.point_names().into_iter().chain(self.guests.iter().flat_map(of_guest)).collect()
    }

    fn team_names(&self) -> Vec<&'static str> {
        self.host.model.team_names()
    }

    fn setting_values(&self, key: &str) -> Vec<String> {
        self.host.model.setting_values(key)
    }

    fn game_projection(&self) -> Option<Mat3> {
        self.host.model.game_projection()
    }

    fn is_portrait(&self) -> bool {
        self.host.model.is_portrait()
    }

    fn is_high_definition(&self) -> bool {
        self.host.model.is_high_definition()
    }

    fn identity(&self) -> Identity {
        self.host.model.identity()
    }

    fn light(&self) -> Option<Light> {
        self.host.model.light()
    }

    fn palette(&self) -> Option<Vec<Rgba>> {
        self.host.model.palette()
    }

    fn describe(&self) -> Description {
        let mut description = self.host.model.describe();
        for guest in &self.guests {
            describe_guest(&mut description, &guest.member);
        }
        description
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        match request.clip.and_then(|clip| self.cut(clip)) {
            Some(cut) => {
                Box::new(cut.requests(request.times).into_iter().flat_map(|request| self.composed_poses(request)))
            }
            None => self.composed_poses(request),
        }
    }
}
