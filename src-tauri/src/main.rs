//! The Belay window. It relays bytes between the page and the engine, and holds no rules of its own.

mod arguments;
mod drops;
mod engine;
mod links;
mod menus;
mod notifications;
mod page;
mod platform;
mod quit;
mod saved_state;
mod single_instance;
mod size;
mod system;
mod window;

use std::process::ExitCode;
use std::sync::Arc;

use arguments::{Arguments, USAGE};
use belay_protocol::Home;
use engine::Engine;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

fn main() -> ExitCode {
    let Some(arguments) = Arguments::parse(std::env::args_os().skip(1)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    match run(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("Belay cannot open its window. {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<(), Box<dyn std::error::Error>> {
    let home = Home::from_env()?;
    home.prepare()?;
    let Some(first) = single_instance::claim(&home, &arguments)? else { return Ok(()) };
    // Made first, so that it holds the environment as the user gave it.
    let engine = Arc::new(Engine::new(home.clone())?);
    // SAFETY: no other thread has been started yet.
    unsafe { platform::configure_process() };
    engine.warm_up();

    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .channel_interceptor(platform::send_text_directly)
        .enable_macos_default_menu(false)
        .on_menu_event(menus::on_event)
        .manage(engine)
        .manage(home.clone())
        .manage(Mutex::new(arguments))
        .manage(links::Links::default())
        .invoke_handler(tauri::generate_handler![
            arguments::take_arguments,
            engine::stop_engine,
            links::link_open,
            links::link_write,
            links::link_acknowledge,
            links::link_watch,
            links::link_close,
            saved_state::read_saved_state,
            saved_state::write_saved_state,
            menus::fill_menu,
            menus::colour_menu_bar,
            notifications::notify,
            notifications::withdraw_notification,
            quit::postpone_quit,
            quit::quit,
            system::open_link,
            system::pick_folder,
            system::reveal,
        ])
        .setup(move |app| {
            let handle = app.handle().clone();
            app.set_menu(menus::build(&handle)?)?;
            window::open(app, &home)?;
            notifications::follow_clicks(&handle)?;
            first.listen(move |arguments| on_later_launch(&handle, arguments));
            Ok(())
        })
        .build(tauri::generate_context!())?
        .run(platform::on_run_event);
    Ok(())
}

/// Acts on the arguments of a later launch.
fn on_later_launch(app: &AppHandle, arguments: Arguments) {
    window::raise(app);
    if arguments != Arguments::default() {
        *app.state::<Mutex<Arguments>>().lock() = arguments;
        page::emit(app, page::DesktopEvent::Launch);
    }
}
