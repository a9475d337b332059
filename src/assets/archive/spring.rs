//! Spring's archives: an `.sdz` is a ZIP, and an `.sdp` lists files in the downloader's pool.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use flate2::read::{DeflateDecoder, GzDecoder};
use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder};

use super::is_safe_name;
use crate::assets::path::parent_dir;
use crate::assets::reader::Reader;
use crate::assets::{FilePrefix, FileSystem, ReadSeek, has_extension, text};
use crate::scene::{Error, Result, limits};

pub const EXTENSIONS: &[&str] = &["sdz", "sdp", "sd7"];

/// The directory of an archive.
#[derive(Default)]
pub struct Index {
    /// The members, by their names in upper case.
    members: BTreeMap<String, Member>,
    entry_count: usize,
    name_bytes: usize,
}

struct Member {
    name: String,
    size: usize,
    storage: Storage,
}

enum Storage {
    Zip {
        entry: ZipArchiveEntryWayfinder,
        method: CompressionMethod,
        is_encrypted: bool,
    },
    /// A gzip file in the pool, which is named after the MD5 of its contents.
    Pool {
        md5: u128,
    },
}

impl Index {
    pub fn read(file_system: &dyn FileSystem, path: &Path) -> Result<Self> {
        if has_extension(path, &["sd7"]) {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            return Err(Error::unsupported(format!(
                "7-Zip archives are not read: unpack it with `7z x {stem}.sd7 -o{stem}.sdd`, and open that folder"
            )));
        }
        let file = open(file_system, path)?;
        if has_extension(path, &["sdp"]) { Self::read_package(file) } else { Self::read_zip(file) }
    }

    fn read_zip(file: Box<dyn ReadSeek + '_>) -> Result<Self> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let archive = ZipArchive::from_seekable(file, &mut buffer).map_err(zip_error)?;
        let mut entries = archive.entries(&mut buffer);
        let mut index = Self::default();
        while let Some(entry) = entries.next_entry().map_err(zip_error)? {
            let size = usize::try_from(entry.uncompressed_size_hint()).unwrap_or(usize::MAX);
            let is_encrypted = entry.flags().is_encrypted();
            let storage = Storage::Zip { entry: entry.wayfinder(), method: entry.compression_method(), is_encrypted };
            index.add(entry.file_path().as_bytes(), size, storage)?;
        }
        Ok(index)
    }

    fn read_package(file: Box<dyn ReadSeek + '_>) -> Result<Self> {
        let in_list = |error: Error| error.context("the package's list of files");
        let list = unpack(GzDecoder::new(file), limits::ARCHIVE_NAMES.max + 1).map_err(in_list)?;
        limits::ARCHIVE_NAMES.check(list.len())?;
        let mut records = Reader::new(&list);
        let mut index = Self::default();
        while !records.rest().is_empty() {
            index.add_package_record(&mut records).map_err(in_list)?;
        }
        Ok(index)
    }

    fn add_package_record(&mut self, record: &mut Reader<'_>) -> Result<()> {
        let name_length = record.u8()?.into();
        let name = record.bytes(name_length)?;
        let md5 = u128::from_be_bytes(record.array()?);
        let _crc = record.u32_be()?;
        self.add(name, record.u32_be()? as usize, Storage::Pool { md5 })
    }

    /// Adds a member, unless it is a folder or its name leads out of the archive.
    fn add(&mut self, name: &[u8], size: usize, storage: Storage) -> Result<()> {
        self.entry_count = limits::MEMBERS.check(self.entry_count + 1)?;
        self.name_bytes = limits::ARCHIVE_NAMES.check(self.name_bytes + name.len())?;
        let name = text::legacy_name(name).replace('\\', "/");
        let name = name.trim_start_matches("./");
        if is_safe_name(name) {
            self.members.insert(name.to_uppercase(), Member { name: name.to_owned(), size, storage });
        }
        Ok(())
    }

    pub fn member_count(&self) -> usize {
        self.members.len()
    }

    /// Returns a member's name in the letter case that the archive stores.
    pub fn stored_name(&self, name: &str) -> Option<&str> {
        self.members.get(&name.to_uppercase()).map(|member| member.name.as_str())
    }

    pub fn names(&self) -> Vec<String> {
        self.members.values().map(|member| member.name.clone()).collect()
    }

    /// Reads the first `len` bytes of a member of the archive at `path`. Returns `None` if there is no such member.
    pub fn read_prefix(
        &self,
        file_system: &dyn FileSystem,
        path: &Path,
        name: &str,
        len: usize,
    ) -> Option<Result<FilePrefix>> {
        let member = self.members.get(&name.to_uppercase())?;
        Some(member.read(file_system, path, len).map(|bytes| FilePrefix { bytes, file_len: member.size }))
    }
}

impl Member {
    fn read(&self, file_system: &dyn FileSystem, archive: &Path, len: usize) -> Result<Vec<u8>> {
        let size = limits::FILE_BYTES.check(self.size)?;
        // Asking for one byte more reaches the end of the stream, where its checksum is verified.
        let wanted = if len < size { len } else { size + 1 };
        let bytes = match self.storage {
            Storage::Zip { is_encrypted: true, .. } => Err(Error::unsupported("it is protected by a password")),
            Storage::Zip { entry, method, .. } => {
                let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
                let zip = ZipArchive::from_seekable(open(file_system, archive)?, &mut buffer).map_err(zip_error)?;
                read_zip_entry(&zip, entry, method, wanted)
            }
            Storage::Pool { md5 } => {
                let hex = format!("{md5:032x}");
                let file =
                    parent_dir(&parent_dir(archive)).join("pool").join(&hex[..2]).join(format!("{}.gz", &hex[2..]));
                let advice = "a package needs the `pool` folder that lies beside `packages`";
                unpack(GzDecoder::new(open(file_system, &file).map_err(|error| error.context(advice))?), wanted)
            }
        }?;
        if bytes.len() != size.min(len) {
            return Err(Error::malformed(format!("it does not unpack to the {size} bytes that the archive lists")));
        }
        Ok(bytes)
    }
}

fn read_zip_entry(
    zip: &ZipArchive<impl ReaderAt>,
    entry: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    len: usize,
) -> Result<Vec<u8>> {
    let entry = zip.get_entry(entry).map_err(zip_error)?;
    match method {
        CompressionMethod::STORE => unpack(entry.verifying_reader(entry.reader()), len),
        CompressionMethod::DEFLATE => unpack(entry.verifying_reader(DeflateDecoder::new(entry.reader())), len),
        _ => Err(Error::unsupported("it is packed by another method than Deflate, which Spring does not read either")),
    }
}

fn open<'a>(file_system: &'a dyn FileSystem, path: &Path) -> Result<Box<dyn ReadSeek + 'a>> {
    file_system.open(path).map_err(|error| Error::io("read", path, error))
}

/// Reads up to `len` bytes of a compressed stream.
fn unpack(stream: impl Read, len: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let damaged =
        |error: std::io::Error| Error::malformed(format!("it cannot be unpacked: {error}")).with_source(error);
    stream.take(len as u64).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

fn zip_error(error: rawzip::Error) -> Error {
    Error::malformed(format!("the ZIP archive is damaged: {error}"))
}
