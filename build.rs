//! Gives the build a name that changes whenever its pictures could, and is the same on every machine.

use std::path::{Path, PathBuf};

const FNV_OFFSET_BASIS: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
const FNV_PRIME: u128 = 0x0100_0000_0000_0000_0000_013b;

/// Adds bytes to an FNV-1a hash. Carriage returns are skipped, since git may add them.
fn hash_bytes(hash: &mut u128, bytes: &[u8]) {
    for &byte in bytes.iter().filter(|&&byte| byte != b'\r') {
        *hash = (*hash ^ u128::from(byte)).wrapping_mul(FNV_PRIME);
    }
}

/// Adds the name and content of a file or folder to the hash.
fn hash_tree(hash: &mut u128, path: &Path) -> std::io::Result<()> {
    hash_bytes(hash, path.file_name().unwrap_or_default().as_encoded_bytes());
    if !path.is_dir() {
        hash_bytes(hash, &std::fs::read(path)?);
        return Ok(());
    }
    visible_entries(path)?.iter().try_for_each(|entry| hash_tree(hash, entry))
}

/// Lists a folder in order, without its hidden files.
fn visible_entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut names =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

fn main() -> std::io::Result<()> {
    let mut hash = FNV_OFFSET_BASIS;
    // The Python package draws nothing, and its tools leave files beside its source.
    let sources = visible_entries(Path::new("src"))?.into_iter().filter(|path| !path.ends_with("python"));
    for path in sources.chain(["Cargo.lock".into()]).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        hash_tree(&mut hash, &path)?;
    }
    // `polykiln demo` and `polykiln suite` have these models built in.
    for format in ["ta", "x", "wc3", "wow", "bve"] {
        println!("cargo::rerun-if-changed=golden/samples/{format}");
        println!("cargo::rerun-if-changed=golden/{format}");
    }
    println!("cargo::rustc-env=POLYKILN_BUILD={:016x}", (hash ^ hash >> 64) as u64);
    Ok(())
}
