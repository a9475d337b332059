//! Reads `extensions.cfg`, which gives a train's cars their objects and sizes.

use super::layout::{Axles, Layout, Vehicle, is_true};
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::number::parse_lenient;
use crate::formats::openbve::paths::FoundFile;
use crate::formats::openbve::read::ini::{Section, sections};
use crate::formats::openbve::source::SourceFile;
use crate::scene::words::counted;

/// Applies the file to a train. Entries for cars that the train does not have are ignored.
pub fn apply(source: &SourceFile, layout: &mut Layout, loader: &mut ObjectLoader) {
    let mut reader = ExtensionsReader { source, loader };
    for section in sections(source) {
        let kind = section.name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        match (kind, section.name[kind.len()..].parse::<usize>()) {
            ("exterior", _) => {
                for (key, entry) in &section.values {
                    if let Some(car) = key.parse().ok().and_then(|index| layout.car(index)) {
                        car.body.object = reader.find_object(entry.text);
                    }
                }
            }
            ("car", Ok(index)) => {
                let Some(car) = layout.car(index) else { continue };
                car.set_length(reader.numbers(&section, "length").map(|[length]| length));
                reader.apply_to_vehicle(&section, &mut car.body);
            }
            ("bogie", Ok(index)) => {
                let Some(car) = layout.car(index / 2) else { continue };
                reader.apply_to_vehicle(&section, &mut car.bogies[index % 2]);
            }
            ("coupler", Ok(index)) => {
                let Some(car) = layout.car(index) else { continue };
                if let Some(distances) = reader.numbers(&section, "distances") {
                    car.set_gap(distances);
                }
                reader.apply_to_vehicle(&section, &mut car.coupler);
            }
            _ => {}
        }
    }
}

struct ExtensionsReader<'a> {
    source: &'a SourceFile,
    loader: &'a mut ObjectLoader,
}

impl ExtensionsReader<'_> {
    fn find_object(&mut self, name: &str) -> Option<FoundFile> {
        // Other INI files have quotes round a value, and comments that start with `#`.
        let bare = name.split(" #").next().unwrap_or(name).trim().trim_matches('"');
        let names = [name, bare].map(|name| self.source.candidate_names(name)).concat();
        (!bare.is_empty()).then(|| self.loader.find_file("", &names, "object"))?
    }

    /// Returns the numbers of a key, and warns if it has too few.
    fn numbers<const N: usize>(&self, section: &Section<'_>, key: &str) -> Option<[f64; N]> {
        let entry = section.get(key).filter(|entry| !entry.text.is_empty())?;
        let numbers: Vec<f64> =
            entry.text.splitn(N, ',').map_while(|field| parse_lenient(&field.replace(',', "."))).collect();
        let cause = || format!("`{key}` needs {}, so it was ignored", counted(N, "number"));
        numbers.try_into().inspect_err(|_| self.source.warn(&self.loader.context, entry.line, cause())).ok()
    }

    fn apply_to_vehicle(&mut self, section: &Section<'_>, vehicle: &mut Vehicle) {
        if let Some(entry) = section.get("object") {
            vehicle.object = self.find_object(entry.text);
        }
        if let Some([rear, front]) = self.numbers(section, "axles") {
            vehicle.set_axles(Axles { rear, front });
        }
        vehicle.is_reversed = section.get("reversed").map_or(vehicle.is_reversed, |entry| is_true(entry.text));
    }
}
