//! The draw rules of OpenBVE 1.13.0.8, and two rules of our own for framing.

crate::scene::declare_rules! {
    FRONT_FACES = "bve.front-faces", Program,
        "`Face` is visible where its vertices run clockwise. `Face2` is visible from both sides, and both are lit like its front.",
        naive: "Draws both sides of every face.";
    LENIENT_NUMBERS = "bve.lenient-numbers", Program,
        "A field is read as its longest prefix that is a number, after spaces are removed.",
        naive: "Uses the default for a field that is not exactly a number.";
    COLOUR_EARLIER_FACES_ONLY = "bve.colour-scope", Program,
        "`Color` and `EmissiveColor` apply only to the faces added before them, and `Color` clears the emissive colour of those faces.",
        naive: "Applies both to the whole mesh builder, as version 1.14 does.";
    EMISSIVE = "bve.emissive", Program,
        "Emissive colour is added to the light at each vertex, before texturing.",
        naive: "Ignores it.";
    COLOUR_KEY = "bve.colour-key", Program,
        "Texels of exactly the key colour are transparent.",
        naive: "Shows them.";
    AUTOMATIC_WRAP = "bve.automatic-wrap", Program,
        "A texture is clamped along an axis unless some vertex of the file lies outside 0 to 1 on it.",
        naive: "Repeats it, so that its far edge bleeds in.";
    NIGHT = "bve.night", Program,
        "Under dim ambient light the night texture is blended over the day texture. A face without one is dimmed, unless it is emissive or additive.",
        naive: "Shows the day texture, undimmed.";
    ADDITIVE = "bve.additive", Program,
        "An additive face adds its lit colour to what lies behind.",
        naive: "Draws it over what lies behind.";
    GLOW = "bve.glow", Program,
        "A glow fades out as the camera comes near, and is at half strength at its stated distance.",
        naive: "Draws it at full strength.";
    ALPHA_PASSES = "bve.alpha-passes", Program,
        "The opaque texels of translucent faces are drawn first and write depth, and the rest are blended afterwards.",
        naive: "Blends whole faces, so that crossed ones show through each other.";
    PLANE_SORT = "bve.plane-sort", Program,
        "Faces of one material form a group, and translucent groups are sorted by the distance to the plane of their first triangle.",
        naive: "Sorts by the distance to their centres.";
    REVERSE_OPAQUE_ORDER = "bve.earlier-wins", Program,
        "Opaque groups are drawn last to first, so the earlier of two coplanar faces wins.",
        naive: "Draws in file order.";
    MIRROR_OBJ_BY_EXPORTER = "bve.obj-exporters", Program,
        "An OBJ file is mirrored only if a comment names Blender, BlockBench or SketchUp.",
        naive: "Never mirrors it.";
    STATES = "bve.states", Program,
        "A part shows the state that its function rounds to, or none if that is out of range.",
        naive: "Shows the first state.";
    TRANSFORM_ORDER = "bve.transform-order", Program,
        "A part is scaled, rotated about x, y and z, and then translated along directions that do not rotate with it.",
        naive: "Translates it first, and rotates about z, y and x.";
    DAMPING = "bve.damping", Program,
        "A damped rotation approaches its target like a spring, and samples that target once in each period.",
        naive: "Follows its function at once.";
    REFRESH_RATE = "bve.refresh-rate", Program,
        "A part with a `RefreshRate` waits that long between updates.",
        naive: "Updates it every step.";
    TEXTURE_SHIFT = "bve.texture-shift", Program,
        "The fractional part of a texture shift function is added to the texture coordinates, which then repeat along that axis.",
        naive: "Leaves the texture still.";
    TRACK_CHORDS = "bve.track-chords", Program,
        "A route's objects are never bent: on a curve, those of each block are aligned with its chord.",
        naive: "Aligns them with the tangent, which leaves gaps.";
    SKY = "bve.sky", Program,
        "A route's background is an unlit image on a closed prism of 32 sides round the eye, which is fixed to the world's axes.",
        naive: "Draws no sky.";
    SKY_BY_CLOCK = "bve.sky-by-clock", Program,
        "A background XML shows the last image whose time has passed, or else the earliest.",
        naive: "Always shows the earliest.";
    OBJECT_SKY = "bve.object-sky", Program,
        "An object background has its origin at the eye. Everything on the route covers it, however near it is.",
        naive: "Leaves it out.";
    FOG = "bve.fog", Program,
        "The fog at the camera's track position covers the whole picture, sky included, by each pixel's straight-line distance.",
        naive: "Draws no fog.";
    FOG_BEHAVIOUR = "bve.fog-behaviour", Program,
        "With `Options.FogBehavior 1`, fog changes evenly from one command to the next, and not within one block.",
        naive: "Ignores the option.";
    UNFOGGED_ADDITIVE = "bve.unfogged-additive", Documents,
        "An additive face gets no fog.",
        naive: "Adds the fog's colour a second time.";
    LIGHT_BY_CLOCK = "bve.light-by-clock", Program,
        "A light XML mixes the entries on either side of the clock along half a cosine wave.",
        naive: "Keeps the route's fixed light.";
    CRACKS = "bve.cracks", Program,
        "A crack is stretched sideways until it ends as far from its second rail as it starts from its first.",
        naive: "Leaves a hole between the rails.";
    PLATFORM_MIDDLES = "bve.platform-middles", Program,
        "The middle of a platform or roof between two rails is stretched like a crack.",
        naive: "Draws only the edges.";
    BUILT_IN_SIGNS = "bve.built-in-signs", Program,
        "Stop signs, speed limits, transponders and undeclared poles are objects of the game's `Compatibility` folder.",
        naive: "Leaves them out.";
    BUILT_IN_SIGNALS = "bve.built-in-signals", Program,
        "A built-in signal shows its first aspect whose number is at least that of its section. A negative height puts it on a post.",
        naive: "Leaves it out.";
    BVE4_SIGNALS = "bve.bve4-signals", Documents,
        "A BVE4 signal is a static object with one numbered image for each aspect. Its glow is additive, with the lightness of its images inverted.",
        naive: "Leaves it out.";
    RW_HEIGHT = "bve.rw-height", Program,
        "In an RW route the rail is 0.3 m higher above the ground than `Height` says.",
        naive: "Takes the height as it is written.";
    NEAREST_KEY = "bve.nearest-key", Documents,
        "With hacks, a colour key that is not in a texture's palette stands for the nearest colour that is.",
        naive: "Keys nothing.";
    ABSOLUTE_PATHS = "bve.absolute-paths", Documents,
        "With hacks, a texture that is named by an absolute path is looked for beside its object.",
        naive: "Leaves the face untextured.";
    LOOSE_SPELLING = "bve.loose-spelling", Documents,
        "With hacks, a space may follow the dot in the name of a route's command.",
        naive: "Ignores the command.";
    COUPLER_GAPS = "bve.coupler-gaps", Program,
        "Cars are the mean of their coupler's two distances apart. Its object lies midway between their facing axles.",
        naive: "Puts the cars end to end.";
    BOGIES = "bve.bogies", Program,
        "A bogie stands at its car's axle.",
        naive: "Draws it at the car's origin.";
    REVERSED_CARS = "bve.reversed-cars", Program,
        "A reversed car has its meshes, positions and translations turned half round, but not the axes of its rotations.",
        naive: "Turns the whole car, so that a part tilts the other way.";
    CAR_VARIABLES = "bve.car-variables", Program,
        "A variable without an index is that of the part's own car, but a door variable is the greatest of all cars.",
        naive: "Gives every car the values of the first.";
    CARS_ON_AXLES = "bve.cars-on-axles", Documents,
        "On a route, both axles of a car lie on rail 0.",
        naive: "Aligns the car with the tangent at its middle.";
    CAB_LIGHT = "bve.cab-light", Documents,
        "A cab has a light of its own, which is as bright by night as by day and turns with the train.",
        naive: "Lights it like the route.";
    TRACK_BRIGHTNESS = "bve.track-brightness", Documents,
        "`Track.Brightness` darkens a train and its cab as night does, and nothing else.",
        naive: "Ignores it.";
    FRAME_SUBJECT_ONLY = "bve.subject", Documents,
        "A fitted camera ignores glows, wide shadows and roads, and parts that have travelled far.",
        naive: "Frames them too, which leaves the object tiny.";
    MOST_VISIBLE_SIDE_IS_FRONT = "bve.visible-side", Documents,
        "An object's front is -z, unless much more of it is visible from another side.",
        naive: "Always looks from -z.";
}
