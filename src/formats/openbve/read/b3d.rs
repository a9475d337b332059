//! B3D and CSV objects: one language in two spellings. No fault stops a file.

use glam::{BVec3, DMat3, DVec3, Vec2};

use super::fields::{Fields, Uncommenter, split};
use crate::assets::has_extension;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::library::Library;
use crate::formats::openbve::mesh::{Face, Material, ObjectMesh, Transform, Vertex};
use crate::formats::openbve::number::rounded;
use crate::formats::openbve::rules::{COLOUR_SCOPE, LENIENT_NUMBERS};
use crate::formats::openbve::source::Source;
use crate::scene::{Result, limits};

/// The section that is being read.
struct Builder {
    mesh: ObjectMesh,
    /// For each vertex. A face takes copies.
    normals: Vec<DVec3>,
    /// Its colours are for faces to come, and the rest for all of them.
    material: Material,
    /// The spellings of the day and night textures. They are looked for only if there is a face.
    textures: [Vec<String>; 2],
}

impl Builder {
    fn new() -> Self {
        Self {
            mesh: ObjectMesh::default(),
            normals: Vec::new(),
            material: Material::PLAIN,
            textures: Default::default(),
        }
    }

    fn add(&mut self, mesh: ObjectMesh) {
        self.mesh.append(mesh);
        self.normals.resize(self.mesh.vertices.len(), DVec3::ZERO);
    }
}

struct Reader<'a> {
    library: &'a mut Library,
    source: &'a Source,
    finished: ObjectMesh,
    builder: Builder,
    work: usize,
    corners: usize,
}

pub fn read(library: &mut Library, source: &Source) -> Result<ObjectMesh> {
    let is_b3d = has_extension(source.file.asset.path(), &["b3d"]);
    let is_lenient = library.context.rules.is_on(&LENIENT_NUMBERS);
    let mut reader =
        Reader { library, source, finished: ObjectMesh::default(), builder: Builder::new(), work: 0, corners: 0 };
    let mut comments = Uncommenter::default();
    let mut parse_warnings = ParseWarnings::default();
    for (line, text) in source.lines() {
        let text = comments.clean(text);
        let (command, texts) = split(&text, is_b3d);
        let done = reader
            .command(&command, &mut Fields { texts: &texts, line, is_lenient, parse_warnings: &mut parse_warnings });
        done.map_err(|error| source.error(line, error.to_string()))?;
    }
    if comments.is_inside {
        parse_warnings.add("a comment that starts with /* never ends", source.lines().count());
    }
    reader.close_builder();
    parse_warnings.messages().for_each(|(cause, line)| source.warn(&reader.library.context, line, cause));
    Ok(reader.finished)
}

