//! The value of `--attach`: a point, a model, and how the model sits there.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use glam::{Mat3, Mat4, Vec3};

use crate::common::spelling;
use crate::scene::{Axes, Error, Result};

const KEYS: [&str; 4] = ["clip", "scale", "offset", "rotate"];
/// The range of a scale. An offset may be as large.
const SCALES: std::ops::RangeInclusive<f32> = 1e-9..=1e9;

/// A model that is attached to a point of another. See [`Shot::attach`](crate::Shot::attach).
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub(crate) point: String,
    pub(crate) model: PathBuf,
    pub(crate) clip: Option<String>,
    scale: f32,
    offset: Vec3,
    /// Degrees about the point's x, y and z axes, which are applied in that order.
    rotation: Vec3,
}

impl Attachment {
    /// Puts a model's origin on an attachment point, bone, frame or piece. It plays its idle clip.
    pub fn new(point: impl Into<String>, model: impl Into<PathBuf>) -> Self {
        let point = point.into();
        Self { point, model: model.into(), clip: None, scale: 1.0, offset: Vec3::ZERO, rotation: Vec3::ZERO }
    }

    /// Sets the clip that the attached model plays.
    #[must_use]
    pub fn clip(self, clip: impl Into<String>) -> Self {
        Self { clip: Some(clip.into()), ..self }
    }

    /// Scales the attached model.
    #[must_use]
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Moves the attached model along the point's axes, in the units of the model that has the point.
    #[must_use]
    pub fn offset(self, offset: [f32; 3]) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Rotates the attached model about the point's x, y and z axes, in that order.
    #[must_use]
    pub fn rotate(self, degrees: [f32; 3]) -> Self {
        Self { rotation: degrees.into(), ..self }
    }

    /// Returns the matrix from the attached model to its point. `host_from_guest` turns its axes into the host's.
    pub(super) fn point_from_model(&self, host_from_guest: Mat3) -> Mat4 {
        let [x, y, z] = self.rotation.to_array().map(f32::to_radians);
        let rotation = Mat3::from_rotation_z(z) * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x);
        Mat4::from_mat3_translation(rotation * host_from_guest * self.scale, self.offset)
    }

    /// Returns whether a text is one of the `KEY=VALUE` items that may follow the model.
    pub(crate) fn is_key_and_value(text: &str) -> bool {
        text.split_once('=').is_some_and(|(key, _)| KEYS.contains(&key.trim().to_lowercase().as_str()))
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "clip" => self.clip = Some(value.to_owned()),
            "scale" => {
                let scale = value.parse().ok().filter(|scale| SCALES.contains(scale));
                self.scale = scale.ok_or_else(|| Error::invalid_option("`scale` needs a number from 1e-9 to 1e9"))?;
            }
            "offset" => self.offset = parse_vector(key, value)?,
            "rotate" => self.rotation = parse_vector(key, value)?,
            _ => return Err(spelling::unknown("key", key, KEYS)),
        }
        Ok(())
    }
}

/// Returns the matrix that takes one model's front, up and right to another's. It mirrors if their handedness differs.
pub(super) fn change_of_axes(from: Axes, to: Axes) -> Mat3 {
    let basis = |axes: Axes| Mat3::from_cols(axes.front, axes.up, axes.right_of(axes.front, axes.up));
    basis(to) * basis(from).transpose()
}

fn parse_vector(key: &str, text: &str) -> Result<Vec3> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f32| number.abs() <= *SCALES.end());
    match text.split(':').map(number).collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok(Vec3::new(x, y, z)),
        _ => Err(Error::invalid_option(format!("`{key}` needs three numbers with colons, as in {key}=0:1.5:-4"))),
    }
}

impl FromStr for Attachment {
    type Err = Error;

    /// Parses `POINT=MODEL[,KEY=VALUE...]`. A comma is part of the model's path unless a word and `=` follow it.
    fn from_str(text: &str) -> Result<Self> {
        let syntax = || Error::invalid_option("expected POINT=MODEL, as in 'hand right=sword.mdx,scale=2'");
        let (point, rest) = text.split_once('=').ok_or_else(syntax)?;
        let is_word = |key: &str| !key.is_empty() && key.chars().all(char::is_alphabetic);
        let starts_key = |&comma: &usize| rest[comma + 1..].split_once('=').is_some_and(|(key, _)| is_word(key.trim()));
        let starts = Vec::from_iter(rest.match_indices(',').map(|(comma, _)| comma).filter(starts_key));
        let model = rest[..starts.first().copied().unwrap_or(rest.len())].trim();
        if point.trim().is_empty() || model.is_empty() {
            return Err(syntax());
        }
        let mut attachment = Self::new(point.trim(), model);
        for (&start, end) in starts.iter().zip(starts.iter().copied().skip(1).chain([rest.len()])) {
            let (key, value) = rest[start + 1..end].split_once('=').ok_or_else(syntax)?;
            attachment.set(&key.trim().to_lowercase(), value.trim())?;
        }
        Ok(attachment)
    }
}

impl fmt::Display for Attachment {
    /// Writes it as `--attach` takes it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.point, self.model.display())?;
        if let Some(clip) = &self.clip {
            write!(f, ",clip={clip}")?;
        }
        if self.scale != 1.0 {
            write!(f, ",scale={}", self.scale)?;
        }
        for (key, Vec3 { x, y, z }) in [("offset", self.offset), ("rotate", self.rotation)] {
            if [x, y, z] != [0.0; 3] {
                write!(f, ",{key}={x}:{y}:{z}")?;
            }
        }
        Ok(())
    }
}
