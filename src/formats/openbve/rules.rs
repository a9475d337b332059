//! The draw rules of OpenBVE 1.13.0.8, and two rules of our own for framing.

crate::scene::declare_rules! {
    FRONT_FACES = "bve.front-faces", Program,
        "`Face` is visible where its vertices run clockwise. `Face2` is visible from both sides, and both are lit like its front.",
        naive: "Draws both sides of every face.";
    LENIENT_NUMBERS = "bve.lenient-numbers", Program,
        "A field is read as its longest prefix that is a number, after spaces are removed.",
        naive: "Uses the default for a field that is not exactly a number.";
    COLOUR_EARLIER_FACES_ONLY = "bve.colour-scope", Program,
        "`Color` and `EmissiveColor` apply only to the faces added before them, and `Color` clears the emissive colour of those faces.",
        naive: "Applies both to the whole mesh builder, as version 1.14 does.";
    EMISSIVE = "bve.emissive", Program,
        "Emissive colour is added to the light at each vertex, before texturing.",
        naive: "Ignores it.";
    COLOUR_KEY = "bve.colour-key", Program,
        "Texels of exactly the key colour are transparent.",
        naive: "Shows them.";
    AUTOMATIC_WRAP = "bve.automatic-wrap", Program,
        "A texture is clamped along an axis unless some vertex of the file lies outside 0 to 1 on it.",
        naive: "Repeats it, so that its far edge bleeds in.";
    NIGHT = "bve.night", Program,
        "Under dim ambient light the night texture is blended over the day texture. A face without one is dimmed, unless it is emissive or additive.",
        naive: "Shows the day texture, undimmed.";
    ADDITIVE = "bve.additive", Program,
        "An additive face adds its lit colour to what lies behind.",
        naive: "Draws it over what lies behind.";
    GLOW = "bve.glow", Program,
        "A glow fades out as the camera comes near, and is at half strength at its stated distance.",
        naive: "Draws it at full strength.";
    ALPHA_PASSES = "bve.alpha-passes", Program,
        "The opaque texels of translucent faces are drawn first and write depth, and the rest are blended afterwards.",
        naive: "Blends whole faces, so that crossed ones show through each other.";
    PLANE_SORT = "bve.plane-sort", Program,
        "Faces of one material form a group, and translucent groups are sorted by the distance to the plane of their first triangle.",
        naive: "Sorts by the distance to their centres.";
    REVERSE_OPAQUE_ORDER = "bve.earlier-wins", Program,
        "Opaque groups are drawn last to first, so the earlier of two coplanar faces wins.",
        naive: "Draws in file order.";
    MIRROR_OBJ_BY_EXPORTER = "bve.obj-exporters", Program,
        "An OBJ file is mirrored only if a comment names Blender, BlockBench or SketchUp.",
        naive: "Never mirrors it.";
    STATES = "bve.states", Program,
        "A part shows the state that its function rounds to, or none if that is out of range.",
        naive: "Shows the first state.";
    TRANSFORM_ORDER = "bve.transform-order", Program,
        "A part is scaled, rotated about x, y and z, and then translated along directions that do not rotate with it.",
        naive: "Translates it first, and rotates about z, y and x.";
    DAMPING = "bve.damping", Program,
        "A damped rotation approaches its target like a spring, and samples that target once in each period.",
        naive: "Follows its function at once.";
    REFRESH_RATE = "bve.refresh-rate", Program,
        "A part with a `RefreshRate` waits that long between updates.",
        naive: "Updates it every step.";
    TEXTURE_SHIFT = "bve.texture-shift", Program,
        "The fractional part of a texture shift function is added to the texture coordinates, which then repeat along that axis.",
        naive: "Leaves the texture still.";
    TRACK_CHORDS = "bve.track-chords", Program,
        "A route's objects are never bent: on a curve, those of each block are aligned with its chord.",
        naive: "Aligns them with the tangent, which leaves gaps.";
    FRAME_SUBJECT_ONLY = "bve.subject", Documents,
        "A fitted camera ignores glows, wide shadows and roads, and parts that have travelled far.",
        naive: "Frames them too, which leaves the object tiny.";
    MOST_VISIBLE_SIDE_IS_FRONT = "bve.visible-side", Documents,
        "An object's front is -z, unless much more of it is visible from another side.",
        naive: "Always looks from -z.";
}
