//! Queues the shards as a Slurm job array, and a merge job that waits for it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::farm::paths::normalised;
use crate::farm::shard;
use crate::farm::write::{remove_file, write_file};
use crate::scene::{Error, ErrorKind, Result};

const SHARD_SCRIPT: &str = "shard.sh";
const MERGE_SCRIPT: &str = "merge.sh";
const MERGE_LOG: &str = "merge.log";

/// The jobs to queue. Paths are relative to the working folder, which the nodes must see at the same path.
pub struct Submission {
    pub output_dir: PathBuf,
    pub shard_count: usize,
    /// The numbers of the shards to run, from 1 and in order.
    pub pending_shards: Vec<usize>,
    /// The program, its subcommand and its arguments, without `--shard`.
    pub shard_command: Vec<OsString>,
    pub merge_command: Vec<OsString>,
    /// The user's options for both calls of `sbatch`.
    pub sbatch_options: Vec<OsString>,
}

/// A shell script for `sbatch`.
struct Script {
    path: PathBuf,
    text: Vec<u8>,
}

impl Submission {
    /// Returns the folder of the scripts, logs and reports.
    pub fn folder(&self) -> PathBuf {
        self.output_dir.join(shard::FOLDER)
    }

    pub fn merge_log(&self) -> PathBuf {
        self.folder().join(MERGE_LOG)
    }

    /// Returns the scripts and the `sbatch` commands, as `--dry-run` prints them.
    pub fn preview(&self) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        for Script { path, text } in self.scripts()? {
            output.extend([b"# ", &shell_quote(&[path])[..], b"\n", &text, b"\n"].concat());
        }
        let array = self.sbatch_array();
        let merge = self.sbatch_merge(array.is_some().then_some("ARRAY_ID"));
        for command in array.into_iter().chain([merge]) {
            output.extend(shell_quote(&command));
            output.push(b'\n');
        }
        Ok(output)
    }

    /// Queues the jobs. Returns the id of the array, if any shard is pending, and then that of the merge.
    pub fn submit(&self) -> Result<Vec<String>> {
        if normalised(&self.output_dir).to_str().is_none_or(|path| path.contains('\\')) {
            let message = "Slurm cannot write logs to a path that has a backslash, or is not Unicode";
            return Err(Error::invalid_option(message).in_file(&self.output_dir));
        }
        shard::remove_reports(&self.output_dir, |shard| {
            shard.count != self.shard_count || self.pending_shards.binary_search(&shard.number).is_ok()
        })?;
        remove_file(&self.exit_code_file(), &self.folder())?;
        remove_file(&self.merge_log(), &self.folder())?;
        for Script { path, text } in self.scripts()? {
            write_file(&path, &text)?;
        }
        let Some(array) = self.sbatch_array() else { return Ok(vec![queue(&self.sbatch_merge(None))?]) };
        let array_id = queue(&array)?;
        let merge_id = queue(&self.sbatch_merge(Some(&array_id)))
            .map_err(|error| error.context(format!("job {array_id} is queued without its merge")))?;
        Ok(vec![array_id, merge_id])
    }

    /// Waits for the merge and returns its exit code. `progress` is called with the number of finished shards.
    pub fn wait(&self, job_ids: &[String], mut progress: impl FnMut(usize)) -> Result<u8> {
        const SQUEUE_INTERVAL_SECONDS: u64 = 10;
        // A shared file system may show a file well after the job that wrote it has left the queue.
        const MAX_EMPTY_POLLS: usize = 3;
        let mut empty_polls = 0;
        let mut seconds = 0;
        while empty_polls < MAX_EMPTY_POLLS {
            progress(shard::finished(&self.output_dir).len());
            if let Ok(text) = std::fs::read_to_string(self.exit_code_file())
                && let Ok(code) = text.trim().parse()
            {
                return Ok(code);
            }
            std::thread::sleep(Duration::from_secs(1));
            seconds += 1;
            if seconds % SQUEUE_INTERVAL_SECONDS == 0 {
                match is_any_in_queue(job_ids) {
                    Some(true) => empty_polls = 0,
                    Some(false) => empty_polls += 1,
                    None => {}
                }
            }
        }
        let message = "the jobs ended before the merge job wrote its exit code: see the logs in this folder, then \
                       run `submit --resume`";
        Err(Error::not_found(message).in_file(&self.folder()))
    }

    /// Returns the file that the merge's script writes its exit code to.
    fn exit_code_file(&self) -> PathBuf {
        self.folder().join("verdict")
    }

    fn scripts(&self) -> Result<[Script; 2]> {
        let working_dir =
            std::env::current_dir().map_err(|error| Error::io("find", Path::new("the working folder"), error))?;
        let header = [&b"#!/bin/sh\ncd "[..], &shell_quote(&[working_dir]), b" || exit 2\n"].concat();

        let threads = "${SLURM_CPUS_PER_TASK:+--jobs=\"$SLURM_CPUS_PER_TASK\"}";
        // Slurm's own task count would be wrong when only some of the shards are resumed.
        let task_options = format!(" {threads} --shard=\"$SLURM_ARRAY_TASK_ID/{}\" ", self.shard_count);
        let (command, arguments) = self.shard_command.split_at(2);
        let shard =
            [&header[..], b"exec ", &shell_quote(command), task_options.as_bytes(), &shell_quote(arguments), b"\n"];

        let exit_code_file = shell_quote(&[self.exit_code_file()]);
        let save_exit_code = [&b"\ncode=$?\necho $code >"[..], &exit_code_file, b"\nexit $code\n"].concat();
        let merge = [header.clone(), shell_quote(&self.merge_command), save_exit_code];
        Ok([
            Script { path: self.folder().join(SHARD_SCRIPT), text: shard.concat() },
            Script { path: self.folder().join(MERGE_SCRIPT), text: merge.concat() },
        ])
    }

    /// Returns an `sbatch` command. The user's options come after the job's name and before `fixed_options`, so they
    /// can override the name but not those options.
    fn sbatch(&self, job_name: &str, fixed_options: Vec<String>, log: &str, script: &str) -> Vec<OsString> {
        let folder = normalised(&self.folder());
        let job_name = format!("--job-name={job_name}");
        let mut command = Vec::from(["sbatch", "--parsable", "--requeue", &job_name].map(OsString::from));
        command.extend_from_slice(&self.sbatch_options);
        command.extend(fixed_options.into_iter().map(OsString::from));
        command.push(format!("--output={}/{log}", folder.to_string_lossy().replace('%', "%%")).into());
        command.push(folder.join(script).into());
        command
    }

    fn sbatch_array(&self) -> Option<Vec<OsString>> {
        if self.pending_shards.is_empty() {
            return None;
        }
        let options = vec![format!("--array={}", format_ranges(&self.pending_shards)), "--open-mode=append".to_owned()];
        Some(self.sbatch("polykiln", options, "shard-%a.log", SHARD_SCRIPT))
    }

    /// Returns the command for the merge job. It runs even if the array fails, so that it can name the missing shards.
    fn sbatch_merge(&self, array_id: Option<&str>) -> Vec<OsString> {
        let mut options = Vec::new();
        if let Some(id) = array_id {
            options.push(format!("--dependency=afterany:{id}"));
        }
        options.push("--open-mode=truncate".to_owned());
        self.sbatch("polykiln-merge", options, MERGE_LOG, MERGE_SCRIPT)
    }
}

