//! Tests with untrusted files and failing systems.

mod amplifiers;
mod limits;
mod memory;
mod mutations;
mod names;
mod seeds;
#[cfg(target_os = "linux")]
mod system;
mod targets;
mod texts;

use std::process::Command;

/// Limits a command to 1 GiB of memory and `seconds` of CPU time, on systems that can enforce that.
fn within_limits(command: Command, seconds: u32) -> Command {
    if !cfg!(target_os = "linux") {
        return command;
    }
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -d 1048576 && ulimit -t {seconds} && exec \"$@\""), "sh"]);
    shell.arg(command.get_program()).args(command.get_args()).env("RAYON_NUM_THREADS", "2");
    if let Some(folder) = command.get_current_dir() {
        shell.current_dir(folder);
    }
    shell
}

/// Runs `test` in a child process, [`within_limits`]. The child runs the calling test again, which leads back here.
fn run_in_limited_process(test: fn()) {
    const CHILD_MARKER: &str = "POLYKILN_TEST_IS_CAPPED";
    if std::env::var_os(CHILD_MARKER).is_some() {
        return test();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
    let output = within_limits(child, 300).env(CHILD_MARKER, "1").output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let last_lines = Vec::from_iter(stdout.lines().rev().take(12));
    assert!(
        output.status.success() && stdout.contains(" 1 passed"),
        "{}: {stderr}\nlast lines, in reverse: {last_lines:#?}",
        output.status
    );
}
