//! Decides whose requests are answered.

use std::hint::black_box;
use std::io;
use std::net::IpAddr;

use crate::Reply;

/// 128 bits from the operating system, in hexadecimal.
pub(crate) fn secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(format!("no random numbers: {cause}")))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

/// Its time does not depend on where the two differ.
fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len()
        && a.bytes().zip(b.bytes()).fold(0, |differences, (a, b)| black_box(differences | a ^ b)) == 0
}

pub(crate) struct Guard {
    pub token: String,
    /// The name that the server was told to listen on.
    pub host: String,
}

impl Guard {
    /// Another site can point a name of its own at this machine, but cannot take an address or `localhost`.
    /// The port may be any, since SSH forwards it.
    fn is_own(&self, authority: &str) -> bool {
        let is_port = |text: &str| text.parse::<u16>().is_ok();
        let name = authority.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(authority, |it| it.0);
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || ["localhost", &self.host].iter().any(|own| name.eq_ignore_ascii_case(own))
    }

    pub fn admit(&self, query: &str, host: Option<&str>, origin: Option<&str>) -> Result<(), Reply> {
        let refuse = |message| Err(Reply::refusal("403 Forbidden", message));
        let Some(host) = host.filter(|host| self.is_own(host)) else {
            return refuse(
                "The viewer answers to localhost, to IP addresses and to the name given as its host.",
            );
        };
        if origin.is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return refuse("The viewer answers only its own page.");
        }
        match query.split('&').find_map(|pair| pair.strip_prefix("token=")) {
            Some(token) if is_same(token, &self.token) => Ok(()),
            _ => refuse("Open the whole address that any3d printed, with its token. Each run has a new one."),
        }
    }
}