/// Runs an `sbatch` command, and returns the job's id.
fn queue(command: &[OsString]) -> Result<String> {
    let output = run_command(Command::new(&command[0]).args(&command[1..]))?;
    Ok(output.lines().last().and_then(|line| line.split(';').next()).unwrap_or_default().to_owned())
}

/// Returns whether any of the jobs is in the queue, or `None` if the controller does not answer.
fn is_any_in_queue(job_ids: &[String]) -> Option<bool> {
    match run_command(Command::new("squeue").args(["--noheader", "--format=%i", "--jobs", &job_ids.join(",")])) {
        Ok(listing) => Some(!listing.is_empty()),
        // This is how `squeue` reports jobs that ended some time ago.
        Err(error) if error.to_string().contains("Invalid job id") => Some(false),
        Err(_) => None,
    }
}

/// Runs a command, and returns its standard output.
fn run_command(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| Error::io("run", Path::new(&name), error))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if !output.status.success() {
        return Err(Error::new(ErrorKind::Io, format!("{name} failed: {}", text(&output.stderr))));
    }
    Ok(text(&output.stdout))
}

/// Quotes and joins words for `sh`. They need not be UTF-8.
fn shell_quote<W: AsRef<OsStr>>(words: &[W]) -> Vec<u8> {
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    let quote = |word: &W| quoter.quote(word.as_ref().as_encoded_bytes()).unwrap_or_default().into_owned();
    words.iter().map(quote).collect::<Vec<_>>().join(&b' ')
}

/// Formats sorted numbers like `1-3,7`.
fn format_ranges(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}
