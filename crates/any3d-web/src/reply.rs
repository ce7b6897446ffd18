//! What the server answers.

/// The policy of everything but the page: it may load and run nothing.
pub(crate) const INERT: &str =
    "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The answer to a request.
#[derive(Clone, Debug)]
pub struct Reply {
    status: &'static str,
    media_type: &'static str,
    pub(crate) policy: String,
    extra: String,
    body: Vec<u8>,
}

impl Reply {
    /// A success, with a body of this media type.
    pub fn new(media_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: "200 OK", media_type, policy: INERT.into(), extra: String::new(), body: body.into() }
    }

    /// The request was wrong in the way that `message` says.
    pub fn bad_request(message: &str) -> Self {
        Self::refusal("400 Bad Request", message)
    }

    /// There is no such call.
    pub fn not_found() -> Self {
        Self::refusal("404 Not Found", "The viewer serves nothing but its own page.")
    }

    /// The work failed in the way that `message` says.
    pub fn failure(message: &str) -> Self {
        Self::refusal("500 Internal Server Error", message)
    }

    /// Adds a header that holds a number.
    pub fn with_number(mut self, name: &'static str, value: f64) -> Self {
        self.extra += &format!("{name}: {value}\r\n");
        self
    }

    pub(crate) fn refusal(status: &'static str, message: &str) -> Self {
        Self { status, ..Self::new("text/plain; charset=utf-8", message) }
    }

    pub(crate) fn into_bytes(self, is_last: bool) -> Vec<u8> {
        let Self { status, media_type, policy, extra, body } = self;
        let (length, connection) = (body.len(), if is_last { "close" } else { "keep-alive" });
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {length}\r\n\
             Connection: {connection}\r\nContent-Security-Policy: {policy}\r\nCache-Control: no-store\r\n\
             Referrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\n\
             Cross-Origin-Resource-Policy: same-origin\r\n{extra}\r\n"
        );
        [head.as_bytes(), &body].concat()
    }
}
