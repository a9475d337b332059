//! The `polykiln` command.

fn main() -> std::process::ExitCode {
    // Freeing a large block raises glibc's mmap threshold. It then keeps smaller blocks for reuse, so that each frame
    // does not cause new page faults.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    polykiln::cli::main()
}
