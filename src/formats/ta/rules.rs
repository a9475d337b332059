//! The draw rules of 3DO. None was compared with the running game: they rest on format notes and on
//! two reverse-engineering projects that agree.

crate::scene::declare_rules! {
    SELECTION_HIDDEN = "ta.selection-hidden", Documents,
        "The primitive that a piece names as its selection plate is not drawn: on any piece, or under Spring on the root.",
        naive: "Draws the plate.";
    MISSING_TEXTURE_FILL = "ta.missing-texture-fill", Documents,
        "A face whose texture is missing is filled with palette index 0xD1, whatever its flags and corners.",
        naive: "Fills it with grey.";
    JUNK_BITS = "ta.junk-bits", Documents,
        "Only bit 0 of a face's flags and the low byte of its colour count; editors leave junk in the rest.",
        naive: "Takes any flag for \"coloured\", and a colour over 255 for 255.";
    COLOUR_OVER_TEXTURE = "ta.colour-over-texture", Documents,
        "A face marked as coloured is filled with its colour even when it has a texture.",
        naive: "Prefers the texture.";
    QUADS_ONLY = "ta.quads-only", Documents,
        "Only faces with four corners are textured; a textured triangle or larger polygon is not drawn.",
        naive: "Textures every face.";
    BLANK_FACE_HIDDEN = "ta.blank-face-hidden", Documents,
        "A face with no texture that is not marked as coloured is not drawn.",
        naive: "Fills it with its colour.";
    TEXTURE_CORNERS = "ta.texture-corners", Documents,
        "A face shows its whole texture, with corner 0 at the top left and the others following clockwise.",
        naive: "Starts at the bottom left, which turns the texture upside down.";
    WHOLE_QUAD = "ta.whole-quad", Documents,
        "A quad is textured as one piece, so a trapezoid has no kink. Spring splits it.",
        naive: "Textures two triangles.";
    OUTLINE_FILL = "ta.outline-fill", Documents,
        "A face is filled as one outline, so a notch stays open, and points and lines give no pixels.",
        naive: "Draws a fan of triangles.";
    FRONT_FACES = "ta.front-faces", Documents,
        "A face is drawn only where its corners run clockwise on screen.",
        naive: "Draws both sides.";
    DRAW_ORDER = "ta.draw-order", Documents,
        "Pieces are drawn last to first and their faces from low to high, and the later of two coplanar faces wins.",
        naive: "Draws in file order, as Spring does.";
    ROOT_SIBLINGS = "ta.root-siblings", Documents,
        "Siblings of the root piece, and all below them, are drawn without their offsets.",
        naive: "Applies the offsets.";
    LEFT_HANDED = "ta.left-handed", Documents,
        "The axes are left-handed: y is up, the unit faces -z, and +x is its left.",
        naive: "Reads them as right-handed, which gives a plausible mirror image.";
    CASE_BLIND_NAMES = "ta.case-blind-names", Documents,
        "Texture names match whatever their letter case.",
        naive: "Misses a texture that is spelt in another case.";
    OPAQUE_TEXTURES = "ta.opaque-textures", Documents,
        "Textures are opaque: a GAF's transparent index and a TGA's alpha make no holes.",
        naive: "Cuts holes there.";
    TEAM_COLOUR = "ta.team-colour", Documents,
        "An entry of logos.gaf with ten frames shows the team's frame; Spring paints the magenta of listed textures.",
        naive: "Shows the first frame, or leaves the magenta.";
    SPRING_FACES = "ta.spring-faces", Documents,
        "Under Spring every face is drawn: textured if it names a texture, and else in its colour. A textured polygon of five or more corners takes the first texel.",
        naive: "Applies the original game's rules, which leaves holes.";
    SPRING_GROUND_PLATES = "ta.spring-ground-plates", Documents,
        "Under Spring a quad that faces down, lies at or below its piece's origin and is at least 30 units on a side is not drawn.",
        naive: "Draws it.";
    SPRING_DUPLICATE_FACES = "ta.spring-duplicate-faces", Documents,
        "Under Spring, of a piece's faces that use the same vertices only the last is drawn.",
        naive: "Draws them all.";
    SPRING_SMOOTH_LIGHT = "ta.spring-smooth-light", Documents,
        "Under Spring, light is smoothed across faces that meet at a shallow angle.",
        naive: "Lights each face flat.";
}
