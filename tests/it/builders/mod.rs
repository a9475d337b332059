//! Makes the binary models under `golden/`, and any that a test needs.

pub mod ta;
pub mod ta_rules;
pub mod ta_sample;

/// Paths and contents.
pub type Files = Vec<(String, Vec<u8>)>;

pub fn under(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)).collect()
}

/// Every generated file, by its path in `golden/`.
pub fn all() -> Files {
    [
        under("ta/game", ta_rules::game()),
        under("ta/spring", ta_rules::spring()),
        under("samples/ta", ta_sample::files()),
    ]
    .concat()
}
