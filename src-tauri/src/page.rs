//! What the window tells its page unasked.

use serde::Serialize;
use tauri::{AppHandle, Manager};

use crate::window::MAIN;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DesktopEvent {
    /// A later launch has left its arguments to be taken.
    Launch,
    Menu {
        command: String,
    },
    /// A click on this session's notification.
    Notification {
        session: String,
    },
    Quit,
}

/// Raises `desktopevent` on the page's window.
pub fn emit(app: &AppHandle, event: DesktopEvent) {
    if let Some(window) = app.get_webview_window(MAIN) {
        let init = serde_json::json!({"detail": event});
        let _ = window.eval(format!("dispatchEvent(new CustomEvent('desktopevent', {init}))"));
    }
}
