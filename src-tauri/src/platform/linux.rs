use std::path::Path;

use gtk::prelude::*;
use tauri::ipc::{CallbackFn, InvokeResponseBody};
use tauri::menu::Menu;
use tauri::{AppHandle, RunEvent, Webview, WebviewWindow, Wry};
use webkit2gtk::WebViewExt;

thread_local! {
    static MENU_BAR_STYLE: gtk::CssProvider = {
        let style = gtk::CssProvider::new();
        if let Some(screen) = gtk::gdk::Screen::default() {
            let priority = gtk::STYLE_PROVIDER_PRIORITY_APPLICATION;
            gtk::StyleContext::add_provider_for_screen(&screen, &style, priority);
        }
        style
    };
}

/// What WebKitGTK's processes read from their environment.
const WEBKIT_SETTINGS: [(&str, &str); 9] = [
    // That renderer leaves the window blank with some drivers, and takes more memory.
    ("WEBKIT_DISABLE_DMABUF_RENDERER", "1"),
    // Garbage is collected when the heap has grown by a fifth. On a large machine it could otherwise grow fourfold.
    ("JSC_largeHeapSize", "1048576"),
    ("JSC_smallHeapGrowthFactor", "1.2"),
    ("JSC_heapGrowthMaxIncrease", "0.2"),
    // And within seconds of the work that left it, where it could lie for minutes.
    ("JSC_percentCPUPerMBForFullTimer", "0.004"),
    // Higher than usual, so that the compilers spend their memory on code that runs often.
    ("JSC_thresholdForJITAfterWarmUp", "1500"),
    ("JSC_thresholdForOptimizeAfterWarmUp", "20000"),
    ("JSC_thresholdForOptimizeAfterLongWarmUp", "20000"),
    ("JSC_thresholdForFTLOptimizeAfterWarmUp", "3000000"),
];

/// Suits WebKit and the allocator to a window that stays open all day. The user's own variables stand.
///
/// # Safety
///
/// No other thread may be running, since this changes the environment.
pub unsafe fn configure_process() {
    for (name, value) in WEBKIT_SETTINGS {
        if std::env::var_os(name).is_none() {
            // SAFETY: the caller promises that this is the only thread.
            unsafe { std::env::set_var(name, value) };
        }
    }
    // These threads allocate little, and each would keep a heap of its own.
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// The page's menus are all that there are. F10, which would open them, belongs to programs such as htop.
pub fn add_menus(_: &AppHandle, _: &Menu<Wry>) -> tauri::Result<()> {
    if let Some(settings) = gtk::Settings::default() {
        settings.set_property("gtk-menu-bar-accel", "");
    }
    Ok(())
}

/// The menus show their keys but do not take them. A key that came by way of a menu would reach the page after
/// those that were typed next.
pub fn leave_keys_to_page(window: &WebviewWindow) -> tauri::Result<()> {
    let window = window.gtk_window()?;
    gtk::accel_groups_from_object(&window).iter().for_each(|keys| window.remove_accel_group(keys));
    Ok(())
}

/// WebKit blinks a caret for ever, even a terminal's hidden one, which alone takes a hundredth of a core. With blinking
/// turned off it draws frames without a pause, so each blink lasts for days instead.
pub fn stop_caret_blinking() {
    if let Some(settings) = gtk::Settings::default() {
        settings.set_property("gtk-cursor-blink", true);
        settings.set_property("gtk-cursor-blink-time", 1_000_000_000);
    }
}

/// Hands the page a channel's message as a string, if it is text, and says whether it has. Tauri would have the page
/// fetch it, which WebKitGTK does 8 KiB at a time. It goes as an argument, since WebKit caches the text of scripts.
pub fn send_text_directly(
    page: &Webview,
    to: CallbackFn,
    index: usize,
    body: &InvokeResponseBody,
) -> bool {
    const BODY: &str = "__TAURI_INTERNALS__.runCallback(to, { message, index })";
    let InvokeResponseBody::Raw(bytes) = body else { return false };
    // GLib's strings end at a NUL.
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) else {
        return false;
    };
    let arguments = gtk::glib::VariantDict::default();
    arguments.insert("to", to.0);
    arguments.insert("index", index as f64);
    arguments.insert("message", text);
    let arguments = arguments.end();
    page.with_webview(move |view| {
        let uncancelled = gtk::gio::Cancellable::NONE;
        view.inner().call_async_javascript_function(
            BODY,
            Some(&arguments),
            None,
            None,
            uncancelled,
            drop,
        );
    })
    .is_ok()
}

pub fn colour_menu_bar(background: &str, text: &str, line: &str) {
    let css = format!(
        "menubar, menubar menu {{ background: {background}; color: {text}; }}
        menubar {{ box-shadow: inset 0 -1px {line}; }}
        menubar > menuitem:hover {{ color: {text}; }}
        menubar menu {{ border: 1px solid {line}; }}
        menubar menu separator {{ background: {line}; }}
        menubar menu menuitem:not(:hover) {{ color: {text}; }}
        menubar menu menuitem:disabled label {{ color: alpha({text}, 0.45); }}"
    );
    // With a colour that GTK cannot read, the bar keeps the desktop's.
    let _ = MENU_BAR_STYLE.with(|style| style.load_from_data(css.as_bytes()));
}

/// GTK's own figure leaves out the shadows and title bar that it draws, so the window comes back no larger.
pub fn size(window: &WebviewWindow) -> tauri::Result<(f64, f64)> {
    let (width, height) = window.gtk_window()?.size();
    Ok((width.into(), height.into()))
}

pub fn close_requested(window: &WebviewWindow) {
    crate::quit::ask(tauri::Manager::app_handle(window));
}

pub fn on_run_event(_: &AppHandle, _: RunEvent) {}

/// Not every desktop has a file manager that can be asked to point at a file.
pub fn reveal(path: &Path) -> Result<(), tauri_plugin_opener::Error> {
    tauri_plugin_opener::reveal_item_in_dir(path).or_else(|_| {
        let folder = path.ancestors().find(|folder| folder.is_dir());
        tauri_plugin_opener::open_path(folder.unwrap_or(Path::new("/")), None::<&str>)
    })
}
