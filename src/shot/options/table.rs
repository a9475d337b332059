//! The declaration of each shot option.

use super::{Axis, Preset, Projection, Shot, TextureFilter, View, finish};
use crate::formats;
use crate::raster::Samples;
use crate::scene::{Error, Result, limits};
use crate::shot::option_table::{Arity, Choice, OptionDecl, OptionInfo, ValueKind, declare_options, field};
use crate::shot::{Overlay, parse};
use crate::studio::{Border, Look, Shadow};

// A camera is placed either by its direction or exactly, so options of one kind replace those of the other.
static DIRECTION: [&OptionInfo; 3] = [&VIEW.info, &YAW.info, &PITCH.info];
static EXACT_CAMERA: [&OptionInfo; 3] = [&EYE.info, &TARGET.info, &UP.info];
static ANY_PLACEMENT: [&OptionInfo; 6] = [&VIEW.info, &YAW.info, &PITCH.info, &EYE.info, &TARGET.info, &UP.info];

declare_options! {
    Shot;

    SIZE = OptionDecl::<Shot>::text("size", "N|WxH", "Picture size in pixels [default: 256]", field!(size, parse::size))
        .value_kind(ValueKind::Text { separator: 'x' });
    BACKGROUND = OptionDecl::text("background", "transparent|RRGGBB|RRGGBB-RRGGBB",
        "Background colour, or a gradient from top to bottom [default: transparent]",
        field!(background, parse::background));
    VIEW = OptionDecl::<Shot>::text("view", "NAME",
        "Named camera: three-quarter, front, back, left, right, top, iso (isometric), 2:1 (the dimetric view of \
         many 2D games), game (Total Annihilation's own view), portrait (the portrait camera stored in the model), \
         cab (from the driver's seat of an OpenBVE train) or room:N (from inside group N of a WMO building) [default: three-quarter]",
        field!(view, parse_view))
        .completions(View::names)
        .replaces(&ANY_PLACEMENT);
    YAW = OptionDecl::<Shot>::text("yaw", "DEGREES",
        "Camera angle around the model: 0 is its front, and 90 its left [default: from the view]",
        field!(yaw, parse::number))
        .replaces(&EXACT_CAMERA);
    PITCH = OptionDecl::<Shot>::text("pitch", "DEGREES", "Camera angle above the horizon [default: from the view]",
        field!(pitch, parse_pitch))
        .replaces(&EXACT_CAMERA);
    ZOOM = OptionDecl::text("zoom", "FACTOR", "Magnification about the picture's centre [default: 1]",
        field!(zoom, parse::positive));
    EYE = OptionDecl::<Shot>::text("eye", "X,Y,Z", "Exact camera position, in the model file's coordinates",
        field!(eye, parse::point))
        .replaces(&DIRECTION);
    TARGET = OptionDecl::text("target", "X,Y,Z", "Point that the camera at --eye looks at [default: the model's centre]",
        field!(target, parse::point));
    UP = OptionDecl::text("up", "X,Y,Z", "Up vector of the camera at --eye [default: the model's up axis]",
        field!(up, parse::direction));
    NEAR = OptionDecl::text("near", "DISTANCE",
        "Distance from the camera to the near clipping plane. Nothing nearer is drawn",
        field!(near, parse::number));
    FAR = OptionDecl::text("far", "DISTANCE",
        "Distance from the camera to the far clipping plane. Nothing farther is drawn",
        field!(far, parse::positive));
    FOV = OptionDecl::text("fov", "DEGREES", "Vertical field of view [default: 30]", field!(projection, parse_fov));
    ORTHO = OptionDecl::text("ortho", "HALF_HEIGHT",
        "Use an orthographic projection. A value sets half the picture's height, in the model file's units",
        set_ortho)
        .arity(Arity::Optional)
        .conflicts_with(&FOV.info);
    MODEL_UP = OptionDecl::text("model-up", "AXIS", "The model's up axis, such as +z [default: depends on the format]",
        field!(model_up, parse_axis));
    MODEL_FRONT = OptionDecl::text("model-front", "AXIS",
        "The axis that the model faces, such as -y [default: depends on the format]",
        field!(model_front, parse_axis));
    CLIP = OptionDecl::text("clip", "[NAME=]CLIP[@FROM..TO][+CLIP...]",
        "Animation clip, by name or index, or none for the rest pose. @ takes a stretch of it, in seconds or with f in \
         the file's own frames, + plays clips in a row, and NAME= names the result [default: the idle clip]",
        set_clip);
    TIME = OptionDecl::text("time", "SECONDS",
        "Time in the clip [default: 0, or the first time at which an effect is visible]",
        field!(time, parse_time));
    AA = OptionDecl::<Shot>::text("aa", "1|4|16",
        "Anti-aliasing (MSAA) samples per pixel. 1 turns anti-aliasing off [default: 4]",
        field!(samples, Samples::parse))
        .completions(Samples::names);
    FILTER = OptionDecl::<Shot>::text("filter", "NAME",
        "Texture filter: nearest (sharp texels), bilinear (smooth) or trilinear (smooth, with mipmaps) [default: \
         depends on the format]",
        field!(filter, TextureFilter::parse))
        .completions(TextureFilter::names);
    UNLIT = OptionDecl::flag("unlit", "Turn lighting off", field!(unlit, parse::flag));
    LIGHT = OptionDecl::text("light", "X,Y,Z",
        "Direction towards the light, in the model file's coordinates [default: from above the camera]",
        field!(light, parse::direction));
    AMBIENT = OptionDecl::text("ambient", "RRGGBB", "Colour of the ambient light", field!(ambient, parse::colour));
    DIFFUSE = OptionDecl::text("diffuse", "RRGGBB", "Colour of the directional light", field!(diffuse, parse::colour));
    SPECULAR = OptionDecl::text("specular", "RRGGBB",
        "Colour of the light's highlights, which .x and S3O materials have [default: 000000]",
        field!(specular, parse::colour));
    PRESET = OptionDecl::<Shot>::text("preset", "NAME",
        "Options, file format and file names for one use: wc3-icon, wow-icon, ta-unitpic, spring-unitpic or web. Other \
         options override it",
        field!(finish.preset, finish::parse_preset))
        .completions(Preset::names);
    LOOK = OptionDecl::<Shot>::text("look", "game|studio",
        "Light the model as its game does, or as a studio does: with key, fill and rim light, its own shadow and \
         ambient occlusion [default: game]",
        field!(finish.look, Look::parse))
        .completions(Look::names);
    BACKDROP = OptionDecl::<Shot>::text("backdrop", "FILE", "A picture behind the model, scaled to cover the background",
        field!(finish.backdrop, finish::parse_backdrop))
        .value_kind(ValueKind::FileOr { keywords: &["none"] });
    GROUND = OptionDecl::<Shot>::text("ground", "RRGGBB|FILE",
        "A ground under the model, plain or tiled with a picture, that fades into the background [default: none]",
        field!(finish.ground, finish::parse_ground))
        .value_kind(ValueKind::FileOrColour);
    SHADOW = OptionDecl::<Shot>::text("shadow", "none|hard|soft",
        "The model's shadow on the ground, which needs no --ground [default: none, or soft for the studio look]",
        field!(finish.shadow, Shadow::parse))
        .completions(Shadow::names);
    SHADOW_OPACITY = OptionDecl::text("shadow-opacity", "0..1", "Opacity of that shadow [default: 0.5]",
        field!(finish.shadow_opacity, finish::parse_opacity));
    SUPERSAMPLE = OptionDecl::text("supersample", "1..4",
        "Draw this many times larger, and scale down [default: 1, or 2 for the studio look]",
        field!(finish.supersample, finish::parse_supersample));
    MARGIN = OptionDecl::text("margin", "FRACTION",
        "Room on each side of a fitted model, as a fraction of the picture. A negative one crops [default: 0.03]",
        field!(finish.margin, finish::parse_margin));
    BORDER = OptionDecl::<Shot>::text("border", "NAME|FILE",
        "A border over the picture: wc3-button, wc3-passive, wc3-autocast, wc3-disabled, wow-icon, or a picture with alpha",
        field!(finish.border, finish::parse_border))
        .value_kind(ValueKind::FileOr { keywords: &finish::BORDER_KEYWORDS })
        .completions(Border::names);
    ATTACH = OptionDecl::<Shot>::text("attach", "POINT=MODEL[,KEY=VALUE...]",
        "Put another model on one of the points that `polykiln info` lists. The keys are clip, scale, offset (X:Y:Z) and \
         rotate (X:Y:Z, in degrees). Repeatable",
        attach)
        .arity(Arity::Repeated)
        .value_kind(ValueKind::Attachment);
    HIDE = OptionDecl::<Shot>::text("hide", "PART",
        "Leave out the parts that a glob matches, with their children. Repeatable",
        |shot, glob| add_glob(&mut shot.composition.hide, glob))
        .arity(Arity::Repeated);
    FOCUS = OptionDecl::<Shot>::text("focus", "PART",
        "Fit the camera to the parts that a glob matches, with their children. Repeatable",
        |shot, glob| add_glob(&mut shot.composition.focus, glob))
        .arity(Arity::Repeated);
    TEAM = OptionDecl::text("team", "INDEX|NAME|RRGGBB",
        "Team (player) colour: one of the game's by number or name, or any colour in hex [default: 0]",
        field!(team, parse::team));
    ROOT = OptionDecl::path("root", "DIR",
        "Game or mod folder that the model belongs to [default: detected from the model's path]",
        |shot, path| shot.root = Some(path.to_owned()));
    ASSETS = OptionDecl::<Shot>::path("assets", "PATH",
        "Another folder or archive to search for textures and other files, after the --root folder. Repeatable",
        |shot, path| shot.assets.push(path.to_owned()))
        .arity(Arity::Repeated)
        .env("POLYKILN_ASSETS");
    SET = OptionDecl::text("set", "KEY=VALUE", "A setting of one format. A choice defaults to its first value. Repeatable", set_setting)
        .arity(Arity::Repeated)
        .value_kind(ValueKind::Setting)
        .completions(|| formats::settings().map(|setting| setting.key()).collect())
        .details(list_settings);
    DISABLE_RULE = OptionDecl::text("disable-rule", "ID",
        "Turn off one of the draw rules that `polykiln rules` lists. Repeatable",
        disable_rule)
        .arity(Arity::Repeated)
        .completions(|| formats::rules().map(|rule| rule.id).collect());
    OVERLAY = OptionDecl::text("overlay", "NAME,...",
        "Debug lines to draw over the picture: wireframe, bounds, axes, skeleton, attachments, collision, portals",
        add_overlays)
        .arity(Arity::Repeated)
        .completions(Overlay::names);
}

