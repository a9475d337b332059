//! Runs the binary in a scratch folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use polykiln::Error;
use polykiln::internals::shot::{Renderer, Still, Timings};
use proptest::test_runner::{Config as ProptestConfig, RngSeed};

/// The path of the sample Total Annihilation unit.
pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/golden/samples/ta/objects3d/stoker.3do");

/// Options for a 40-pixel picture at one pixel per unit, with the model's (0, 0) at the bottom left.
pub const FACE_ON: &str = "--eye 20,20,-50 --target 20,20,0 --ortho=20 --size 40 --unlit --aa 1 --filter nearest";

/// An OpenBVE object that needs no other file.
pub const CUBE: &str = "[MeshBuilder]\nCube 1\n";

/// What a checkout without Git LFS has in place of a file.
pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 4096\n";

/// Returns the configuration of a property test that tries the same inputs in every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Returns the folder of real models and expected values, which cannot be published with the project.
pub fn reference_data() -> PathBuf {
    let folder =
        std::env::var_os("POLYKILN_REFERENCE_DATA").map_or_else(|| repository().join("../shared"), PathBuf::from);
    assert!(folder.join("corpus").is_dir(), "no reference data in {}", folder.display());
    folder
}

/// Reads a tab-separated file of expected values. Each row maps column names to values.
pub fn reference_table(name: &str) -> Vec<std::collections::BTreeMap<String, String>> {
    let text = std::fs::read_to_string(reference_data().join("expected").join(name)).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned).collect::<Vec<_>>());
    let header = lines.next().unwrap();
    lines.map(|row| header.iter().cloned().zip(row).collect()).collect()
}

/// Renders a model in this process, keeping the draw list for inspection.
pub trait RenderStill {
    fn still(&self) -> Result<Option<Still>, Error>;

    /// Also records face ids, depth and dropped faces.
    fn still_to_explain(&self) -> Result<Option<Still>, Error>;
}

impl RenderStill for Renderer {
    fn still(&self) -> Result<Option<Still>, Error> {
        Still::render(self, &mut Timings::default())
    }

    fn still_to_explain(&self) -> Result<Option<Still>, Error> {
        Still::render_to_explain(self)
    }
}

/// A temporary folder in which to run the binary.
pub struct Scratch(tempfile::TempDir);

/// The result of a finished process.
pub struct Run {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.text(), self.stderr);
        self
    }

    /// Asserts that standard output or standard error contains this text.
    #[track_caller]
    pub fn says(self, expected: &str) -> Self {
        assert!(
            [&self.stderr, &self.text()]
                .iter()
                .any(|text| text.contains(expected) || cfg!(windows) && text.replace('\\', "/").contains(expected)),
            "`{expected}` is not in:\n{}{}",
            self.text(),
            self.stderr
        );
        self
    }

    /// Returns standard output as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a folder that contains these files.
    pub fn with<P: AsRef<Path>>(files: impl IntoIterator<Item = (P, Vec<u8>)>) -> Self {
        let scratch = Self::new();
        for (name, bytes) in files {
            scratch.write(name, bytes);
        }
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        write_file(&self.path(name), bytes);
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    #[track_caller]
    pub fn picture(&self, name: &str) -> image::RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }

    pub fn save(&self, name: &str, picture: &image::RgbaImage) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        picture.save(self.path(name)).unwrap();
    }

    pub fn remove(&self, name: &str) {
        std::fs::remove_file(self.path(name)).unwrap();
    }

    /// Copies the contents of a folder into this one.
    pub fn copy_in(&self, folder: &Path) {
        for name in &files_below(folder) {
            self.write(name, std::fs::read(folder.join(name)).unwrap());
        }
    }

    /// Returns every file below a folder, sorted, with forward slashes.
    pub fn files(&self, folder: &str) -> Vec<String> {
        files_below(&self.path(folder))
    }

    /// Builds a polykiln command. The arguments are split at spaces, and `SAMPLE` stands for the sample unit.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_polykiln"));
        command.args(arguments.split_whitespace().map(|word| if word == "SAMPLE" { SAMPLE } else { word }));
        command.current_dir(self.0.path());
        for variable in
            ["POLYKILN_ASSETS", "POLYKILN_SIMD", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"]
        {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        finish(&mut self.command(arguments))
    }

    /// Returns the picture that `thumb` makes with these arguments.
    #[track_caller]
    pub fn thumb(&self, arguments: &str) -> image::RgbaImage {
        image::load_from_memory(&self.run(&format!("thumb -o - {arguments}")).exits(0).stdout).unwrap().into_rgba8()
    }

    /// Returns the colour in the middle of a small thumbnail, which must have no warning.
    #[track_caller]
    pub fn middle(&self, arguments: &str) -> [u8; 3] {
        let [red, green, blue, _] = self.thumb(&format!("{arguments} --size 16 --strict")).get_pixel(8, 8).0;
        [red, green, blue]
    }
}

/// Writes a file, and makes its folder.
pub fn write_file(path: &Path, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

/// Runs a command to its end. Panics if a signal kills it.
pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    Run {
        code: output.status.code().unwrap_or_else(|| panic!("{}: {}", output.status, output.stderr.escape_ascii())),
        stdout: output.stdout,
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Returns the relative path of every file below a folder, sorted, with forward slashes.
pub fn files_below(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let mut names: Vec<_> =
        entries.map(|entry| entry.path().strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/")).collect();
    names.sort();
    names
}

/// Returns the bounds of the pixels that are not transparent, as `[min_x, max_x, min_y, max_y]`.
pub fn painted_box(picture: &image::RgbaImage) -> [u32; 4] {
    let painted = || picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0);
    let xs = || painted().map(|(x, _, _)| x);
    let ys = || painted().map(|(_, y, _)| y);
    [xs().min(), xs().max(), ys().min(), ys().max()].map(Option::unwrap)
}

/// A unit cube that stands on the origin, with a red nose towards its front.
pub const DIE: &str =
    "[MeshBuilder]\nCube 0.5\nTranslate 0, 0.5, 0\n[MeshBuilder]\nCube 0.1\nTranslate 0, 0.5, -1\nColor 255, 0, 0\n";

/// Returns a folder with the die, and the samples of all formats but World of Warcraft.
pub fn with_samples() -> Scratch {
    let scratch = Scratch::with([("die.b3d", DIE.into())]);
    for folder in ["ta", "x", "wc3", "bve"] {
        scratch.copy_in(&repository().join("golden/samples").join(folder));
    }
    scratch
}
