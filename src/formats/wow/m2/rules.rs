//! The draw rules of M2. None was compared with the running game.

crate::scene::declare_rules! {
    BLEND_MODES = "wow.m2-blend-modes", Documents,
        "M2 numbers its blend modes: opaque, alpha key, alpha, add without alpha, add, modulate and modulate 2x.",
        naive: "Numbers them as a WMO does.";
    MATERIAL_FLAGS = "wow.m2-material-flags", Documents,
        "A material may be unlit, two-sided, or without depth test or depth write.",
        naive: "Ignores the flags.";
    BATCH_COLOUR = "wow.m2-batch-colour", Documents,
        "A batch is multiplied by its colour and weight tracks. At an alpha of 0 it is not drawn.",
        naive: "Draws every batch untinted and unfaded.";
    CLAMP_UNLESS_REPEATING = "wow.m2-wrap", Documents,
        "A model's texture is clamped unless its flags say to repeat.",
        naive: "Repeats it.";
    TEXTURE_TRANSFORM = "wow.m2-texture-motion", Documents,
        "A texture transform translates, and then scales and rotates about the texture's centre.",
        naive: "Leaves it still.";
    SECOND_TEXTURE = "wow.m2-second-texture", Documents,
        "From version 264 a batch may multiply or add a second texture. In older versions the texture count is ignored.",
        naive: "Uses only the first.";
    SPHERE_MAP = "wow.m2-sphere-map", Documents,
        "A texture may take its coordinates from the reflected view ray.",
        naive: "Uses the stored coordinates.";
    BILLBOARDS = "wow.m2-billboards", Documents,
        "A billboard bone turns its x axis to the camera, freely or about one axis.",
        naive: "Leaves halos edge on.";
    ANIMATE_BONES = "wow.m2-stand-pose", Documents,
        "A model is shown in its Stand sequence, which may differ from the stored vertices.",
        naive: "Shows the stored vertices.";
    DRAW_ORDER = "wow.m2-draw-order", Documents,
        "Opaque batches come first. Blended ones follow from far to near, and then by priority and layer.",
        naive: "Draws in file order.";
    SKIN_BY_FILE_NAME = "wow.m2-likely-skin", Documents,
        "A replaceable skin texture is the BLP beside the model whose name is most like the model's.",
        naive: "Leaves it grey.";
    DEFAULT_VARIANTS = "wow.m2-one-outfit", Documents,
        "A character contains every hair style and piece of armour. Only the default variant of each is drawn.",
        naive: "Draws them all at once.";
}
