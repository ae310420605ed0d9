//! Keeps the window's types in step with the protocol. `make types` rewrites them.

use std::collections::BTreeMap;
use std::path::Path;

use belay_protocol::methods::Methods;
use belay_protocol::{Error, Event};
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration =
            format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}

#[test]
fn the_windows_types_are_current() {
    let mut declarations =
        Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    declarations.visit::<Methods>();
    declarations.visit::<Event>();
    declarations.visit::<Error>();
    let body = declarations.by_name.into_values().collect::<Vec<_>>().join("\n");
    let expected =
        format!("// Generated from the protocol crate by `make types`. Do not edit.\n\n{body}");

    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/host/protocol.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&file, &expected).unwrap();
    }
    assert!(
        std::fs::read_to_string(&file).unwrap() == expected,
        "protocol.ts is stale: run `make types`"
    );
}
