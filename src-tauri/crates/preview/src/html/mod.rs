//! Web pages. Scripts and all that navigates are removed here. The window then draws the rest in a frame that may
//! neither run nor fetch, so neither guard stands alone.

mod survey;

use std::collections::BTreeSet;

use ammonia::Builder;
use belay_protocol::preview::{HtmlPreview, PreviewContent, ProblemCode};

pub(crate) use self::survey::{MAX_DEPTH, MAX_ELEMENTS, Survey};
use crate::formats::{MIB, Read, Spec, TEXT};
use crate::reading::{Input, Report, line_at};
use crate::{budget, image};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Page"),
    extensions: &["html", "htm", "xhtml"],
    read: Read::Text(read),
    max_bytes: 8 * MIB,
    ..TEXT
};

/// Besides those that the sanitiser trusts. A `link` to a style sheet keeps no `rel`, so it names the sheet without
/// loading it. A `form` keeps no address, so it goes nowhere.
const TAGS: &str = "style link form dialog menu search datalist main section address font big tfoot picture label button input select optgroup \
    option textarea fieldset legend progress meter output svg g defs symbol use path rect circle ellipse line \
    polyline polygon text tspan marker pattern mask clipPath linearGradient radialGradient stop";
const ATTRIBUTES: &str = "id class style hidden dir role align valign bgcolor color border cellpadding cellspacing \
    face size width height open type value placeholder checked selected disabled rows cols min max name for \
    multiple readonly required label popover \
    viewBox preserveAspectRatio d points x y x1 y1 x2 y2 cx cy r rx ry dx dy transform opacity fill fill-opacity \
    fill-rule stroke stroke-width stroke-opacity stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin \
    clip-path mask offset stop-color stop-opacity gradientUnits gradientTransform patternUnits marker-start \
    marker-end markerWidth markerHeight refX refY orient font-family font-size font-weight text-anchor \
    dominant-baseline";

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    if let Some(message) = image::refusal_of_embedded(input.text) {
        report.problem(ProblemCode::Limit, message);
        return PreviewContent::Html(HtmlPreview { html: String::new() });
    }
    budget::within(|| {
        let Survey { within_limits, excess, roots, custom } = Survey::of(input.text);
        if let Some(excess) = excess {
            let line = line_at(input.text, within_limits.len());
            report.problem(ProblemCode::Limit, format!("Line {line}: the page {excess}."));
            report.truncated = true;
        }
        PreviewContent::Html(HtmlPreview { html: roots + &clean(within_limits, &custom) })
    })
}

fn clean(html: &str, custom: &BTreeSet<String>) -> String {
    Builder::default()
        .rm_clean_content_tags(["style"])
        .add_clean_content_tags(["title", "iframe", "noembed", "noframes"])
        .rm_tags(["map", "area"])
        .add_tags(TAGS.split_whitespace())
        .add_tags(custom)
        .add_generic_attributes(ATTRIBUTES.split_whitespace())
        .add_tag_attributes("link", ["href", "media", "rel"])
        .add_tag_attributes("use", ["href"])
        .add_tag_attributes("style", ["media"])
        .generic_attribute_prefixes(["data-", "aria-"].into())
        .url_schemes(["http", "https", "mailto", "data"].into())
        .attribute_filter(|element, attribute, value| {
            let allowed = match (element, attribute) {
                ("use", "href") => value.starts_with('#'),
                ("link", "rel") => return (!is_applied(value)).then_some("alternate".into()),
                // Such a name would hide the document's own properties from the window's code.
                ("form" | "img", "name") => false,
                ("link", "href") => is_local(value),
                (_, "src") => is_local(value) || value.starts_with("data:image/"),
                _ => true,
            };
            allowed.then_some(value.into())
        })
        .clean(html)
        .to_string()
}

/// Whether a link with this `rel` styles its page.
fn is_applied(rel: &str) -> bool {
    let has = |word: &str| rel.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word));
    has("stylesheet") && !has("alternate")
}

/// Browsers read a backslash as a slash, and skip control codes and leading space.
pub(crate) fn is_local(address: &str) -> bool {
    !address.starts_with("//")
        && !address.starts_with(' ')
        && !address.contains(|c: char| matches!(c, ':' | '\\' | ..' '))
}
