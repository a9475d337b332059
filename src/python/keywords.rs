//! Reads keyword arguments as the values of options, which the tables of options then parse.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyMapping, PyString};

use super::errors::wrong_type;
use crate::api::PRODUCTS;
use crate::common::spelling;
use crate::output::product::ProductType;
use crate::scene::{Error, Result};
use crate::shot::option_table::{AnyOption, Arity, OptionInfo, Options, ValueKind};
use crate::shot::{OptionValues, Shot, parse};

/// Reads shot options.
pub fn shot_values(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<OptionValues> {
    read(keywords, &Shot::table())
}

/// Reads shot options, and the options of a product.
pub fn product_values<T: Options>(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<OptionValues> {
    read(keywords, &[Shot::table(), T::table()].concat())
}

/// Reads an argument that is no option, with one of the command line's parsers. `None` gives `None`.
pub fn parsed<T>(
    keyword: &str,
    value: Option<&Bound<'_, PyAny>>,
    parse: impl FnOnce(&str) -> Result<T>,
) -> PyResult<Option<T>> {
    let Some(value) = value else { return Ok(None) };
    let text = Keyword(keyword).joined(value, ',')?;
    Ok(Some(parse(&text.to_string_lossy()).map_err(|error| error.context(format!("`{keyword}`")))?))
}

/// Reads the number of levels by which a channel may differ.
pub fn levels(value: Option<&Bound<'_, PyAny>>) -> PyResult<u8> {
    Ok(parsed("levels", value, |text| parse::integer_in(text, 0..=255))?.unwrap_or(0) as u8)
}

fn read(keywords: Option<&Bound<'_, PyDict>>, options: &[&'static dyn AnyOption]) -> PyResult<OptionValues> {
    let mut values = OptionValues::default();
    for (key, value) in keywords.into_iter().flatten() {
        let key = key.str()?.to_string_lossy().into_owned();
        let option = find(&key, options)?;
        if value.is_none() {
            continue;
        }
        for text in Keyword(&key).texts(option.info(), &value)? {
            values.push_without_lookup(option, text).map_err(|error| error.context(format!("`{key}`")))?;
        }
    }
    Ok(values)
}

fn find(keyword: &str, options: &[&'static dyn AnyOption]) -> Result<&'static dyn AnyOption> {
    let name = keyword.replace('_', "-");
    options.iter().copied().find(|option| option.info().name == name).ok_or_else(|| {
        if let Some(owner) = owner_of(&name) {
            return Error::invalid_option(format!("`{keyword}` is not an option of this call, but of {owner}"));
        }
        let keywords = Vec::from_iter(options.iter().map(|option| option.info().name.replace('-', "_")));
        spelling::unknown("option", keyword, keywords.iter().map(String::as_str))
    })
}

/// Returns a call that takes an option, if it is not a shot option.
fn owner_of(name: &str) -> Option<String> {
    match name {
        "timeout" | "cache-bytes" => Some("`Loader`".to_owned()),
        "format" | "image-format" | "quality" | "overwrite" => Some("`save`".to_owned()),
        _ => {
            let has_option =
                |product: &&&ProductType| (product.options)().iter().any(|option| option.info().name == name);
            PRODUCTS.iter().find(has_option).map(|product| format!("`{}`", product.name))
        }
    }
}

/// Returns the items of a list, a tuple, an array or another iterable. Text and mappings have none.
fn items<'py>(value: &Bound<'py, PyAny>) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
    let is_text = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyByteArray>();
    if is_text || value.cast::<PyMapping>().is_ok() {
        return Ok(None);
    }
    value.try_iter().ok().map(Iterator::collect).transpose()
}

/// Returns a value's items, or the value alone.
pub fn one_or_many<'py>(value: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    Ok(items(value)?.unwrap_or_else(|| vec![value.clone()]))
}

/// A key of a mapping, and its value.
type Entry<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// The keyword whose value is being written as the command line has it.
#[derive(Clone, Copy)]
struct Keyword<'a>(&'a str);

