//! Answers the requests of one connection in turn. It holds one request and one reply at a time.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::Reply;
use crate::page::page;
use crate::server::Site;

const MAX_HEADERS: usize = 64;

/// How long a refused client's bytes are passed over. Closing on unread ones would lose the refusal.
const LINGER: Duration = Duration::from_millis(500);

/// A stream on which all reads and writes together end in time, however slowly the bytes trickle.
struct Timed<'a>(&'a TcpStream, Instant);

impl<'a> Timed<'a> {
    fn new(stream: &'a TcpStream, time: Duration) -> Self {
        Self(stream, Instant::now() + time)
    }

    fn left(&self) -> io::Result<Duration> {
        self.1.checked_duration_since(Instant::now()).ok_or_else(|| io::ErrorKind::TimedOut.into())
    }
}

impl Read for Timed<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.set_read_timeout(Some(self.left()?))?;
        self.0.read(bytes)
    }
}

impl Write for Timed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set_write_timeout(Some(self.left()?))?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The head of a request that is admitted.
struct Head {
    method: String,
    path: String,
    length: usize,
    body_length: usize,
    is_last: bool,
}

/// `None` if more must come.
fn parse(bytes: &[u8], Site { guard, limits, .. }: &Site) -> Result<Option<Head>, Reply> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let length = match request.parse(&bytes[..bytes.len().min(limits.head_bytes)]) {
        Ok(httparse::Status::Complete(length)) => length,
        Ok(httparse::Status::Partial) if bytes.len() < limits.head_bytes => return Ok(None),
        Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
            return Err(Reply::refusal("431 Request Header Fields Too Large", "The headers are too long."));
        }
        Err(_) => return Err(Reply::bad_request("This is not HTTP/1.")),
    };
    let header = |name: &str| {
        let mut all = request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
        match (all.next().map(|header| str::from_utf8(header.value)).transpose(), all.next()) {
            (Ok(value), None) => Ok(value),
            _ => Err(Reply::bad_request(&format!("{name} must be text, and come once."))),
        }
    };
    let target = request.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    guard.admit(query, header("Host")?, header("Origin")?)?;

    let (Ok(body_length), None) =
        (header("Content-Length")?.unwrap_or("0").parse(), header("Transfer-Encoding")?)
    else {
        return Err(Reply::refusal("411 Length Required", "A body needs a Content-Length."));
    };
    if body_length > limits.body_bytes {
        let message = format!("A body has at most {} bytes.", limits.body_bytes);
        return Err(Reply::refusal("413 Content Too Large", &message));
    }
    let is_last = request.version != Some(1)
        || header("Connection")?.is_some_and(|it| it.eq_ignore_ascii_case("close"));
    let (method, path) = (request.method.unwrap_or_default().into(), path.into());
    Ok(Some(Head { method, path, length, body_length, is_last }))
}

fn read_more(input: &mut Timed, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut more = [0; 4096];
    match input.read(&mut more) {
        Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
        Ok(count) => bytes.extend(&more[..count]),
        Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

/// Takes the next request off `bytes` and the stream. Gives its reply, and whether that is the last.
fn answer(mut input: Timed, bytes: &mut Vec<u8>, site: &Site) -> io::Result<(Reply, bool)> {
    let head = loop {
        match parse(bytes, site) {
            Ok(Some(head)) => break head,
            Ok(None) => read_more(&mut input, bytes)?,
            Err(refusal) => return Ok((refusal, true)),
        }
    };
    while bytes.len() < head.length + head.body_length {
        read_more(&mut input, bytes)?;
    }
    let request = bytes.drain(..head.length + head.body_length);
    let reply = match (head.method.as_str(), head.path.strip_prefix('/')) {
        ("GET", Some("")) => page(),
        ("POST", Some(name)) => {
            catch_unwind(AssertUnwindSafe(|| site.handler.call(name, &request.as_slice()[head.length..])))
                .unwrap_or_else(|_| Reply::failure("The viewer has a bug: its terminal says more."))
        }
        _ => return Ok((Reply::not_found(), true)),
    };
    Ok((reply, head.is_last))
}

/// Ends when the client has gone, is too slow or is refused.
pub(crate) fn serve(stream: &TcpStream, site: &Site) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut bytes = Vec::new();
    loop {
        let (reply, is_last) = answer(Timed::new(stream, site.limits.request_time), &mut bytes, site)?;
        Timed::new(stream, site.limits.reply_time).write_all(&reply.into_bytes(is_last))?;
        if is_last {
            stream.shutdown(Shutdown::Write)?;
            return io::copy(&mut Timed::new(stream, LINGER), &mut io::sink()).map(drop);
        }
    }
}
