//! Desktop notifications, each under the number of its session.

use belay_protocol::Result;
use tauri::AppHandle;
use tauri_plugin_notification::NotificationExt;

use crate::engine::{blocking, failed};
use crate::page::{self, DesktopEvent};

pub fn follow_clicks(app: &AppHandle) -> tauri_plugin_notification::Result<()> {
    let handle = app.clone();
    app.notification().on_action(move |action| {
        crate::window::raise(&handle);
        if let Some(shown) = action.notification() {
            page::emit(&handle, DesktopEvent::Notification { session: shown.id().to_string() });
        }
    })
}

/// Takes the place of the session's last one.
#[tauri::command]
pub async fn notify(app: AppHandle, session: i32, title: String, body: String) -> Result<()> {
    withdraw_notification(app.clone(), session).await?;
    // Only a body may hold entities, and a lone `&` there makes some servers show nothing.
    let (title, body) = (without_tags(&title), without_tags(&body).replace('&', "+"));
    app.notification()
        .builder()
        .id(session)
        .title(title)
        .body(body)
        .icon("belay")
        .show()
        .map_err(failed)
}

#[tauri::command]
pub async fn withdraw_notification(app: AppHandle, session: i32) -> Result<()> {
    blocking(move || app.notification().remove_active(vec![session]).map_err(failed)).await
}

/// Some servers read tags and others would show their escapes, so the brackets give way to look-alikes.
fn without_tags(text: &str) -> String {
    text.replace('<', "‹").replace('>', "›")
}
