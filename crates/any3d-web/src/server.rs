//! Listens, and gives each connection a thread.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::guard::{Guard, secret};
use crate::{Reply, connection};

/// Ports that stay the same from run to run suit a standing SSH tunnel.
const USUAL_PORTS: std::ops::Range<u16> = 8330..8340;

/// Answers the page's calls, each on its connection's thread. Only those that have the token come here.
pub trait Handler: Send + Sync + 'static {
    /// Answers a POST to `/name`.
    fn call(&self, name: &str, body: &[u8]) -> Reply;
}

/// Where a server listens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listen {
    /// An address or a name of this machine. By default 127.0.0.1, which no other machine reaches.
    pub host: String,
    /// With 0 the system picks one. By default the first free one from 8330 to 8339, or else any.
    pub port: Option<u16>,
}

impl Default for Listen {
    fn default() -> Self {
        Self { host: Ipv4Addr::LOCALHOST.to_string(), port: None }
    }
}

/// What clients may take.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Open connections. A page uses up to six.
    pub connections: usize,
    /// The bytes of a request's line and headers. Other programs on localhost leave their cookies there.
    pub head_bytes: usize,
    /// The bytes of a request's body.
    pub body_bytes: usize,
    /// The time for a whole request to arrive, from the end of the last.
    pub request_time: Duration,
    /// The time for a whole reply to leave.
    pub reply_time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        let [request_time, reply_time] = [10, 60].map(Duration::from_secs);
        Self { connections: 64, head_bytes: 32 << 10, body_bytes: 64 << 10, request_time, reply_time }
    }
}

pub(crate) struct Site {
    pub guard: Guard,
    pub limits: Limits,
    pub handler: Arc<dyn Handler>,
    is_closed: AtomicBool,
}

/// A running server. Dropping it ends all connections, waits for the calls in progress and frees the port.
pub struct Server {
    site: Arc<Site>,
    socket: SocketAddr,
    acceptor: Option<JoinHandle<()>>,
}

fn bind(host: &str, port: Option<u16>) -> io::Result<TcpListener> {
    let usual = USUAL_PORTS.filter(|_| port.is_none()).map(|port| TcpListener::bind((host, port)));
    let is_taken =
        |bound: &io::Result<_>| bound.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse);
    { usual }.find(|bound| !is_taken(bound)).unwrap_or_else(|| TcpListener::bind((host, port.unwrap_or(0))))
}

impl Server {
    /// Starts to listen, with a new token.
    pub fn start(
        Listen { host, port }: &Listen,
        limits: Limits,
        handler: Arc<dyn Handler>,
    ) -> io::Result<Self> {
        let listener = bind(host.trim_matches(['[', ']']), *port).map_err(|cause| {
            let port = port.map_or(String::new(), |port| format!(", port {port}"));
            io::Error::new(cause.kind(), format!("the viewer cannot listen on {host}{port}: {cause}"))
        })?;
        let (socket, guard) = (listener.local_addr()?, Guard { token: secret()?, host: host.clone() });
        let site = Arc::new(Site { guard, limits, handler, is_closed: AtomicBool::new(false) });
        let (own, builder) = (site.clone(), thread::Builder::new().name("any3d viewer".into()));
        Ok(Self { site, socket, acceptor: Some(builder.spawn(move || accept(&listener, &own))?) })
    }

    /// The address and the port that it listens on.
    pub fn socket(&self) -> SocketAddr {
        self.socket
    }

    /// What to open in a browser. It holds the token.
    pub fn address(&self) -> String {
        format!("http://{}/?token={}", self.reachable(), self.site.guard.token)
    }

    fn reachable(&self) -> SocketAddr {
        let ip = match self.socket.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        SocketAddr::new(ip, self.socket.port())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.site.is_closed.store(true, SeqCst);
        // Only a connection wakes a thread that waits for one.
        if TcpStream::connect_timeout(&self.reachable(), Duration::from_secs(2)).is_ok() {
            _ = self.acceptor.take().map(JoinHandle::join);
        }
    }
}

fn accept(listener: &TcpListener, site: &Site) {
    thread::scope(|scope| {
        let mut open = Vec::new();
        for stream in listener.incoming().take_while(|_| !site.is_closed.load(SeqCst)) {
            let Ok(stream) = stream.map(Arc::new) else {
                // Such as with no file descriptor left.
                thread::sleep(Duration::from_millis(50));
                continue;
            };
            open.retain(|stream: &std::sync::Weak<TcpStream>| stream.strong_count() > 0);
            if open.len() < site.limits.connections {
                open.push(Arc::downgrade(&stream));
                _ = thread::Builder::new().spawn_scoped(scope, move || connection::serve(&stream, site));
            } else {
                let busy = Reply::refusal("503 Service Unavailable", "The viewer has too many connections.");
                _ = stream.set_nonblocking(true).and_then(|()| (&*stream).write(&busy.into_bytes(true)));
            }
        }
        open.iter()
            .filter_map(|stream| stream.upgrade())
            .for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    });
}
