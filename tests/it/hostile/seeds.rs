//! Valid inputs for each fuzz target: the samples, the models of the rules, and other encodings of them.

use polykiln::internals::output::games::{gaf, pcx};
use polykiln::internals::scene::{Frame, Size};

use super::targets::{NEXT_FILE, Target};
use crate::builders::casc::{self, Game, State, Storage};
use crate::builders::casc_tables::RootForm;
use crate::builders::hpi::{self, Packing};
use crate::builders::wdbc::{Client, Display, Section};
use crate::builders::{Files, m2_effects, mpq, s3o, wc3, x};
use crate::support::{files_below, repository};

fn golden(name: &str) -> Vec<u8> {
    std::fs::read(repository().join("golden").join(name)).unwrap()
}

/// Returns the four files of a small installation, whose build key is all zeros.
fn installation(root: RootForm) -> Vec<u8> {
    let aliases = br#"[{"src": "letter.png", "dest": "b.png"}]"#;
    let files = [("a.mdl", wc3::card()), ("_hd.w3mod:b.png", wc3::flat([9; 3])), ("filealiases.json", aliases.into())];
    let mut game = Game::new(root, files.map(|(name, bytes)| (format!("war3.w3mod:{name}"), bytes)).into());
    game.files[0].state = State::InJournal;
    let mut storage = Storage::plain();
    storage.add_game(&game);
    let mut files = Vec::from_iter(storage.files().into_iter().map(|(_, bytes)| bytes));
    files[0] = String::from_utf8_lossy(&files[0]).replace(&casc::hex(&casc::md5(&files[1])), &"0".repeat(32)).into();
    files.join(NEXT_FILE)
}

fn joined(files: Files) -> Vec<u8> {
    Vec::from_iter(files.into_iter().map(|(_, bytes)| bytes)).join(NEXT_FILE)
}

/// Returns a seed for each golden file with this ending, joined to the files that have its stem and the other endings.
fn goldens(ending: &str, others: &[&str]) -> Vec<Vec<u8>> {
    let names = files_below(&repository().join("golden"));
    let with_others = |stem: &str| {
        let candidates = [ending].into_iter().chain(others.iter().copied()).map(|ending| format!("{stem}{ending}"));
        Vec::from_iter(candidates.filter(|name| names.contains(name)).map(|name| golden(&name))).join(NEXT_FILE)
    };
    let is_a_group = |stem: &&str| stem.rsplit('_').next().is_some_and(|last| last.parse::<u8>().is_ok());
    names
        .iter()
        .filter_map(|name| name.strip_suffix(ending))
        .filter(|stem| !is_a_group(stem))
        .map(with_others)
        .collect()
}

fn texts(texts: &[&[&str]]) -> Vec<Vec<u8>> {
    texts.iter().map(|files| Vec::from_iter(files.iter().map(|text| text.as_bytes())).join(NEXT_FILE)).collect()
}

fn dds(flags: u32, code: &[u8; 4], masks: [u32; 5]) -> Vec<u8> {
    let words = [&[124, 0x1007, 8, 8, 0, 0, 1][..], &[0; 11], &[32, flags, u32::from_le_bytes(*code)], &masks, &[0; 5]];
    b"DDS ".iter().copied().chain(words.concat().into_iter().flat_map(u32::to_le_bytes)).chain(0..=255).collect()
}

fn paletted_bmp() -> Vec<u8> {
    let words = [0, 0, 62, 40, 2, 2, 8 << 16 | 1, 0, 0, 0, 0, 0, 0, 0xff, 0xff00, 0x0100, 0x0001];
    b"BM".iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)).collect()
}

