//! Reads B3D and CSV objects, which are one language in two notations. A bad line is a warning, never an error.
//!
//! A section is the part of a file from one `CreateMeshBuilder` to the next.

use glam::{BVec3, DMat3, DVec3};

use super::fields::{CommentStripper, Fields, split_command};
use super::mesh_builder::MeshBuilder;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::mesh::{Material, ObjectMesh, Transform};
use crate::formats::openbve::number::round_to_integer;
use crate::formats::openbve::primitives::Cylinder;
use crate::formats::openbve::rules::{COLOUR_EARLIER_FACES_ONLY, LENIENT_NUMBERS};
use crate::formats::openbve::source::SourceFile;
use crate::scene::{Result, limits};

const UNKNOWN_COMMAND_WARNING: &str = "a command is unknown, and was ignored";

/// Runs the commands of a B3D or CSV file, and returns the mesh that they build.
pub fn read(loader: &mut ObjectLoader, source: &SourceFile) -> Result<ObjectMesh> {
    let is_b3d = source.file.has_extension("b3d");
    let is_lenient = loader.context.rules.is_on(&LENIENT_NUMBERS);
    let mut reader = B3dReader {
        loader,
        source,
        finished: ObjectMesh::default(),
        builder: MeshBuilder::new(),
        work: 0,
        face_vertex_count: 0,
    };
    let mut comments = CommentStripper::default();
    let mut warnings = ParseWarnings::default();
    for (line, text) in source.lines() {
        let text = comments.strip(text);
        let (command, texts) = split_command(&text, is_b3d);
        let mut fields = Fields { texts: &texts, line, is_lenient, warnings: &mut warnings };
        reader.command(&command, &mut fields).map_err(|error| source.locate(line, error))?;
    }
    if comments.in_block_comment {
        warnings.add("a comment that starts with /* never ends", source.lines().count());
    }
    reader.finish_builder();
    source.report(&reader.loader.context, &warnings);
    Ok(reader.finished)
}

/// The faces that a command applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// The current section.
    Builder,
    /// Everything so far, for a command whose name ends in `All`.
    All,
}

/// The colour that a command sets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ColourKind {
    Diffuse,
    Emissive,
}

/// The state of reading one B3D or CSV file.
struct B3dReader<'a> {
    loader: &'a mut ObjectLoader,
    source: &'a SourceFile,
    /// The mesh of all earlier sections.
    finished: ObjectMesh,
    builder: MeshBuilder,
    /// The number of vertices that commands have visited, for [`limits::MESH_WORK`].
    work: usize,
    face_vertex_count: usize,
}

