use belay_protocol::settings::SetSetting;
use belay_protocol::{Client, Connection, Home, Result};
use belay_settings as settings;
use serde_json::{Map, Value};

use crate::output::{Output, safe, table};

pub fn config(out: Output, key: Option<&str>, value: Option<&str>) -> Result<()> {
    let home = Home::from_env()?;
    let Some(key) = key else {
        let all = settings::list(&home)?;
        return out.show(&all.iter().cloned().collect::<Map<_, _>>(), || {
            table(all.iter().map(|(key, value)| [safe(key), plain(value)]))
        });
    };
    if let Some(value) = value {
        settings::set(&home, key, value)?;
        // Through a running engine too, which tells open windows. The file is written whether or not it answers.
        if let Ok(Some(engine)) = Connection::existing(&home) {
            let _ = Client::from(engine).call(&SetSetting { key: key.into(), value: value.into() });
        }
    }
    let value = settings::get(&home, key)?;
    out.show(&value, || plain(&value) + "\n")
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| safe(&value.to_string()), safe)
}
