//! Parsing in a process of its own, so that no file can take its caller down.
//!
//! The worker reads one line of JSON and then the file's bytes, and prints one `Result<Preview>`.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use belay_protocol::preview::{Preview, PreviewOptions};
use belay_protocol::{Error, ErrorCode, OsText, Result};
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};

use crate::excerpt::Excerpt;
pub use crate::excerpt::Source;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const MEMORY_LIMIT_GIB: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Job {
    name: OsText,
    options: PreviewOptions,
    excerpt: Excerpt,
}

/// Previews a file in a worker. `program` is the `belay` binary, and `name` decides the format.
pub fn preview(
    program: &Path,
    name: &[u8],
    source: Source,
    options: &PreviewOptions,
) -> Result<Preview> {
    let excerpt = Excerpt::take(name, source, options)?;
    let job = Job { name: OsText(name.into()), options: options.clone(), excerpt };
    run(Command::new(program).arg("preview-worker"), job, TIME_LIMIT)
}

/// The worker's whole life.
pub fn serve() -> ExitCode {
    confine();
    match answer(io::stdin().lock(), io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn run(command: &mut Command, job: Job, patience: Duration) -> Result<Preview> {
    let name = job.name.clone();
    command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut worker = command.spawn().map_err(|cause| {
        Error::new(
            ErrorCode::Failed,
            format!(
                "Belay cannot start {} to read {name}: {cause}.",
                command.get_program().display()
            ),
            "If Belay was updated or moved, restart it with `belay engine stop`.",
        )
    })?;

    let (sender, receiver) = mpsc::channel();
    if let Some((input, output)) = worker.stdin.take().zip(worker.stdout.take()) {
        std::thread::spawn(move || sender.send(converse(job, input, output)));
    }
    let reply = receiver.recv_timeout(patience);
    let _ = worker.kill();
    let _ = worker.wait();

    let hint = "Ask for fewer rows or lines, or read the file as text.";
    match reply {
        Ok(Ok(json)) if let Ok(result) = serde_json::from_slice(&json) => result,
        Ok(_) => Err(Error::new(
            ErrorCode::Failed,
            format!(
                "The preview of {name} stopped early. It may need more than its {MEMORY_LIMIT_GIB} GiB of memory."
            ),
            hint,
        )),
        Err(_) => Err(Error::new(
            ErrorCode::TooLarge,
            format!("The preview of {name} took more than {} seconds.", patience.as_secs()),
            hint,
        )),
    }
}

fn converse(job: Job, mut input: ChildStdin, mut output: ChildStdout) -> io::Result<Vec<u8>> {
    writeln!(input, "{}", serde_json::to_string(&job)?)?;
    input.write_all(&job.excerpt.bytes)?;
    drop((input, job));
    let mut reply = Vec::new();
    output.read_to_end(&mut reply)?;
    Ok(reply)
}

fn answer(mut input: impl BufRead, output: impl Write) -> io::Result<()> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    let mut job: Job = serde_json::from_str(&line)?;
    input.read_to_end(&mut job.excerpt.bytes)?;
    let mut output = BufWriter::with_capacity(64 << 10, output);
    serde_json::to_writer(&mut output, &crate::parse(&job.name.0, &job.excerpt, &job.options))?;
    output.flush()
}

fn confine() {
    for (resource, most) in [
        (Resource::Data, MEMORY_LIMIT_GIB << 30),
        // Ends a worker whose caller has gone.
        (Resource::Cpu, TIME_LIMIT.as_secs() + 1),
        // A core dump would hold the user's file.
        (Resource::Core, 0),
    ] {
        // This fails where a lower limit is already in force.
        let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(name: &str, text: &str) -> Job {
        let options = PreviewOptions::default();
        let excerpt = Excerpt::take(name.as_bytes(), Source::Bytes(text.into()), &options).unwrap();
        Job { name: name.into(), options, excerpt }
    }

    fn run_script(script: &str, patience: Duration) -> Error {
        run(Command::new("/bin/sh").args(["-c", script]), job("a.csv", "a,b"), patience)
            .unwrap_err()
    }

    #[test]
    fn long_numbers_and_key_order_survive_the_pipe() {
        let document = r#"{"z":12345678901234567890123,"a":1.10}"#;
        let request = format!("{}\n{document}", serde_json::to_string(&job("a.json", "")).unwrap());
        let mut reply = Vec::new();
        answer(request.as_bytes(), &mut reply).unwrap();
        let preview = serde_json::from_slice::<Result<Preview>>(&reply).unwrap().unwrap();
        assert_eq!(
            serde_json::to_string(&preview).unwrap(),
            format!(
                r#"{{"kind":"tree","documents":[{document}],"truncated":false,"problems":[]}}"#
            )
        );
    }

    #[test]
    fn a_worker_that_dies_is_an_error_that_names_the_file() {
        let error = run_script("kill -9 $$", TIME_LIMIT);
        assert!(error.message.contains("a.csv stopped early"), "{error}");
    }

    #[test]
    fn a_worker_that_overruns_is_ended() {
        let error = run_script("while :; do :; done", Duration::from_millis(50));
        assert_eq!(error.code, ErrorCode::TooLarge);
    }

    #[test]
    fn a_worker_inherits_no_variables() {
        assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
        let script = r#"while read -r line; do :; done
            echo "{\"Err\":{\"code\":\"failed\",\"message\":\"[$CARGO_PKG_NAME]\",\"hint\":\"\",\"paths\":[]}}""#;
        assert_eq!(run_script(script, TIME_LIMIT).message, "[]");
    }
}
