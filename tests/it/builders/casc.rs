//! Writes installations with CASC storage: the packed files, their indexes, and the tables of each game.

use md5::{Digest, Md5};
use polykiln::internals::assets::archive::casc::lookup3::{hashlittle2, hashlittle2_from};

use super::Files;
use super::casc_tables::{self as tables, Listed, RootForm};

pub type Key = [u8; 16];

/// The name of the key of an [encrypted](State::Encrypted) file.
pub const KEY_NAME: u64 = 0x0123_4567_89ab_cdef;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Downloaded,
    NotDownloaded,
    Encrypted,
    /// Only the journal of its index has it.
    InJournal,
}

#[derive(Clone)]
pub struct GameFile {
    pub name: String,
    pub id: u32,
    pub bytes: Vec<u8>,
    pub state: State,
}

pub struct Game {
    pub product: &'static str,
    pub root: RootForm,
    pub has_name_hashes: bool,
    pub files: Vec<GameFile>,
    /// The number of further files, which are in every table but share one content.
    pub fillers: u32,
}

impl Game {
    /// Returns a game whose files have the ids from 101 up.
    pub fn new(root: RootForm, files: Files) -> Self {
        let product = if matches!(root, RootForm::Tvfs | RootForm::Text) { "w3" } else { "wow" };
        let files = files.into_iter().zip(101..).map(|((name, bytes), id)| GameFile {
            name,
            id,
            bytes,
            state: State::Downloaded,
        });
        Self { product, root, has_name_hashes: true, files: files.collect(), fillers: 0 }
    }

    /// Returns the files of an installation that has only this game.
    pub fn installed(&self) -> Files {
        let mut storage = Storage::default();
        storage.add_game(self);
        storage.files()
    }

    pub fn listfile(&self) -> String {
        let fillers = (0..self.fillers).map(|number| format!("{};{}\n", filler_id(number), filler_name(number)));
        self.files.iter().map(|file| format!("{};{}\n", file.id, file.name)).chain(fillers).collect()
    }
}

fn filler_id(number: u32) -> u32 {
    10_000 + 3 * number
}

fn filler_name(number: u32) -> String {
    format!("world/expansion{:02}/doodads/set{:05}/filler_texture_{number:07}.blp", number % 11, number / 40)
}

