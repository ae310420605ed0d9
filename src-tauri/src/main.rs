//! The Belay window. It relays bytes between the page and the engine, and holds no rules of its own.

mod arguments;
mod drops;
mod engine;
mod links;
mod memory;
mod menus;
mod notifications;
mod page;
mod platform;
mod quit;
mod single;
mod size;
mod system;
mod window;

use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use arguments::{Arguments, USAGE};
use belay_protocol::Home;
use engine::Engine;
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
    let Some(first) = single::claim(&home, &arguments)? else { return Ok(()) };
    // Made first, so that it holds the environment as the user gave it.
    let engine = Arc::new(Engine::new(home.clone())?);
    // SAFETY: no other thread has been started yet.
    unsafe { platform::tune() };
    engine.warm_up();

    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .channel_interceptor(platform::hand_over)
        .enable_macos_default_menu(false)
        .on_menu_event(menus::chosen)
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
            memory::recall,
            memory::remember,
            menus::fill_menu,
            menus::colour_menu_bar,
            notifications::notify,
            notifications::withdraw_notification,
            quit::put_off_quitting,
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
            first.listen(move |arguments| take_over(&handle, arguments));
            Ok(())
        })
        .build(tauri::generate_context!())?
        .run(platform::hear);
    Ok(())
}

/// Acts on the arguments of a later launch.
fn take_over(app: &AppHandle, arguments: Arguments) {
    window::raise(app);
    if arguments != Arguments::default()
        && let Ok(mut held) = app.state::<Mutex<Arguments>>().lock()
    {
        *held = arguments;
        page::tell(app, page::News::Launch);
    }
}
