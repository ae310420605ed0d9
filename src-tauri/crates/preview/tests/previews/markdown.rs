use serde_json::json;

use crate::*;

fn html(text: &str) -> String {
    printed("a.md", text)["html"].as_str().unwrap().into()
}

#[test]
fn every_heading_has_an_id_of_its_own() {
    let page =
        printed("a.md", "# Set *up* `it`!\n## Notes\n## Notes\n## Notes 1\n```\n# code\n```\n");
    assert_eq!(page["toc"][0], json!({"level": 1, "text": "Set up it!", "id": "set-up-it"}));
    let ids: Vec<_> =
        page["toc"].as_array().unwrap().iter().map(|entry| entry["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["set-up-it", "notes", "notes-1", "notes-1-1"]);
    assert!(ids.iter().all(|id| page["html"].as_str().unwrap().contains(&format!("id=\"{id}\""))));
}

#[test]
fn githubs_extensions_survive_sanitising() {
    let page = html(
        "- [x] done\n\n|a|\n|-:|\n|1|\n\n~~no~~ www.example.com main.rs[^N]\n\n[^n]: Note.\n\n> [!TIP]\n> Hi\n\n```rust\nx\n```",
    );
    for piece in [
        r#"<input checked="" type="checkbox" disabled="">"#,
        r#"<td style="text-align:right">"#,
        "<del>no</del>",
        r#"href="http://www.example.com""#,
        "</a> main.rs",
        r##"href="#note:n""##,
        r#"id="note:n""#,
        r#"class="markdown-alert-tip""#,
        r#"class="language-rust""#,
    ] {
        assert!(page.contains(piece), "{piece} is not in {page}");
    }
}

#[test]
fn front_matter_is_no_heading() {
    let page =
        printed("a.md", "---\r\ntitle: <Hi>\r\n---\r\n# Real\r\n\r\n---\r\nkey: prose\r\n---\r\n");
    assert!(page["html"].as_str().unwrap().contains("language-yaml\">title: &lt;Hi&gt;"));
    assert_eq!(
        (&page["toc"][0]["text"], &page["toc"][1]["text"]),
        (&json!("Real"), &json!("key: prose"))
    );
}

#[test]
fn nothing_can_run_or_fetch() {
    let page = html(
        "<script>evil()</script>\n\n<img src=x onerror=evil()> [a](javascript:evil()) ![b](https://evil.test/a.png)\n\
         <img src=//evil.test/a> <img src='/\\evil.test'> <img src=' //evil.test'> <img srcset='//evil.test 1x'>\n\
         <iframe src=//evil.test></iframe> <svg onload=evil()></svg> <form action=//evil.test><input type=evil></form>\n\n\
         <p class=evil style='background:url(//evil.test)'>text</p><style>@import '//evil.test'</style>",
    );
    assert!(!page.contains("evil"), "{page}");
    assert!(page.contains(r#"<img alt="b">"#) && page.contains("<p>text</p>"), "{page}");
}

#[test]
fn a_mentioned_tag_does_not_swallow_the_document() {
    let page = html("Add a <script> or <title> tag.\n\n# After\n");
    assert!(page.contains("&lt;script&gt;") && page.contains("After</h1>"), "{page}");
}

#[test]
fn nesting_is_limited() {
    let page = printed("a.md", format!("Before\n\n{} deep", ">".repeat(10_000)));
    assert_eq!(problems(&page), ["Line 3: the document nests more than 100 deep."]);
    assert!(page["html"].as_str().unwrap().starts_with("<p>Before</p>"));
}

#[test]
fn raw_html_is_limited_like_the_rest() {
    let page = printed("a.md", format!("Before\n\n{}", "<div>".repeat(10_000)));
    assert_eq!(problems(&page), ["The document's HTML nests more than 256 deep."]);
    assert!(page["html"].as_str().unwrap().starts_with("<p>Before</p>"));

    // The parser opens these again in every paragraph.
    let unclosed: String = (0..200).map(|n| format!("<b id={n}>")).collect();
    let page = printed("a.md", format!("<template><p>{unclosed}{}", "<p>x".repeat(600)));
    assert_eq!(problems(&page), ["The document's HTML has more than 100,000 elements."]);
}

#[test]
fn the_window_is_told_each_blocks_lines() {
    let options = PreviewOptions { for_window: true, ..Default::default() };
    let page =
        printed_with("a.md", "---\r\na: 1\r\n---\r\n\r\n- b\r\n- c\r\n\r\n***\r\n", &options);
    let marks = page["html"].as_str().unwrap().split("data-lines=\"").skip(1);
    assert_eq!(marks.map(|rest| &rest[..3]).collect::<Vec<_>>(), ["1 3", "5 2", "8 1"]);
}

#[test]
fn formulas_are_drawn_and_prices_left_alone() {
    let html = |name, text| printed(name, text)["html"].as_str().unwrap().to_owned();
    assert!(
        html("a.md", "So $a_1 * b_2 * c$ holds.").contains("<msub><mi>a</mi><mn>1</mn></msub>")
    );
    assert!(html("a.md", "$$\n\\frac{a}{b}\n$$\n").contains("<math display=\"block\"><mfrac>"));
    assert!(html("a.md", "$\\unheardof_1$").contains("<code>$\\unheardof_1$</code>"));
    for prices in [
        "From $5 to $10.",
        "It is $5-$10, or US$20/$30.",
        "Both 5$ and 6$ do.",
        "From $5 (US$) up",
        "$5 in the US and 4$ in Quebec",
        "$5 to $10, or US$3 and 4$.",
    ] {
        assert!(html("a.md", prices).contains(prices), "{prices}");
    }
    for bold in ["これは**「重要」**です", "**注意：**请看", "**중요(필수)**입니다"]
    {
        assert!(html("a.md", bold).contains("<strong>"), "{bold}");
    }
    let mdx = html(
        "a.mdx",
        "import Chart from './c'\n\n# Sales\n\n<Chart data={[1, 2]} />\n\nUp **a lot**.\n",
    );
    assert!(
        mdx.contains("Sales</h1>") && mdx.contains("<strong>") && mdx.contains("Chart data"),
        "{mdx}"
    );
}