impl Reader<'_> {
    fn command(&mut self, command: &str, fields: &mut Fields<'_>) -> Result<()> {
        let name =
            ["add", "set", "create", "enable"].iter().find_map(|verb| command.strip_prefix(verb)).unwrap_or(command);
        let (name, is_for_all) = name.strip_suffix("all").map_or((name, false), |name| (name, true));
        if let Some(transform) = transform(name, fields) {
            self.spend(is_for_all)?;
            self.transform(transform, is_for_all);
            return Ok(());
        }
        let builder = &mut self.builder;
        let earlier_faces = builder.mesh.faces.len();
        match (name, is_for_all) {
            ("color" | "emissivecolor", _) => {
                return self.spend(is_for_all).map(|()| self.colour(name == "color", is_for_all, fields));
            }
            ("meshbuilder", false) => self.close_builder(),
            ("vertex", false) => {
                builder.mesh.vertices.push(Vertex::at(fields.vector(0, 0.0)));
                builder.normals.push(fields.vector(3, 0.0).normalize_or_zero());
            }
            ("face" | "face2", false) => self.face(name == "face2", fields),
            ("cube", false) => {
                let x = fields.number_or(0, 0.0, 1.0);
                builder.add(ObjectMesh::cube(
                    DVec3::new(x, fields.number_or(1, x, 1.0), fields.number_or(2, x, 1.0)),
                    builder.material,
                ));
            }
            ("cylinder", false) => self.cylinder(fields),
            ("coordinates" | "texturecoordinates", false) => {
                let coordinates = Vec2::from([1, 2].map(|index| fields.number(index, 0.0) as f32));
                match usize::try_from(rounded(fields.number(0, 0.0)))
                    .ok()
                    .and_then(|vertex| builder.mesh.vertices.get_mut(vertex))
                {
                    Some(vertex) => vertex.coordinates = coordinates,
                    None => fields.fault("texture coordinates name a vertex that does not exist yet"),
                }
            }
            ("load" | "loadtexture", false) if fields.text(0).is_empty() && !fields.text(1).is_empty() => {
                fields.fault("a night texture needs a day texture");
            }
            ("load" | "loadtexture", false) => {
                builder.textures = [0, 1]
                    .map(|index| fields.text(index))
                    .map(|name| if name.is_empty() { Vec::new() } else { self.source.spellings(name) });
            }
            (name, false) if set_material(name, &mut builder.material, fields) => {}
            ("" | "texture" | "generatenormals" | "lightmap" | "loadlightmap" | "disableshadowcasting", false) => {}
            ("text" | "textcolor" | "backgroundcolor" | "textpadding" | "font", false) => {
                fields.fault("text is painted with a system font, and was left out")
            }
            _ => fields.fault("a command is unknown, and was passed over"),
        }
        let new_faces = self.builder.mesh.faces.iter().skip(earlier_faces);
        self.corners = limits::CORNERS.check(self.corners + new_faces.map(|face| face.corners.len()).sum::<usize>())?;
        limits::VERTICES.check(self.finished.vertices.len() + self.builder.mesh.vertices.len()).map(drop)
    }

    /// Counts a pass over the builder, or over all.
    fn spend(&mut self, is_for_all: bool) -> Result<()> {
        let size =
            |mesh: &ObjectMesh| mesh.vertices.len() + mesh.faces.iter().map(|face| face.corners.len()).sum::<usize>();
        self.work = limits::MESH_WORK
            .check(self.work + size(&self.builder.mesh) + if is_for_all { size(&self.finished) } else { 0 })?;
        Ok(())
    }

    fn close_builder(&mut self) {
        let Builder { mut mesh, material, textures, .. } = std::mem::replace(&mut self.builder, Builder::new());
        if !mesh.faces.is_empty() {
            let [day, night] = textures.map(|spellings| self.library.picture(&self.source.file.folder, &spellings));
            for face in &mut mesh.faces {
                face.material =
                    Material { colour: face.material.colour, emissive: face.material.emissive, day, night, ..material };
            }
            self.finished.append(mesh);
        }
    }

    fn face(&mut self, is_two_sided: bool, fields: &mut Fields<'_>) {
        let corner = |index: usize| {
            let vertex = usize::from(u16::try_from(rounded(fields.parse(index)?)).ok()?);
            Some((vertex, *self.builder.normals.get(vertex)?))
        };
        match (0..fields.texts.len()).map(corner).collect::<Option<Vec<_>>>() {
            Some(corners) if corners.len() >= 3 => {
                self.builder.mesh.faces.push(Face { is_two_sided, ..Face::new(corners, self.builder.material) })
            }
            Some(_) => fields.fault("a face has fewer than three corners, and was left out"),
            None => fields.fault("a face names a vertex that does not exist yet, and was left out"),
        }
    }

    fn cylinder(&mut self, fields: &mut Fields<'_>) {
        let sides = Some(rounded(fields.number(0, 8.0))).filter(|&sides| sides >= 2).unwrap_or(8);
        let radii = [1, 2].map(|index| fields.number_or(index, 0.0, 1.0));
        let height = fields.number(3, 1.0);
        match limits::CYLINDER_SIDES.check(sides as usize) {
            Ok(sides) => self.builder.add(ObjectMesh::cylinder(sides, radii, height, self.builder.material)),
            Err(error) => self.source.warn(&self.library.context, fields.line, format!("{error}, so it was left out")),
        }
    }

    fn transform(&mut self, transform: Transform, is_for_all: bool) {
        if is_for_all {
            self.finished.transform(transform);
        }
        // In the open builder, the program negates a normal's x where it should negate z.
        self.builder.mesh.transform(match transform {
            Transform::Mirror { positions, normals } => {
                Transform::Mirror { positions, normals: BVec3::new(normals.x != normals.z, normals.y, false) }
            }
            other => other,
        });
    }

    fn colour(&mut self, is_diffuse: bool, is_for_all: bool, fields: &mut Fields<'_>) {
        let [r, g, b] = fields.rgb();
        let alpha = fields.channel(3, 255.0);
        let set = |material: &mut Material| {
            if is_diffuse { material.colour = [r, g, b, alpha] } else { material.emissive = Some([r, g, b]) }
        };
        let builder = &mut self.builder;
        let is_scoped = !is_for_all && self.library.context.rules.is_on(&COLOUR_SCOPE);
        if is_for_all {
            self.finished.faces.iter_mut().for_each(|face| set(&mut face.material));
        }
        if !is_scoped {
            set(&mut builder.material);
        }
        for face in &mut builder.mesh.faces {
            set(&mut face.material);
            if is_scoped && is_diffuse {
                face.material.emissive = builder.material.emissive;
            }
        }
    }
}

