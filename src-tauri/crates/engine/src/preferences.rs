//! The settings, as the window asks for them.

use std::time::Duration;

use belay_protocol::settings::*;
use belay_protocol::{Event, Home};
use derive_new::new;

use crate::events::Events;
use crate::failure::Result;

const EDIT_CHECK: Duration = Duration::from_secs(1);

#[derive(new)]
pub struct Preferences {
    home: &'static Home,
    events: &'static Events,
}

impl Preferences {
    pub fn appearance(&self, _: GetAppearance) -> Result<Appearance> {
        let settings = belay_settings::load(self.home);
        Ok(Appearance {
            theme: settings.theme,
            window_font: settings.window_font,
            terminal_font: settings.terminal_font,
            terminal_font_size: settings.font_size,
            terminal_scrollback: settings.scrollback,
            terminal_screen_reader: settings.screen_reader,
            notify_needs_you: settings.notify_needs_you,
            notify_finished: settings.notify_finished,
            keys: settings.keys,
            problem: settings.problem,
        })
    }

    pub fn set(&self, SetSetting { key, value }: SetSetting) -> Result<()> {
        belay_settings::set(self.home, &key, &value)?;
        self.events.send(Event::Settings);
        Ok(())
    }

    pub fn list(&self, _: ListSettings) -> Result<SettingsList> {
        Ok(belay_settings::describe(self.home))
    }
}

/// Tells clients of edits by hand. Unlike a watch, a look follows the file through links and an editor's renames.
pub async fn announce_edits(home: &Home, events: &Events) {
    let look = || {
        let file = home.settings_file().metadata().ok()?;
        Some((file.len(), file.modified().ok()))
    };
    let mut last = look();
    loop {
        tokio::time::sleep(EDIT_CHECK).await;
        if std::mem::replace(&mut last, look()) != last {
            events.send(Event::Settings);
        }
    }
}
