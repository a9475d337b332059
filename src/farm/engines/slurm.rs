//! A Slurm job array, and a merge that waits for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::farm::shard;
use crate::farm::write::{remove_file, write_file};
use crate::scene::{Error, Result};

/// All paths count from the working folder, which the nodes must see at the same place.
pub struct Submission {
    pub out: PathBuf,
    pub shards: usize,
    /// Those to run, from 1.
    pub wanted: Vec<usize>,
    /// The program and its arguments, but for `--shard`.
    pub shard_command: Vec<OsString>,
    pub merge_command: Vec<OsString>,
    /// For both calls of `sbatch`.
    pub options: Vec<OsString>,
}

pub struct Queued {
    /// The array's id, if there is one, and then the merge's.
    pub ids: Vec<String>,
}

/// For `sh`, whatever its bytes are.
pub fn quoted<W: AsRef<std::ffi::OsStr>>(words: &[W]) -> Vec<u8> {
    let quote = |word: &W| {
        shlex::bytes::Quoter::new()
            .allow_nul(true)
            .quote(word.as_ref().as_encoded_bytes())
            .unwrap_or_default()
            .into_owned()
    };
    Vec::from_iter(words.iter().map(quote)).join(&b' ')
}

/// Such as `1-3,7`.
fn ranges(numbers: &[usize]) -> String {
    let range =
        |run: &[usize]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    Vec::from_iter(numbers.chunk_by(|a, b| a + 1 == *b).map(range)).join(",")
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| Error::io("run", Path::new(&name), error))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(Error::invalid_option(format!("{name} failed: {}", text(&output.stderr))))
    }
}

impl Submission {
    /// Where the scripts, logs and reports are.
    pub fn folder(&self) -> PathBuf {
        self.out.join(shard::FOLDER)
    }

    /// Each with its file. The number of shards is written out, since an array of a few would count only those.
    pub fn scripts(&self) -> Result<[(PathBuf, Vec<u8>); 2]> {
        let here =
            std::env::current_dir().map_err(|error| Error::io("find", Path::new("the working folder"), error))?;
        let start = [&b"#!/bin/sh\ncd "[..], &quoted(&[here]), b" || exit 2\n"].concat();
        let threads = "${SLURM_CPUS_PER_TASK:+--jobs=\"$SLURM_CPUS_PER_TASK\"}";
        let part = format!(" --shard=\"$SLURM_ARRAY_TASK_ID/{}\"", self.shards);
        let (program, rest) = self.shard_command.split_at(2);
        let shard = [
            &start[..],
            b"exec ",
            &quoted(program),
            b" ",
            threads.as_bytes(),
            part.as_bytes(),
            b" ",
            &quoted(rest),
            b"\n",
        ]
        .concat();
        let merge = [
            &start[..],
            &quoted(&self.merge_command),
            b"\nverdict=$?\necho $verdict >",
            &quoted(&[self.verdict_file()]),
            b"\nexit $verdict\n",
        ]
        .concat();
        Ok([(self.folder().join("shard.sh"), shard), (self.folder().join("merge.sh"), merge)])
    }

    fn verdict_file(&self) -> PathBuf {
        self.folder().join("verdict")
    }

    pub fn merge_log(&self) -> PathBuf {
        self.folder().join("merge.log")
    }

    /// The user's options may overrule `usual`, but not `last`.
    fn sbatch(&self, usual: &str, last: Vec<String>, [log, script]: [&str; 2]) -> Vec<OsString> {
        let folder = crate::farm::paths::normalised(&self.folder());
        let output = format!("--output={}/{log}", folder.to_string_lossy().replace('%', "%%"));
        let first = ["sbatch", "--parsable", "--requeue", usual].map(OsString::from);
        let last = last.into_iter().chain([output]).map(OsString::from).chain([folder.join(script).into()]);
        first.into_iter().chain(self.options.iter().cloned()).chain(last).collect()
    }

    pub fn array_command(&self) -> Option<Vec<OsString>> {
        let last = vec![format!("--array={}", ranges(&self.wanted)), "--open-mode=append".to_owned()];
        (!self.wanted.is_empty()).then(|| self.sbatch("--job-name=polykiln", last, ["shard-%a.log", "shard.sh"]))
    }

    /// It follows the array however that ends, so that it can name what is missing.
    pub fn merge_command(&self, array: Option<&str>) -> Vec<OsString> {
        let last = array
            .map(|id| format!("--dependency=afterany:{id}"))
            .into_iter()
            .chain(["--open-mode=truncate".to_owned()]);
        self.sbatch("--job-name=polykiln-merge", last.collect(), ["merge.log", "merge.sh"])
    }

    pub fn submit(&self) -> Result<Queued> {
        if crate::farm::paths::normalised(&self.out).to_str().is_none_or(|path| path.contains('\\')) {
            return Err(Error::invalid_option(
                "Slurm cannot write logs to a path that has a backslash, or is not Unicode",
            )
            .in_file(&self.out));
        }
        shard::clear(&self.out, |shard| shard.of != self.shards || self.wanted.binary_search(&shard.number).is_ok())?;
        [self.verdict_file(), self.merge_log()].iter().try_for_each(|file| remove_file(file, &self.folder()))?;
        self.scripts()?.iter().try_for_each(|(file, text)| write_file(file, text))?;
        let queue = |words: Vec<OsString>| {
            let answer = output_of(Command::new(&words[0]).args(&words[1..]))?;
            Ok(answer.lines().last().and_then(|line| line.split(';').next()).unwrap_or_default().to_owned())
        };
        let array = self.array_command().map(queue).transpose()?;
        let merge = queue(self.merge_command(array.as_deref()));
        let merge = merge.map_err(|error: Error| {
            array.iter().fold(error, |error, id| error.context(format!("job {id} is queued without its merge")))
        })?;
        Ok(Queued { ids: array.into_iter().chain([merge]).collect() })
    }

    /// The merge's exit code. `progress` is told how many shards have finished.
    pub fn wait(&self, queued: &Queued, mut progress: impl FnMut(usize)) -> Result<u8> {
        // A shared file system may show a file well after the job that wrote it has left the queue.
        const SECONDS_BETWEEN_QUESTIONS: u64 = 10;
        const PATIENCE: usize = 3;
        let mut absences = 0;
        let mut seconds = 0;
        while absences < PATIENCE {
            progress(shard::finished(&self.out).len());
            if let Some(code) =
                std::fs::read_to_string(self.verdict_file()).ok().and_then(|text| text.trim().parse().ok())
            {
                return Ok(code);
            }
            std::thread::sleep(Duration::from_secs(1));
            seconds += 1;
            if seconds % SECONDS_BETWEEN_QUESTIONS == 0 {
                // A controller that does not answer may come back, but one that does not know the jobs has ended them.
                match output_of(Command::new("squeue").args([
                    "--noheader",
                    "--format=%i",
                    "--jobs",
                    &queued.ids.join(","),
                ])) {
                    Ok(listed) => absences = if listed.is_empty() { absences + 1 } else { 0 },
                    Err(error) => absences += usize::from(error.to_string().contains("Invalid job id")),
                }
            }
        }
        Err(Error::invalid_option(
            "the jobs left the queue without a verdict: see the logs here, and `submit --resume`",
        )
        .in_file(&self.folder()))
    }
}
