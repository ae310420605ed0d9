//! Help, mistyped commands, man pages and completions.

use crate::harness::*;

/// The commands that `belay --help` lists.
pub fn commands(machine: &Machine) -> Vec<String> {
    let help = machine.belay(&["--help"]).ok().stdout;
    let rows = help.lines().take_while(|line| *line != "Options:");
    let names = rows.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !name.is_empty()).map(String::from).collect();
    assert!(names.len() > 40, "{help}");
    names
}

#[test]
fn help_groups_the_commands_and_fits_a_terminal() {
    let machine = Machine::new();
    let help = machine.belay(&["--help"]).ok().stdout;
    let group = help.split("\n\n").find(|group| group.starts_with("Review changes:")).unwrap();
    assert!(group.contains("\n  revert ") && !group.contains("\n  doctor "), "{help}");
    assert!(help.lines().all(|line| line.len() <= 80 && !line.contains('\x1b')), "{help}");
    assert_eq!(machine.belay(&["help"]).ok().stdout, help);
    let own = machine.belay(&["revert", "--help"]).ok().stdout;
    assert!(own.contains("--turn") && !own.contains("Review changes:"), "{own}");
    assert_eq!(machine.engine_pid(), None);
}

#[test]
fn the_example_in_the_help_works() {
    let machine = Machine::new();
    machine.install("claude", "echo mistake > src/main.rs; echo wanted > notes.txt");
    machine.write("src/main.rs", "good\n");
    let help = machine.belay(&["--help"]).ok().stdout;
    let example = help.split_once("Example:\n").unwrap().1.split("\n\n").next().unwrap();
    machine.sh(&format!("set -e\n{example}")).ok();
    assert_eq!([machine.read("src/main.rs"), machine.read("notes.txt")], ["good\n", "wanted\n"]);
}

#[test]
fn a_mistyped_command_gets_the_nearest_one_whatever_follows_it() {
    let machine = Machine::new();
    for (typed, meant) in [
        ("chnages", "changes"),
        ("revrt --all", "revert"),
        ("acept a.txt b.txt", "accept"),
        ("-s 1 comit -m text", "commit"),
        ("--session=1 lgo", "log"),
        ("Diff", "diff"),
        ("term", "terminals"),
    ] {
        let words: Vec<_> = typed.split(' ').collect();
        let hint = format!("Did you mean `belay {meant}`?");
        assert!(text(&machine.error(2, &words)["hint"]).starts_with(&hint), "{typed}");
        let plain = machine.belay(&words);
        assert!(plain.stderr.contains(&hint) && plain.stdout.is_empty(), "{plain:?}");
    }
    for unlike_any in ["xyzzy", "x", "manuall"] {
        assert_eq!(machine.error(2, &[unlike_any])["hint"], "`belay --help` lists the commands.");
    }
    assert_eq!(machine.engine_pid(), None);
}

#[test]
fn a_folder_named_like_a_mistyped_command_still_opens() {
    let machine = Machine::new();
    machine.write("change/a", "");
    // A copy, since the window beside the built `belay` would be found before this one.
    machine.sh(&format!("mkdir ../own && cp '{BELAY}' ../own/belay")).ok();
    machine.write_script("../own/belay-desktop", r#"echo "$1" > ../new; mv ../new ../opened"#);
    machine.sh("DISPLAY=unused ../own/belay change").ok();
    wait_until("the window", || machine.exists("../opened"));
    assert_eq!(
        machine.read("../opened").trim_end(),
        machine.workspace.join("change").to_str().unwrap()
    );
}

#[test]
fn man_pages_and_completions_have_every_command() {
    let machine = Machine::new();
    machine.belay(&["manual", "."]).ok();
    let index = machine.read("belay.1");
    assert!(index.contains("belay new ."), "{index}");
    let scripts =
        ["bash", "zsh", "fish"].map(|shell| machine.belay(&["completions", shell]).ok().stdout);
    for name in commands(&machine) {
        assert!(index.contains(&format!(r"belay\-{name}(1)")), "{name}");
        assert!(machine.exists(format!("belay-{name}.1")), "{name}");
        assert!(scripts.iter().all(|script| script.contains(&name)), "{name}");
    }
    machine.write("complete.bash", &scripts[0]);
    let complete = "source complete.bash; COMP_WORDS=(belay reve); COMP_CWORD=1; \
        _belay belay reve belay; echo ${COMPREPLY[@]}";
    assert_eq!(run(machine.program("bash").args(["-c", complete])).ok().stdout, "revert\n");
}
