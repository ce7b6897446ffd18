//! Lists the elements of an XML file and where their text lies, without loading that text.

use std::io::{BufRead, Read, Take};
use std::iter::successors;
use std::ops::Range;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{bail, error, quoted};
use crate::io::{Input, Signature};
use crate::{Error, Result};

/// For all tags and comments together; the text between them does not count.
const MAX_MARKUP_BYTES: u64 = 16 << 20;
const MAX_ELEMENTS: usize = 1 << 18;

/// Elements in the order of the file, the root first. The list ends at VTK's `AppendedData`, which is not XML.
pub(crate) struct Document(Vec<Element>);

pub(crate) struct Element {
    pub name: String,
    pub line: u64,
    attributes: Vec<(String, String)>,
    /// Its place in the list, and that of the first element after it that is not inside it.
    index: usize,
    end: usize,
    /// The byte after the start tag.
    pub content_start: u64,
    /// The first text directly inside that is not blank.
    pub text: Option<Text>,
}

pub(crate) struct Text {
    pub bytes: Range<u64>,
    pub line: u64,
}

impl Document {
    pub fn read(input: &mut Input) -> Result<Self> {
        Signature::Xml.check(input.fill_buf()?)?;
        let mut scanner = Scanner { reader: Reader::from_reader(input.take(MAX_MARKUP_BYTES)), line: 1 };
        let mut elements: Vec<Element> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        let mut buffer = Vec::new();
        loop {
            if let (Some(text), Some(&parent)) = (scanner.skip_text()?, open.last()) {
                elements[parent].text.get_or_insert(text);
            }
            let (index, line) = (elements.len(), scanner.line);
            let event = scanner.next_tag(&mut buffer)?;
            if let Event::Start(tag) | Event::Empty(tag) = &event {
                if index == MAX_ELEMENTS {
                    bail!(Limit, "line {line}: there are more XML elements than the limit of {MAX_ELEMENTS}");
                }
                elements.push(Element {
                    name: tag.name().0.to_owned(),
                    line,
                    attributes: attributes(tag).map_err(|cause| malformed(line, &cause))?,
                    index,
                    end: if matches!(event, Event::Empty(_)) { index + 1 } else { usize::MAX },
                    content_start: scanner.input().position()?,
                    text: None,
                });
            }
            match event {
                Event::Start(tag) if tag.name().0 == "AppendedData" => break,
                Event::Start(_) => open.push(index),
                Event::End(_) if let [_, .., last] = open[..] => {
                    elements[last].end = index;
                    open.pop();
                }
                Event::End(_) => break,
                Event::Empty(_) if open.is_empty() => break,
                Event::Eof => bail!(Truncated, "line {line}: the file is truncated"),
                _ => {}
            }
        }
        Ok(Self(elements))
    }

    /// Reading succeeds only once the root has been seen.
    pub fn root(&self) -> &Element {
        &self.0[0]
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.0.iter()
    }

    pub fn children<'a>(&'a self, parent: &'a Element, name: &'a str) -> impl Iterator<Item = &'a Element> {
        let inside = move |index: usize| self.0.get(index).filter(|_| index < parent.end);
        successors(inside(parent.index + 1), move |child| inside(child.end))
            .filter(move |child| child.name == name)
    }

    pub fn child<'a>(&'a self, parent: &'a Element, name: &'a str) -> Result<&'a Element> {
        self.children(parent, name)
            .next()
            .ok_or_else(|| error!(Invalid, "{} has no <{name}>", parent.place()))
    }
}

impl Element {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.trim())
    }

    /// An attribute of `N` numbers. It is required unless there is a default.
    pub fn numbers<T: FromStr, const N: usize>(&self, key: &str, default: Option<[T; N]>) -> Result<[T; N]> {
        let parse = |value: &str| {
            let numbers: Option<Vec<T>> = value.split_whitespace().map(|item| item.parse().ok()).collect();
            numbers?.try_into().ok()
        };
        let expected = || if N == 1 { "a number".to_owned() } else { format!("{N} numbers") };
        self.get(key).map_or(default, parse).ok_or_else(|| self.is_not(key, &expected()))
    }

    pub fn is_not(&self, key: &str, expected: &str) -> Error {
        match self.get(key) {
            Some(value) => error!(Invalid, "{}: `{key}` is {}, not {expected}", self.place(), quoted(value)),
            None => error!(Invalid, "{} has no `{key}`", self.place()),
        }
    }

    pub fn place(&self) -> String {
        format!("line {}: <{}>", self.line, self.name)
    }
}

fn attributes(tag: &BytesStart) -> quick_xml::Result<Vec<(String, String)>> {
    let owned = tag.attributes().map(|attribute| {
        let attribute = attribute?;
        Ok((attribute.key.0.to_owned(), attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned()))
    });
    owned.collect()
}

fn malformed(line: u64, cause: &quick_xml::Error) -> Error {
    error!(Invalid, "line {line}: the XML is malformed: {cause}")
}

/// Gives tags to the XML parser and passes over text itself, which the parser would buffer whole.
struct Scanner<'a> {
    reader: Reader<Take<&'a mut Input>>,
    line: u64,
}

impl Scanner<'_> {
    fn input(&mut self) -> &mut Input {
        self.reader.get_mut().get_mut()
    }

    /// Moves to the next `<`. Returns the text passed, unless it is blank.
    fn skip_text(&mut self) -> Result<Option<Text>> {
        let (start, line) = (self.input().position()?, self.line);
        let (mut end, mut blank) = (start, true);
        loop {
            let bytes = self.input().fill_buf()?;
            let text = bytes.split(|&byte| byte == b'<').next().unwrap_or_default();
            let (len, lines) = (text.len(), count_lines(text));
            if len == 0 {
                return Ok((!blank).then_some(Text { bytes: start..end, line }));
            }
            blank = blank && text.trim_ascii_start().is_empty();
            self.input().consume(len);
            self.line += lines;
            end += len as u64;
        }
    }

    fn next_tag<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Result<Event<'b>> {
        buffer.clear();
        let event = self.reader.read_event_into(buffer);
        if self.reader.get_ref().limit() == 0 {
            bail!(
                Limit,
                "line {}: the XML tags are longer than the limit of {MAX_MARKUP_BYTES} bytes",
                self.line
            );
        }
        match event {
            Ok(event) => {
                self.line += count_lines(event.as_bytes());
                Ok(event)
            }
            Err(quick_xml::Error::Syntax(_)) if self.input().remaining()? == 0 => Ok(Event::Eof),
            Err(cause) => Err(malformed(self.line, &cause)),
        }
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u64
}