impl Keyword<'_> {
    /// Returns a text for each time that the option's flag would be given.
    fn texts(self, option: &OptionInfo, value: &Bound<'_, PyAny>) -> PyResult<Vec<OsString>> {
        if option.arity != Arity::Repeated {
            let text = match option.value_kind {
                _ if option.takes_colour() => self.colour(option, value)?,
                ValueKind::Text { separator } => self.joined(value, separator)?,
                _ => self.scalar(value)?,
            };
            return Ok(vec![text]);
        }
        let mut texts = Vec::new();
        for item in one_or_many(value)? {
            match (option.value_kind, item.cast::<PyMapping>()) {
                (ValueKind::Setting, Ok(settings)) => texts.extend(self.assignments(settings, Self::setting)?),
                (ValueKind::Attachment, Ok(models)) => texts.extend(self.assignments(models, Self::attachment)?),
                _ if option.takes_colour() => texts.push(self.colour(option, &item)?),
                _ => texts.push(self.scalar(&item)?),
            }
        }
        Ok(texts)
    }

    fn scalar(self, value: &Bound<'_, PyAny>) -> PyResult<OsString> {
        if let Ok(text) = value.cast::<PyString>() {
            text.extract()
        } else if let Ok(flag) = value.extract::<bool>() {
            Ok(flag.to_string().into())
        } else if let Ok(integer) = value.extract::<i64>() {
            Ok(integer.to_string().into())
        } else if let Ok(number) = value.extract::<f64>() {
            Ok(number.to_string().into())
        } else if let Ok(path) = value.extract::<PathBuf>() {
            Ok(path.into())
        } else {
            Err(wrong_type(&format!("`{}`", self.0), "text, a number or a path", value))
        }
    }

    fn joined(self, value: &Bound<'_, PyAny>, separator: char) -> PyResult<OsString> {
        let texts = one_or_many(value)?.iter().map(|item| self.scalar(item)).collect::<PyResult<Vec<_>>>()?;
        Ok(texts.join(OsString::from(separator.to_string()).as_os_str()))
    }

    /// Writes `(red, green, blue)` in hex, and a pair of colours as a gradient.
    fn colour(self, option: &OptionInfo, value: &Bound<'_, PyAny>) -> PyResult<OsString> {
        let invalid = || {
            let message = format!("`{}`: expected a colour such as \"40a0ff\" or (64, 160, 255)", self.0);
            PyErr::from(Error::invalid_option(message))
        };
        let is_number = |value: &Bound<'_, PyAny>| value.extract::<f64>().is_ok();
        let one_colour = |value: &Bound<'_, PyAny>| match items(value)? {
            Some(channels) => {
                let channels = channels.iter().map(|channel| channel.extract().ok()).collect::<Option<Vec<u8>>>();
                Ok(parse::hex(channels.and_then(|channels| channels.try_into().ok()).ok_or_else(invalid)?).into())
            }
            // 203040 and 0x203040 would both be written for one colour.
            None if is_number(value) && !option.takes_team() => Err(invalid()),
            None => self.scalar(value),
        };
        match items(value)?.as_deref() {
            Some([top, bottom]) => Ok([one_colour(top)?, one_colour(bottom)?].join("-".as_ref())),
            _ => one_colour(value),
        }
    }

    /// Returns each entry as `KEY=VALUE`, without those whose value is `None`.
    fn assignments(
        self,
        mapping: &Bound<'_, PyMapping>,
        write_value: impl Fn(Self, &Bound<'_, PyAny>) -> PyResult<OsString>,
    ) -> PyResult<Vec<OsString>> {
        let entries: Vec<Entry<'_>> = mapping.items()?.extract()?;
        let assignment =
            |(key, value): &Entry<'_>| Ok([self.scalar(key)?, write_value(self, value)?].join("=".as_ref()));
        entries.iter().filter(|(_, value)| !value.is_none()).map(assignment).collect()
    }

    /// Writes the value of a format's setting, whose switches are `on` and `off`.
    fn setting(self, value: &Bound<'_, PyAny>) -> PyResult<OsString> {
        match value.extract::<bool>() {
            Ok(is_on) => Ok(if is_on { "on" } else { "off" }.into()),
            Err(_) => self.joined(value, ','),
        }
    }

    /// Writes a path, or a mapping of `model` and an attachment's keys, as `MODEL[,KEY=VALUE...]`.
    fn attachment(self, value: &Bound<'_, PyAny>) -> PyResult<OsString> {
        let Ok(mapping) = value.cast::<PyMapping>() else { return self.scalar(value) };
        let keys = PyDict::new(value.py());
        keys.update(mapping)?;
        let no_model = || Error::invalid_option(format!("`{}`: an attachment needs the key `model`", self.0));
        let model = keys.get_item("model")?.ok_or_else(no_model)?;
        keys.del_item("model")?;
        let assignments = self.assignments(keys.as_mapping(), |keyword, value| keyword.joined(value, ':'))?;
        Ok([vec![self.scalar(&model)?], assignments].concat().join(",".as_ref()))
    }
}
