//! Commands here are only text for the policy. None is run.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use belay_guard::{Guard, Risk};
use belay_runner::policy::Policy;
use belay_runner::tools::{FILE_TOOLS, Handler};
use serde_json::{Value, json};

struct Project {
    _root: tempfile::TempDir,
    folder: PathBuf,
}

impl Project {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().canonicalize().unwrap().join("work");
        for name in [
            "src/a.txt",
            "src/deep/b.txt",
            "docs/c.md",
            "private/d.txt",
            ".git/config",
            "../outside.txt",
        ] {
            let file = folder.join(name);
            fs::create_dir_all(folder.join("src")).unwrap();
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "one\ntwo\nthree\n").unwrap();
        }
        fs::create_dir(folder.join("links")).unwrap();
        for (link, target) in [
            ("out", "../../outside.txt"),
            ("up", "../.."),
            ("new", "../../new.txt"),
            ("loop", "loop"),
        ] {
            symlink(target, folder.join("links").join(link)).unwrap();
        }
        Self { _root: root, folder }
    }

    fn load(&self, text: &str) -> belay_protocol::Result<Policy> {
        let file = self.folder.join("src/policy.json");
        fs::write(&file, text).unwrap();
        Policy::load(&file, &self.folder)
    }

    fn policy(&self) -> Policy {
        let commands = [
            "cat",
            "echo",
            "grep",
            "ls",
            "cp",
            "sed",
            "env",
            "xargs",
            "bash",
            "cargo test",
            "./run",
        ];
        let rules = json!({ "allow_read": ["docs/*.md", "links"], "allow_write": ["src/**", "links/"], "allow_commands": commands });
        self.load(&rules.to_string()).unwrap()
    }
}

fn tool(policy: &Policy, name: &str, arguments: Value) -> Result<String, String> {
    let tool = FILE_TOOLS.iter().find(|tool| tool.name == name).unwrap();
    let Handler::File(run) = tool.handler else { panic!("{name} is no file tool") };
    run(policy, &arguments)
}

#[test]
fn what_the_policy_names_is_allowed() {
    let project = Project::new();
    let policy = project.policy();
    for command in [
        "cat src/a.txt docs/c.md | grep -n two > src/out.txt 2>&1",
        "cargo test some_name --release 2>/dev/null",
        "cd src && cat deep/b.txt && echo $((1 + 2)) >> new.txt",
        "cat src/*.txt; /bin/ls src",
        "sed -i 's/one/uno/' src/a.txt",
        "cp docs/c.md src/",
        "RUST_BACKTRACE=1 env cargo test",
        "bash -c 'echo hi > src/hi.txt'",
        "cat > src/new.py <<'EOF'\nprint($HOME)\nEOF",
        "./run",
    ] {
        assert_eq!(policy.check_command(&Guard::default(), command), Ok(()), "{command}");
    }
}

#[test]
fn every_part_of_a_command_is_held_to_the_policy() {
    let project = Project::new();
    let policy = project.policy();
    for (command, reason) in [
        ("cargo build", "not allowed"),
        ("cargo", "not allowed"),
        ("echo a; touch src/x", "not allowed"),
        ("echo $(whoami)", "not allowed"),
        ("cat <(id)", ""),
        ("env id", "not allowed"),
        ("bash -c 'id'", "not allowed"),
        ("src/cat x", "not allowed"),
        ("echo id | bash", "not written out"),
        ("echo a > docs/c.md", "may not be written"),
        ("echo a >> ../x", "may not be written"),
        ("echo a > src/../x", "may not be written"),
        ("echo a > links/new", "may not be written"),
        ("echo a > links/up/x", "may not be written"),
        ("echo a > src/policy.json", "policy itself"),
        ("echo a > src/.git/hooks/x", "git's own"),
        ("echo a > $FILE", "only known"),
        ("sed -i s/a/b/ docs/c.md", "may not be written"),
        ("cp src/a.txt private/", "may not be written"),
        ("cat < private/d.txt", "may not be read"),
        ("cat links/out", "may not be read"),
        ("cat links/o*", "may not be read"),
        ("cat links/loop", "too many"),
        ("cat src/.*/private/d.txt", "only known"),
        ("cat {src/a,private/d}.txt", "only known"),
        ("cat ~/x", "only known"),
        ("cat /proc/self/cwd/private/d.txt", "process"),
        ("grep -r two", "may not be read"),
        ("echo x | xargs cat", "only known"),
        ("cd private && cat d.txt", "may not be read"),
        ("cd src; echo a > x", "may not be written"),
        ("(cd src) && echo a > x", "may not be written"),
        ("cd .. && ls", "may not be read"),
        ("PATH=src cat src/a.txt", "PATH"),
        ("cat() { echo; }; cat", "function"),
        ("echo 'open", ""),
    ] {
        let refusal = policy.check_command(&Guard::default(), command).expect_err(command);
        assert!(refusal.contains(reason), "{command}: {refusal}");
    }
}

