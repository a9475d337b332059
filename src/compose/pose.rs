//! The pose of several models, less their hidden parts.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::{Mat3, Mat4, Vec3};

use super::merge::{merge, place};
use super::part_filter::PartFilter;
use crate::common::lazy::get_or_compute;
use crate::scene::{
    Axes, Bounds, Camera, Draw, DrawList, DrawOptions, Error, GameCamera, Handedness, IRect, Light, NativeFrame,
    NativeRenderer, NativeTarget, Pose, Result, View, Viewpoint, WarningKind, Warnings,
};

/// What all the poses of a composed model share.
pub struct Scene {
    pub axes: Axes,
    pub hidden: PartFilter,
    pub focus: PartFilter,
    pub warnings: Arc<Warnings>,
}

impl Scene {
    /// Makes a scene in which nothing is hidden or in focus.
    pub fn new(axes: Axes, warnings: Arc<Warnings>) -> Self {
        Self { axes, hidden: PartFilter::default(), focus: PartFilter::default(), warnings }
    }

    pub fn is_filtered(&self) -> bool {
        !(self.hidden.is_empty() && self.focus.is_empty())
    }
}

/// The pose of a model that stands in another's space.
pub struct PlacedPose<'m> {
    pub pose: Box<dyn Pose + 'm>,
    pub world_from_model: Mat4,
    pub handedness: Handedness,
    pub name: &'m str,
}

pub struct CompositePose<'m> {
    scene: &'m Scene,
    /// The model whose space, cameras and game view these are.
    host: Option<Box<dyn Pose + 'm>>,
    guests: Vec<PlacedPose<'m>>,
    points: OnceLock<Points>,
}

struct Points {
    framing: Vec<Vec3>,
    body: Vec<Vec3>,
}

impl<'m> CompositePose<'m> {
    pub fn new(scene: &'m Scene, host: Option<Box<dyn Pose + 'm>>, guests: Vec<PlacedPose<'m>>) -> Self {
        Self { scene, host, guests, points: OnceLock::new() }
    }

    /// Collects some points of every model, in world space.
    fn gather(&self, points_of: impl for<'p> Fn(&'p dyn Pose) -> Cow<'p, [Vec3]>) -> Vec<Vec3> {
        let mut points = self.host.as_ref().map_or_else(Vec::new, |host| points_of(&**host).into_owned());
        for guest in &self.guests {
            points.extend(points_of(&*guest.pose).iter().map(|&point| guest.world_from_model.transform_point3(point)));
        }
        points
    }

    fn points(&self) -> &Points {
        get_or_compute(&self.points, || {
            let framing = self.gather(|pose| pose.framing_points().into());
            let whole = Points { framing, body: self.gather(|pose| pose.body_points()) };
            // If drawing fails here, it fails again for the picture, which reports it.
            self.scene.is_filtered().then(|| self.filtered_points(&whole)).flatten().unwrap_or(whole)
        })
    }

    /// Returns the points without those of hidden parts, and with only those in focus for framing.
    fn filtered_points(&self, whole: &Points) -> Option<Points> {
        let bounds = Bounds::union_of(self.bounds(), Bounds::around(whole.framing.iter().copied()))?;
        let options = DrawOptions { is_fitted: true, ..DrawOptions::default() };
        let list = self.draw(&overview(bounds, self.scene.axes), &options).ok()?;
        let surfaces = Vec::from_iter(list.draws.iter().filter(|draw| draw.is_surface()));
        let effects = Vec::from_iter(list.draws.iter().filter(|draw| !draw.is_surface()));

        // A format leaves some draws out of its framing points, such as a backdrop, so those stay out.
        let remaining = |draws: &[&Draw], original: &[Vec3]| {
            let Some(original) = Bounds::around(original.iter().copied()) else { return Vec::new() };
            let slack = original.diagonal() / 1024.0;
            let points = draws.iter().flat_map(|draw| list.points_of(draw, draw.triangles.clone()));
            points.filter(|&point| point.clamp(original.min, original.max).abs_diff_eq(point, slack)).collect()
        };
        let mut points = Points { framing: whole.framing.clone(), body: whole.body.clone() };
        if !self.scene.hidden.is_empty() {
            points.body = remaining(&surfaces, &whole.body);
            points.framing = remaining(if points.body.is_empty() { &effects } else { &surfaces }, &whole.framing);
        }
        if !self.scene.focus.is_empty() {
            match [surfaces, effects].iter().map(|draws| self.focused(&list, draws)).find(|points| !points.is_empty()) {
                Some(focused) => points.framing = focused,
                None => self.scene.warnings.add(WarningKind::Fallback, "the parts to focus on have no faces to frame"),
            }
        }
        Some(points)
    }

    fn focused(&self, list: &DrawList, draws: &[&Draw]) -> Vec<Vec3> {
        let runs_of = |draw: &Draw| self.scene.focus.runs(draw, &list.meshes[draw.mesh], true);
        draws.iter().flat_map(|draw| runs_of(draw).into_iter().flat_map(|run| list.points_of(draw, run))).collect()
    }

    /// Adds the guests to the host's list, and leaves out the hidden parts.
    fn compose(&self, host: Option<DrawList>, view: &View, options: &DrawOptions) -> Result<DrawList> {
        let guests = self.guests.iter().map(|guest| self.draw_guest(guest, view, options));
        let mut list = merge(host.map(Ok).into_iter().chain(guests).collect::<Result<_>>()?, view);
        if !self.scene.hidden.is_empty() {
            let DrawList { meshes, draws, shadows, dropped, .. } = &mut list;
            let shown = |draw: &Draw| {
                let runs = self.scene.hidden.runs(draw, &meshes[draw.mesh], false);
                Vec::from_iter(runs.into_iter().map(|triangles| Draw { triangles, ..draw.clone() }))
            };
            for draws in [draws, shadows, dropped] {
                *draws = draws.iter().flat_map(shown).collect();
            }
        }
        Ok(list)
    }

    /// Draws a guest in its own space, with the camera and the light moved there.
    fn draw_guest(&self, guest: &PlacedPose<'_>, view: &View, options: &DrawOptions) -> Result<DrawList> {
        let model_from_world = guest.world_from_model.inverse();
        let to_model_space = |light: Light| Light {
            direction: model_from_world.transform_vector3(light.direction).normalize_or(Vec3::Y),
            ..light
        };
        let own_view = View { view_from_world: view.view_from_world * guest.world_from_model, ..*view };
        let mut list =
            guest.pose.draw(&own_view, &DrawOptions { light: options.light.map(to_model_space), ..*options })?;
        let changes_handedness = guest.handedness != self.scene.axes.handedness;
        let is_mirrored = (guest.world_from_model.determinant() < 0.0) != changes_handedness;
        place(&mut list, guest.world_from_model, is_mirrored, guest.name);
        Ok(list)
    }

    fn member_options(&self, options: &DrawOptions) -> DrawOptions {
        DrawOptions { is_filtered: self.scene.is_filtered(), ..*options }
    }

    fn native_host(&self) -> Option<&dyn NativeRenderer> {
        self.host.as_ref()?.native_renderer()
    }
}

