//! Tools for policies that allow no shell. They stay inside the workspace, through links too.

mod read;
mod write;

use belay_guard::Risk;
use serde_json::{Value, json};

use super::{Handler, Tool, schema};

/// A result or an error, both for the model.
type Answer = Result<String, String>;

pub const FILE_TOOLS: [Tool; 4] = [
    Tool {
        name: "list_files",
        description: "Lists the files below a folder, by default the workspace. Git-ignored ones are left out.",
        parameters: || schema(&[], json!({ "path": { "type": "string" } })),
        risk: Some(Risk::Safe),
        handler: Handler::File(read::list_files),
    },
    Tool {
        name: "search",
        description: "Finds the lines that match a regular expression, in a file or below a folder.",
        parameters: || {
            schema(
                &["pattern"],
                json!({ "pattern": { "type": "string" }, "path": { "type": "string" } }),
            )
        },
        risk: Some(Risk::Safe),
        handler: Handler::File(read::search),
    },
    Tool {
        name: "read_file",
        description: "Gives a text file, or the lines from start_line to end_line, counted from 1.",
        parameters: || {
            let line = json!({ "type": "integer", "minimum": 1 });
            schema(
                &["path"],
                json!({ "path": { "type": "string" }, "start_line": line, "end_line": line }),
            )
        },
        risk: Some(Risk::Safe),
        handler: Handler::File(read::read_file),
    },
    Tool {
        name: "write_file",
        description: "Makes a file, or replaces all of one.",
        parameters: || {
            schema(
                &["path", "content"],
                json!({ "path": { "type": "string" }, "content": { "type": "string" } }),
            )
        },
        risk: Some(Risk::Caution),
        handler: Handler::File(write::write_file),
    },
];

fn path_in(arguments: &Value) -> &str {
    arguments["path"].as_str().unwrap_or(".")
}
