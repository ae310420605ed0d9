use std::process::ExitCode;

use belay_protocol::sessions::{Doctor, DoctorCheck, DoctorStatus};
use belay_protocol::{Error, Home, Result};
use belay_settings as settings;
use console::Style;
use serde_json::json;

use crate::engine::connect;
use crate::output::{Output, safe, table, word};
use crate::window;

pub fn doctor(out: Output) -> Result<ExitCode> {
    let mut checks =
        connect().and_then(|mut client| client.call(&Doctor {})).unwrap_or_else(without_engine);
    let window = window::find().map(|program| program.display().to_string());
    checks.push(check("window", window, DoctorStatus::Warning));

    out.show(&json!(checks), || table(checks.iter().map(row)))?;
    Ok(u8::from(checks.iter().any(|check| check.status == DoctorStatus::Failed)).into())
}

/// Why the engine is out of reach, and what can be checked from here.
fn without_engine(error: Error) -> Vec<DoctorCheck> {
    let folder = Home::from_env().and_then(|home| home.prepare().map(|()| home.state));
    let settings =
        Home::from_env().and_then(|home| settings::list(&home).map(|_| home.settings_file()));
    vec![
        check("engine", Err(error), DoctorStatus::Failed),
        check("folder", folder.map(|path| path.display().to_string()), DoctorStatus::Failed),
        check("settings", settings.map(|path| path.display().to_string()), DoctorStatus::Failed),
    ]
}

fn check(name: &str, found: Result<String>, on_error: DoctorStatus) -> DoctorCheck {
    let (status, detail) = match found {
        Ok(detail) => (DoctorStatus::Ok, detail),
        Err(error) => (on_error, format!("{} {}", error.message, error.hint)),
    };
    DoctorCheck { name: name.into(), status, detail }
}

fn row(check: &DoctorCheck) -> [String; 3] {
    let colour = match check.status {
        DoctorStatus::Ok => Style::new().green(),
        DoctorStatus::Warning => Style::new().yellow(),
        DoctorStatus::Failed => Style::new().red(),
    };
    [colour.apply_to(word(check.status)).to_string(), safe(&check.name), safe(&check.detail)]
}
