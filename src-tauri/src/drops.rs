//! Files dropped on the window. A page is never told their paths, so the window passes them on.

use belay_protocol::OsText;
use serde_json::json;
use tauri::{DragDropEvent, WebviewWindow, WindowEvent};

/// Raises `filesdropped` on the element under the pointer, with the paths as its detail.
pub fn forward_to_page(window: &WebviewWindow) {
    let page = window.clone();
    window.on_window_event(move |event| {
        let WindowEvent::DragDrop(DragDropEvent::Drop { paths, position }) = event else { return };
        // A dragged link arrives as a path that is not absolute.
        let paths = paths.iter().filter(|path| path.is_absolute());
        let paths: Vec<OsText> = paths.map(|path| path.as_path().into()).collect();
        if !paths.is_empty() {
            // Despite its type, the position is in the page's own pixels.
            let (x, y, init) = (position.x, position.y, json!({"bubbles": true, "detail": paths}));
            let _ = page.eval(format!(
                "document.elementFromPoint({x}, {y})?.dispatchEvent(new CustomEvent('filesdropped', {init}))"
            ));
        }
    });
}
