//! The programs of `scripts/fuzz`. Each runs the target that it is named after.

#[path = "../../it/hostile/targets.rs"]
pub mod targets;

#[macro_export]
macro_rules! program {
    () => {
        static BENCH: std::sync::LazyLock<$crate::targets::Bench> = std::sync::LazyLock::new(|| {
            $crate::targets::Bench::new(env!("CARGO_BIN_NAME"), concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref())
        });
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            BENCH.run(input);
        });
    };
}
