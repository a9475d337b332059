//! Queues the shards as a Slurm job array, and a merge job that waits for it.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::farm::gate::{Claim, Gate};
use crate::farm::paths::normalised;
use crate::farm::shard;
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

/// A job in Slurm's queue.
pub struct QueuedJob {
    id: String,
    /// The cluster that took it, if `--clusters` was given. Its id means nothing on any other.
    cluster: Option<String>,
}

impl QueuedJob {
    /// Parses the answer of `sbatch --parsable`, which is `ID` or `ID;CLUSTER`.
    fn parse(answer: &str) -> Self {
        match answer.split_once(';') {
            Some((id, cluster)) => Self { id: id.to_owned(), cluster: Some(cluster.to_owned()) },
            None => Self { id: answer.to_owned(), cluster: None },
        }
    }

    fn cluster_option(&self) -> Option<String> {
        self.cluster.as_ref().map(|cluster| format!("--clusters={cluster}"))
    }
}

impl fmt::Display for QueuedJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cluster {
            Some(cluster) => write!(f, "{} on {cluster}", self.id),
            None => f.write_str(&self.id),
        }
    }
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
        let merge = self.sbatch_merge(array.is_some().then_some(&QueuedJob::parse("ARRAY_ID")));
        for command in array.into_iter().chain([merge]) {
            output.extend(shell_quote(&command));
            output.push(b'\n');
        }
        Ok(output)
    }

    /// Queues the jobs. Returns the array, if any shard is pending, and then the merge.
    pub fn submit(&self, gate: &Gate) -> Result<Vec<QueuedJob>> {
        if normalised(&self.output_dir).to_str().is_none_or(|path| path.contains('\\')) {
            let message = "Slurm cannot write logs to a path that has a backslash, or is not Unicode";
            return Err(Error::invalid_option(message).in_file(&self.output_dir));
        }
        shard::remove_reports(gate, &self.output_dir, |shard| {
            shard.count != self.shard_count || self.pending_shards.binary_search(&shard.number).is_ok()
        })?;
        gate.delete(&self.exit_code_file(), Claim::Listed, &self.folder())?;
        gate.delete(&self.merge_log(), Claim::Listed, &self.folder())?;
        for Script { path, text } in self.scripts()? {
            gate.write(&path, Claim::Listed, &text)?;
        }
        let Some(array) = self.sbatch_array() else { return Ok(vec![queue(&self.sbatch_merge(None))?]) };
        let array = queue(&array)?;
        let merge = queue(&self.sbatch_merge(Some(&array)))
            .map_err(|error| error.context(format!("job {array} is queued without its merge")))?;
        Ok(vec![array, merge])
    }

    /// Waits for the merge and returns its exit code. `progress` is called with the number of finished shards.
    pub fn wait(&self, jobs: &[QueuedJob], mut progress: impl FnMut(usize)) -> Result<u8> {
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
                match is_any_in_queue(jobs) {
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
    fn sbatch_merge(&self, array: Option<&QueuedJob>) -> Vec<OsString> {
        let mut options = Vec::new();
        if let Some(array) = array {
            // The user may have listed several clusters, and a job can depend only on one in its own.
            options.extend(array.cluster_option());
            options.push(format!("--dependency=afterany:{}", array.id));
        }
        options.push("--open-mode=truncate".to_owned());
        self.sbatch("polykiln-merge", options, MERGE_LOG, MERGE_SCRIPT)
    }
}

/// Runs an `sbatch` command.
fn queue(command: &[OsString]) -> Result<QueuedJob> {
    let output = run_command(Command::new(&command[0]).args(&command[1..]))?;
    Ok(QueuedJob::parse(output.lines().last().unwrap_or_default()))
}

/// Returns whether any of the jobs is in the queue, or `None` if the controller does not answer.
fn is_any_in_queue(jobs: &[QueuedJob]) -> Option<bool> {
    let ids = Vec::from_iter(jobs.iter().map(|job| job.id.as_str())).join(",");
    let mut squeue = Command::new("squeue");
    squeue.args(["--noheader", "--format=%i", "--jobs", &ids]).args(jobs.first()?.cluster_option());
    match run_command(&mut squeue) {
        // With `--clusters`, a line names the cluster even if it has no job to list.
        Ok(listing) => Some(listing.lines().any(|line| !line.is_empty() && !line.starts_with("CLUSTER:"))),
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
