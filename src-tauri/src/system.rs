//! The desktop's own dialogs and programs.

use belay_protocol::{Error, ErrorCode, OsText, Result};
use tauri::{Url, WebviewWindow};
use tauri_plugin_dialog::DialogExt;

use crate::engine::{blocking, failed};

#[tauri::command]
pub async fn pick_folder(window: WebviewWindow) -> Result<Option<OsText>> {
    blocking(move || {
        let dialog = window.dialog().file().set_parent(&window).set_title("Open a folder");
        let dialog = dialog.set_directory(std::env::home_dir().unwrap_or_default());
        let picked = dialog.blocking_pick_folder();
        picked.map(|folder| folder.into_path().map(OsText::from).map_err(failed)).transpose()
    })
    .await
}

#[tauri::command]
pub async fn open_link(url: String) -> Result<()> {
    let url = web_address(&url)?;
    blocking(move || {
        tauri_plugin_opener::open_url(&url, None::<&str>).map_err(|cause| {
            let message = format!("Belay cannot open {url}: {cause}.");
            Error::failed(message, "Copy the address into your browser.")
        })
    })
    .await
}

/// Shows an absolute path in the file manager or, if it is gone, the nearest folder that is not.
#[tauri::command]
pub async fn reveal(path: OsText) -> Result<()> {
    blocking(move || {
        let nearest = path.as_path().ancestors().find(|path| path.exists());
        crate::platform::reveal(nearest.unwrap_or(path.as_path())).map_err(|cause| {
            let message = format!("Belay cannot open a file manager: {cause}.");
            Error::failed(message, "Copy the path instead.")
        })
    })
    .await
}

/// Links come from files and agents, and other schemes can start programs.
fn web_address(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https" | "mailto")).ok_or_else(|| {
        let message = "Belay opens only web and mail links.";
        Error::new(ErrorCode::Forbidden, message, "Open this one yourself if you trust it.")
    })
}

#[cfg(test)]
mod tests {
    use super::web_address;

    #[test]
    fn only_web_and_mail_links_open() {
        for link in ["https://example.com/a?b", "HTTP://example.com", "mailto:a@example.com"] {
            assert!(web_address(link).is_ok(), "{link}");
        }
        for link in
            ["file:///tmp/a", "javascript:1", "ssh://example.com", "docs/a.md", "--help", ""]
        {
            assert!(web_address(link).is_err(), "{link}");
        }
    }
}
