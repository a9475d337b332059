//! Access to the files that a model uses.
//!
//! Files are found without regard to letter case or slash direction, and never outside the model's roots. They are
//! decoded once for all jobs, and every lookup can be recorded.

pub mod archive;
mod block_compression;
pub mod blp;
mod bmp;
mod cache;
pub mod dds;
mod file_system;
pub mod image;
mod image_sequence;
mod inputs;
pub mod journal;
mod lfs;
pub mod listfile;
mod members;
mod memory_folder;
mod memory_fs;
mod mount;
pub mod own_gaf;
pub mod palette;
pub mod path;
mod prefetch;
pub mod reader;
mod root;
mod search;
mod store;
pub mod text;
mod tree;

pub use archive::casc::CascOptions;
pub use cache::{CacheValue, SharedCache};
pub use file_system::{DirEntry, DiskFs, FilePrefix, FileSystem, Metadata, ReadSeek, read_file};
pub use image_sequence::ImageSequence;
pub use inputs::{InputDigest, input_digests};
pub use memory_folder::MemoryFolder;
pub use memory_fs::MemoryFs;
pub use mount::Asset;
pub use path::{has_extension, path_components};
pub use prefetch::Prefetch;
pub use search::{Assets, first_found};
pub use store::Store;
pub use tree::FileTree;
