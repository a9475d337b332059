//! Finds an installation's game, and reads the `.build.info` and the build config that say where its tables are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{ContentKey, EncodedKey, parse_key};
use crate::assets::path::parent_dir;
use crate::assets::{FileSystem, text};
use crate::scene::{Error, Result};

const BUILD_INFO: &str = ".build.info";

/// An installed game, as a user names it: by its top folder, or by a folder such as `_classic_` or `Data` in that.
pub struct Installation {
    top: PathBuf,
    /// The folder of one product, if that was named.
    flavour: Option<PathBuf>,
}

impl Installation {
    pub fn at(file_system: &(dyn FileSystem + 'static), folder: &Path) -> Option<Self> {
        if file_system.is_file(&folder.join(BUILD_INFO)) {
            return Some(Self { top: folder.to_owned(), flavour: None });
        }
        let name = file_system.absolute(folder).file_name()?.to_string_lossy().to_lowercase();
        let is_flavour = name.starts_with('_') && name.ends_with('_');
        let top = parent_dir(folder);
        ((is_flavour || name == "data") && file_system.is_dir(folder) && file_system.is_file(&top.join(BUILD_INFO)))
            .then(|| Self { top, flavour: is_flavour.then(|| folder.to_owned()) })
    }

    /// Returns the product of the folder that was named: the last line of its `.flavor.info`, or else one like its name.
    fn flavour_product(&self, file_system: &(dyn FileSystem + 'static)) -> Option<String> {
        let folder = self.flavour.as_ref()?;
        let stated = read_text(file_system, &folder.join(".flavor.info")).ok();
        stated.and_then(|text| text.trim().lines().nth(1).map(str::to_owned)).or_else(|| {
            let name = file_system.absolute(folder).file_name()?.to_string_lossy().to_lowercase();
            Some(format!("wow{}", name.trim_end_matches('_')).replace("_retail", ""))
        })
    }
}

fn read_text(file_system: &(dyn FileSystem + 'static), file: &Path) -> Result<String> {
    Ok(text::decode(&file_system.read_prefix(file, usize::MAX)?.bytes))
}

/// Returns the path of a subfolder, which a copy from Windows may have in any letter case.
fn subfolder(file_system: &dyn FileSystem, folder: &Path, name: &str) -> PathBuf {
    let entries = file_system.read_dir(folder).unwrap_or_default();
    let found = entries.into_iter().filter(|entry| entry.is_dir && entry.name.eq_ignore_ascii_case(name)).min();
    folder.join(found.map_or_else(|| name.into(), |entry| entry.name))
}

/// One row of a `.build.info`.
#[derive(Debug, PartialEq)]
pub struct BuildRow {
    pub build_key: String,
    pub is_active: bool,
    pub product: String,
    /// Words that include the locale, such as `enUS`.
    pub tags: String,
}

/// Parses a `.build.info`. Its first line names the columns, which vary.
pub fn parse_build_info(text: &str) -> Vec<BuildRow> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let header = lines.next().unwrap_or_default();
    let columns = Vec::from_iter(header.split('|').map(|column| column.split('!').next().unwrap_or_default().trim()));
    let to_row = |line: &str| {
        let field = |name: &str| {
            Some(line.split('|').nth(columns.iter().position(|column| column.eq_ignore_ascii_case(name))?)?.trim())
        };
        Some(BuildRow {
            build_key: field("Build Key").filter(|key| parse_key::<16>(key).is_some())?.get(..32)?.to_lowercase(),
            is_active: field("Active") != Some("0"),
            product: field("Product").unwrap_or_default().to_owned(),
            tags: field("Tags").unwrap_or_default().to_owned(),
        })
    };
    lines.filter_map(to_row).collect()
}

/// A build config, whose lines are `key = value value`.
pub struct Config(BTreeMap<String, String>);

impl Config {
    pub fn parse(text: &str) -> Self {
        let pairs = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
        Self(pairs.map(|(key, values)| (key.trim().to_owned(), values.trim().to_owned())).collect())
    }

    pub fn content_key(&self, name: &str) -> Option<ContentKey> {
        parse_key(self.0.get(name)?.split_whitespace().next()?)
    }

    pub fn encoded_key(&self, name: &str) -> Option<EncodedKey> {
        parse_key(self.0.get(name)?.split_whitespace().nth(1)?)
    }

    /// Returns the keys of the TVFS manifests.
    pub fn manifest_keys(&self) -> BTreeSet<EncodedKey> {
        let is_manifest =
            |name: &&String| name.strip_prefix("vfs-").is_some_and(|number| number.parse::<u32>().is_ok());
        self.0.keys().filter(is_manifest).filter_map(|name| self.encoded_key(name)).collect()
    }
}

/// The installed build of one game.
pub struct Build {
    pub config: Config,
    /// The folder of the `.idx` and `data.NNN` files.
    pub data_folder: PathBuf,
    pub tags: String,
    product: String,
}

impl Build {
    pub fn read(
        file_system: &(dyn FileSystem + 'static),
        installation: &Installation,
        product: Option<&str>,
    ) -> Result<Self> {
        let info_file = installation.top.join(BUILD_INFO);
        let rows = parse_build_info(&read_text(file_system, &info_file)?);
        let product = product.map(str::to_owned).or_else(|| installation.flavour_product(file_system));
        let row = choose_row(rows, product.as_deref()).map_err(|error| error.in_file(&info_file))?;

        let data = subfolder(file_system, &installation.top, "Data");
        let key = &row.build_key;
        let config = Config::parse(&read_text(
            file_system,
            &subfolder(file_system, &data, "config").join(&key[..2]).join(&key[2..4]).join(key),
        )?);
        let product = config.0.get("build-uid").cloned().unwrap_or(row.product);
        Ok(Self { config, data_folder: subfolder(file_system, &data, "data"), tags: row.tags, product })
    }

    pub fn is_wow(&self) -> bool {
        self.product.starts_with("wow")
    }
}

/// Returns the active row of a product of World of Warcraft. By default that is retail, or else the first.
fn choose_row(mut rows: Vec<BuildRow>, product: Option<&str>) -> Result<BuildRow> {
    rows.sort_by_key(|row| (!row.is_active, row.product != "wow"));
    let products = BTreeSet::from_iter(rows.iter().map(|row| row.product.clone()));
    // Warcraft III and old versions have no products to choose from.
    let Some(product) = product.filter(|_| products.iter().any(|product| product.starts_with("wow"))) else {
        let damaged = || Error::malformed("this names no build of the game: repair the installation in its launcher");
        return rows.into_iter().next().ok_or_else(damaged);
    };
    rows.into_iter().find(|row| row.product.eq_ignore_ascii_case(product)).ok_or_else(|| {
        let installed = Vec::from_iter(products).join(", ");
        Error::not_found(format!("the product `{product}` is not installed here: wow.product can be {installed}"))
    })
}
