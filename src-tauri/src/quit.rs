//! Quitting is the page's to confirm, since it knows which agents are running.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tauri::AppHandle;

use crate::page::{self, DesktopEvent};

/// A page that has crashed or hangs must not keep the window open.
const TIMEOUT: Duration = Duration::from_secs(5);

static UNANSWERED: AtomicBool = AtomicBool::new(false);

pub fn ask(app: &AppHandle) {
    UNANSWERED.store(true, SeqCst);
    page::emit(app, DesktopEvent::Quit);
    let app = app.clone();
    std::thread::spawn(move || {
        std::thread::sleep(TIMEOUT);
        if UNANSWERED.load(SeqCst) {
            app.exit(0);
        }
    });
}

/// The page is asking the user.
#[tauri::command]
pub fn postpone_quit(app: AppHandle) {
    UNANSWERED.store(false, SeqCst);
    crate::window::raise(&app);
}

#[tauri::command]
pub fn quit(app: AppHandle) {
    app.exit(0);
}
