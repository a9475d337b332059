//! The draw rules of OpenBVE 1.13.0.8, and two of our own for framing.

crate::scene::declare_rules! {
    FRONT_FACES = "bve.front-faces", Program,
        "`Face` is seen where its corners run clockwise. `Face2` is seen from both sides, with the light of its front.",
        naive: "Draws both sides of all.";
    LENIENT_NUMBERS = "bve.lenient-numbers", Program,
        "A number is the longest start of its field that makes one, once spaces are removed.",
        naive: "Takes the default for anything else.";
    COLOUR_SCOPE = "bve.colour-scope", Program,
        "`Color` and `EmissiveColor` apply to the faces so far, and `Color` switches their emission off.",
        naive: "Applies both to the whole builder, as version 1.14 does.";
    EMISSIVE = "bve.emissive", Program,
        "Emissive colour is added to the light at each vertex, before the texture.",
        naive: "Ignores it.";
    COLOUR_KEY = "bve.colour-key", Program,
        "Texels of exactly the key colour are transparent.",
        naive: "Shows them.";
    AUTOMATIC_WRAP = "bve.automatic-wrap", Program,
        "A texture is clamped along an axis unless some vertex of the file lies outside 0 to 1 on it.",
        naive: "Repeats it, so that its far edge bleeds in.";
    NIGHT = "bve.night", Program,
        "Under dim ambient light a night texture is blended over the day one, and what has none and does not shine is dimmed.",
        naive: "Shows the day texture, undimmed.";
    ADDITIVE = "bve.additive", Program,
        "An additive face adds its lit colour to what lies behind.",
        naive: "Covers it.";
    GLOW = "bve.glow", Program,
        "A glow fades out as the camera comes near, and is at half strength at its stated distance.",
        naive: "Draws it in full.";
    ALPHA_PASSES = "bve.alpha-passes", Program,
        "The opaque texels of translucent faces are drawn first, with depth, and the rest are blended afterwards.",
        naive: "Blends whole faces, so that crossed ones show through each other.";
    PLANE_SORT = "bve.plane-sort", Program,
        "Faces of one material form a group, and translucent groups are sorted by the distance to the plane of their first triangle.",
        naive: "Sorts by the distance to their centres.";
    EARLIER_WINS = "bve.earlier-wins", Program,
        "Opaque groups are drawn last to first, so the earlier of two coplanar faces wins.",
        naive: "Draws in file order.";
    OBJ_EXPORTERS = "bve.obj-exporters", Program,
        "An OBJ is taken as it is written, unless a comment names Blender, BlockBench or SketchUp: then it is mirrored.",
        naive: "Mirrors none.";
    STATES = "bve.states", Program,
        "A part shows the state that its function rounds to, or none if that is out of range.",
        naive: "Shows the first.";
    TRANSFORM_ORDER = "bve.transform-order", Program,
        "A part is scaled, turned about x, y and z, and then moved along directions that do not turn with it.",
        naive: "Moves it first, and turns about z, y and x.";
    DAMPING = "bve.damping", Program,
        "A damped rotation swings towards a target that it samples now and then.",
        naive: "Follows its function at once.";
    REFRESH_RATE = "bve.refresh-rate", Program,
        "A part with a `RefreshRate` waits that long between updates.",
        naive: "Updates it every step.";
    TEXTURE_SHIFT = "bve.texture-shift", Program,
        "The fraction of a shift function is added to the texture coordinates, which then repeat along that axis.",
        naive: "Leaves the texture still.";
    TRACK_CHORDS = "bve.track-chords", Program,
        "A route's objects are never bent: each block's stand on the chord of its curve.",
        naive: "Aims them along the tangent, which leaves gaps.";
    SUBJECT = "bve.subject", Documents,
        "A fitted camera passes over glows, wide shadows and roads, and parts that have travelled far.",
        naive: "Frames them too, which leaves the object tiny.";
    VISIBLE_SIDE = "bve.visible-side", Documents,
        "An object's front is -z, unless far more of it shows from another side.",
        naive: "Always looks from -z.";
}