#[test]
fn a_mistake_in_the_file_is_named() {
    let project = Project::new();
    for (text, named) in [
        (r#"{"allow_comands": []}"#, "allow_comands"),
        ("{\n\"max_rounds\": 0}", "line 2"),
        (r#"{"allow_write": "src"}"#, "expected a sequence"),
        (r#"{"allow_commands": [" "]}"#, "empty"),
        (r#"{"allow_read": ["~/x"]}"#, "full path"),
        (r#"{"workspace": "gone"}"#, "gone"),
    ] {
        let message = project.load(text).err().expect(text).message;
        assert!(message.contains(named), "{message}");
    }
    let policy =
        project.load("\u{feff}{\r\n\"workspace\": \"src\", \"command_timeout\": 7}").unwrap();
    assert_eq!(
        (policy.workspace, policy.command_timeout.unwrap().as_secs()),
        (project.folder.join("src"), 7)
    );
}

#[test]
fn the_file_tools_see_only_what_may_be_read() {
    let project = Project::new();
    let policy = project.policy();
    let listed = tool(&policy, "list_files", json!({})).unwrap();
    assert_eq!(listed, "docs/c.md\nsrc/a.txt\nsrc/deep/b.txt\nsrc/policy.json\n");
    let found = tool(&policy, "search", json!({ "pattern": "^tw.$" })).unwrap();
    assert_eq!(found, "docs/c.md:2: two\nsrc/a.txt:2: two\nsrc/deep/b.txt:2: two\n");
    let range = json!({ "path": "src/a.txt", "start_line": "2", "end_line": 2 });
    assert_eq!(tool(&policy, "read_file", range).unwrap(), "two\n");

    fs::write(project.folder.join("src/long.txt"), "123456789\n".repeat(5000)).unwrap();
    let page = tool(&policy, "read_file", json!({ "path": "src/long.txt" })).unwrap();
    assert!(page.ends_with("5000 lines. Go on with start_line 1101.]"), "{page}");
    for path in ["private/d.txt", "links/out", "../outside.txt", "src", "src/gone"] {
        assert!(tool(&policy, "read_file", json!({ "path": path })).is_err(), "{path}");
    }
    assert!(tool(&policy, "search", json!({ "pattern": "two", "path": "links/up" })).is_err());
}

#[test]
fn a_write_keeps_the_mode_and_stays_in_the_workspace() {
    let project = Project::new();
    let policy = Policy::attended(&project.folder).unwrap();
    let write = |path: &str, content: &str| {
        tool(&policy, "write_file", json!({ "path": path, "content": content }))
    };
    let file = project.folder.join("src/a.txt");
    fs::set_permissions(&file, PermissionsExt::from_mode(0o750)).unwrap();
    write("src/a.txt", "new").unwrap();
    write("made/here.txt", "").unwrap();
    for path in ["links/out", "links/new", "links/up/x", "../x", ".git/config", "src", "."] {
        assert!(write(path, "x").is_err(), "{path}");
    }
    assert!(write("src/a.txt", "key = [redacted]").is_err());
    let unattended = Policy::unattended(&project.folder).unwrap();
    assert!(
        tool(&unattended, "write_file", json!({ "path": "src/a.txt", "content": "" })).is_err()
    );

    assert_eq!(
        (fs::read(&file).unwrap(), file.metadata().unwrap().permissions().mode() & 0o777),
        (b"new".into(), 0o750)
    );
    assert_eq!(fs::read_dir(project.folder.join("..")).unwrap().count(), 2);
    assert_eq!(
        fs::read_to_string(project.folder.join("../outside.txt")).unwrap(),
        "one\ntwo\nthree\n"
    );
}

#[test]
fn with_no_policy_only_the_workspace_is_read_unasked() {
    let project = Project::new();
    let (guard, folder) = (Guard::default(), &project.folder);
    let [unattended, attended] =
        [Policy::unattended, Policy::attended].map(|it| it(folder).unwrap());
    for command in [
        "cat src/a.txt | cut -d/ -f1",
        "grep -rn two . | head -5",
        "cd src && wc -l *.txt",
        "find . -name '*.txt' -type f",
        "git log --oneline main..side -- src; git diff; git config --local -l",
        "awk -F/ '{ print $1 }' src/a.txt",
        "diff src/a.txt docs/c.md",
        "ls -la; pwd; echo $PATH; docker --version",
    ] {
        assert_eq!(unattended.check_command(&guard, command), Ok(()), "{command}");
        assert_eq!(attended.assess(&guard, command).risk, Risk::Safe, "{command}");
    }
    let absolute = format!("head {}", folder.join("../outside.txt").display());
    for command in [
        "cat ~/.pgpass",
        "cat ../outside.txt",
        &absolute,
        "cat $HOME/.pgpass",
        "cat links/out",
        "cat links/up/outside.txt",
        "cat ../out*",
        "wc -l < ../outside.txt",
        "echo $(cat ../outside.txt)",
        "echo ../*",
        "cd .. && cat outside.txt",
        "cd; ls",
        "bash -c 'tail ../outside.txt'",
        "f=../outside.txt; cat $f",
        "echo ../outside.txt | xargs cat",
        "grep -r two ..",
        "grep -R two .",
        "grep -f../outside.txt src/a.txt",
        "rg --follow two",
        "find -L . -type f",
        "find . -exec cat {} +",
        "diff -r links src",
        "sort --files0-from=src/a.txt",
        "awk 'BEGIN { ARGV[1] = \"../outside.txt\"; ARGC = 2 } 1'",
        "git -C src diff --no-index ../../outside.txt a.txt",
        "git diff --no-index ../outside.txt src/a.txt",
        "strings @../outside.txt",
        "less '+:e ../outside.txt' src/a.txt",
        "cat <<< $(< ../outside.txt)",
        "read -r line < ../outside.txt; echo $line",
        "git config --list",
        "ps auxe",
        "docker inspect db",
    ] {
        assert!(unattended.check_command(&guard, command).is_err(), "{command}");
        assert!(attended.assess(&guard, command).risk > Risk::Safe, "{command}");
    }

    let below = || Policy::unattended(&folder.join("src")).unwrap();
    assert!(below().check_command(&guard, "git show HEAD:docs/c.md").is_err());
    assert_eq!(below().within(folder).check_command(&guard, "cat ../docs/c.md; git diff"), Ok(()));
}