impl B3dReader<'_> {
    fn command(&mut self, command: &str, fields: &mut Fields<'_>) -> Result<()> {
        // Most CSV commands are the B3D ones with a verb in front.
        const VERBS: [&str; 4] = ["add", "set", "create", "enable"];
        let name = VERBS.iter().find_map(|verb| command.strip_prefix(verb)).unwrap_or(command);
        let (name, scope) = name.strip_suffix("all").map_or((name, Scope::Builder), |name| (name, Scope::All));
        if let Some(transform) = parse_transform(name, fields) {
            return self.transform(transform, scope);
        }
        match (name, scope) {
            ("color", _) => self.set_colour(ColourKind::Diffuse, scope, fields),
            ("emissivecolor", _) => self.set_colour(ColourKind::Emissive, scope, fields),
            (_, Scope::Builder) => self.builder_command(name, fields),
            (_, Scope::All) => {
                fields.warn(UNKNOWN_COMMAND_WARNING);
                Ok(())
            }
        }
    }

    /// Runs a command that affects only the current section.
    fn builder_command(&mut self, name: &str, fields: &mut Fields<'_>) -> Result<()> {
        let builder = &mut self.builder;
        let earlier_faces = builder.mesh.faces.len();
        match name {
            "meshbuilder" => self.finish_builder(),
            "vertex" => builder.add_vertex(fields),
            "face" => builder.add_face(false, fields),
            "face2" => builder.add_face(true, fields),
            "cube" => builder.add_cube(fields),
            "cylinder" => self.add_cylinder(fields),
            "coordinates" | "texturecoordinates" => builder.set_texture_coordinates(fields),
            "load" | "loadtexture" => builder.load_texture(self.source, fields),
            "transparent" | "decaltransparentcolor" => builder.material.colour_key = Some(fields.rgb()),
            "blendmode" | "blendingmode" => builder.set_blend_mode(fields),
            "wrapmode" => builder.set_wrap_mode(fields),
            "crossfading" => builder.material.cross_fades = fields.text(0).eq_ignore_ascii_case("true"),
            "" | "texture" | "generatenormals" | "lightmap" | "loadlightmap" | "disableshadowcasting" => {}
            "text" | "textcolor" | "backgroundcolor" | "textpadding" | "font" => {
                fields.warn("text is painted with a system font, and was left out");
            }
            _ => fields.warn(UNKNOWN_COMMAND_WARNING),
        }
        let new_faces = self.builder.mesh.faces.iter().skip(earlier_faces);
        let new_face_vertices = new_faces.map(|face| face.vertices.len()).sum::<usize>();
        self.face_vertex_count = limits::CORNERS.check(self.face_vertex_count + new_face_vertices)?;
        self.loader.context.assets.check_room_for_vertices(new_face_vertices)?;
        limits::VERTICES.check(self.finished.vertices.len() + self.builder.mesh.vertices.len())?;
        Ok(())
    }

    /// Counts one visit to each vertex in the scope against [`limits::MESH_WORK`].
    fn charge_vertex_visits(&mut self, scope: Scope) -> Result<()> {
        let size = |mesh: &ObjectMesh| mesh.vertices.len() + mesh.face_vertex_count();
        self.work += size(&self.builder.mesh);
        if scope == Scope::All {
            self.work += size(&self.finished);
        }
        limits::MESH_WORK.check(self.work)?;
        Ok(())
    }

    /// Gives the current section's material to its faces, and starts a new section.
    fn finish_builder(&mut self) {
        let mut builder = std::mem::replace(&mut self.builder, MeshBuilder::new());
        if builder.mesh.faces.is_empty() {
            return;
        }
        let folder = &self.source.file.folder;
        let day_texture = self.loader.find_texture(folder, &builder.day_texture_names);
        let night_texture = self.loader.find_texture(folder, &builder.night_texture_names);
        for face in &mut builder.mesh.faces {
            let Material { colour, emissive, .. } = face.material;
            face.material = Material { colour, emissive, day_texture, night_texture, ..builder.material };
        }
        self.finished.append(builder.mesh);
    }

    fn add_cylinder(&mut self, fields: &mut Fields<'_>) {
        const DEFAULT_SIDES: usize = 8;
        let sides = round_to_integer(fields.number(0, DEFAULT_SIDES as f64));
        let cylinder = Cylinder {
            sides: if sides >= 2 { sides as usize } else { DEFAULT_SIDES },
            top_radius: fields.number_or(1, 0.0, 1.0),
            bottom_radius: fields.number_or(2, 0.0, 1.0),
            height: fields.number(3, 1.0),
        };
        match limits::CYLINDER_SIDES.check(cylinder.sides) {
            Ok(_) => self.builder.add_primitive(cylinder.mesh(self.builder.material)),
            Err(error) => self.source.warn(&self.loader.context, fields.line, format!("{error}, so it was left out")),
        }
    }

    fn transform(&mut self, mut transform: Transform, scope: Scope) -> Result<()> {
        self.charge_vertex_visits(scope)?;
        if scope == Scope::All {
            self.finished.transform(transform);
        }
        // In the current section, OpenBVE negates a normal's x where it should negate z.
        if let Transform::Mirror { normals, .. } = &mut transform {
            *normals = BVec3::new(normals.x != normals.z, normals.y, false);
        }
        self.builder.mesh.transform(transform);
        Ok(())
    }

    fn set_colour(&mut self, kind: ColourKind, scope: Scope, fields: &mut Fields<'_>) -> Result<()> {
        self.charge_vertex_visits(scope)?;
        let [r, g, b] = fields.rgb();
        let alpha = fields.colour_channel(3, 255);
        let apply = |material: &mut Material| match kind {
            ColourKind::Diffuse => material.colour = [r, g, b, alpha],
            ColourKind::Emissive => material.emissive = Some([r, g, b]),
        };
        if scope == Scope::All {
            for face in &mut self.finished.faces {
                apply(&mut face.material);
            }
        }
        let builder = &mut self.builder;
        let only_existing_faces =
            scope == Scope::Builder && self.loader.context.rules.is_on(&COLOUR_EARLIER_FACES_ONLY);
        if !only_existing_faces {
            apply(&mut builder.material);
        }
        for face in &mut builder.mesh.faces {
            apply(&mut face.material);
            if only_existing_faces && kind == ColourKind::Diffuse {
                face.material.emissive = builder.material.emissive;
            }
        }
        Ok(())
    }
}

/// Parses the fields of a transform command, or returns `None` for any other command.
fn parse_transform(name: &str, fields: &mut Fields<'_>) -> Option<Transform> {
    Some(match name {
        "translate" => Transform::Translate(fields.vector(0, 0.0)),
        "scale" => Transform::Scale(fields.vector(0, 1.0).map(|factor| if factor == 0.0 { 1.0 } else { factor })),
        "rotate" => {
            let axis = fields.vector(0, 0.0).normalize_or(DVec3::X);
            Transform::Rotate(DMat3::from_axis_angle(axis, fields.number(3, 0.0).to_radians()))
        }
        "shear" => Transform::Shear {
            plane_normal: fields.vector(0, 0.0).normalize_or_zero(),
            displacement: fields.vector(3, 0.0).normalize_or_zero(),
            ratio: fields.number(6, 0.0),
        },
        "mirror" => {
            let first_normal_field = if fields.texts.len() > 3 { 3 } else { 0 };
            Transform::Mirror {
                positions: fields.vector(0, 0.0).cmpne(DVec3::ZERO),
                normals: fields.vector(first_normal_field, 0.0).cmpne(DVec3::ZERO),
            }
        }
        _ => return None,
    })
}
