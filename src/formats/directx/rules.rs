//! The draw rules of .x files.
//!
//! A file stores no render state, so the rules follow D3DX and Direct3D 9's defaults. Those marked `Peer` were checked
//! against Irrlicht or assimp.

use crate::scene::Rule;

crate::scene::declare_rules! {
    LEFT_HANDED = "x.left-handed", Peer,
        "The axes are left-handed: x is to the right, y up, and z away from the viewer.",
        naive: "Reads them as right-handed, which mirrors the picture.";
    FRONT_FACES = "x.front-faces", Peer,
        "A face is drawn only where its vertices run clockwise on screen.",
        naive: "Draws both sides.";
    MIRROR_KEEPS_WINDING = "x.mirror-keeps-winding", Peer,
        "A mirroring matrix does not change which side is culled; exporters store such meshes inside out.",
        naive: "Flips the winding under a mirror.";
    INSTANCING = "x.instancing", Documents,
        "A mesh or frame that another frame refers to is drawn inside that frame, and not also at the origin.",
        naive: "Ignores the reference.";
    SKIN_AT_REST = "x.skin-at-rest", Peer,
        "A mesh is skinned even when no clip plays, since the frames' own matrices are often not its bind pose.",
        naive: "Draws the stored vertices.";
    SKIN_IGNORES_FRAME = "x.skin-ignores-frame", Peer,
        "Skinned vertices are in world space: the frame that holds the mesh is not applied.",
        naive: "Applies that frame as well.";
    CONJUGATE_ROTATION_KEYS = "x.rotation-keys", Peer,
        "A rotation key stores the conjugate quaternion, which need not be normalised. Interpolation takes the shorter arc.",
        naive: "Uses the quaternion as stored, which rotates the opposite way.";
    DECOMPOSE_MATRIX_KEYS = "x.matrix-keys", Peer,
        "Matrix keys are split into scale, rotation and translation, which are interpolated separately.",
        naive: "Interpolates the sixteen numbers, which shrinks limbs.";
    KEYS_KEEP_MIRROR = "x.mirrored-keys", Documents,
        "A mirroring matrix key keeps its mirror when it is split into scale, rotation and translation.",
        naive: "Loses the mirror.";
    REST_POSE_FILLS_CHANNELS = "x.missing-channels", Documents,
        "If an animation lacks scale, rotation or translation keys, that part comes from the frame's own matrix.",
        naive: "Uses the identity for the missing parts.";
    REPEAT_LAST_MATERIAL = "x.short-material-list", Peer,
        "When a material list has fewer entries than the mesh has faces, the remaining faces use its last entry.",
        naive: "Leaves the rest without a material.";
    FACE_COLOUR_TINT = "x.face-colour-tint", Peer,
        "A texture is multiplied by its material's face colour.",
        naive: "Shows the texture alone, as Blitz3D does.";
    VERTEX_COLOURS_REPLACE_MATERIAL = "x.vertex-colours", Peer,
        "Vertex colours replace the face colour.",
        naive: "Multiplies the two.";
    VERTEX_DATA = "x.vertex-data", Documents,
        "DeclData and FVFData supply the normals, texture coordinates and colours that a mesh otherwise lacks.",
        naive: "Skips them.";
    ALPHA_PASSES = "x.alpha-passes", Documents,
        "Alpha is the face's alpha times the texel's. Opaque faces are drawn first, and then the others are blended from far to near.",
        naive: "Draws everything opaque.";
    IGNORE_ZERO_ALPHA = "x.zero-alpha", Documents,
        "If alpha is 0 throughout a material, a texture or a mesh's vertex colours, it is taken to be unintended and counts as 1.",
        naive: "Uses the alpha of 0, so the model vanishes.";
    IGNORE_FAINT_ALPHA = "x.faint-alpha", Documents,
        "If every face has a material, and all have the same alpha of under a half, it is taken to be an exporter's default and counts as 1.",
        naive: "Uses that alpha, so the whole model is a ghost.";
    IGNORE_ZERO_COLOURS = "x.filler-colours", Documents,
        "Vertex colours, or a face colour, that are all zero are an exporter's filler, and are ignored.",
        naive: "Draws the mesh black.";
    IMPLIED_TEXTURE = "x.implied-texture", Documents,
        "A material that names no texture takes the one in its EffectInstance. A model with no texture and no colours of its own takes the image that has the same name as the model, from beside it or from a textures folder.",
        naive: "Draws it untextured.";
    SPHERE_MAPS = "x.sphere-maps", Documents,
        "As in MikuMikuDance, a `.sph` texture multiplies and a `.spa` one adds, both mapped by the view-space normal.",
        naive: "Maps them as ordinary textures.";
    TICKS_AS_FRAME_NUMBERS = "x.frame-ticks", Documents,
        "In a file that states no rate, if most keys are under 40 ticks apart, ticks are taken for frames at 30 a second.",
        naive: "Takes 4800 ticks a second, so the clip plays far too fast.";
    UPRIGHT = "x.upright", Documents,
        "A character is turned upright if its bone names show where its head and feet are, and turned to face forward if they show its toes or its left and right.",
        naive: "Takes +y for up and -z for the front.";
}

/// The rules that go beyond Direct3D, which `x.profile=d3d9` turns off.
pub const GUESSES: &[&Rule] = &[
    &ALPHA_PASSES,
    &IGNORE_ZERO_ALPHA,
    &IGNORE_FAINT_ALPHA,
    &IGNORE_ZERO_COLOURS,
    &IMPLIED_TEXTURE,
    &SPHERE_MAPS,
    &TICKS_AS_FRAME_NUMBERS,
    &UPRIGHT,
];
