//! Decides what is private, writable, hidden and read-only.

use std::env::{split_paths, var_os};
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::layout::{Layout, names_a_folder};
use super::placeholders::neutral_text;
use super::{about, git};
use crate::sandbox::Sandbox;

/// Temporary files, and nearly every socket of the system and the desktop.
const PRIVATE: &str = "/tmp /var/tmp /run /var/run";

/// What programs need from those: name lookup, and the system itself on NixOS and Guix.
const SHOWN: &str = "/etc/resolv.conf /run/current-system /run/booted-system /run/opengl-driver";

/// In the home folder. A profile that lists one of them as its state gets to see it.
const CREDENTIALS: &str = ".ssh .gnupg .aws .azure .kube .docker .oci .password-store .pki .mozilla .thunderbird \
    .1password .netrc .git-credentials .npmrc .pypirc .pgpass .my.cnf .vault-token .Xauthority .s3cfg \
    .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .terraform.d/credentials.tfrc.json \
    .cache/huggingface/token .bash_history .zsh_history";
const CONFIG_CREDENTIALS: &str = "belay gcloud gh glab-cli hub op doctl rclone sops containers/auth.json \
    git/credentials google-chrome chromium BraveSoftware microsoft-edge mozilla";
const DATA_CREDENTIALS: &str = "belay keyrings kwalletd fish/fish_history";

/// Each may hold the path of credentials, or of a socket that acts for the user.
const POINTERS: &str = "SSH_AUTH_SOCK XAUTHORITY GNUPGHOME KUBECONFIG DOCKER_CONFIG AWS_SHARED_CREDENTIALS_FILE \
    GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR GH_CONFIG_DIR";

pub fn lay_out(
    sandbox: &Sandbox,
    belay: &Path,
    folder: &Path,
    command: &[OsString],
) -> io::Result<Layout> {
    let workspace =
        sandbox.workspace.canonicalize().map_err(|cause| about(&sandbox.workspace, cause))?;
    if workspace.parent().is_none() {
        return Err(io::Error::other("the workspace is the whole file system"));
    }
    let mut layout = Layout::new(&workspace);
    let home = std::env::home_dir().filter(|home| home.is_absolute());
    for folder in PRIVATE.split_whitespace().map(PathBuf::from).chain(variable("XDG_RUNTIME_DIR")) {
        layout.make_private(&folder);
    }
    // Any of these may be inside a temporary folder.
    let path = var_os("PATH").unwrap_or_default();
    let named_files = command.iter().map(|word| folder.join(word)).filter(|path| path.is_file());
    let needed =
        SHOWN.split_whitespace().map(PathBuf::from).chain(home.clone()).chain([folder.into()]);
    for path in
        needed.chain(split_paths(&path)).chain(named_files).filter(|path| path.is_absolute())
    {
        layout.show(&path);
    }

    layout.make_writable(&workspace);
    for path in &sandbox.state {
        make(path).map_err(|cause| about(path, cause))?;
        layout.make_writable(path);
    }
    git::lay_out(&mut layout, &workspace)?;

    for path in credentials(home.as_deref()).iter().filter(|path| !sandbox.state.contains(path)) {
        layout.hide(path);
    }
    sandbox.hidden.iter().for_each(|path| layout.hide(path));
    let is_wanted = |socket: &Path| {
        socket.starts_with(&workspace)
            || sandbox.shown.iter().any(|shown| shown.canonicalize().is_ok_and(|it| it == socket))
    };
    listening_sockets().iter().filter(|it| !is_wanted(it)).for_each(|socket| layout.hide(socket));

    for path in sandbox.shown.iter().map(PathBuf::as_path).chain([belay]) {
        layout.show(path);
        layout.protect_if_present(path)?;
    }
    sandbox.read_only.iter().try_for_each(|path| layout.protect(path))?;
    sandbox.read_only_if_present.iter().try_for_each(|path| layout.protect_if_present(path))?;
    Ok(layout)
}

/// Only what exists can be made writable.
fn make(state: &Path) -> io::Result<()> {
    let make_folder = |path| DirBuilder::new().recursive(true).mode(0o700).create(path);
    if names_a_folder(state) {
        return make_folder(state);
    }
    if state.symlink_metadata().is_ok() {
        return Ok(());
    }
    state.parent().map_or(Ok(()), make_folder)?;
    let mut file = fs::File::options().append(true).create(true).mode(0o600).open(state)?;
    file.write_all(neutral_text(state).as_bytes())
}

fn variable(name: &str) -> Option<PathBuf> {
    var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn credentials(home: Option<&Path>) -> Vec<PathBuf> {
    let in_home = |name| home.map(|home| home.join(name));
    let groups = [
        ([in_home(""), None], CREDENTIALS),
        ([in_home(".config"), variable("XDG_CONFIG_HOME")], CONFIG_CREDENTIALS),
        ([in_home(".local/share"), variable("XDG_DATA_HOME")], DATA_CREDENTIALS),
    ];
    let mut paths: Vec<_> = POINTERS.split_whitespace().filter_map(variable).collect();
    for (folders, names) in groups {
        paths.extend(
            folders
                .iter()
                .flatten()
                .flat_map(|it| names.split_whitespace().map(|name| it.join(name))),
        );
    }
    let bus = std::env::var("DBUS_SESSION_BUS_ADDRESS").unwrap_or_default();
    paths.extend(
        bus.split([':', ',', ';']).filter_map(|part| part.strip_prefix("path=")).map(PathBuf::from),
    );
    paths.retain(|path| path.is_absolute() && Some(&**path) != home);
    paths
}

/// A read-only mount does not stop a connection, and editors, Docker and agents' own daemons all take orders.
fn listening_sockets() -> Vec<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let paths = table.split(|&byte| byte == b'\n').filter_map(|line| {
        let start = line.windows(2).position(|pair| pair == b" /")? + 1;
        Some(Path::new(OsStr::from_bytes(&line[start..])))
    });
    let paths: std::collections::BTreeSet<_> = paths.collect();
    let is_socket =
        |path: &PathBuf| path.metadata().is_ok_and(|found| found.file_type().is_socket());
    let real = paths.into_iter().filter_map(|path| path.canonicalize().ok());
    // The sandbox has a /dev of its own.
    real.filter(|path| is_socket(path) && !path.starts_with("/dev")).collect()
}
