//! The draw rules of Warcraft III. The peer is mdx-m3-viewer; nothing was compared with the game.

crate::scene::declare_rules! {
    SEQUENCE_KEYS = "wc3.sequence-keys", Peer,
        "All sequences share one timeline, and only the keys inside the playing one count.",
        naive: "Blends with the keys of its neighbours.";
    GLOBAL_SEQUENCES = "wc3.global-sequences", Peer,
        "A track on a global sequence runs by a clock of its own, whatever is playing.",
        naive: "Reads it on the shared timeline.";
    DONT_INHERIT = "wc3.dont-inherit", Documents,
        "A node may refuse its parent's translation, rotation or scale.",
        naive: "Inherits everything.";
    BILLBOARDS = "wc3.billboards", Peer,
        "A billboarded node turns its +x to the camera, freely or about one axis.",
        naive: "Leaves it as modelled.";
    GEOSET_ANIMATION = "wc3.geoset-animation", Peer,
        "A geoset animation tints and hides its geoset, which keeps corpses and upgrades out of sight.",
        naive: "Shows every geoset.";
    FINEST_DETAIL = "wc3.finest-detail", Documents,
        "Only geosets of the finest level of detail are drawn.",
        naive: "Draws the coarser copies too.";
    LAYERS = "wc3.layers", Peer,
        "A geoset is drawn once for each layer of its material.",
        naive: "Draws the first layer only.";
    FILTER_MODES = "wc3.filter-modes", Peer,
        "A layer replaces, blends, adds or multiplies by its filter mode, and only the solid modes write depth.",
        naive: "Blends every layer by its alpha.";
    ALPHA_TEST = "wc3.alpha-test", Peer,
        "A Transparent layer keeps texels whose alpha is at least 0.75.",
        naive: "Cuts at 0.5, which makes hair and leaves too thick.";
    DRAW_ORDER = "wc3.draw-order", Peer,
        "Solid layers come first. The rest, with the emitters, follow by priority plane and then by filter mode.",
        naive: "Draws in file order.";
    FRONT_FACES = "wc3.front-faces", Peer,
        "A face is drawn only where its corners run counter-clockwise on screen, unless its layer is two-sided.",
        naive: "Draws both sides.";
    DEPTH_FLAGS = "wc3.depth-flags", Peer,
        "A layer may skip the depth test, or leave depth unwritten.",
        naive: "Ignores both flags.";
    UNSHADED = "wc3.unshaded", Documents,
        "An unshaded layer takes no light.",
        naive: "Lights it.";
    MODEL_LIGHTS = "wc3.model-lights", Documents,
        "A model's own lights add to the shot's, per vertex.",
        naive: "Ignores them.";
    CLAMPED_TEXTURES = "wc3.clamped-textures", Peer,
        "A texture clamps to its edge on each axis that it does not flag as wrapping.",
        naive: "Repeats it.";
    TEXTURE_ANIMATION = "wc3.texture-animation", Peer,
        "A layer's texture may slide, turn and scale about its centre, or be swapped for another over time.",
        naive: "Keeps it still.";
    SPHERE_MAP = "wc3.sphere-map", Documents,
        "A SphereEnvMap layer is placed by the reflection of the view in the surface.",
        naive: "Uses its texture coordinates.";
    TEAM_COLOUR = "wc3.team-colour", Peer,
        "Replaceable textures 1 and 2 are the team's colour and its glow.",
        naive: "Takes them for missing textures.";
    STAND_INS = "wc3.stand-ins", Documents,
        "A missing texture is grey on a solid layer and a soft spot on a glow or a particle.",
        naive: "Draws white squares.";
    HD_MATERIALS = "wc3.hd-materials", Documents,
        "The textures of a Reforged material are one surface: colour, normals, occlusion, team mask and emission.",
        naive: "Shows the colour alone.";
    PARTICLES = "wc3.particles", Documents,
        "Particle emitters are drawn, and in a looping clip they have been running for ever.",
        naive: "Leaves them out.";
    RIBBONS = "wc3.ribbons", Documents,
        "A ribbon emitter trails a strip behind its node.",
        naive: "Leaves it out.";
}
