//! The draw rules of S3O models. Those with a peer were compared with pictures from Spring 106.

crate::scene::declare_rules! {
    RIGHT_HANDED = "ta.s3o-right-handed", Peer,
        "An S3O's axes are right-handed: y is up, the unit faces +z, and +x is its left.",
        naive: "Reads them as left-handed, like a 3DO's, which gives a mirror image.";
    FRONT_FACES = "ta.s3o-front-faces", Peer,
        "A triangle of an S3O is drawn only where its vertices run counter-clockwise on screen.",
        naive: "Draws both sides.";
    ROOT_OFFSET = "ta.s3o-root-offset", Peer,
        "The offset of an S3O's root piece moves the whole model.",
        naive: "Leaves the root at the origin.";
    QUADS = "ta.s3o-quads", Peer,
        "A piece of type 2 lists quads, each of which is split from its first vertex to its third.",
        naive: "Reads the indices as triangles.";
    UNSWAPPED_STRIPS = "ta.s3o-strips", Documents,
        "A piece of type 1 lists strips. The engine does not reverse every other triangle, so those face away.",
        naive: "Reverses them, as OpenGL does.";
    ZERO_NORMALS = "ta.s3o-zero-normals", Peer,
        "A normal that is zero or not a number gets only the ambient light.",
        naive: "Takes the normal of the triangle.";
    PIXEL_LIGHT = "ta.s3o-pixel-light", Peer,
        "An S3O is lit at each pixel, by its interpolated and normalised normal.",
        naive: "Lights the vertices.";
    TEAM_COLOUR = "ta.s3o-team-colour", Peer,
        "The alpha of an S3O's first texture is the share of team colour. An image without alpha is all team colour.",
        naive: "Ignores that alpha.";
    GLOW = "ta.s3o-glow", Peer,
        "The red of an S3O's second texture is added to the light, which may then brighten the colour.",
        naive: "Ignores it.";
    REFLECTIVITY = "ta.s3o-reflectivity", Peer,
        "The green of an S3O's second texture is how much of the light is replaced by the environment.",
        naive: "Ignores it.";
    CUT_OUTS = "ta.s3o-cut-outs", Peer,
        "An S3O is drawn only where the alpha of its second texture is above one half. Nothing is blended.",
        naive: "Draws whole triangles.";
    FLIPPED_DDS = "ta.s3o-flipped-dds", Peer,
        "The engine turns a DDS upside down, so v = 0 is its last stored row. In other images it is the top row.",
        naive: "Starts a DDS at its first row too.";
    REPEATED_TEXTURES = "ta.s3o-repeat", Peer,
        "An S3O's textures repeat.",
        naive: "Clamps them.";
    MISSING_TEXTURE = "ta.s3o-missing-texture", Peer,
        "An S3O without its first texture is plain team colour.",
        naive: "Draws it grey.";
}
