use belay_protocol::Home;
use tauri::webview::{NewWindowResponse, PageLoadEvent};
use tauri::window::Color;
use tauri::{App, Manager, Theme, WebviewUrl, WebviewWindowBuilder};

use crate::links::Links;

/// The page's dark background, so that nothing flashes white before it loads.
const DARK: Color = Color(0x11, 0x13, 0x16, 0xff);

pub fn open(app: &App, home: &Home) -> tauri::Result<()> {
    let window = WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Belay")
        .inner_size(1600.0, 940.0)
        .min_inner_size(1100.0, 700.0)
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
    crate::drops::pass_on(&window);
    if window.theme()? == Theme::Dark {
        window.set_background_color(Some(DARK))?;
    }
    Ok(())
}

/// WebKitGTK's DMA-BUF renderer leaves the window blank with some drivers, and takes more memory. The user's own
/// choice stands.
///
/// # Safety
///
/// No other thread may be running, since this changes the environment.
pub unsafe fn choose_renderer() {
    const NAME: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    if cfg!(target_os = "linux") && std::env::var_os(NAME).is_none() {
        // SAFETY: the caller promises that this is the only thread.
        unsafe { std::env::set_var(NAME, "1") };
    }
}
