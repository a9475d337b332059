//! `polykiln view`: its server, and its page in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::builders::casc::Game;
use crate::builders::casc_tables::RootForm;
use crate::builders::wc3::{card, flat};
use crate::builders::{hpi, mpq, under, wow_sample};
use crate::support::{Scratch, finish, repository, with_samples};

const CUBE: &str = "[MeshBuilder]\nCube 1\nColor 255,0,0";
const TWO_STATIONS: &str = "Structure.FreeObj(0) ../yard/crate000.b3d\nWith Track\n\
    0, .Sta Near\n25, .Stop 0\n75, .Sta Far\n100, .Stop 0\n150, .FreeObj 0;0;2;0\n300, .FreeObj 0;0;-2;0";

struct Server {
    process: Child,
    url: String,
    port: u16,
}

struct Answer {
    status: u16,
    body: Vec<u8>,
}

struct Frame {
    description: Value,
    rgba: Vec<u8>,
}

impl Server {
    fn start(scratch: &Scratch, arguments: &str) -> Self {
        let mut command = scratch.command(&format!("view --no-open {arguments}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = url.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/').parse().unwrap();
        Self { process, url, port }
    }

    fn ask(&self, request: &str, headers: &str) -> Answer {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        let head_length = response.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
        let status = str::from_utf8(&response[9..12]).unwrap().parse().unwrap();
        Answer { status, body: response.split_off(head_length) }
    }

    fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}\r\n", self.port)
    }

    fn get(&self, path: &str) -> Answer {
        self.ask(&format!("GET {path}"), &self.host())
    }

    fn frame(&self, query: &str) -> Frame {
        let body = self.get(&format!("/frame?{query}")).body;
        let (length, rest) = body.split_first_chunk().unwrap();
        let (json, rgba) = rest.split_at(u32::from_le_bytes(*length) as usize);
        Frame { description: serde_json::from_slice(json).unwrap(), rgba: rgba.to_vec() }
    }

