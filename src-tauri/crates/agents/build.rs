//! Embeds every profile in assets/agents, so that a new file needs no change to the code.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../../assets/agents");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut entries = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let path = entry?.path();
        let file_name = path.file_name().and_then(|name| name.to_str());
        if let Some(name) = file_name.and_then(|name| name.strip_suffix(".toml")) {
            entries.push(format!("({name:?}, {:?})", fs::read_to_string(&path)?));
        }
    }
    entries.sort();
    let list = format!("&[{}]", entries.join(", "));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("profiles.rs"), list)?)
}
