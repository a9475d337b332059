//! The draw rules of 3DO models.
//!
//! None was compared with the running game. They are based on format notes, and on two reverse-engineering projects
//! that agree with each other. The outlines under Spring were compared with that engine's pictures.

crate::scene::declare_rules! {
    SELECTION_HIDDEN = "ta.selection-hidden", Documents,
        "The primitive that a piece names as its selection plate is not drawn. Under Spring this applies only to the root piece.",
        naive: "Draws the plate.";
    MISSING_TEXTURE_FILL = "ta.missing-texture-fill", Documents,
        "A face whose texture is missing is filled with palette index 0xD1, whatever its flags and number of vertices.",
        naive: "Fills it with grey.";
    IGNORE_JUNK_BITS = "ta.junk-bits", Documents,
        "Only bit 0 of a face's flags and the low byte of its colour count; editors leave junk in the rest.",
        naive: "Treats any flag as \"coloured\", and clamps the colour to 255.";
    COLOUR_OVER_TEXTURE = "ta.colour-over-texture", Documents,
        "A face marked as coloured is filled with its colour even when it has a texture.",
        naive: "Prefers the texture.";
    QUADS_ONLY = "ta.quads-only", Documents,
        "Only faces with four vertices are textured; a textured triangle or larger polygon is not drawn.",
        naive: "Textures every face.";
    BLANK_FACE_HIDDEN = "ta.blank-face-hidden", Documents,
        "A face with no texture that is not marked as coloured is not drawn.",
        naive: "Fills it with its colour.";
    TEXTURE_CORNERS = "ta.texture-corners", Documents,
        "A face shows its whole texture, with vertex 0 at the top left and the others following clockwise.",
        naive: "Starts at the bottom left, which turns the texture upside down.";
    WHOLE_QUAD = "ta.whole-quad", Documents,
        "A texture is mapped over a whole quad, so it does not bend at the diagonal of a trapezoid. Spring splits the quad.",
        naive: "Textures two triangles.";
    OUTLINE_FILL = "ta.outline-fill", Documents,
        "A face is filled as one outline, so a concave face keeps its shape, and points and lines draw nothing.",
        naive: "Draws a fan of triangles.";
    FRONT_FACES = "ta.front-faces", Documents,
        "A face is drawn only where its vertices run clockwise on screen.",
        naive: "Draws both sides.";
    DRAW_ORDER = "ta.draw-order", Documents,
        "Pieces are drawn last to first and their faces from low to high, and the later of two coplanar faces wins.",
        naive: "Draws in file order, as Spring does.";
    ROOT_SIBLINGS_IGNORE_OFFSETS = "ta.root-siblings", Documents,
        "Siblings of the root piece, and all below them, are drawn without their offsets.",
        naive: "Applies the offsets.";
    LEFT_HANDED = "ta.left-handed", Documents,
        "The axes are left-handed: y is up, the unit faces -z, and +x is its left.",
        naive: "Reads them as right-handed, which gives a plausible mirror image.";
    CASE_INSENSITIVE_NAMES = "ta.case-blind-names", Documents,
        "Texture names match whatever their letter case.",
        naive: "Misses a texture that is spelt in another case.";
    OPAQUE_TEXTURES = "ta.opaque-textures", Documents,
        "Textures are opaque: a GAF's transparent index and a TGA's alpha make no holes.",
        naive: "Cuts holes there.";
    TEAM_COLOUR = "ta.team-colour", Documents,
        "An entry of logos.gaf with ten frames shows the team's frame. Spring replaces magenta with the team's colour in the textures that teamtex.txt lists.",
        naive: "Shows the first frame, or leaves the magenta.";
    ANIMATED_TEXTURES = "ta.animated-textures", Documents,
        "A GAF entry with several frames that is not a team texture is animated, using its own frame times.",
        naive: "Shows the first frame.";
    CREATE_SCRIPT = "ta.create-script", Peer,
        "The unit's script runs from `Create`, and hides what is not in use, such as muzzle flashes.",
        naive: "Shows the stored pose, with every piece.";
    ACTIVATED_POSE = "ta.switched-on", Documents,
        "A unit whose definition has `ActivateWhenBuilt` is shown in the pose that `Activate` leaves it in.",
        naive: "Leaves it closed.";
    BIND_PIECES_BY_NAME = "ta.piece-names", Documents,
        "A script's pieces are matched to the model's by name, in any case and any order.",
        naive: "Matches them by index.";
    SCRIPT_AXES = "ta.script-axes", Documents,
        "A script's x and z point the other way from the file's, and a piece rotates about z, then x, then y.",
        naive: "Uses the file's axes in the order x, y, z, which bends joints backwards.";
    HIDE_SPARES_CHILDREN = "ta.hide-one-piece", Documents,
        "Hiding a piece leaves its children visible.",
        naive: "Hides its children too.";
    UNCACHED_PIECES = "ta.uncached-pieces", Documents,
        "Only pieces that the script marks `dont-cache` animate their textures. The game draws them last, without shading or anti-aliasing.",
        naive: "Treats them like the rest.";
    OBLIQUE_VIEW = "ta.oblique-view", Documents,
        "The game shows the ground plan unscaled, and moves a point up the screen by half its height.",
        naive: "Tilts a camera, which squashes the picture.";
    HEIGHT_BUFFER = "ta.height-buffer", Documents,
        "In the game's picture the higher face wins. Heights are whole units that wrap at 256, and in a tie the later face wins.",
        naive: "Compares exact depths.";
    NO_HEIGHT_TEST = "ta.no-height-test", Documents,
        "With `ZBuffer=0` in the FBI, the game's picture has no height test, so the later face always wins.",
        naive: "Tests heights anyway.";
    CLEAR_INDEX_IS_TRANSPARENT = "ta.clear-index", Documents,
        "Palette index 1 is the background of the game's picture, so whatever is painted with it is a hole.",
        naive: "Shows its colour.";
    STRUCTURE_SHADING = "ta.structure-shading", Documents,
        "In the game's view structures are shaded through the SHD table, and mobile units are not lit.",
        naive: "Does not shade structures.";
    SHADE_WRAP = "ta.shade-wrap", Documents,
        "A lit vertex has a negative shade, which wraps round to the table's brightest rows.",
        naive: "Clamps it, which turns lit faces black.";
    STRUCTURE_SMOOTHING = "ta.structure-smoothing", Documents,
        "The game draws a structure at twice the size, and reduces it through the ALP table.",
        naive: "Draws it at its final size, without anti-aliasing.";
    SHADOW = "ta.shadow", Documents,
        "In the game's view a shadow falls five pixels to the right, unless the unit hovers, floats or has `NoShadow`.",
        naive: "Draws no shadow.";
    SHEARED_SHADOW = "ta.sheared-shadow", Documents,
        "The shadow of a structure or wreck is its faces sheared on to the ground. That of a mobile unit is its silhouette.",
        naive: "Uses the silhouette for every unit.";
    DIGGER = "ta.digger", Documents,
        "In the game's view, a unit with `Digger=1` is hidden at and below ground level.",
        naive: "Shows what is buried.";
    KINGDOMS_FACES = "ta.kingdoms-faces", Documents,
        "Kingdoms textures triangles and larger polygons too.",
        naive: "Applies the first game's rules, which leaves holes.";
    KINGDOMS_PALETTE = "ta.kingdoms-palette", Documents,
        "In Kingdoms each side has a palette of its own.",
        naive: "Uses the game's general palette.";
    KINGDOMS_CUT_OUTS = "ta.kingdoms-cut-outs", Documents,
        "In Kingdoms, index 5 of a texture is a hole.",
        naive: "Shows its colour.";
    KINGDOMS_TEAM_COLOUR = "ta.kingdoms-team-colour", Documents,
        "In Kingdoms, a texture with ten frames shows the team's frame only if its file has `logo` in its name. Any other is animated.",
        naive: "Takes every texture with ten frames for team colours.";
    LUA_UNITS = "ta.lua-units", Documents,
        "A Spring unit that is defined in Lua, at any depth below `units`, gives its model a script and may switch it on.",
        naive: "Reads only FBI files, and otherwise takes the script that is named after the model.";
    SPRING_TWO_SIDED = "ta.spring-two-sided", Peer,
        "Under Spring both sides of a 3DO's faces are drawn.",
        naive: "Draws only their fronts, as the original game does.";
    SPRING_FACES = "ta.spring-faces", Documents,
        "Under Spring every face is drawn: textured if it names a texture, and otherwise in its colour. A textured polygon of five or more vertices takes the colour of the first texel.",
        naive: "Applies the original game's rules, which leaves holes.";
    SPRING_HIDES_GROUND_PLATES = "ta.spring-ground-plates", Documents,
        "Under Spring a quad that faces down, lies at or below its piece's origin and is at least 30 units on a side is not drawn.",
        naive: "Draws it.";
    SPRING_HIDES_DUPLICATE_FACES = "ta.spring-duplicate-faces", Documents,
        "Under Spring, if several faces of a piece use the same vertices, only the last is drawn.",
        naive: "Draws them all.";
    SPRING_SMOOTH_LIGHT = "ta.spring-smooth-light", Documents,
        "Under Spring, light is smoothed across faces that meet at a shallow angle.",
        naive: "Lights each face flat.";
}
