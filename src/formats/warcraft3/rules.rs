//! The draw rules of Warcraft III. The peer is mdx-m3-viewer; nothing was compared with the game.

crate::scene::declare_rules! {
    SEQUENCE_KEYS = "wc3.sequence-keys", Peer,
        "All sequences share one timeline, and only the keys of the playing sequence are used.",
        naive: "Interpolates towards the keys of neighbouring sequences.";
    GLOBAL_SEQUENCES = "wc3.global-sequences", Peer,
        "A track on a global sequence loops on its own clock, whichever sequence is playing.",
        naive: "Reads it on the shared timeline.";
    DONT_INHERIT = "wc3.dont-inherit", Documents,
        "A node may ignore its parent's translation, rotation or scale.",
        naive: "Inherits everything.";
    BILLBOARDS = "wc3.billboards", Peer,
        "A billboarded node turns its +x to the camera, freely or about one axis.",
        naive: "Leaves it as modelled.";
    GEOSET_ANIMATION = "wc3.geoset-animation", Peer,
        "A geoset animation tints and hides its geoset, which is how corpses and upgrades are hidden.",
        naive: "Shows every geoset.";
    FINEST_LOD = "wc3.finest-detail", Documents,
        "Only geosets of the finest level of detail are drawn.",
        naive: "Draws the coarser copies too.";
    LAYERS = "wc3.layers", Peer,
        "A geoset is drawn once for each layer of its material.",
        naive: "Draws the first layer only.";
    FILTER_MODES = "wc3.filter-modes", Peer,
        "A layer replaces, blends, adds or multiplies by its filter mode, and only the opaque modes write depth.",
        naive: "Blends every layer by its alpha.";
    ALPHA_TEST = "wc3.alpha-test", Peer,
        "A Transparent layer keeps texels whose alpha is at least 0.75.",
        naive: "Cuts at 0.5, which makes hair and leaves too thick.";
    DRAW_ORDER = "wc3.draw-order", Peer,
        "Opaque layers come first. Blended layers and emitters follow, sorted by priority plane and filter mode.",
        naive: "Draws in file order.";
    FRONT_FACES = "wc3.front-faces", Peer,
        "A face is drawn only if its vertices run counter-clockwise on screen, unless its layer is two-sided.",
        naive: "Draws both sides.";
    DEPTH_FLAGS = "wc3.depth-flags", Peer,
        "A layer may skip the depth test, or leave depth unwritten.",
        naive: "Ignores both flags.";
    UNSHADED = "wc3.unshaded", Documents,
        "An unshaded layer is not lit.",
        naive: "Lights it.";
    MODEL_LIGHTS = "wc3.model-lights", Documents,
        "A model's own lights add to the shot's, per vertex.",
        naive: "Ignores them.";
    CLAMPED_TEXTURES = "wc3.clamped-textures", Peer,
        "A texture clamps to its edge on each axis that it does not flag as wrapping.",
        naive: "Repeats it.";
    TEXTURE_ANIMATION = "wc3.texture-animation", Peer,
        "A layer's texture may be translated, rotated and scaled about its centre, or replaced by another, over time.",
        naive: "Keeps it still.";
    SPHERE_MAP = "wc3.sphere-map", Documents,
        "A SphereEnvMap layer takes its texture coordinates from the reflected view ray.",
        naive: "Uses its texture coordinates.";
    TEAM_COLOUR = "wc3.team-colour", Peer,
        "Replaceable textures 1 and 2 are the team's colour and its glow.",
        naive: "Treats them as missing textures.";
    PLACEHOLDER_TEXTURES = "wc3.stand-ins", Documents,
        "A missing texture is drawn grey on an opaque layer, and as a soft spot on a glow or a particle.",
        naive: "Draws white squares.";
    HD_MATERIALS = "wc3.hd-materials", Documents,
        "The textures of a Reforged material make up one surface: colour, normals, occlusion, team mask and emission.",
        naive: "Shows the colour alone.";
    PARTICLES = "wc3.particles", Documents,
        "Particle emitters are drawn, and in a looping clip they start as if the clip had always been playing.",
        naive: "Leaves them out.";
    RIBBONS = "wc3.ribbons", Documents,
        "A ribbon emitter trails a strip behind its node.",
        naive: "Leaves it out.";
}
