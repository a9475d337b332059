//! The `polykiln` command. It and `cli` are the only code that prints.

mod cli;

fn main() -> std::process::ExitCode {
    // Once glibc has seen a block this large freed, it keeps smaller ones for reuse, and each frame takes no new page faults.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    cli::run().into()
}
