//! Each test talks to a server of its own, on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use crate::*;

/// More than the system's buffers hold for a client that does not read.
const LARGE: usize = 48 << 20;
const SHORT: Duration = Duration::from_millis(300);

#[derive(Default)]
struct Echo(AtomicUsize);

impl Handler for Echo {
    fn call(&self, name: &str, body: &[u8]) -> Reply {
        self.0.fetch_add(1, SeqCst);
        match name {
            "echo" => Reply::new("text/plain", body),
            "large" => Reply::new("text/plain", vec![b'x'; LARGE]),
            "bug" => panic!("on purpose"),
            _ => Reply::not_found(),
        }
    }
}

struct Site {
    server: Server,
    token: String,
    echo: Arc<Echo>,
}

impl Site {
    fn new(limits: Limits) -> Self {
        let echo = Arc::new(Echo::default());
        let server =
            Server::start(&Listen { port: Some(0), ..Listen::default() }, limits, echo.clone()).unwrap();
        Self { token: server.address().split_once("token=").unwrap().1.into(), server, echo }
    }

    /// `TOKEN` stands for the token.
    fn send(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.server.socket()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        _ = stream.write_all(text.replace("TOKEN", &self.token).as_bytes());
        stream
    }

    fn ask(&self, line: &str, headers: &str) -> String {
        rest(self.send(&format!("{line} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n")))
    }

    fn status(&self, line: &str, headers: &str) -> u32 {
        self.ask(line, headers)[9..12].parse().unwrap()
    }

    fn wait_for_room(&self) {
        let is_served = || {
            std::thread::sleep(Duration::from_millis(20));
            self.ask("GET /?token=TOKEN", HOST).starts_with("HTTP/1.1 200")
        };
        assert!((0..3000).any(|_| is_served()));
    }
}

const HOST: &str = "Host: localhost\r\n";
const ECHO: &str = "POST /echo?token=TOKEN";

/// All until the server ends the connection.
fn rest(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    if let Err(error) = stream.read_to_end(&mut bytes) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8(bytes).unwrap()
}

#[test]
fn it_listens_on_loopback_with_a_new_token_each_time() {
    let [first, second] = [(); 2].map(|()| Site::new(Limits::default()));
    assert!(first.server.socket().ip().is_loopback());
    assert_eq!(first.token.len(), 32);
    assert_ne!(first.token, second.token);
}

#[test]
fn a_port_that_is_taken_is_named_and_closing_frees_it() {
    let site = Site::new(Limits::default());
    let (socket, idle) = (site.server.socket(), site.send(""));
    let listen = Listen { port: Some(socket.port()), ..Listen::default() };
    let error = Server::start(&listen, Limits::default(), site.echo.clone()).err().unwrap();
    assert!(error.to_string().contains(&format!("127.0.0.1, port {}", socket.port())), "{error}");
    drop(site);
    assert_eq!(rest(idle), "");
    TcpListener::bind(socket).unwrap();
}

#[test]
fn every_request_needs_the_token() {
    let site = Site::new(Limits::default());
    let wrong = [String::new(), "0".repeat(32), site.token[..31].into(), format!("{}0", site.token)];
    for start in ["GET /", "POST /echo"] {
        assert_eq!(site.status(start, HOST), 403);
        for token in &wrong {
            let reply = site.ask(&format!("{start}?token={token}"), HOST);
            assert!(reply.starts_with("HTTP/1.1 403") && !reply.contains(&site.token), "{reply}");
        }
    }
    assert_eq!(site.echo.0.load(SeqCst), 0);
    assert_eq!(site.status(ECHO, HOST), 200);
}

#[test]
fn other_origins_and_names_are_refused() {
    let site = Site::new(Limits::default());
    for host in ["localhost:9000", "LOCALHOST", "127.0.0.1:80", "[::1]:8330", "[::1]"] {
        assert_eq!(site.status(ECHO, &format!("Host: {host}\r\nOrigin: http://{host}\r\n")), 200, "{host}");
    }
    for host in ["other.test", "other.test:8330", "localhost.other.test", "127.0.0.1.other.test:80", ""] {
        assert_eq!(site.status(ECHO, &format!("Host: {host}\r\n")), 403, "{host}");
    }
    for origin in ["null", "http://other.test", "http://localhost:81", "https://localhost"] {
        assert_eq!(site.status(ECHO, &format!("{HOST}Origin: {origin}\r\n")), 403, "{origin}");
    }
    assert_eq!(site.status(ECHO, ""), 403);
    assert_eq!(site.status(ECHO, &format!("{HOST}Host: other.test\r\n")), 400);
}

