//! The window's size, kept between runs.

use std::path::PathBuf;

use belay_protocol::Home;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::{WebviewWindow, WindowEvent};

use crate::{platform, saved_state};

pub const SMALLEST: (f64, f64) = (1100.0, 700.0);
const LARGEST: f64 = 16_000.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Size {
    /// When it is not maximised.
    pub width: f64,
    pub height: f64,
    pub maximised: bool,
}

impl Size {
    pub fn load(home: &Home) -> Self {
        let saved =
            std::fs::read(file(home)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let Self { width, height, maximised } =
            saved.unwrap_or(Self { width: 1600.0, height: 940.0, maximised: false });
        Self {
            width: width.clamp(SMALLEST.0, LARGEST),
            height: height.clamp(SMALLEST.1, LARGEST),
            maximised,
        }
    }

    /// Saves each change as it happens, since logging out ends the window without a word.
    pub fn follow(self, window: &WebviewWindow, home: &Home) {
        let (followed, file, last) = (window.clone(), file(home), Mutex::new(self));
        window.on_window_event(move |event| {
            let WindowEvent::Resized(_) = event else { return };
            let before = *last.lock();
            if let Some(now) = before.updated(&followed).ok().filter(|now| *now != before) {
                *last.lock() = now;
                let _ =
                    saved_state::replace(&file, &serde_json::to_string(&now).unwrap_or_default());
            }
        });
    }

    fn updated(self, window: &WebviewWindow) -> tauri::Result<Self> {
        if window.is_fullscreen()? || window.is_minimized()? {
            return Ok(self);
        }
        let maximised = window.is_maximized()?;
        let (width, height) =
            if maximised { (self.width, self.height) } else { platform::size(window)? };
        Ok(Self { width, height, maximised })
    }
}

fn file(home: &Home) -> PathBuf {
    home.state.join("window-size.json")
}