fn parse_view(text: &str) -> Result<View> {
    let lower_case = text.trim().to_lowercase();
    let Some(suffix) = lower_case.strip_prefix("room") else { return View::parse(text) };
    let group = suffix.strip_prefix(':').and_then(|index| index.parse().ok());
    group.map(View::Room).ok_or_else(|| Error::invalid_option("expected a group's number, as in room:3"))
}

fn parse_pitch(text: &str) -> Result<f32> {
    Ok(parse::number_in(text, -90.0..=90.0)? as f32)
}

fn parse_fov(text: &str) -> Result<Projection> {
    Ok(Projection::Perspective { fov: parse::number_in(text, 0.01..=179.0)? as f32 })
}

fn parse_time(text: &str) -> Result<f64> {
    parse::number_in(text, 0.0..=parse::MAX_MAGNITUDE)
}

fn parse_axis(text: &str) -> Result<Axis> {
    if text.starts_with(['+', '-']) { Axis::parse(text) } else { Axis::parse(&format!("+{text}")) }
}

fn set_ortho(shot: &mut Shot, text: &str) -> Result<()> {
    shot.projection = match text {
        "true" => Some(Projection::FITTED_ORTHOGRAPHIC),
        "false" => shot.projection.filter(|projection| !projection.is_orthographic()),
        _ => Some(Projection::Orthographic { half_height: Some(parse::positive(text)?) }),
    };
    Ok(())
}

