use std::path::Path;

use tauri::ipc::{CallbackFn, InvokeResponseBody};
use tauri::menu::{Menu, MenuItem, SubmenuBuilder, WINDOW_SUBMENU_ID};
use tauri::{AppHandle, RunEvent, Webview, WebviewWindow, Wry};

/// Here WebKit's processes do not share the window's environment.
///
/// # Safety
///
/// None is needed, but Linux has the same function.
pub unsafe fn configure_process() {}

/// The menus that every Mac program has. Text fields copy and paste only through an Edit menu.
pub fn add_menus(app: &AppHandle, bar: &Menu<Wry>) -> tauri::Result<()> {
    let own = SubmenuBuilder::new(app, "Belay")
        .about(None)
        .separator()
        .item(&MenuItem::with_id(app, "settings", "Settings…", true, Some("Cmd+,"))?)
        .separator()
        .services()
        .separator()
        .hide()
        .hide_others()
        .show_all()
        .separator()
        .item(&MenuItem::with_id(app, crate::menus::QUIT, "Quit Belay", true, Some("Cmd+Q"))?);
    let edit = SubmenuBuilder::new(app, "Edit")
        .undo()
        .redo()
        .separator()
        .cut()
        .copy()
        .paste()
        .select_all();
    let window = SubmenuBuilder::with_id(app, WINDOW_SUBMENU_ID, "Window")
        .minimize()
        .maximize()
        .fullscreen()
        .separator()
        .close_window();
    bar.insert(&own.build()?, 0)?;
    bar.insert(&edit.build()?, 2)?;
    bar.insert(&window.build()?, bar.items()?.len() - 1)
}

/// WebKit offers each key to the page before the menus.
pub fn leave_keys_to_page(_: &WebviewWindow) -> tauri::Result<()> {
    Ok(())
}

pub fn stop_caret_blinking() {}

/// Tauri's own way is left to deliver every message.
pub fn send_text_directly(
    _: &Webview,
    _: CallbackFn,
    _index: usize,
    _: &InvokeResponseBody,
) -> bool {
    false
}

/// The bar is the system's, and not part of the window.
pub fn colour_menu_bar(_background: &str, _text: &str, _line: &str) {}

pub fn size(window: &WebviewWindow) -> tauri::Result<(f64, f64)> {
    Ok(window.inner_size()?.to_logical::<f64>(window.scale_factor()?).into())
}

/// The page lives on, and with it the notifications.
pub fn close_requested(window: &WebviewWindow) {
    let _ = window.hide();
}

/// A click in the Dock brings the window back.
pub fn on_run_event(app: &AppHandle, event: RunEvent) {
    if let RunEvent::Reopen { .. } = event {
        crate::window::raise(app);
    }
}

pub fn reveal(path: &Path) -> Result<(), tauri_plugin_opener::Error> {
    tauri_plugin_opener::reveal_item_in_dir(path)
}
