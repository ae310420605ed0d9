//! The Belay window. It relays bytes between the page and the engine, and holds no rules of its own.

mod arguments;
mod drops;
mod engine;
mod links;
mod memory;
mod system;
mod window;

use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use arguments::{Arguments, USAGE};
use belay_protocol::Home;
use engine::Engine;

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
    // Made first, so that it holds the environment as the user gave it.
    let engine = Arc::new(Engine::new(home.clone())?);
    // SAFETY: no other thread has been started yet.
    unsafe { window::choose_renderer() };
    engine.warm_up();

    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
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
            links::link_close,
            memory::recall,
            memory::remember,
            system::open_link,
            system::pick_folder,
        ])
        .setup(move |app| Ok(window::open(app, &home)?))
        .run(tauri::generate_context!())?;
    Ok(())
}