const ROUTE: &str = "Options.UnitOfLength 1, Options.BlockLength 25, Route.Gauge 1435\nWith Structure
.Rail(0) parts/rail.b3d, .Ground(0) parts/red.b3d, .WallL(0) parts/blue.b3d, .WallR(0) parts/blue.b3d
.DikeL(0) parts/red.b3d, .DikeR(0) parts/red.b3d, .FreeObj(0) damping.animated, .Pole(0;0) parts/sign.b3d
Cycle.Ground(1) 0;0\nWith Track\n$Sub(1) = 7, $If($Rnd(0;1)), 10, .FreeObj 0;0;1;2;3;4;5, $Else(), $Include(more.txt:5), $EndIf()
0, .RailStart 1;4;0;0, .Wall 0;0;0, .Dike 1;-1;0, .Pole 0;0;0;25;0, .Height 1, .Ground 1
25, .Curve 300;50, .Pitch 10, .Turn 0.1, .Rail 1;$Sub(1), .RailType 1;0\n75, .RailEnd 1, .WallEnd 0, .DikeEnd 1, .PoleEnd 0";
const OBJECT: &str = "CreateMeshBuilder\nCylinder,8,1,2,3\nCube,1,2,3\nAddVertex,0,0,0,0,1,0\nAddFace2,0,1,2\nShear,1,0,0,0,1,0,0.3
MirrorAll,1,0,0\nRotateAll,0,1,0,30\nScale,1,2,3\nTranslate,1,1,1\nSetBlendMode,Additive,100,DivideExponent2\nLoadTexture,letter.png
SetWrapMode,RepeatClamp\nSetEmissiveColor,1,2,3\nSetColorAll,9,9,9,128\nSetCrossfading,true\nSetTextureCoordinates,0,2,2";
const SAVED_OBJECT: &str = "\"; a \"\"box\"\"\";;;\nCreateMeshBuilder;;;\nCube;1,5;\"0,25\";2\n\"SetColor\";9;1,000;0";
const SAVED_ROUTE: &str = "With Structure;\n.FreeObj(0) parts/red.b3d;\nWith Track;\n12,5;\".FreeObj 0;0;1.5;2\"\n";
const FORMULAS: &str = "[Include]\nPosition = 1,2,3\ndamping.animated\n[Object]\nStates = parts/red.b3d, parts/blue.b3d
StateFunction = If[Mod[time, 2] > 1 & !(speed == 0) | value ^ 1, 0, Min[1, delta, 3]]\nRotateXDirection = 1,1,0
TranslateYFunction = -Power[Sin[time], 2] / Quotient[7, 2] * Random[1, 2] + cameraDistance + LeftDoors[0]
RotateZFunctionRPN = time 2 * cos\nRotateZDamping = 2, 0.5\nScaleXFunction = 1 + clockTime / 86400\nTextureOverride = Timetable";
const SHEET: &str = "[[job]]\nkind = 'sheet'\ninputs = \"a\\*.b3d\"\npasses = ['shadow']\ndirections = 2\ntolerance = { levels = 2, ignore = [[0, 0, 3, 1]] }
set = { \"ta.shadow\" = \"off\" }\n[[model]]\nmatch = ['night']\nheight = 1.8\nclips = { walk = 'a' }\nmodel-up = '+z'\northo = 2";

/// Returns the seeds of a target.
pub fn of(target: &Target) -> Vec<Vec<u8>> {
    let members = |names: &[&str]| {
        Vec::from_iter(
            names
                .iter()
                .map(|name| (name.split_once("/game/").map_or(*name, |(_, below)| below).to_owned(), golden(name))),
        )
    };
    let unit = members(&["ta/game/objects3d/create-script.3do", "ta/game/scripts/create-script.cob"]);
    let groups = match target.name {
        "three_do" => vec![goldens(".3do", &[])],
        "tdf" => {
            let unit =
                "[UNITINFO] { UnitName=a; Objectname=SWITCHED-ON; Side=ARA; /* a */ BMcode=0; [SUB] { a=b; } } // c";
            vec![
                goldens(".fbi", &[]),
                texts(&[&[unit, "[SIDE0] { nameprefix=ARA; palette=palette.pal; }", "team00.tga"]]),
            ]
        }
        "palette" => vec![
            vec![golden("samples/ta/palettes/palette.pal")],
            texts(&[
                &["GIMP Palette\n1 2 3 a\n"],
                &["JASC-PAL\n0100\n1\n4 5 6\n"],
                &["RIFF    PAL data    \0\x03\x01\0abc\0"],
            ]),
        ],
        "rw" => vec![
            goldens(".rw", &[]),
            texts(&[&[
                "[Cycle]\n4=0,0\n[Object]\nRail=rail.b3d\nRoofL=left.b3d\n[Railway]\n0@Sta(a,1)@Form(0,9X,1)\n9@Stop(0);c",
            ]]),
        ],
        "scenery" => {
            let others = ["Object/skies.xml", "light.xml", "Compatibility/Signals/Japanese.xml"]
                .map(|name| golden(&format!("bve/scenery/{name}")));
            let routes = [
                "sky-by-clock",
                "object-sky",
                "fog-behaviour",
                "light-by-clock",
                "cracks",
                "platform-middles",
                "built-in-signs",
                "built-in-signals",
                "bve4-signals",
            ];
            vec![
                routes
                    .map(|name| [&[golden(&format!("bve/scenery/{name}.csv"))], &others[..]].concat().join(NEXT_FILE))
                    .into(),
            ]
        }
        "train" => {
            let file = |name: &str| golden(&format!("bve/scenery/{name}"));
            let panel = b"<openBVE><PanelAnimated><Include><FileName>../Object/desk.b3d</FileName></Include></PanelAnimated></openBVE>";
            let seed =
                |(extensions, xml)| [file("bogies/train.dat"), file(extensions), xml, panel.into()].join(NEXT_FILE);
            let pairs = [
                ("bogies/extensions.cfg", Vec::new()),
                ("coupler-gaps/extensions.cfg", Vec::new()),
                ("bogies/extensions.cfg", file("car-variables/train.xml")),
            ];
            vec![pairs.map(seed).into()]
        }
        "s3o" => vec![goldens(".s3o", &[])],
        "lua" => {
            let unit =
                "--[==[ a ]==] local objectName = [[lua-units]]\nreturn { ['gate'] = { x = -1.5, script = \"a\" .. b,
                objectName = objectName, featureDefs = { dead = { object = 'b\\\\c.s3o' } } } } -- c";
            vec![goldens(".lua", &[]), texts(&[&[unit]])]
        }
        "sdz" => vec![vec![s3o::sdz(&unit)]],
        "sdp" => {
            let (name, model) = &unit[0];
            let mut list = s3o::package_list(&unit[..1].into());
            list[1 + name.len()..][..16].fill(0);
            vec![vec![[list, s3o::gzip(model)].join(NEXT_FILE)]]
        }
        "hpi" => {
            let first = [(Packing::Stored, 0), (Packing::Lz77, 0), (Packing::Zlib, 125)]
                .map(|(packing, key)| hpi::archive(&unit, packing, key));
            vec![first.into(), vec![hpi::second_version(&unit)]]
        }
        "mpq" => vec![vec![mpq::archive(&vec![("units/a.mdx".to_owned(), wc3::team_square_mdx())])]],
        "mpq_patch" => {
            let model = wc3::team_square_mdx();
            let listfile = mpq::Member::stored("(listfile)", b"a.mdx");
            let update = mpq::of_members(&[mpq::Member::patch("a.mdx", &model[..300], &model), listfile]);
            vec![vec![[update, mpq::of_members(&[mpq::Member::stored("a.mdx", &model[..300])])].join(NEXT_FILE)]]
        }
        "casc" => {
            use RootForm::*;
            vec![[Old, Split, Version1, Version2, Tvfs, Text].map(installation).into()]
        }
        "x" => {
            let texts = goldens(".x", &[]);
            let binary = |bits| Vec::from_iter(texts.iter().map(|text| x::binary(str::from_utf8(text).unwrap(), bits)));
            vec![
                binary(32),
                binary(64)[..2].into(),
                vec![x::compressed(&texts[0]), x::compressed(&binary(32)[0])],
                texts,
            ]
        }
        "mdx" => vec![vec![wc3::team_square_mdx()]],
        "texture" => vec![
            ["bve/models/letter.png", "x/models/ring.tga", "wow/models/Letter.blp", "samples/wow/pottery/halo.blp"]
                .map(golden)
                .into(),
            vec![paletted_bmp()],
            vec![dds(4, b"DXT1", [0; 5]), dds(4, b"DXT5", [0; 5]), dds(0x41, &[0; 4], [16, 0xf00, 0xf0, 0xf, 0xf000])],
        ],
        "picture" => {
            let frame = Frame::from_colour(Size::new(3, 2).unwrap(), vec![[200, 100, 0, 255]; 6]);
            vec![vec![pcx::encode(&frame, None).unwrap(), gaf::encode("a", &[frame], &[[9; 4]; 256])]]
        }
        "composition" => {
            vec![texts(&[&["w=walk@3f..0.5+idle\n*l*\norigin=a.3do,scale=2,offset=1:2:3,clip=walk\nyaw=0..360/8,5"]])]
        }
        "wmo" => vec![goldens(".wmo", &["_000.wmo", "_001.wmo"])],
        "m2" => vec![goldens(".m2", &["00.skin"]), [256, 264, 274].map(m2_effects::every_kind).map(joined).into()],
        "skel" => {
            let mut model = crate::m2::animated(274, 1);
            model.sequences[0].flags = 0;
            vec![vec![
                golden("wow/models/m2-skeleton-file.skel"),
                joined(model.skeleton_files("a", Some(1))[..2].into()),
            ]]
        }
        "creature_tables" => {
            let display =
                Display { id: 1, model: "m2-hair-style.mdx", skins: ["Letter"; 3], extra_id: 2, geoset_variants: 1 };
            let tables =
                |client: Client| [client.creature_tables(&[display]), vec![client.npc_table(2, [0; 5], "Ramp.blp")]];
            vec![Client::ALL.map(|client| joined(tables(client).concat())).into()]
        }
        "character_tables" => {
            let textures = ["m2-hair-styleSkin.blp", "Letter.blp", "Ramp.blp"];
            let sections =
                [0, 1, 2, 3, 4].map(|kind| Section { kind, variation: (kind == 3).into(), colour: 0, textures });
            vec![Client::ALL.map(|client| joined(client.character_tables(&sections))).into()]
        }
        "manifest" => {
            let manifest = r#"{"textures": [{"fileDataID": 8, "file": "..\\scene/Letter.blp"}, {"fileDataID": 9, "file": "Ramp.blp"}]}"#;
            vec![vec![[manifest.into(), joined(crate::m2_skins::exported("a"))].join(NEXT_FILE)]]
        }
        "listfile" => vec![texts(&[&["12;Letter.blp\r\n4000000;a/b c.m2\n"]])],
        "b3d" => vec![goldens(".b3d", &[]), texts(&[&[OBJECT]])],
        "obj" => vec![
            goldens(".obj", &[]),
            texts(&[&[
                "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nvn 0 0 1\ng a\nusemtl m\nf 1/1/1 2//1 -1/1",
                "newmtl m\nKd 1 0 0\nd 0.5\nmap_Kd letter.png",
            ]]),
        ],
        "animated" => vec![goldens(".animated", &[]), texts(&[&[FORMULAS]])],
        "route" => vec![goldens(".csv", &[]), texts(&[&[ROUTE, "5, .FreeObj 0; 0; $Sub(1); $Chr(52)"]])],
        "spreadsheet" => vec![texts(&[&[SAVED_OBJECT], &[&SAVED_OBJECT.replace(';', "\t")], &[SAVED_ROUTE]])],
        "mdl" => {
            let square = wc3::square([0.5, -0.25, 1.75], 8.5, 0);
            let model = wc3::model(&[wc3::layer("None", wc3::TEAM, "")], &[&square, &wc3::bone(0, "")]);
            vec![goldens(".mdl", &[]), texts(&[&[&model.replace('.', ",")]])]
        }
        "plan" => vec![goldens(".toml", &[]), texts(&[&[SHEET]])],
        extension => vec![goldens(&format!(".{extension}"), &[])],
    };
    groups.concat()
}
