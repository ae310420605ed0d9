use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use belay_terminal::{Listener, Plan, Size, Terminal};

#[derive(Default)]
pub struct Exit(pub OnceLock<i32>);

impl Listener for Exit {
    fn output(&self) {
        assert!(self.0.get().is_none(), "output after the exit");
    }

    fn exited(&self, status: i32) {
        self.0.set(status).unwrap();
    }
}

impl Exit {
    pub fn status(&self) -> i32 {
        wait_until("the exit", || self.0.get().is_some());
        self.0.get().copied().unwrap()
    }
}

pub fn plan(argv: &[&str], folder: &Path) -> Plan {
    Plan {
        argv: argv.iter().map(Into::into).collect(),
        env: vec![("PATH".into(), "/usr/bin:/bin".into())],
        folder: folder.into(),
        size: Size::default(),
        scrollback: 1000,
    }
}

pub fn sh(script: &str) -> (Terminal, Arc<Exit>) {
    let exit = Arc::new(Exit::default());
    (Terminal::spawn(plan(&["sh", "-c", script], Path::new("/")), exit.clone()).unwrap(), exit)
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}