fn set_clip(shot: &mut Shot, name: &str) -> Result<()> {
    shot.clip = Some(name.to_owned());
    Ok(())
}

fn attach(shot: &mut Shot, text: &str) -> Result<()> {
    limits::ATTACHMENTS.check(shot.composition.attachments.len() + 1)?;
    shot.composition.attachments.push(text.parse()?);
    Ok(())
}

fn add_glob(globs: &mut Vec<String>, glob: &str) -> Result<()> {
    if glob.trim().is_empty() {
        return Err(Error::invalid_option("expected the name of a part, or a glob"));
    }
    globs.push(glob.to_owned());
    Ok(())
}

fn set_setting(shot: &mut Shot, text: &str) -> Result<()> {
    let (key, value) = text.split_once('=').ok_or_else(|| Error::invalid_option("expected KEY=VALUE"))?;
    shot.settings.set(key.trim(), value)
}

fn list_settings() -> String {
    formats::settings()
        .map(|setting| format!("\n{}={}: {}", setting.key(), setting.value_syntax(), setting.help()))
        .collect()
}

fn disable_rule(shot: &mut Shot, id: &str) -> Result<()> {
    shot.disabled_rules.insert(formats::rule(id)?.id.to_owned());
    Ok(())
}

fn add_overlays(shot: &mut Shot, names: &str) -> Result<()> {
    for name in names.split(',') {
        shot.overlays.insert(Overlay::parse(name)?);
    }
    Ok(())
}
