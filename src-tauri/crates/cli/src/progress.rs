//! Waiting for a long request, with a progress bar and a way to cancel it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use belay_protocol::sessions::{ListSessions, SessionListing};
use belay_protocol::{Call, Client, Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::engine::connect;

pub const INTERVAL: Duration = Duration::from_millis(100);

/// A flag that the first Ctrl+C sets, so that the command can clean up. A second Ctrl+C ends the process.
pub fn interrupt_flag() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register_conditional_default(signal, flag.clone());
        let _ = signal_hook::flag::register(signal, flag.clone());
    }
    flag
}

/// Makes the request on a connection of its own, so that `watcher` can ask how it is going, and cancel it.
pub fn follow<Reply: Send + 'static>(
    watcher: &mut Client,
    request: impl FnOnce(&mut Client) -> Result<Reply> + Send + 'static,
    interrupted: &AtomicBool,
    cancel: &impl Call,
    bar: &ProgressBar,
    draw: impl Fn(SessionListing),
) -> Result<Reply> {
    let mut client = connect()?;
    let (sender, replied) = mpsc::channel();
    std::thread::spawn(move || drop(sender.send(request(&mut client))));
    let reply = loop {
        match replied.recv_timeout(INTERVAL) {
            Ok(reply) => break reply,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                let hint = "`belay sessions` shows whether it has ended.";
                break Err(Error::failed("The request gave no answer.", hint));
            }
        }
        if interrupted.load(Ordering::Relaxed) {
            let _ = watcher.call(cancel);
        } else if !bar.is_hidden()
            && let Ok(listing) = watcher.call(&ListSessions {})
        {
            draw(listing);
        }
    };
    bar.finish_and_clear();
    reply
}

pub fn set_template(bar: &ProgressBar, template: &str) {
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
}
