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
        "From version 260 a batch may multiply or add a second texture. In older versions the texture count is ignored.",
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
    BONE_INHERITANCE = "wow.m2-bone-inheritance", Documents,
        "A bone may ignore its parent's translation, scale or rotation, so that a lantern hangs straight down.",
        naive: "Inherits all three.";
    SKELETON_FILE = "wow.m2-skeleton-file", Documents,
        "A later model may have its bones and sequences in a `.skel` file, which may inherit sequences from another.",
        naive: "Shows the stored vertices.";
    CLOSED_IDLE = "wow.m2-closed-idle", Documents,
        "A model without Stand, such as a door or a chest, is shown in Closed.",
        naive: "Shows its first sequence.";
    VISIBLE_MOMENT = "wow.m2-visible-moment", Documents,
        "A spell is shown in Hold if it has that, or in another sequence if Stand is empty, at a time when much of it is visible.",
        naive: "Shows the start of Stand.";
    SCENE_CAMERA = "wow.m2-scene-camera", Documents,
        "A scene, such as a login screen, is seen through its own camera.",
        naive: "Shows the stage set from outside.";
    SHADER_TABLE = "wow.m2-shader-table", Documents,
        "From version 265, a shader id of 0x8000 or more is a row of the client's table, which mixes up to four textures and adds unlit glows.",
        naive: "Uses only the first texture.";
    UNWEIGHTED_BATCH = "wow.m2-unweighted-batch", Documents,
        "From version 265, a batch with flag 0x40 is not faded by its weight track.",
        naive: "Fades it, or leaves it out.";
    TABLE_SKIN = "wow.m2-table-skin", Documents,
        "The skins of a creature are those of a row of `CreatureDisplayInfo`, and those of a character are in `CharSections`.",
        naive: "Guesses them from the names of files.";
    SKIN_BY_FILE_NAME = "wow.m2-likely-skin", Documents,
        "Without the tables, the skins are the BLP files beside the model whose names are most like the model's.",
        naive: "Leaves them grey.";
    BODY_SECTIONS = "wow.m2-body-sections", Documents,
        "A character's face, scalp and underwear are separate textures, which are blended over its skin.",
        naive: "Shows the bare skin, without a face.";
    DEFAULT_VARIANTS = "wow.m2-one-outfit", Documents,
        "A character contains every hair style and piece of armour. Only the default variant of each is drawn.",
        naive: "Draws them all at once.";
    HAIR_STYLE = "wow.m2-hair-style", Documents,
        "A character has the hair and the facial hair that the tables give for its style.",
        naive: "Leaves it bald.";
    CREATURE_VARIANTS = "wow.m2-one-variant", Documents,
        "From version 265, any model shows only the first of several variants of a geoset group, such as a horse's manes.",
        naive: "Draws them all at once.";
    PARTICLES = "wow.m2-particles", Documents,
        "Particle emitters are drawn, also those of doodads. In a looping clip they start as if it had always been playing.",
        naive: "Leaves them out.";
    EMITTER_FRAME = "wow.m2-emitter-frame", Documents,
        "An emitter is turned a quarter about z against its bone, so its length lies along the bone's y axis.",
        naive: "Uses the bone's axes.";
    PARTICLE_DRAG = "wow.m2-particle-drag", Documents,
        "Drag slows a particle in proportion to its speed, which keeps a candle's flame short.",
        naive: "Lets it fly on.";
    PARTICLES_RIDE_BONE = "wow.m2-riding-particles", Documents,
        "With flag 0x10, particles move with their emitter's bone after their birth.",
        naive: "Leaves them behind.";
    PARTICLE_BURSTS = "wow.m2-particle-bursts", Documents,
        "With flag 0x8000, an emitter gives as many particles as its rate at once, each time that it turns on.",
        naive: "Emits a stream.";
    FLAT_PARTICLES = "wow.m2-flat-particles", Documents,
        "With flag 0x1000, particles lie in their emitter's xy plane, like a ring on the ground.",
        naive: "Turns them to the camera.";
    PARTICLE_LIGHT = "wow.m2-particle-light", Documents,
        "Particles without flag 0x1 get the ambient light and half of the diffuse.",
        naive: "Draws them unlit.";
    PARTICLE_TEXTURES = "wow.m2-particle-textures", Documents,
        "From version 265, a particle may multiply three textures, of which two scroll.",
        naive: "Uses only the first.";
    RIBBONS = "wow.m2-ribbons", Documents,
        "A ribbon emitter trails a strip behind its bone. Each edge keeps the colour of its birth.",
        naive: "Leaves it out.";
}
