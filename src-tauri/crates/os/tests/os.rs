use std::fs;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use belay_os::process::{self, Limits, Stop, Stopped};
use belay_os::{path, socket};

const LONG: Duration = Duration::from_secs(60);

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Returns once the script has written a line to stderr.
fn started(script: &str) -> Child {
    let mut child = shell(script).spawn().unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn more_than_a_pipe_holds_goes_in_and_comes_out_whole() {
    let input: Vec<u8> = (0..5_000_000_u32).map(|at| (at % 251) as u8).collect();
    let child = shell("cat; echo done >&2; exit 3").spawn().unwrap();
    let output = process::wait(child, &input, &Limits::time(LONG)).unwrap();
    assert!(output.stdout == input);
    assert_eq!(output.stderr, b"done\n");
    assert_eq!((output.status.code(), output.stopped), (Some(3), None));
}

#[test]
fn a_program_need_not_read_its_input() {
    let child = shell("exec <&-; echo read nothing").spawn().unwrap();
    let output = process::wait(child, &vec![0; 1 << 20], &Limits::time(LONG)).unwrap();
    assert_eq!(output.stdout, b"read nothing\n");
}

#[test]
fn a_late_program_is_an_error_even_if_it_leads_no_group() {
    let late = process::output(Command::new("sleep").arg("600"), Duration::from_millis(20));
    assert_eq!(late.unwrap_err().kind(), ErrorKind::TimedOut);
}

#[test]
fn output_stops_at_its_limit() {
    let limits = Limits { output_bytes: 100_000, stop: Stop::Kill, ..Limits::time(LONG) };
    let output = process::wait(shell("yes").spawn().unwrap(), &[], &limits).unwrap();
    assert_eq!((output.stdout.len(), output.stopped), (100_000, Some(Stopped::TooMuchOutput)));
}

#[test]
fn a_cancelled_program_gets_sigterm_first_and_sigkill_if_it_stays() {
    let cancel = AtomicBool::new(true);
    let limits = Limits { cancel: Some(&cancel), ..Limits::time(LONG) };
    for (trap, signal) in [(":", 15), ("trap '' TERM", 9)] {
        let child = started(&format!("{trap}; echo >&2; exec sleep 600"));
        let output = process::wait(child, &[], &limits).unwrap();
        assert_eq!(output.stopped, Some(Stopped::Cancelled));
        assert_eq!(output.status.signal(), Some(signal));
    }
}

#[test]
fn what_a_program_leaves_behind_holds_up_nothing_and_is_killed_only_if_asked() {
    for (stop, answer) in [(Stop::Terminate, "hi\n"), (Stop::Kill, "hi\n"), (Stop::KillAlways, "")]
    {
        // The background job keeps stderr open, and echoes one line on the socket.
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        let script = "(read -r line <&1; echo $line) &";
        let child = shell(script).stdout(std::os::fd::OwnedFd::from(theirs)).spawn().unwrap();
        let output = process::wait(child, &[], &Limits { stop, ..Limits::time(LONG) }).unwrap();
        assert_eq!((output.status.code(), output.stopped), (Some(0), None));
        let mut heard = String::new();
        let _ = ours.write_all(b"hi\n").and_then(|()| ours.read_to_string(&mut heard));
        assert_eq!(heard, answer);
    }
}

#[test]
fn relative_folders_on_the_path_count_only_for_a_search_from_a_folder() {
    let search = ".::bin:/opt".as_ref();
    assert_eq!(Vec::from_iter(path::candidates("x".as_ref(), search)), [Path::new("/opt/x")]);
    assert_eq!(path::candidates("./x".as_ref(), search).count(), 0);
    assert_eq!(Vec::from_iter(path::candidates("/a/x".as_ref(), search)), [Path::new("/a/x")]);
    let from_work = |command: &str| -> Vec<_> {
        path::candidates_in("/work".as_ref(), command.as_ref(), search).collect()
    };
    assert_eq!(from_work("x"), ["/work/x", "/work/x", "/work/bin/x", "/opt/x"].map(PathBuf::from));
    assert_eq!(from_work("sub/x"), [Path::new("/work/sub/x")]);
}

#[test]
fn a_search_skips_folders_and_files_that_cannot_be_run() {
    let top = tempfile::tempdir().unwrap();
    let folders = ["folder", "text", "program"].map(|name| top.path().join(name));
    fs::create_dir_all(folders[0].join("x")).unwrap();
    for (folder, mode) in [(&folders[1], 0o644), (&folders[2], 0o755)] {
        fs::create_dir(folder).unwrap();
        fs::write(folder.join("x"), "").unwrap();
        fs::set_permissions(folder.join("x"), fs::Permissions::from_mode(mode)).unwrap();
    }
    let search = std::env::join_paths(&folders).unwrap();
    assert_eq!(path::find("x".as_ref(), &search), Some(folders[2].join("x")));
}

#[test]
fn a_listener_replaces_a_dead_one_in_a_folder_of_any_depth() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("d".repeat(if cfg!(target_os = "linux") { 200 } else { 1 }));
    fs::create_dir(&folder).unwrap();
    let file = folder.join("s");
    drop(socket::listen(&file).unwrap());
    let listener = socket::listen(&file).unwrap();
    socket::connect(&file).unwrap().write_all(b"hello").unwrap();
    assert_eq!(std::io::read_to_string(listener.accept().unwrap().0).unwrap(), "hello");
}
