use belay_protocol::Home;
use tauri::webview::{NewWindowResponse, PageLoadEvent};
use tauri::window::Color;
use tauri::{App, AppHandle, Manager, Theme, WebviewUrl, WebviewWindowBuilder, WindowEvent};

use crate::links::Links;
use crate::platform;
use crate::size::{SMALLEST, Size};

pub const MAIN: &str = "main";

/// The page's dark background, so that nothing flashes white before it loads.
const DARK: Color = Color(0x11, 0x13, 0x16, 0xff);

pub fn open(app: &App, home: &Home) -> tauri::Result<()> {
    platform::stop_caret_blinking();
    let size = Size::load(home);
    let window = WebviewWindowBuilder::new(app, MAIN, WebviewUrl::default())
        .title("Belay")
        .inner_size(size.width, size.height)
        .maximized(size.maximised)
        .min_inner_size(SMALLEST.0, SMALLEST.1)
        .prevent_overflow()
        .center()
        .data_directory(home.state.join("webview"))
        .enable_clipboard_access()
        // Frames are asked about too, and a previewed page is given to its frame as text.
        .on_navigation(|url| {
            matches!((url.scheme(), url.path()), ("tauri", "" | "/") | ("about", "srcdoc"))
        })
        // A click on a link in such a page, where no script can run.
        .on_new_window(|url, _| {
            tauri::async_runtime::spawn(crate::system::open_link(url.into()));
            NewWindowResponse::Deny
        })
        .on_download(|_, _| false)
        .on_document_title_changed(|window, title| drop(window.set_title(&title)))
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                window.state::<Links>().close_all();
            }
        })
        .build()?;
    crate::drops::forward_to_page(&window);
    size.follow(&window, home);
    platform::leave_keys_to_page(&window)?;
    let closing = window.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            platform::close_requested(&closing);
        }
    });
    if window.theme()? == Theme::Dark {
        window.set_background_color(Some(DARK))?;
    }
    Ok(())
}

/// Brings the window in front of the user, as far as the desktop lets a program do that.
pub fn raise(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(MAIN) {
        let _ = (window.show(), window.unminimize(), window.set_focus());
    }
}
