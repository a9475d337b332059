//! The draw rules of M2. None was compared with the running game.

crate::scene::declare_rules! {
    BLEND_MODES = "wow.m2-blend-modes", Documents,
        "A model's blend modes are opaque, alpha key, alpha, add without and with alpha, modulate and modulate twice.",
        naive: "Numbers them as a building does.";
    MATERIAL_FLAGS = "wow.m2-material-flags", Documents,
        "A material may be unlit, two-sided, or without depth test or depth write.",
        naive: "Lights, culls and tests them all.";
    BATCH_COLOUR = "wow.m2-batch-colour", Documents,
        "A batch is multiplied by its colour and weight tracks. It fades with them, and at 0 is not drawn.",
        naive: "Draws every batch in full.";
    WRAP = "wow.m2-wrap", Documents,
        "A model's texture is clamped unless its flags say to repeat.",
        naive: "Repeats it.";
    TEXTURE_MOTION = "wow.m2-texture-motion", Documents,
        "A texture moves, and then scales and turns about its centre.",
        naive: "Leaves it still.";
    SECOND_TEXTURE = "wow.m2-second-texture", Documents,
        "From version 264 a batch may multiply or add a second texture. Before that, such counts are stale.",
        naive: "Uses only the first.";
    SPHERE_MAP = "wow.m2-sphere-map", Documents,
        "A texture may be placed by the reflected view ray.",
        naive: "Uses the stored coordinates.";
    BILLBOARDS = "wow.m2-billboards", Documents,
        "A billboard bone turns its x axis to the camera, freely or about one axis.",
        naive: "Leaves halos edge on.";
    STAND_POSE = "wow.m2-stand-pose", Documents,
        "A model is shown in its Stand sequence, which may differ from the stored vertices.",
        naive: "Shows the stored vertices.";
    DRAW_ORDER = "wow.m2-draw-order", Documents,
        "Solid batches come first, and then blended ones from far to near, by priority and layer.",
        naive: "Draws in file order.";
    LIKELY_SKIN = "wow.m2-likely-skin", Documents,
        "A skin that the game takes from its tables is the likeliest BLP beside the model.",
        naive: "Leaves it grey.";
    ONE_OUTFIT = "wow.m2-one-outfit", Documents,
        "A character holds every hair style and piece of armour, and only the plain variant of each part is drawn.",
        naive: "Draws them all at once.";
}
