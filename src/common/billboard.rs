//! Billboards, which turn to face the camera.

use glam::{Mat3, Mat4};

/// Returns the camera's axes in model space. The columns point towards the camera, to the screen's right, and up.
pub fn camera_axes(view_from_model: &Mat4) -> Mat3 {
    let axis = |row| view_from_model.row(row).truncate().normalize_or_zero();
    Mat3::from_cols(axis(2), axis(0), axis(1))
}
