//! `belay classify` and `belay redact`, which need no engine.

use std::ffi::OsStr;
use std::io::{self, Read, Write};

use belay_guard::{Assessment, Guard, Redactor, Risk};
use belay_protocol::{Error, Home, Result};
use console::style;

use crate::output::{self, Output};

const READ_BYTES: usize = 1 << 20;

pub fn classify(out: Output, command: &OsStr) -> Result<()> {
    let assessment = Guard::load(&Home::from_env()?.config).classify(&command.to_string_lossy());
    out.show(&assessment, || {
        let Assessment { risk, reasons } = &assessment;
        let label = match risk {
            Risk::Safe => style(risk).green(),
            Risk::Caution => style(risk).yellow(),
            Risk::Dangerous => style(risk).red(),
        };
        let reasons = reasons.iter().map(|reason| format!("  {}\n", output::safe(reason)));
        format!("{}\n{}", label.bold(), reasons.collect::<String>())
    })
}

pub fn redact(out: Output) -> Result<()> {
    let guard = Guard::load(&Home::from_env()?.config).with_secrets(std::env::vars_os());
    let redactor =
        guard.redactor().map_err(|problem| Error::failed(problem, belay_guard::PROBLEM_HINT))?;
    let redactor = std::env::current_dir()
        .map_or(redactor.clone(), |here| redactor.with_env_files_around(&here));
    let failed = |cause| output::failed("copy its input", cause, "Check both ends of the pipe.");
    if out.json {
        let mut redacted = Vec::new();
        copy(&redactor, &mut redacted).map_err(failed)?;
        return out.show(&String::from_utf8_lossy(&redacted), String::new);
    }
    match copy(&redactor, &mut io::stdout().lock()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(failed(cause)),
        _ => Ok(()),
    }
}

fn copy(redactor: &Redactor, to: &mut impl Write) -> io::Result<()> {
    let (mut redactor, mut buffer) = (redactor.stream(), vec![0; READ_BYTES]);
    loop {
        let length = match io::stdin().read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            read => read?,
        };
        if length == 0 {
            return to.write_all(&redactor.finish()).and_then(|()| to.flush());
        }
        to.write_all(&redactor.push(&buffer[..length]))?;
        to.flush()?;
    }
}
