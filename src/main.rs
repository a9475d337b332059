//! The `polykiln` command. It and `cli` are the only code that prints.

mod cli;

fn main() -> std::process::ExitCode {
    cli::run().into()
}
