use belay_protocol::capabilities::*;
use belay_protocol::{Client, Error, OsText, Result};
use console::style;
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{Output, dim, names, safe, table, warn, word};
use crate::selection::current_folder;

pub const APPROVAL_HINT: &str = "A project's skill goes to no agent until you have read it and run: belay capabilities approve SKILL";

#[derive(clap::Subcommand)]
pub enum Action {
    /// Say which skills would go with a message, and why
    Match {
        /// The message
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Run a program on PATH with --version and --help, and add it to the catalogue
    Probe {
        /// Its name
        program: String,
    },
    /// Allow this project's skills to be sent to agents, until they change
    Approve {
        /// The skills [default: all that are not approved]
        #[arg(value_name = "SKILL")]
        names: Vec<String>,
    },
}

pub fn show(out: Output, action: Option<Action>) -> Result<()> {
    let (mut client, folder) = (connect()?, OsText::from(current_folder()?));
    let path = std::env::var_os("PATH").map(OsText::from);
    let probed = match action {
        Some(Action::Match { text }) => {
            let matched = client.call(&MatchCapabilities { folder, text, path, wait: true })?;
            return show_matched(out, &matched);
        }
        Some(Action::Probe { program }) => {
            client
                .call(&ChangeCapabilities::Probe { name: program.clone(), path: path.clone() })?;
            Some(program)
        }
        Some(Action::Approve { names }) => return approve(out, &mut client, folder, &names),
        None => None,
    };
    let Catalogue { capabilities, folders, problems } =
        client.call(&ListCapabilities { folder: Some(folder), path, wait: probed.is_none() })?;
    let is_probed =
        |it: &&Capability| it.kind == CapabilityKind::Tool && Some(&it.name) == probed.as_ref();
    if let Some(tool) = capabilities.iter().find(is_probed) {
        return out.show(&value(tool), || table([row(tool)]));
    }
    problems.iter().for_each(|problem| warn(problem));
    out.show(&capabilities.iter().map(value).collect::<Value>(), || {
        let heading =
            capabilities.first().map(|_| ["NAME", "KIND", "VERSION", "PERMISSION", ""].map(dim));
        let mut text = table(heading.into_iter().chain(capabilities.iter().map(row)));
        if !capabilities.iter().any(|it| it.kind == CapabilityKind::Skill) {
            text += "No skills. A skill is a folder with a SKILL.md, in one of these:\n";
            text.extend(folders.iter().map(|folder| format!("  {}\n", safe(folder))));
        }
        if capabilities.iter().any(|it| it.unapproved.is_some()) {
            text += &format!("\n{}\n", dim(APPROVAL_HINT));
        }
        text
    })
}

fn approve(out: Output, client: &mut Client, folder: OsText, names: &[String]) -> Result<()> {
    let list = ListCapabilities { folder: Some(folder.clone()), path: None, wait: false };
    let mut skills = client.call(&list)?.capabilities;
    skills.retain(|it| it.kind == CapabilityKind::Skill && it.error.is_none());
    let is = |skill: &Capability, name: &String| skill.name.to_lowercase() == name.to_lowercase();
    if let Some(name) = names.iter().find(|name| !skills.iter().any(|skill| is(skill, name))) {
        let message = format!("There is no readable skill called {name:.200}.");
        return Err(Error::not_found(message, "`belay capabilities` lists them."));
    }
    skills.retain(|skill| names.is_empty() || names.iter().any(|name| is(skill, name)));
    skills.retain(|skill| skill.unapproved.is_some());
    let digests = skills.iter_mut().filter_map(|it| it.unapproved.take()).map(|it| it.digest);
    client.call(&ChangeCapabilities::Approve { folder, digests: digests.collect() })?;
    let row =
        |it: &Capability| [format!("Approved {}", safe(&it.name)), dim(safe(&it.path.to_string()))];
    out.show(&skills.iter().map(value).collect::<Value>(), || match &skills[..] {
        [] => "No skill was waiting for approval.\n".into(),
        _ => table(skills.iter().map(row)),
    })
}

fn show_matched(
    out: Output,
    CapabilityMatches { matches, suggestions, programs, problem }: &CapabilityMatches,
) -> Result<()> {
    problem.iter().for_each(|problem| warn(problem));
    let value = |it: &CapabilityMatch| {
        let mut value = json!({ "name": it.name, "kind": it.kind, "reason": it.reason });
        if !it.approved {
            value["approved"] = false.into();
        }
        value
    };
    out.show(&matches.iter().map(value).collect::<Value>(), || {
        let row = |it: &CapabilityMatch| {
            let remark = if it.approved { "" } else { " It is not approved, so it would not go." };
            [safe(&it.name), word(it.kind), safe(&it.reason) + remark]
        };
        let mut text = table(matches.iter().map(row));
        if matches.is_empty() {
            text += "Nothing would be loaded.\n";
        }
        if !suggestions.is_empty() {
            text += &format!("\n{}\n", dim("Suggested, and not loaded:"));
            text += &table(suggestions.iter().map(row));
        }
        for NamedProgram { name, .. } in programs {
            let hint = format!("{name} is on PATH. Add it with: belay capabilities probe {name}");
            text += &format!("{}\n", dim(safe(&hint)));
        }
        text
    })
}

fn value(it: &Capability) -> Value {
    json!({
        "name": it.name,
        "kind": it.kind,
        "description": it.description,
        "aliases": it.aliases,
        "keywords": it.keywords,
        "version": it.version,
        "path": it.path.to_string(),
        "dependencies": it.dependencies,
        "missing": it.missing,
        "permission": it.permission,
        "error": it.error,
        "hides": names(&it.hides),
        "approved": it.unapproved.is_none(),
    })
}

fn row(it: &Capability) -> [String; 5] {
    let warning = |text: String| style(safe(&text)).yellow().to_string();
    let detail = match &it.error {
        Some(error) => style(safe(&format!("{}: {error}", it.path))).red().to_string(),
        None if it.unapproved.is_some() => warning(format!("Not approved: {}", it.path)),
        None if !it.missing.is_empty() => warning(format!("Needs {}.", it.missing.join(", "))),
        None => console::truncate_str(&safe(&it.description), 70, "…").into(),
    };
    let version = safe(it.version.as_deref().unwrap_or_default());
    [safe(&it.name), word(it.kind), version, word(it.permission), detail]
}
