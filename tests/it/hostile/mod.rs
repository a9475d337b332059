//! Files from anywhere, and machines that misbehave.

mod amplifiers;
mod limits;
mod mutations;
mod names;
mod seeds;
#[cfg(target_os = "linux")]
mod system;
mod targets;
mod texts;

use std::process::Command;

/// The same command with 1 GiB of memory and so many seconds of a processor, where the system can enforce that.
fn within_limits(command: Command, seconds: u32) -> Command {
    if !cfg!(target_os = "linux") {
        return command;
    }
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -d 1048576 && ulimit -t {seconds} && exec \"$@\""), "sh"]);
    shell.arg(command.get_program()).args(command.get_args()).env("RAYON_NUM_THREADS", "2");
    command.get_current_dir().iter().for_each(|folder| _ = shell.current_dir(folder));
    shell
}

/// Runs the calling test again in a process of its own, [`within_limits`]. Only there is the answer `Some`.
fn capped() -> Option<()> {
    const MARK: &str = "POLYKILN_TEST_IS_CAPPED";
    if std::env::var_os(MARK).is_some() {
        return Some(());
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
    let output = within_limits(again, 300).env(MARK, "1").output().unwrap();
    let told = String::from_utf8_lossy(&output.stdout);
    let trouble = String::from_utf8_lossy(&output.stderr);
    let last = Vec::from_iter(told.lines().rev().take(12));
    assert!(
        output.status.success() && told.contains(" 1 passed"),
        "{}: {trouble}\nlast first: {last:#?}",
        output.status
    );
    None
}
