//! The `polykiln` command.

fn main() -> std::process::ExitCode {
    // Once glibc has seen a block this large freed, it keeps smaller ones for reuse, and each frame takes no new page faults.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    polykiln::cli::main()
}
