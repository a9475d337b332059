//! The draw rules of WMO, which follow public reconstructions of client 3.3.5a.
//! None was compared with the running game.

crate::scene::declare_rules! {
    BATCHES_ONLY = "wow.batches-only", Documents,
        "Only the triangles of batches are drawn. The rest are for collision.",
        naive: "Draws them all.";
    FRONT_FACES = "wow.front-faces", Documents,
        "A face is drawn only if its vertices run counter-clockwise on screen, unless its material is two-sided.",
        naive: "Draws both sides.";
    ALPHA_KEY = "wow.alpha-key", Documents,
        "An alpha-keyed material keeps texels with an alpha of at least 224, or 128 in modern clients. An opaque one ignores alpha.",
        naive: "Discards every texel whose alpha is below 128.";
    BLEND_MODES = "wow.blend-modes", Documents,
        "A material blends, adds or multiplies by its blend mode. It is drawn in file order and still writes depth.",
        naive: "Draws it opaque.";
    CLAMP = "wow.clamp", Documents,
        "A material's first texture repeats unless the material says to clamp it.",
        naive: "Always repeats it.";
    SHADERS = "wow.shaders", Documents,
        "A material's shader adds a reflection, or mixes its textures by a second set of vertex colours.",
        naive: "Uses only the first texture.";
    LAYERED_SHADERS = "wow.layered-shaders", Documents,
        "Shader 23 mixes four textures by the vertex weights of `MOC2`, and shader 22 its first and third by the blend weight.",
        naive: "Uses only the first layer.";
    COLOUR_FIX_UP = "wow.colour-fix-up", Documents,
        "Baked colours are halved on loading, and their alpha is a boost to brightness, not opacity.",
        naive: "Multiplies by them as they are.";
    DOORWAY_FADE = "wow.doorway-fade", Documents,
        "Near a portal to the outside, baked colour fades to neutral and the sun takes over.",
        naive: "Leaves a seam at the door.";
    BATCH_LIGHT = "wow.batch-light", Documents,
        "Interior batches show their baked colour alone, exterior ones get the sun, and windows a flatter light.",
        naive: "Lights every batch with the sun.";
    UNIFIED_LIGHT = "wow.unified-light", Documents,
        "With root flag 2, baked colour is added to the light instead of multiplying it.",
        naive: "Multiplies, which turns such buildings black.";
    BLACK_EXTERIOR = "wow.black-exterior", Documents,
        "If much of an exterior group's baked colour is black, it was never meant to multiply the sun, and is ignored. `wow.profile=wrath` keeps it.",
        naive: "Multiplies by it, so the building is black from outside.";
    NIGHT_GLOW = "wow.night-glow", Documents,
        "At night a flagged material adds its glow colour.",
        naive: "Leaves it dark.";
    PORTAL_CULLING = "wow.portal-culling", Documents,
        "Only the groups that are seen through a chain of portals are drawn.",
        naive: "Draws every group, so that cellars stick out of the exterior.";
    CAMERA_GROUP = "wow.camera-group", Documents,
        "The camera is in the group that has the nearest floor or portal below it.",
        naive: "Takes the first group whose box holds it.";
    ALWAYS_DRAW = "wow.always-draw", Documents,
        "A group marked always-draw needs no portal.",
        naive: "Draws it only if a portal leads there.";
    HIDE_ANTIPORTALS = "wow.antiportals", Documents,
        "An antiportal group is an invisible occluder, and is not drawn.",
        naive: "Draws it.";
    CUTAWAY = "wow.dolls-house", Documents,
        "From outside, a dungeon with no exterior shows all its rooms, open towards the camera.",
        naive: "Shows nothing, as the game does.";
    DOODAD_SETS = "wow.doodad-sets", Documents,
        "Doodad set 0 is shown, and at most one other set, since the others are alternatives.",
        naive: "Shows all sets at once.";
    DOODAD_LIGHT = "wow.doodad-light", Documents,
        "An indoor doodad is lit by the colour of its placement.",
        naive: "Lights it with the sun.";
    LIQUID_TILES = "wow.liquid-tiles", Documents,
        "A liquid covers only its wet tiles. Water is blended, and lava and slime are opaque and unlit.",
        naive: "Floods the whole grid with water.";
    FOG = "wow.fog", Documents,
        "Indoors, the building's first fog is blended towards each fog volume of the camera's group that is near.",
        naive: "Uses only the first fog.";
}
