//! The menu bar. The page fills it with its own commands, and runs the one that is chosen.

use belay_protocol::Result;
use serde::Deserialize;
use tauri::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem, Submenu};
use tauri::{AppHandle, Manager, Wry};

use crate::engine::failed;
use crate::page::{self, DesktopEvent};
use crate::platform;

const TITLES: [&str; 6] = ["File", "Session", "Review", "Terminal", "View", "Help"];
pub const QUIT: &str = "quit";

struct Menus(Vec<(&'static str, Submenu<Wry>)>);

#[derive(Deserialize)]
pub struct Item {
    id: String,
    title: String,
    keys: Option<String>,
    enabled: bool,
}

/// The bar is there from the start, so that the page does not move when it fills it.
pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let bar = Menu::new(app)?;
    let mut menus = Vec::new();
    for title in TITLES {
        let menu = Submenu::new(app, title, true)?;
        bar.append(&menu)?;
        menus.push((title, menu));
    }
    app.manage(Menus(menus));
    platform::add_menus(app, &bar)?;
    Ok(bar)
}

/// A null item is a separator.
#[tauri::command]
pub fn fill_menu(app: AppHandle, title: String, items: Vec<Option<Item>>) -> Result<()> {
    let menus = app.state::<Menus>();
    let found = menus.0.iter().find(|(known, _)| *known == title);
    let (_, menu) = found.ok_or_else(|| failed(format!("it has no menu {title}")))?;
    let fill = || -> tauri::Result<()> {
        while menu.remove_at(0)?.is_some() {}
        items.into_iter().try_for_each(|item| match item {
            None => menu.append(&PredefinedMenuItem::separator(&app)?),
            Some(Item { id, title, keys, enabled }) => {
                // A lone `&` would take Alt and the next letter.
                menu.append(&MenuItem::with_id(&app, id, title.replace('&', "&&"), enabled, keys)?)
            }
        })
    };
    fill().map_err(failed)
}

/// The colours are as CSS writes them.
#[tauri::command]
pub fn colour_menu_bar(background: String, text: String, line: String) {
    platform::colour_menu_bar(&background, &text, &line);
}

pub fn on_event(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT {
        return crate::quit::ask(app);
    }
    crate::window::raise(app);
    page::emit(app, DesktopEvent::Menu { command: event.id.0 });
}