#[test]
fn only_the_page_is_served_and_it_loads_nothing() {
    let site = Site::new(Limits::default());
    for path in ["/Cargo.toml", "/../Cargo.toml", "/page/main.js", "/index.html", "//", "/echo"] {
        assert_eq!(site.status(&format!("GET {path}?token=TOKEN"), HOST), 404, "{path}");
    }
    let page = site.ask("GET /?token=TOKEN", HOST);
    for part in ["Policy: default-src 'none'", "Referrer-Policy: no-referrer", "Cache-Control: no-store"] {
        assert!(page.contains(part), "{part}");
    }
    for part in ["unsafe-", " src=", "innerHTML", &site.token] {
        assert!(!page.contains(part), "{part}");
    }
}

#[test]
fn requests_have_limits() {
    let site = Site::new(Limits::default());
    assert_eq!(site.status(ECHO, &format!("{HOST}Content-Length: 65537\r\n")), 413);
    assert_eq!(site.status(ECHO, &format!("{HOST}Content-Length: -1\r\n")), 411);
    assert_eq!(site.status(ECHO, &format!("{HOST}Transfer-Encoding: chunked\r\n")), 411);
    assert_eq!(site.status(ECHO, &format!("{HOST}Cookie: {}\r\n", "a".repeat(40_000))), 431);
    assert_eq!(site.status(ECHO, &"A: b\r\n".repeat(100)), 431);
    assert_eq!(site.status("\u{16}\u{3}\u{1}", ""), 400);
    assert_eq!(site.echo.0.load(SeqCst), 0);
}

#[test]
fn a_connection_carries_many_requests_and_outlives_a_bug() {
    let site = Site::new(Limits::default());
    let request =
        |name, more| format!("POST /{name}?token=TOKEN HTTP/1.1\r\n{HOST}Content-Length: 3\r\n{more}");
    let all = [
        request("echo", "\r\none"),
        request("bug", "\r\n..."),
        request("echo", "Connection: close\r\n\r\ntwo"),
    ];
    let replies = rest(site.send(&all.concat()));
    assert!(replies.contains("\r\n\r\noneHTTP/1.1 500") && replies.ends_with("\r\n\r\ntwo"), "{replies}");
}

#[test]
fn connections_are_limited_and_a_vanished_client_leaves_its_place() {
    let site =
        Site::new(Limits { connections: 2, request_time: Duration::from_secs(600), ..Limits::default() });
    let held = [site.send("GET"), site.send("")];
    assert!(rest(site.send("")).starts_with("HTTP/1.1 503"));
    drop(held);
    site.wait_for_room();
}

#[test]
fn a_request_that_trickles_is_ended() {
    let site = Site::new(Limits { request_time: SHORT, ..Limits::default() });
    let mut stream = site.send("GET /");
    let mut is_ended = || {
        std::thread::sleep(Duration::from_millis(20));
        stream.write_all(b"a").is_err()
    };
    assert!((0..3000).any(|_| is_ended()));
}

#[test]
fn a_client_that_does_not_read_gets_one_reply_made_and_is_dropped() {
    let site = Site::new(Limits { connections: 1, reply_time: SHORT, ..Limits::default() });
    let stalled = site.send(&format!("POST /large?token=TOKEN HTTP/1.1\r\n{HOST}\r\n").repeat(20));
    site.wait_for_room();
    assert_eq!(site.echo.0.load(SeqCst), 1);
    assert!(rest(stalled).len() < LARGE);
}

#[test]
fn joined_strips_decode_as_the_whole_frame_does() {
    let decode = |file: &[u8]| JpegDecoder::new(ZCursor::new(file)).decode().unwrap();
    for size @ [width, height] in [[1, 1], [33, 16], [40, 17], [201, 150]] {
        let pixel = |at: u32| [at % width * 5, at / width * 3, at * 7 % 64, 255].map(|part| part as u8);
        let pixels = Vec::from_iter((0..width * height).map(pixel));
        for (quality, level) in [(Quality::Moving, 80), (Quality::Still, 94)] {
            let mut whole = Vec::new();
            jpeg_encoder::Encoder::new(&mut whole, level)
                .encode(pixels.as_flattened(), width as u16, height as u16, jpeg_encoder::ColorType::Rgba)
                .unwrap();
            assert!(decode(&encode_jpeg(&pixels, size, quality).unwrap()) == decode(&whole), "{size:?}");
        }
    }
    assert!(encode_jpeg(&[], [0, 0], Quality::Still).is_err() && encode_png(&[[0; 4]], [2, 1]).is_err());
}
