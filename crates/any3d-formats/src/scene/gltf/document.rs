//! A file's JSON, and the bytes that it refers to.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

use crate::Result;
use crate::error::{bail, error, quoted};
use crate::io::{Fields, Input, parse_json};
use crate::sample::first;

pub(super) struct Document {
    json: Value,
    folder: PathBuf,
    /// A GLB's own buffer.
    chunk: Option<Vec<u8>>,
    buffers: Vec<Rc<Vec<u8>>>,
    /// The size of the file, and of the others that hold buffers.
    pub stored_bytes: u64,
}

/// What a URI stands for.
pub(super) enum Target {
    Data(Vec<u8>),
    File(PathBuf),
}

fn read_all(path: &Path) -> Result<Vec<u8>> {
    Input::open(path)?.read_up_to(u64::MAX)
}

/// The chunk of a GLB that starts at `at`.
fn chunk(bytes: &[u8], at: usize) -> Result<&[u8]> {
    let data = bytes
        .get(at..at + 8)
        .and_then(|head| bytes[at + 8..].get(..u32::from_le_bytes(first(head)) as usize));
    data.ok_or_else(|| error!(Truncated, "the file is truncated"))
}

fn percent_decoded(text: &str) -> Vec<u8> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    bytes
}

impl Document {
    pub fn open(path: &Path) -> Result<Self> {
        let (mut bytes, folder) = (read_all(path)?, path.parent().unwrap_or(path).to_owned());
        let stored_bytes = bytes.len() as u64;
        if !bytes.starts_with(b"glTF") {
            return Ok(Self {
                json: parse_json(&bytes)?,
                folder,
                chunk: None,
                buffers: Vec::new(),
                stored_bytes,
            });
        }
        if bytes.get(4) == Some(&1) {
            bail!(Unsupported, "this is glTF `1.0`, and only 2.0 is read");
        }
        let text = chunk(&bytes, 12)?;
        let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let (json, at) = (parse_json(&text[..end])?, 20 + text.len());
        let len = (bytes.len() > at).then(|| chunk(&bytes, at).map(<[u8]>::len)).transpose()?;
        let chunk = len.map(|len| {
            bytes.truncate(at + 8 + len);
            bytes.drain(..at + 8);
            bytes
        });
        Ok(Self { json, folder, chunk, buffers: Vec::new(), stored_bytes })
    }

    pub fn root(&self) -> Fields<'_> {
        Fields(&self.json)
    }

    pub fn load_buffers(&mut self) -> Result<()> {
        let (mut chunk, mut files) = (self.chunk.take(), HashMap::<PathBuf, Rc<Vec<u8>>>::new());
        let mut fetch = |uri| -> Result<_> {
            Ok(match self.resolve(uri)? {
                Target::Data(bytes) => Rc::new(bytes),
                Target::File(path) => match files.entry(path.canonicalize()?) {
                    Entry::Occupied(known) => known.get().clone(),
                    Entry::Vacant(new) => new.insert(Rc::new(read_all(&path)?)).clone(),
                },
            })
        };
        let mut buffers = Vec::new();
        for (index, buffer) in self.root().list("buffers")?.enumerate() {
            let bytes = match buffer.text("uri")? {
                Some(uri) if uri.starts_with("data:") => fetch(uri),
                Some(uri) => fetch(uri).map_err(|error| error.at(quoted(uri))),
                // Compressed files have a second buffer that no view of ours needs.
                None => Ok(Rc::new(chunk.take().unwrap_or_default())),
            };
            buffers.push(bytes.map_err(|error| error.at(format_args!("buffers[{index}]")))?);
        }
        self.buffers = buffers;
        self.stored_bytes += files.values().map(|bytes| bytes.len() as u64).sum::<u64>();
        Ok(())
    }

    pub fn resolve(&self, uri: &str) -> Result<Target> {
        match uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            Some((kind, data)) if kind.ends_with(";base64") => STANDARD_NO_PAD
                .decode(data.trim_end_matches('='))
                .map(Target::Data)
                .map_err(|cause| error!(Invalid, "the data is not base64: {cause}")),
            Some((_, data)) => Ok(Target::Data(percent_decoded(data))),
            None if uri.contains("://") => bail!(Unsupported, "only files and data URIs are read"),
            None => {
                let decoded =
                    self.folder.join(String::from_utf8_lossy(&percent_decoded(uri)).replace('\\', "/"));
                // Some programs do not encode a percent sign.
                Ok(Target::File(if decoded.exists() { decoded } else { self.folder.join(uri) }))
            }
        }
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        self.root().with_item("bufferViews", index, |view| {
            let (buffer, len) = (view.required_index("buffer")?, view.required_index("byteLength")?);
            let start = view.index("byteOffset")?.unwrap_or(0);
            let Some(bytes) = self.buffers.get(buffer) else {
                bail!(Invalid, "there is no buffers[{buffer}]")
            };
            match bytes.get(start..).and_then(|rest| rest.get(..len)) {
                Some(own) => Ok((own, view.index("byteStride")?.filter(|&stride| stride > 0))),
                None => bail!(Truncated, "buffers[{buffer}] is truncated: it has only {} bytes", bytes.len()),
            }
        })
    }
}
