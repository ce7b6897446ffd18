//! Joins the page's sources.

use crate::Reply;
use crate::guard::secret;
use crate::reply::INERT;

const STYLE: &str = concat!(include_str!("../page/layout.css"), include_str!("../page/controls.css"));

/// They share one scope, and each uses those before it.
const SCRIPT: &str = concat!(
    include_str!("../page/dom.js"),
    include_str!("../page/link.js"),
    include_str!("../page/camera.js"),
    include_str!("../page/gestures.js"),
    include_str!("../page/frames.js"),
    include_str!("../page/transfer.js"),
    include_str!("../page/objects.js"),
    include_str!("../page/main.js"),
);

pub(crate) fn page() -> Reply {
    let Ok(nonce) = secret() else { return Reply::failure("The system gives no random numbers.") };
    let html = include_str!("../page/index.html")
        .replace("<!-- style -->", &format!("<style nonce=\"{nonce}\">\n{STYLE}</style>"))
        .replace(
            "<!-- script -->",
            &format!("<script type=\"module\" nonce=\"{nonce}\">\n{SCRIPT}</script>"),
        );
    let mut reply = Reply::new("text/html; charset=utf-8", html);
    reply.policy = format!(
        "{INERT}; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:"
    );
    reply
}
