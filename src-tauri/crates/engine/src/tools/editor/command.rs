//! From an editor's command, as the user wrote it, to the arguments that open a file at a line.

use std::ffi::OsString;
use std::path::Path;

use belay_protocol::ErrorCode;

use crate::failure::{Result, failure};

pub const HINT: &str = "Name your editor in the settings, as `editor.command`.";

/// Tried in turn where the user has named none.
pub const USUAL: &[&str] = if cfg!(target_os = "macos") {
    &["code", "cursor", "zed", "subl", "nvim", "nano", "vim"]
} else {
    &[
        "code",
        "cursor",
        "zed",
        "subl",
        "kate",
        "gnome-text-editor",
        "gedit",
        "nvim",
        "nano",
        "vim",
        "vi",
    ]
};

const FILE: &str = "{file}";
const LINE: &str = "{line}";

/// The programs, the arguments that take them to a line, and whether they run in a terminal.
const KNOWN: &[(&str, &str, bool)] = &[
    ("code code-insiders code-oss codium cursor windsurf", "--goto {file}:{line}", false),
    ("zed zeditor subl sublime_text", "{file}:{line}", false),
    (
        "idea pycharm webstorm goland clion rustrover rubymine phpstorm rider",
        "--line {line} {file}",
        false,
    ),
    ("kate kwrite mate xed", "-l {line} {file}", false),
    ("gvim mvim gedit gnome-text-editor geany pluma bbedit emacs", "+{line} {file}", false),
    (
        "vi vim nvim nano pico micro kak joe mg ne mcedit emacsclient editor sensible-editor",
        "+{line} {file}",
        true,
    ),
    ("hx helix", "{file}:{line}", true),
];

/// These would run the file, or choose by its name a program that may.
const RUNNERS: &str = "sh bash dash zsh ksh fish xdg-open gio kde-open exo-open";
/// With one of these, Emacs stays in the terminal.
const TERMINAL_FLAGS: [&str; 2] = ["-nw", "--no-window-system"];

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Setting,
    Variable(&'static str),
}

pub struct Editor {
    words: Vec<String>,
    pub needs_terminal: bool,
}

impl Editor {
    /// Words are split as a shell would, and nothing in them is expanded.
    pub fn parse(line: &str, source: Source) -> Result<Self> {
        let refuse = |reason: &str| {
            let name = if let Source::Variable(name) = source { name } else { "editor.command" };
            let hint = "Set `editor.command` to a program and its arguments, such as `code --goto {file}:{line}`.";
            failure(
                ErrorCode::Invalid,
                format!("The editor in {name} cannot be used: {reason}."),
                hint,
            )
        };
        let mut words = shell_words::split(line).map_err(|_| refuse("a quote is not closed"))?;
        let program = words.first().ok_or_else(|| refuse("it names no program"))?;
        let name = program.rsplit('/').next().unwrap_or_default();
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        let is_bare_open = name == "open" && !words.iter().any(|word| word.starts_with('-'));
        if program.contains(FILE) || is_among(RUNNERS) || is_bare_open {
            return Err(refuse("it could run the file"));
        }
        if words.iter().any(|word| word.contains(FILE) && word.contains(char::is_whitespace)) {
            return Err(refuse("{file} is inside a quoted command, where a name could be run"));
        }

        let known = KNOWN.iter().find(|(names, ..)| is_among(names));
        // VISUAL and EDITOR are run in a terminal by convention.
        let needs_terminal = known
            .map_or(source != Source::Setting, |&(.., in_terminal)| in_terminal)
            || name == "emacs" && words.iter().any(|word| TERMINAL_FLAGS.contains(&word.as_str()));
        if !words.iter().any(|word| word.contains(FILE)) {
            let arguments = known.map_or(FILE, |(_, arguments, _)| arguments);
            words.extend(arguments.split(' ').map(String::from));
        }
        Ok(Self { words, needs_terminal })
    }

    /// `file` is absolute, so no editor takes it for a flag.
    pub fn argv(&self, file: &Path, line: u32) -> Vec<OsString> {
        let fill = |word: &String| {
            let word = word.replace(LINE, &line.to_string());
            word.split(FILE).map(OsString::from).collect::<Vec<_>>().join(file.as_os_str())
        };
        self.words.iter().map(fill).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VISUAL: Source = Source::Variable("VISUAL");

    fn opens(line: &str, source: Source) -> Option<(String, bool)> {
        let editor = Editor::parse(line, source).ok()?;
        let argv = editor.argv(Path::new("/p/a {line} $(b).rs"), 7);
        Some((
            argv.join("|".as_ref() as &std::ffi::OsStr).into_string().unwrap(),
            editor.needs_terminal,
        ))
    }

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        for (line, source, argv, in_terminal) in [
            ("code --wait", VISUAL, "code|--wait|--goto|FILE:7", false),
            ("/usr/bin/nvim", Source::Setting, "/usr/bin/nvim|+7|FILE", true),
            ("emacs -nw", VISUAL, "emacs|-nw|+7|FILE", true),
            ("'/my apps/ed' -x", VISUAL, "/my apps/ed|-x|FILE", true),
            ("xterm -e vim +{line} {file}", Source::Setting, "xterm|-e|vim|+7|FILE", false),
            ("open -t", Source::Setting, "open|-t|FILE", false),
        ] {
            let argv = argv.replace("FILE", "/p/a {line} $(b).rs");
            assert_eq!(opens(line, source), Some((argv, in_terminal)), "{line}");
        }
    }

    #[test]
    fn a_command_that_could_run_the_file_or_its_name_is_refused() {
        for line in
            ["", "'vim", "{file}", "/bin/sh", "xdg-open", "open {file}", "xterm -e 'vim {file}'"]
        {
            assert_eq!(opens(line, Source::Setting), None, "{line}");
        }
    }
}
