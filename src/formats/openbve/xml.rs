//! Reads OpenBVE's XML files into a tree of elements.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::encoding::trim;
use super::loader::ObjectLoader;
use super::number::parse_lenient;
use super::paths::FoundFile;
use super::source::SourceFile;
use crate::assets::text::line_at;
use crate::scene::{Error, Result, limits};

/// An element. Its name is in lower case.
#[derive(Debug, Default)]
pub struct Element {
    pub name: String,
    /// The `Number` attribute, which is the only one that matters.
    pub number: Option<f64>,
    text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn text(&self) -> &str {
        trim(&self.text)
    }

    pub fn children_named<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// Returns the text of the first child with this name, unless that is empty.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.child(name).map(Self::text).filter(|text| !text.is_empty())
    }

    pub fn number_of(&self, name: &str) -> Option<f64> {
        parse_lenient(self.text_of(name)?)
    }

    /// Returns the numbers of a child whose text is a list such as `1, 2, 3`, if it has enough.
    pub fn numbers_of<const N: usize>(&self, name: &str) -> Option<[f64; N]> {
        let numbers: Vec<f64> = self.text_of(name)?.split([',', ';']).map_while(parse_lenient).take(N).collect();
        numbers.try_into().ok()
    }

    fn open(start: &BytesStart<'_>) -> Self {
        let mut attributes = start.attributes();
        let number = attributes
            .with_checks(false)
            .map_while(Result::ok)
            .find(|attribute| attribute.key.local_name().into_inner().eq_ignore_ascii_case("number"));
        let name = start.local_name().into_inner().to_ascii_lowercase();
        Self { name, number: number.and_then(|attribute| parse_lenient(&attribute.value)), ..Self::default() }
    }
}

/// An XML file, and its `<openBVE>` element.
pub struct XmlFile {
    pub source: SourceFile,
    pub root: Element,
}

impl XmlFile {
    /// Reads a file that another names. One that is unreadable or not well formed gives a warning.
    pub fn read(loader: &ObjectLoader, file: FoundFile) -> Result<Option<Self>> {
        let Some(bytes) = loader.read_included(&file)? else { return Ok(None) };
        let source = loader.decode_text(file, &bytes);
        Ok(loader.context.ok_or_warn(parse(&source)).map(|root| Self { source, root }))
    }

    /// Finds a file by its path from this one, and warns if it is missing.
    pub fn find(&self, loader: &mut ObjectLoader, name: &str, noun: &'static str) -> Option<FoundFile> {
        loader.find_file(&self.source.file.folder, &self.source.candidate_names(name), noun)
    }
}

fn parse(source: &SourceFile) -> Result<Element> {
    let mut reader = Reader::from_str(&source.text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let locate = |offset: u64, error| source.locate(line_at(source.text.as_bytes(), offset as usize), error);
    let mut parents = Vec::new();
    let mut current = Element::default();
    loop {
        match reader.read_event() {
            Ok(Event::Start(start)) => {
                limits::NESTING.check(parents.len() + 1).map_err(|error| locate(reader.buffer_position(), error))?;
                parents.push(std::mem::replace(&mut current, Element::open(&start)));
            }
            Ok(Event::End(_)) => {
                let child = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                if parents.is_empty() {
                    return Ok(child);
                }
                current.children.push(child);
            }
            Ok(Event::Text(text)) => current.text += &text,
            Ok(Event::CData(text)) => current.text += &text,
            Ok(Event::GeneralRef(reference)) => match reference.resolve_char_ref() {
                Ok(Some(letter)) => current.text.push(letter),
                _ => current.text += resolve_predefined_entity(&reference).unwrap_or_default(),
            },
            Ok(Event::Eof) => {
                return Err(locate(reader.buffer_position(), Error::malformed("the XML ends before its last tag")));
            }
            Ok(_) => {}
            Err(error) => return Err(locate(reader.error_position(), Error::malformed(format!("bad XML: {error}")))),
        }
    }
}

/// Parses a time such as `17.30`, `17:30` or `17.3015` as seconds since midnight.
pub fn parse_time(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(['.', ':']).unwrap_or((text, ""));
    let digits = rest.replace(':', "");
    let (minutes, seconds) = digits.split_at_checked(2).unwrap_or((&digits, ""));
    let number = |digits: &str| if digits.is_empty() { Some(0) } else { digits.trim().parse::<u16>().ok() };
    Some(3600.0 * f64::from(number(hours)?) + 60.0 * f64::from(number(minutes)?) + f64::from(number(seconds)?))
}
