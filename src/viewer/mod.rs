//! The server behind `polykiln view`. It serves one page on the loopback address, and renders every picture in it.

mod describe;
mod export;
mod http;
mod open_model;
mod query;
mod routes;
mod watch;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use self::open_model::OpenModel;
use self::query::Policy;
use self::watch::Watcher;
use crate::farm::Input;
use crate::farm::paths::with_forward_slashes;
use crate::scene::{Error, Result};
use crate::shot::OptionValues;

/// A browser opens six connections, and none should have to wait for a thread.
const THREADS: usize = 8;

/// What the user gave the command.
pub struct Content {
    /// The files, folders, archives and globs that were searched.
    pub patterns: Vec<PathBuf>,
    pub inputs: Vec<Input>,
    pub options: OptionValues,
}

/// A server that is listening, but does not yet answer.
pub struct Viewer {
    server: tiny_http::Server,
    state: State,
}

/// What all requests share.
struct State {
    port: u16,
    /// The models, by the names that the page knows them by. A request can name no other.
    inputs: BTreeMap<String, Input>,
    policy: Policy,
    watcher: Watcher,
    open_model: Mutex<Option<OpenModel>>,
    /// The number of the latest request for a frame. Those before it are stale.
    latest_frame: AtomicU64,
}

impl Viewer {
    /// Listens on a port of the loopback address. Port 0 stands for any that is free.
    pub fn bind(content: Content, port: u16) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::invalid_option(format!("cannot listen on port {port}: {error}; give another --port"))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| failed(&error))?;
        // Connections inherit this. Without it, the end of each frame waits for an acknowledgement.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true).map_err(|error| failed(&error))?;
        let state = State {
            port: listener.local_addr().map_err(|error| failed(&error))?.port(),
            policy: Policy::new(&content.patterns, content.options),
            inputs: content.inputs.into_iter().map(|input| (with_forward_slashes(&input.relative), input)).collect(),
            watcher: Watcher::default(),
            open_model: Mutex::default(),
            latest_frame: AtomicU64::default(),
        };
        Ok(Self { server: tiny_http::Server::from_listener(listener, None).map_err(|error| failed(&error))?, state })
    }

    pub fn url(&self) -> String {
        format!("http://{}:{}/", Ipv4Addr::LOCALHOST, self.state.port)
    }

    /// Answers requests until the process ends.
    pub fn serve(&self) {
        std::thread::scope(|scope| {
            for _ in 0..THREADS {
                scope.spawn(|| self.server.incoming_requests().for_each(|request| http::answer(request, &self.state)));
            }
        });
    }
}