pub fn md5(bytes: impl AsRef<[u8]>) -> Key {
    Md5::digest(bytes).into()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A file's keys, and its sizes before and after packing.
#[derive(Clone, Copy)]
pub struct Packed {
    pub content_key: Key,
    pub encoded_key: Key,
    pub len: u32,
    pub packed_len: u32,
}

/// An entry of an index: nine bytes of key, five of place and four of size.
type IndexEntry = [u8; 18];

#[derive(Default)]
pub struct Storage {
    /// Nothing is compressed, and there is one data file and one index, so that a fuzzer can reach every table.
    pub is_plain: bool,
    data: [Vec<u8>; 2],
    entries: Vec<IndexEntry>,
    journal: Vec<IndexEntry>,
    rows: String,
    configs: Files,
}

impl Storage {
    pub fn plain() -> Self {
        Self { is_plain: true, ..Self::default() }
    }

    /// Packs a file as BLTE, and appends it to one of the data files.
    fn add(&mut self, bytes: &[u8], state: State) -> Packed {
        let chunk_len = if bytes.len() > 1 << 20 { 1 << 18 } else { 700 };
        let pack = |(index, part): (usize, &[u8])| match state {
            State::Encrypted => [&b"E\x08"[..], &KEY_NAME.to_le_bytes(), b"\x04....S.", part].concat(),
            _ if self.is_plain || index == 1 => [b"N", part].concat(),
            _ => [b"Z".to_vec(), miniz_oxide::deflate::compress_to_vec_zlib(part, 1)].concat(),
        };
        let chunk_len = if self.is_plain { bytes.len() } else { chunk_len };
        let chunks = Vec::from_iter(bytes.chunks(chunk_len).enumerate().map(pack));
        let count = chunks.len() as u32;
        let mut blte = [*b"BLTE", (12 + 24 * count).to_be_bytes(), (0x0f << 24 | count).to_be_bytes()].concat();
        for (chunk, part) in chunks.iter().zip(bytes.chunks(chunk_len)) {
            blte.extend([chunk.len(), part.len()].iter().flat_map(|&len| (len as u32).to_be_bytes()).chain(md5(chunk)));
        }
        let encoded_key = md5(&blte);
        blte.extend(chunks.concat());

        let number = if self.is_plain { 0 } else { self.entries.len() % 2 };
        let place = (number << 30 | self.data[number].len()) as u64;
        let entry = [&encoded_key[..9], &place.to_be_bytes()[3..], &(30 + blte.len() as u32).to_le_bytes()].concat();
        self.data[number].extend([0; 30].iter().chain(&blte));
        match state {
            State::NotDownloaded => {}
            State::InJournal => self.journal.push(entry.try_into().unwrap()),
            _ => self.entries.push(entry.try_into().unwrap()),
        }
        Packed { content_key: md5(bytes), encoded_key, len: bytes.len() as u32, packed_len: blte.len() as u32 }
    }

    fn add_table(&mut self, bytes: &[u8]) -> Packed {
        self.add(bytes, State::Downloaded)
    }

    pub fn add_game(&mut self, game: &Game) {
        let list = |file: &GameFile| Listed {
            name: file.name.clone(),
            id: file.id,
            packed: self.add(&file.bytes, file.state),
        };
        let mut listed = Vec::from_iter(game.files.iter().map(list));
        let decoy = self.add_table(b"a variant that must not be taken");
        let mut entry = self.entries[self.entries.len() - 1];
        for number in 0..game.fillers {
            let content_key = md5(number.to_le_bytes());
            let packed = Packed { content_key, encoded_key: md5(content_key), ..decoy };
            entry[..9].copy_from_slice(&packed.encoded_key[..9]);
            self.entries.push(entry);
            listed.push(Listed { name: filler_name(number), id: filler_id(number), packed });
        }

        let root = self.add_table(&tables::root(game.root, game.has_name_hashes, &listed, decoy.content_key));
        let download = self.add_table(&tables::download(&root));
        let mut named = vec![("download".to_owned(), download)];
        if game.root == RootForm::Tvfs {
            let mut manifests = Vec::new();
            let top = tables::nested_tvfs(&listed, &mut |manifest| {
                manifests.push(self.add_table(manifest));
                manifests[manifests.len() - 1]
            });
            named.push(("vfs-root".to_owned(), top));
            named
                .extend(manifests.iter().rev().zip(1..).map(|(&manifest, number)| (format!("vfs-{number}"), manifest)));
        }
        let all = listed.iter().map(|file| file.packed).chain(named.iter().map(|(_, packed)| *packed));
        named.push(("encoding".to_owned(), self.add_table(&tables::encoding(all.chain([root, decoy]).collect()))));

        let mut config = format!("# Build Configuration\n\nroot = {}\n", hex(&root.content_key));
        for (name, Packed { content_key, encoded_key, len, packed_len }) in named {
            config +=
                &format!("{name} = {} {}\n{name}-size = {len} {packed_len}\n", hex(&content_key), hex(&encoded_key));
        }
        config += &format!("build-name = 30080\nbuild-uid = {}\n", game.product);
        let key = hex(&md5(&config));
        self.rows += &format!("eu|1|{key}|{key}|Windows EU? enUS text?|8.2.0.30080|{}\n", game.product);
        self.configs.push((format!("Data/config/{}/{}/{key}", &key[..2], &key[2..4]), config.into()));
    }

    /// Returns the files of the installation: the `.build.info`, the configs, the data files and the indexes.
    pub fn files(self) -> Files {
        let columns = "Branch!STRING:0|Active!DEC:1|Build Key!HEX:16|CDN Key!HEX:16|Tags!STRING:0|Version!STRING:0|Product!STRING:0";
        let mut files = vec![(".build.info".to_owned(), format!("{columns}\n{}", self.rows).into())];
        files.extend(self.configs);
        let data = self.data.into_iter().enumerate().filter(|(_, data)| !data.is_empty());
        files.extend(data.map(|(number, data)| (format!("Data/data/data.{number:03}"), data)));
        for bucket in 0..if self.is_plain { 1 } else { 16 } {
            let of_bucket = |entries: &[IndexEntry]| {
                Vec::from_iter(entries.iter().copied().filter(|entry| self.is_plain || bucket_of(entry) == bucket))
            };
            let name = |generation: u32| format!("Data/data/{bucket:02x}{generation:08x}.idx");
            let mut latest = index(bucket, of_bucket(&self.entries), &of_bucket(&self.journal));
            // CascLib takes an empty index only if it has room for a journal.
            latest.resize(latest.len() + if self.is_plain { 0 } else { 0x8000 }, 0);
            files.push((name(10), latest));
            files.extend((!self.is_plain).then(|| (name(9), index(bucket, Vec::new(), &[]))));
        }
        files
    }
}

fn bucket_of(entry: &IndexEntry) -> u8 {
    entry[..9].iter().fold(0, |sum, byte| sum ^ byte ^ byte >> 4) & 15
}

fn index(bucket: u8, mut entries: Vec<IndexEntry>, journal: &[IndexEntry]) -> Vec<u8> {
    entries.sort();
    let header = [[7, 0, bucket, 0, 4, 5, 9, 30], (1u64 << 38).to_le_bytes()].concat();
    let guard = |len: usize, sum: u32| [(len as u32).to_le_bytes(), sum.to_le_bytes()].concat();
    let [sum, _] = entries.iter().fold([0; 2], |seeds, entry| hashlittle2_from(seeds, entry));
    let entries = entries.concat();
    let mut file =
        [guard(16, hashlittle2(&header)[0]), header, vec![0; 8], guard(entries.len(), sum), entries].concat();
    file.resize(file.len().next_multiple_of(512), 0);
    for entry in journal {
        let record = [&entry[..], &[0]].concat();
        file.extend((hashlittle2(&record)[0] | 1 << 31).to_le_bytes().into_iter().chain(record).chain([0]));
    }
    file
}