/// Returns an orthographic view of a whole box from its front.
fn overview(bounds: Bounds, axes: Axes) -> View {
    let radius = bounds.diagonal().max(1e-6);
    let rotation = Mat3::from_cols(axes.right_of(-axes.front, axes.up), axes.up, axes.front).transpose();
    let eye = bounds.centre() + axes.front * 2.0 * radius;
    View {
        view_from_world: Mat4::from_mat3(rotation) * Mat4::from_translation(-eye),
        clip_from_view: Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.25) / radius),
    }
}

impl Pose for CompositePose<'_> {
    fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.gather(|pose| pose.bounds().into_iter().flat_map(Bounds::corners).collect()))
    }

    fn framing_points(&self) -> &[Vec3] {
        &self.points().framing
    }

    fn mesh_framing_points(&self) -> Option<Vec<Vec3>> {
        self.host.as_ref()?.mesh_framing_points().map(|_| self.points().body.clone())
    }

    fn body_points(&self) -> Cow<'_, [Vec3]> {
        Cow::Borrowed(&self.points().body)
    }

    fn has_effects(&self) -> bool {
        let poses = self.guests.iter().map(|guest| &guest.pose).chain(&self.host);
        self.scene.focus.is_empty() && poses.into_iter().any(|pose| pose.has_effects())
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        match &self.host {
            // A focus takes the place of a route's driver.
            Some(host) if viewpoint != Viewpoint::Default || self.scene.focus.is_empty() => host.camera(viewpoint),
            _ => Ok(None),
        }
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        let options = self.member_options(options);
        self.compose(self.host.as_ref().map(|host| host.draw(view, &options)).transpose()?, view, &options)
    }

    fn native_renderer(&self) -> Option<&dyn NativeRenderer> {
        self.native_host().map(|_| self as &dyn NativeRenderer)
    }
}

/// The host keeps its game's shading and shadow, but only the rasterizer can draw it together with other models.
impl NativeRenderer for CompositePose<'_> {
    fn rect(&self, yaw: f32) -> IRect {
        self.native_host().map(|host| host.rect(yaw)).unwrap_or_default()
    }

    fn shadow_points(&self, yaw: f32) -> Vec<Vec3> {
        let host = self.native_host().filter(|_| self.scene.focus.is_empty());
        host.map(|host| host.shadow_points(yaw)).unwrap_or_default()
    }

    fn draw_list(&self, camera: GameCamera, view: &View, options: &DrawOptions) -> Result<DrawList> {
        let options = self.member_options(options);
        let host = self.native_host().map(|host| host.draw_list(camera, view, &options)).transpose()?;
        self.compose(host, view, &options)
    }

    fn render(&self, _: &NativeTarget<'_>, _: &DrawOptions) -> Result<NativeFrame> {
        Err(Error::internal("the game's own renderer was asked for a composed model"))
    }
}
