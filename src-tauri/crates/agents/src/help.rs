//! Reads a program's `--version` and `--help` text.

use std::collections::BTreeSet;

use belay_protocol::agents::Risk;

const LIST_LIMIT: usize = 500;

const SKIP_FLAGS: [&str; 9] = [
    "allow-all",
    "auto-approve",
    "bypass",
    "dangerously",
    "full-auto",
    "no-confirm",
    "skip-permissions",
    "yes-always",
    "yolo",
];

const RISK_WORDS: [(Risk, &[&str]); 3] = [
    (Risk::RunsCommands, &["bash", "exec", "execute", "executes", "sandbox", "shell"]),
    (Risk::Deletes, &["delete", "deletes", "remove", "removes", "rm"]),
    (Risk::Network, &["api", "download", "fetch", "http", "network", "proxy", "url", "web"]),
];

/// The bare number, such as `2.1.358` or `0.9.0-beta.2`.
pub fn version(text: &str) -> Option<String> {
    // Update notices and runtime warnings carry numbers of their own.
    let is_notice = |line: &&str| {
        words(line).any(|word| {
            word.ends_with("warning") || ["warn", "update", "available"].contains(&word.as_str())
        })
    };
    let (notices, plain): (Vec<_>, Vec<_>) = text.lines().partition(is_notice);
    plain.into_iter().chain(notices).find_map(|line| {
        line.split(|c: char| !c.is_ascii_alphanumeric() && !".-+".contains(c)).find_map(|word| {
            let word = word.trim_start_matches(|c: char| !c.is_ascii_digit()).trim_end_matches('.');
            (numbers(word).len() >= 2 && word.len() <= 64).then(|| word.to_string())
        })
    })
}

pub fn is_older(version: &str, minimum: &str) -> bool {
    let (mut version, minimum) = (numbers(version), numbers(minimum));
    version.resize(minimum.len(), 0);
    version < minimum
}

/// The first lines, which tend to say what the program is for and how it is called.
pub fn opening(help: &str) -> String {
    let lines = help.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take(6).map(|line| format!("{line:.160}")).collect::<Vec<_>>().join("\n")
}

/// The names listed under any heading that mentions commands.
pub fn subcommands(help: &str, program: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut in_commands = false;
    let mut entry_indent = None;
    for line in help.lines() {
        // Some libraries draw a box around each section.
        let line = line.strip_prefix('│').unwrap_or(line);
        let text = line.trim_start();
        if text.is_empty() {
            continue;
        }
        let indent = line.len() - text.len();
        if indent == 0 {
            let heading: Vec<_> = words(line).collect();
            // A longer line is a sentence that mentions commands.
            in_commands =
                heading.len() <= 4 && heading.iter().any(|word| word.ends_with("commands"));
            entry_indent = None;
        } else if let Some(choices) = argparse_choices(text) {
            names.extend(choices.split(','));
            in_commands = false;
        } else if in_commands && indent <= *entry_indent.get_or_insert(indent) {
            // Deeper lines continue a description. Two spaces set one apart from its command.
            let usage = text.split("  ").next().unwrap_or_default();
            let mut usage = usage.split_whitespace().skip_while(|word| *word == program);
            names.extend(usage.next().and_then(|word| word.split(['|', ',', ':']).next()));
        }
    }
    distinct(names.into_iter().filter(|name| is_name(name)))
}

/// The long flags that the help text defines.
pub fn flags(help: &str) -> Vec<String> {
    let definitions = help.lines().filter_map(|line| {
        let text = line.trim_start_matches(|c: char| c.is_whitespace() || c == '│');
        let is_usage = text.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("usage:"));
        let description = text.find("  ").filter(|&gap| gap > 3).unwrap_or(text.len());
        (is_usage || text.starts_with('-')).then(|| &text[..description])
    });
    let words = definitions
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)));
    distinct(words.filter(|word| word.strip_prefix("--").is_some_and(is_name)))
}

/// The abilities that the help text suggests. It is a hint: silence proves nothing.
pub fn risks(help: &str, flags: &[String]) -> Vec<Risk> {
    let words: BTreeSet<_> = words(help).collect();
    let found =
        RISK_WORDS.iter().filter(|(_, signs)| signs.iter().any(|sign| words.contains(*sign)));
    let skips = flags.iter().any(|flag| SKIP_FLAGS.iter().any(|sign| flag.contains(sign)));
    found.map(|(risk, _)| *risk).chain(skips.then_some(Risk::SkipPermissions)).collect()
}

/// Python's argparse lists subcommands as `{run,serve}` at the start of a line.
fn argparse_choices(text: &str) -> Option<&str> {
    let (choices, _) = text.strip_prefix('{')?.split_once('}')?;
    choices.split(',').all(is_name).then_some(choices)
}

fn numbers(version: &str) -> Vec<u64> {
    let end = version.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(version.len());
    version[..end].split('.').map_while(|number| number.parse().ok()).collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

fn is_name(word: &str) -> bool {
    word.len() <= 64
        && word.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.filter(|name| seen.insert(*name)).take(LIST_LIMIT).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_the_bare_number() {
        for (text, expected) in [
            ("2.1.358 (Claude Code)", Some("2.1.358")),
            ("codex-cli 0.177.3", Some("0.177.3")),
            ("tool2 version v1.4.0-beta.2.", Some("1.4.0-beta.2")),
            ("tool/3.2 linux-x64", Some("3.2")),
            ("2026.05.01-eea359f", Some("2026.05.01-eea359f")),
            ("Update available: 9.9.9\n1.0.2", Some("1.0.2")),
            ("DeprecationWarning: gone in 22.0\naider 0.86.2", Some("0.86.2")),
            ("1.0.2 (update available)", Some("1.0.2")),
            ("no number here, 日本語 7", None),
        ] {
            assert_eq!(version(text).as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn versions_compare_as_numbers() {
        assert!(is_older("1.9.0", "1.10"));
        assert!(is_older("1.2", "1.2.1"));
        assert!(!is_older("1.2", "1.2.0"));
        assert!(!is_older("2.0.0-rc.1", "1.99.99"));
    }

    #[test]
    fn subcommands_are_read_from_the_common_layouts() {
        for help in [
            "Commands:\n  run [options] <task>  Runs a task that is\n                        wrapped\n  login|auth  Signs in\n\nOptions:\n  quiet  no",
            "Commands:\n  tool [query..]  Starts\n  tool run <task>  Runs\n  tool login  Signs in\nPositionals:\n  query  Text",
            "SUBCOMMANDS:\r\n    run\r\n            runs it\r\n\r\n    login, l\r\n",
            "Core commands\n\trun: runs\n\nOther commands\n\tlogin: signs in\n",
            "positional arguments:\n  {run,login}\n    run  Runs\n",
            "╭─ Commands ──╮\n│ run     Runs   │\n│         a task │\n│ login   Signs  │\n╰──────╯",
        ] {
            assert_eq!(subcommands(help, "tool"), ["run", "login"], "{help}");
        }
    }

    #[test]
    fn flags_come_from_definitions_and_not_from_descriptions() {
        let help = "usage: tool [--quiet]\n  -m, --model <name>  Not with --other\n  -y  --yolo\n  --allowedTools, --allowed-tools=LIST\nSee git --help";
        let found = flags(help);
        assert_eq!(found, ["--quiet", "--model", "--yolo", "--allowedTools", "--allowed-tools"]);
        assert_eq!(risks(help, &found), [Risk::SkipPermissions]);
    }
}
