//! Gives the build a name that changes whenever its pictures could, and is the same on every machine.

use std::path::Path;

const FNV_OFFSET_BASIS: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
const FNV_PRIME: u128 = 0x0100_0000_0000_0000_0000_013b;

/// Adds bytes to an FNV-1a hash. Carriage returns are skipped, since git may add them.
fn hash_bytes(hash: &mut u128, bytes: &[u8]) {
    for &byte in bytes.iter().filter(|&&byte| byte != b'\r') {
        *hash = (*hash ^ u128::from(byte)).wrapping_mul(FNV_PRIME);
    }
}

/// Adds the name and content of a file or folder to the hash. Hidden files are skipped.
fn hash_tree(hash: &mut u128, path: &Path) -> std::io::Result<()> {
    hash_bytes(hash, path.file_name().unwrap_or_default().as_encoded_bytes());
    if !path.is_dir() {
        hash_bytes(hash, &std::fs::read(path)?);
        return Ok(());
    }
    let mut entries = std::fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries {
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            hash_tree(hash, &entry.path())?;
        }
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let mut hash = FNV_OFFSET_BASIS;
    for path in ["src", "Cargo.lock"].into_iter().filter(|path| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
        hash_tree(&mut hash, Path::new(path))?;
    }
    // `polykiln demo` and `polykiln suite` have these models built in.
    for format in ["ta", "x", "wc3", "wow", "bve"] {
        println!("cargo::rerun-if-changed=golden/samples/{format}");
        println!("cargo::rerun-if-changed=golden/{format}");
    }
    println!("cargo::rustc-env=POLYKILN_BUILD={:016x}", (hash ^ hash >> 64) as u64);
    Ok(())
}