    fn error(&self, query: &str) -> String {
        self.frame(query).description["error"].as_str().unwrap().to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn a_frame_has_the_pixels_of_the_thumbnail() {
    let scratch = with_samples();
    let server = Server::start(&scratch, ".");
    for model in ["koi.x", "brazier.mdl", "halt.animated", "objects3d/stoker.3do"] {
        // The second frame is drawn from the model that the first one loaded.
        for yaw in [20, -70] {
            let frame = server.frame(&format!("model={model}&size=48x32&yaw={yaw}&time=0.2"));
            let thumbnail = scratch.thumb(&format!("{model} --size 48x32 --yaw {yaw} --time 0.2"));
            assert!(frame.rgba == *thumbnail, "{model}: {}", frame.description);
        }
    }
}

#[test]
fn only_the_viewers_own_page_is_answered() {
    let scratch = Scratch::with([("cube.b3d", CUBE.into())]);
    let server = Server::start(&scratch, "cube.b3d");
    let host = server.host();
    let port = server.port;
    assert_eq!(server.ask("GET /catalogue", &format!("{host}Origin: http://localhost:{port}\r\n")).status, 200);
    for headers in [
        String::new(),
        format!("Host: other.invalid:{port}\r\n"),
        "Host: localhost:1\r\n".to_owned(),
        format!("{host}Origin: http://other.invalid\r\n"),
        format!("{host}Origin: null\r\n"),
        format!("{host}Sec-Fetch-Site: cross-site\r\n"),
    ] {
        assert_eq!(server.ask("GET /catalogue", &headers).status, 403, "{headers}");
    }
    assert_eq!(server.ask("POST /catalogue", &host).status, 405);
    assert_eq!(server.get(&format!("/?{}", "a".repeat(70_000))).status, 414);
}

#[test]
fn a_request_reads_only_the_inputs_and_writes_nothing() {
    let scratch = Scratch::with([("in/cube.b3d", CUBE.into()), ("other.b3d", CUBE.into())]);
    for name in ["in/wall.png", "other.png"] {
        scratch.save(name, &image::RgbaImage::from_pixel(2, 2, image::Rgba([0, 0, 255, 255])));
    }
    let files = scratch.files("");
    let server = Server::start(&scratch, "in");
    assert_eq!(server.frame("model=cube.b3d&size=16&backdrop=in/wall.png").rgba[..4], [0, 0, 255, 255]);
    for (query, message) in [
        ("model=../other.b3d", "not among the inputs"),
        ("model=cube.b3d&backdrop=other.png", "outside the inputs"),
        ("model=cube.b3d&backdrop=in/../other.png", "outside the inputs"),
        ("model=cube.b3d&attach=hand%3Dother.b3d", "outside the inputs"),
        ("model=cube.b3d&set=bve.train%3Dother.b3d", "outside the inputs"),
        ("model=cube.b3d&assets=.", "only on the command line"),
        ("model=cube.b3d&output=made.png", "there is no option `output`"),
        ("model=cube.b3d&size=4097x2", "over the limit of 4096"),
    ] {
        let error = server.error(query);
        assert!(error.contains(message), "{query}: {error}");
    }
    assert_eq!(server.get("/../other.b3d").status, 404);
    assert_eq!(scratch.files(""), files);
}

#[test]
fn frames_that_wait_behind_a_slow_one_are_dropped_but_for_the_last() {
    let scratch = Scratch::with([("cube.b3d", CUBE.into())]);
    let server = Server::start(&scratch, "cube.b3d");
    let frames = std::thread::scope(|scope| {
        let request = || server.frame("model=cube.b3d&size=600&look=studio");
        [(); 6].map(|()| scope.spawn(request)).map(|thread| thread.join().unwrap())
    });
    assert!(frames.iter().any(|frame| frame.description["stale"] == true && frame.rgba.is_empty()));
    assert!(frames.iter().any(|frame| frame.rgba.len() == 600 * 600 * 4));
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let scratch = Scratch::with([("cube.b3d", CUBE.into())]);
    let server = Server::start(&scratch, "cube.b3d");
    scratch.run(&format!("view cube.b3d --no-open --port {}", server.port)).exits(2).says(&server.port.to_string());
}

#[test]
#[ignore = "needs Chromium and Playwright for Python"]
fn the_viewer_works_in_a_browser_by_mouse_touch_and_keys() {
    let scratch = with_samples();
    scratch.copy_in(&repository().join("golden/samples/wow"));
    scratch.copy_in(&repository().join("golden/bve/scenery"));
    scratch.write("<img src=x onerror=alert(1)> #?.b3d", "[MeshBuilder]\nCube 1\nLoad </script>.png");
    scratch.write("live.b3d", "[MeshBuilder]\nCube 1\nLoad live.png");
    scratch.save("live.png", &image::RgbaImage::from_pixel(2, 2, image::Rgba([255, 0, 0, 255])));
    scratch.write("stations.csv", TWO_STATIONS);
    for index in 0..200 {
        scratch.write(format!("yard/crate{index:03}.b3d"), CUBE);
    }
    let server = Server::start(&scratch, ".");

    let game = Game::new(RootForm::Version2, wow_sample::files());
    let packed = Scratch::with(under("game", game.installed()));
    packed.write("list.csv", game.listfile());
    packed.write(
        "map.w3x",
        mpq::archive(&vec![("units/card.mdl".into(), card()), ("letter.png".into(), flat([0, 255, 0]))]),
    );
    let unit = std::fs::read(scratch.path("objects3d/stoker.3do")).unwrap();
    packed.write("mod.ufo", hpi::archive(&vec![("objects3d/stoker.3do".into(), unit)], hpi::Packing::Zlib, 0x7d));
    let packed_server = Server::start(&packed, "game map.w3x mod.ufo --set wow.listfile=list.csv --background 203040");

    let mut script = Command::new("python3");
    script.arg(repository().join("tests/readers/viewer.py"));
    script.args([&server.url, &packed_server.url, env!("CARGO_BIN_EXE_polykiln")]);
    finish(script.arg(scratch.path("")).arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages")))
        .exits(0)
        .says("agrees");
}
