//! YAML 1.2, with merge keys.

mod anchors;
mod builder;
mod cursor;
mod scalar;
mod version_1_1;

use granit_parser::{ErrorKind, Parser, ScanError};

use self::builder::Builder;
pub(crate) use self::cursor::skip_blanks;
pub(crate) use self::version_1_1::reading as yaml_1_1_reading;
use crate::formats::{Read, Spec, TEXT};
use crate::reading::{first_line, lines};
use crate::tree::{self, Extent, MAX_DEPTH, Stop, Syntax, Tree};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Tree"),
    extensions: &["yaml", "yml"],
    read: Read::Text(|input, report| tree::preview(Syntax::Yaml, input, report)),
    comparison: Some(tree::COMPARISON),
    ..TEXT
};

pub(crate) fn parse(tree: &mut Tree, extent: Extent) {
    let text = tree.text;
    let options = granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: MAX_DEPTH,
        block_nesting_limit: MAX_DEPTH,
    };
    let mut builder = Builder::new(tree, extent.rows);
    let outcome =
        Parser::new_from_str_with_options(text, options).try_for_each(|next| match next {
            Ok((event, span)) => {
                let span = span.byte_range().unwrap_or_default();
                builder.take(event, span.clone()).map_err(|stop| (stop, span.start))
            }
            Err(error) => Err(explain(&error, text, builder.offset())),
        });
    if let Err((stop, at)) = outcome {
        builder.abandon();
        if !(extent.cut && matches!(stop, Stop::Syntax(_))) {
            tree.report(stop, at);
        }
    }
}

/// `understood` is how far the text had been understood.
fn explain(error: &ScanError, text: &str, understood: usize) -> (Stop, usize) {
    let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(understood));
    let from = text[..understood.min(at)].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let to = at + first_line(&text[at..]).0.len();
    let stop = if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        Stop::too_deep()
    } else if lines(&text[from..to]).any(has_template_tag) {
        // No mistake of the file's, so it must not count as damage.
        Stop::Unsupported("this is a template, and is YAML only once it is filled in".into())
    } else {
        Stop::Syntax(error.info().trim_end_matches('.').into())
    };
    (stop, at.min(text.trim_end().len()))
}

/// Helm's, Jinja's or ERB's, outside quotes and comments. GitHub's `${{ }}` is ordinary text.
fn has_template_tag(line: &str) -> bool {
    ["{{", "{%", "{#", "<%"]
        .into_iter()
        .filter_map(|tag| line.split_once(tag))
        .any(|(before, _)| !before.ends_with('$') && !before.contains(['"', '\'', '#']))
}