fn transform(name: &str, fields: &mut Fields<'_>) -> Option<Transform> {
    Some(match name {
        "translate" => Transform::Translate(fields.vector(0, 0.0)),
        "scale" => Transform::Scale(fields.vector(0, 1.0).map(|factor| if factor == 0.0 { 1.0 } else { factor })),
        "rotate" => Transform::Rotate(DMat3::from_axis_angle(
            fields.vector(0, 0.0).normalize_or(DVec3::X),
            fields.number(3, 0.0).to_radians(),
        )),
        "shear" => {
            let [measured, towards] = [0, 3].map(|first| fields.vector(first, 0.0).normalize_or_zero());
            Transform::Shear { measured, towards, ratio: fields.number(6, 0.0) }
        }
        "mirror" => {
            let [positions, normals] = [0, if fields.texts.len() < 4 { 0 } else { 3 }]
                .map(|first| fields.vector(first, 0.0).cmpne(DVec3::ZERO));
            Transform::Mirror { positions, normals }
        }
        _ => return None,
    })
}

/// Returns whether the command is one of those that set something for the whole builder.
fn set_material(name: &str, material: &mut Material, fields: &mut Fields<'_>) -> bool {
    let word = fields.text(0).to_ascii_lowercase();
    match name {
        "transparent" | "decaltransparentcolor" => material.key = Some(fields.rgb()),
        "blendmode" | "blendingmode" => {
            let half = fields.number(1, 0.0);
            let exponent = if fields.text(2).eq_ignore_ascii_case("divideexponent2") { 2 } else { 4 };
            if !matches!(&*word, "" | "normal" | "additive" | "glow") {
                fields.fault("a blend mode is unknown, and Normal was used");
            }
            material.is_additive = matches!(&*word, "additive" | "glow");
            material.glow = (half > 0.0).then(|| (rounded(half.clamp(1.0, 4095.0)) as u16, exponent));
        }
        "wrapmode" => {
            let modes = ["clampclamp", "clamprepeat", "repeatclamp", "repeatrepeat"];
            material.repeats = modes.iter().position(|mode| *mode == word).map(|mode| [mode & 2 != 0, mode & 1 != 0]);
        }
        "crossfading" => material.cross_fades = word == "true",
        _ => return false,
    }
    true
}
