//! Gives the build a name that changes whenever its pictures could, and is the same on every machine.

use std::path::Path;

/// FNV-1a, over names and contents. Carriage returns are left out, since git may add them.
fn feed(hash: &mut u128, path: &Path) -> std::io::Result<()> {
    let content = if path.is_dir() { Vec::new() } else { std::fs::read(path)? };
    for &byte in
        path.file_name().unwrap_or_default().as_encoded_bytes().iter().chain(&content).filter(|&&byte| byte != b'\r')
    {
        *hash = (*hash ^ u128::from(byte)).wrapping_mul(0x0100_0000_0000_0000_0000_013b);
    }
    let entries = std::fs::read_dir(path).into_iter().flatten().map(|entry| entry.map(|entry| entry.path()));
    let sorted = entries.collect::<Result<std::collections::BTreeSet<_>, _>>()?;
    sorted
        .iter()
        .filter(|own| !own.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."))
        .try_for_each(|own| feed(hash, own))
}

fn main() -> std::io::Result<()> {
    let mut hash = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    for path in ["src", "Cargo.lock"].into_iter().filter(|path| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
        feed(&mut hash, Path::new(path))?;
    }
    // `polykiln demo` has them built in.
    for format in ["ta", "x", "wc3", "wow", "bve"] {
        println!("cargo::rerun-if-changed=golden/samples/{format}");
    }
    println!("cargo::rustc-env=POLYKILN_BUILD={:016x}", (hash ^ hash >> 64) as u64);
    Ok(())
}
