//! Refuses the requests that do not come from the viewer's own page, and writes the responses.

use std::io::{self, Write};

use tiny_http::{Method, Request, StatusCode};

use super::{State, routes};
use crate::api::Picture;
use crate::scene::Error;

const MAX_URL_BYTES: usize = 1 << 16;
/// These keep other sites from embedding a response, and the page from loading anything that is not its own.
const SECURITY_HEADERS: &str = "\
    Content-Security-Policy: default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Referrer-Policy: same-origin\r\n\
    Cache-Control: no-store\r\n";

pub struct Response {
    status: StatusCode,
    content_type: &'static str,
    body: Vec<u8>,
    /// A picture whose pixels follow the body. They are sent from where they were drawn.
    pixels: Option<Picture>,
}

impl Response {
    pub fn new(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode(200), content_type, body: body.into(), pixels: None }
    }

    pub fn json(value: &serde_json::Value) -> Self {
        Self::new("application/json", value.to_string())
    }

    /// Returns a frame: the length of its description as a little-endian u32, that JSON, and then rows of RGBA bytes.
    pub fn frame(description: &serde_json::Value, pixels: Option<Picture>) -> Self {
        let json = description.to_string();
        let body = [&(json.len() as u32).to_le_bytes(), json.as_bytes()].concat();
        Self { pixels, ..Self::new("application/octet-stream", body) }
    }

    pub fn status(code: u16, message: &str) -> Self {
        Self { status: StatusCode(code), ..Self::new("text/plain; charset=utf-8", message) }
    }

    /// Writes the response in at most two calls. The server's own writer would copy a frame in pieces of 8 kB.
    fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let pixels = self.pixels.as_ref().map_or(&[][..], Picture::rgba);
        let head = format!(
            "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{SECURITY_HEADERS}\r\n",
            self.status.0,
            self.status.default_reason_phrase(),
            self.content_type,
            self.body.len() + pixels.len(),
        );
        out.write_all(&[head.as_bytes(), &self.body].concat())?;
        out.write_all(pixels)?;
        out.flush()
    }
}

pub fn answer(request: Request, state: &State) {
    let response = refusal(&request, state.port).unwrap_or_else(|| {
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        Error::catch_panic(|| Ok(routes::respond(path, query, state)))
            .unwrap_or_else(|error| Response::status(500, &error.to_string()))
    });
    // The page may have gone, or have given up on this request.
    let _ = response.write(&mut request.into_writer());
}

/// Returns the response that refuses a request, if it is not one that the page could have made.
fn refusal(request: &Request, port: u16) -> Option<Response> {
    let values = |name: &'static str| {
        request.headers().iter().filter(move |header| header.field.equiv(name)).map(|header| header.value.as_str())
    };
    // Another site can point a name of its own at the loopback address, and then it is the origin of the request.
    let is_own_host = |host: &str| {
        let (name, given_port) = host.rsplit_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].iter().any(|own| name.eq_ignore_ascii_case(own)) && given_port.parse() == Ok(port)
    };
    let is_page = request.url() == "/" || request.url().starts_with("/?");
    let is_own = values("Host").next().is_some()
        && values("Host").all(is_own_host)
        && values("Origin").all(|origin| origin.strip_prefix("http://").is_some_and(is_own_host))
        && values("Sec-Fetch-Site").all(|site| is_page || site == "same-origin" || site == "none");
    if !is_own {
        Some(Response::status(403, "the viewer answers only its own page"))
    } else if *request.method() != Method::Get {
        Some(Response::status(405, "the viewer only reads"))
    } else if request.url().len() > MAX_URL_BYTES {
        Some(Response::status(414, "the address is too long"))
    } else {
        None
    }
}
