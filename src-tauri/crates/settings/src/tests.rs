use super::*;

fn home_with(text: Option<&str>) -> (tempfile::TempDir, Home) {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(&folder.path().join("belay"));
    if let Some(text) = text {
        fs::create_dir(&home.config).unwrap();
        fs::write(home.settings_file(), text).unwrap();
    }
    (folder, home)
}

fn text(home: &Home) -> String {
    fs::read_to_string(home.settings_file()).unwrap()
}

#[test]
fn the_first_change_writes_every_key_with_its_comment() {
    let (_folder, home) = home_with(None);
    let defaults = load(&home);
    assert_eq!((defaults.theme, &defaults.shell, &defaults.problem), (Theme::System, &None, &None));
    set(&home, "theme", "Dark").unwrap();
    assert_eq!(load(&home), Settings { theme: Theme::Dark, ..defaults });
    assert!(GENERAL.iter().all(|key| text(&home).contains(key.about)));
    assert_eq!(list(&home).unwrap()[2], ("terminal.font_size".into(), 12.into()));
}

#[test]
fn a_change_keeps_the_users_comments() {
    let before = "# mine\n[terminal]\nfont_size   = 15 # for the laptop\n";
    let (_folder, home) = home_with(Some(before));
    set(&home, "terminal.font_size", "18").unwrap();
    assert_eq!(text(&home), before.replace("15", "18"));
}

#[test]
fn every_way_of_writing_a_section_can_be_read_and_changed() {
    for before in [
        "terminal.font_size = 15",
        "terminal = { font_size = 15 }",
        "\u{feff}[terminal]\r\nfont_size = 15\r\n",
    ] {
        let (_folder, home) = home_with(Some(before));
        set(&home, "terminal.shell", "a \"b\"\n[c]").unwrap();
        set(&home, "engine.idle_minutes", "3").unwrap();
        set(&home, "theme", "light").unwrap();
        let Settings { theme, shell, font_size, idle_minutes, .. } = load(&home);
        assert_eq!((theme, font_size, idle_minutes), (Theme::Light, 15, 3), "{}", text(&home));
        assert_eq!(shell.unwrap(), "a \"b\"\n[c]");
    }
}

#[test]
fn a_file_with_a_mistake_is_named_with_its_line_and_never_overwritten() {
    for (before, expected) in [
        ("theme = 'dark'\n[terminal", "line 2"),
        ("theme = 'dark'\n\nthem = 'dark'", "line 3: there is no setting called them"),
        ("[terminal]\nfont_size = '12'", "line 2: terminal.font_size must be a whole number"),
        ("#\nterminal = 3", "line 2"),
        ("#\n'terminal.shell' = 'sh'", "line 2"),
        ("#\n[[engine]]", "line 2"),
    ] {
        let (_folder, home) = home_with(Some(before));
        let settings = load(&home);
        assert!(settings.problem.as_ref().unwrap().contains(expected), "{settings:?}");
        assert_eq!(settings.theme, Theme::System);
        assert_eq!(set(&home, "theme", "light").unwrap_err().code, ErrorCode::Invalid);
        assert_eq!(text(&home), before);
    }
}

#[test]
fn a_bad_key_or_value_is_refused_with_what_is_allowed() {
    let (_folder, home) = home_with(None);
    assert!(get(&home, "colour").unwrap_err().hint.contains("terminal.font_size"));
    assert!(set(&home, "theme", "pink").unwrap_err().hint.contains("\"dark\""));
    for size in ["0", "12.5", "99999999999999999999", ""] {
        assert!(set(&home, "terminal.font_size", size).unwrap_err().hint.contains("6 to 72"));
    }
    assert!(!home.settings_file().exists());
}

#[test]
fn a_linked_file_stays_linked() {
    let (folder, home) = home_with(Some(""));
    let target = folder.path().join("dotfile");
    fs::rename(home.settings_file(), &target).unwrap();
    std::os::unix::fs::symlink(&target, home.settings_file()).unwrap();
    set(&home, "theme", "dark").unwrap();
    assert!(fs::read_to_string(target).unwrap().contains("theme = \"dark\""));
}

#[test]
fn switches_and_addresses_are_checked() {
    let (_folder, home) = home_with(None);
    set(&home, "notifications.finished", "False").unwrap();
    set(&home, "embeddings.url", " http://localhost:11434/v1 ").unwrap();
    let settings = load(&home);
    assert_eq!((settings.notify_needs_you, settings.notify_finished), (true, false));
    assert_eq!(settings.embeddings_url.unwrap(), "http://localhost:11434/v1");
    assert!(set(&home, "notifications.finished", "1").unwrap_err().hint.contains("true or false"));
    assert!(set(&home, "agent.base_url", "localhost").unwrap_err().hint.contains("http://"));
}

#[test]
fn a_shortcut_can_be_moved_turned_off_and_put_back_but_never_shared() {
    let (_folder, home) = home_with(Some("[keys]\nsearch = 'shift+ctrl+z'\n"));
    assert_eq!(load(&home).keys["keys.search"], "Ctrl+Shift+Z");
    let clash = set(&home, "keys.palette", "Ctrl+Shift+Z").unwrap_err();
    assert!(clash.hint.contains("is for \"Search all sessions\" (keys.search)"), "{clash:?}");

    let usual = get(&home, "keys.palette").unwrap();
    set(&home, "keys.palette", "none").unwrap();
    set(&home, "keys.search", usual.as_str().unwrap()).unwrap();
    assert!(set(&home, "keys.palette", "").unwrap_err().hint.contains("keys.search"));
    set(&home, "keys.search", "").unwrap();
    set(&home, "keys.palette", "").unwrap();
    assert_eq!(get(&home, "keys.palette").unwrap(), usual);

    fs::write(home.settings_file(), format!("[keys]\n\nsplit = {usual}")).unwrap();
    assert!(load(&home).problem.unwrap().contains("line 3: keys.split must be other keys"));
}
