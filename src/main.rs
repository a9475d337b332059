//! The `polykiln` command.

fn main() -> std::process::ExitCode {
    polykiln::cli::main()
}
