//! The programs of `scripts/fuzz`. Each runs the target that it is named after.

#[path = "../../it/hostile/targets.rs"]
pub mod targets;

#[macro_export]
macro_rules! program {
    () => {
        static HARNESS: std::sync::LazyLock<$crate::targets::Harness> = std::sync::LazyLock::new(|| {
            $crate::targets::Harness::new(
                env!("CARGO_BIN_NAME"),
                concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref(),
            )
        });
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            HARNESS.run(input);
        });
    };
}
