use serde_json::json;

use crate::*;

const MAIL: &str = r#"From 0123abc Mon Sep 17 00:00:00 2001
Subject: [PATCH] Round
 prices

---
 notes.sql | 3 ++-

diff --git a/my notes.sql b/my notes.sql
index 1..2 100644
--- a/my notes.sql
+++ b/my notes.sql
@@ -4,3 +4,3 @@ select
 same

--- old comment
+++ new count
\ No newline at end of file
diff --git a/old name b/new
similarity index 100%
rename from old name
rename to new
diff --git "a/caf\303\251.png" "b/caf\303\251.png"
new file mode 100644
Binary files /dev/null and "b/caf\303\251.png" differ
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-bye
--
2.50.0
"#;

fn counts(patch: &Value) -> Value {
    let files = patch["files"].as_array().unwrap().iter();
    files.map(|file| json!([file["path"], file["added"], file["removed"]])).collect()
}

#[test]
fn a_mail_from_git_is_read_file_by_file() {
    let patch = printed("a.patch", MAIL);
    assert_eq!(
        counts(&patch),
        json!([["my notes.sql", 1, 1], ["new", 0, 0], ["café.png", 0, 0], ["gone", 0, 1]])
    );
    assert_eq!(patch["problems"], json!([]));
    let files = &patch["files"];
    assert_eq!(files[0]["subject"], "[PATCH] Round prices");
    assert_eq!(
        files[0]["lines"][3],
        json!({"kind": "removed", "text": "-- old comment", "old": 6, "new": null})
    );
    assert_eq!(files[1]["old_path"], "old name");
    assert_eq!(files[2]["notes"], json!(["New file", "Binary"]));
    assert_eq!(printed("a.patch", MAIL.replace('\n', "\r\n")), patch);
}

#[test]
fn plain_diffs_are_read_with_or_without_prefixes() {
    let text = "--- x.c.orig\t2026-01-31\n+++ x.c\t2026-01-31\n@@ -1 +1,2 @@\n a\n+b\n\
                --- b/y\n+++ b/y\n@@ -1 +1 @@\n-a\n+b\n--- /dev/null\n+++ b/z\n@@ -0,0 +1 @@\n+a\n";
    assert_eq!(
        counts(&printed("a.diff", text)),
        json!([["x.c", 1, 0], ["b/y", 1, 1], ["z", 1, 0]])
    );
}

#[test]
fn counts_cover_lines_past_the_limit() {
    let head = printed_with("a.patch", MAIL, &limit(2));
    assert_eq!(counts(&head), counts(&printed("a.patch", MAIL)));
    assert_eq!((&head["files"][3]["lines"], &head["truncated"]), (&json!([]), &json!(true)));
}

#[test]
fn a_hunk_of_the_wrong_length_is_a_problem() {
    let half = printed("a.diff", "--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n-a\n+b\n");
    assert_eq!(counts(&half), json!([["x", 1, 1]]));
    assert_eq!(problems(&half), ["Line 3: the hunk has fewer lines than its heading says."]);
    let long = printed("a.diff", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n+c\n");
    assert!(problems(&long)[0].starts_with("Line 3: the hunk has more lines"));
    assert_eq!(problems(&printed("a.diff", "1c1\n< a\n---\n> b\n")).len(), 1);
}

#[test]
fn a_subject_that_git_has_encoded_is_decoded() {
    let subject = "=?UTF-8?q?Caf=C3=A9=20pri?=\n =?UTF-8?B?Y2Vz?= =?broken";
    let patch = printed("a.patch", MAIL.replace("Round\n prices", subject));
    assert_eq!(patch["files"][0]["subject"], "[PATCH] Café prices =?broken");
}

#[test]
fn a_patch_that_was_mangled_on_its_way_says_how() {
    let encoded = MAIL.replace(" prices\n", "Content-Transfer-Encoding: quoted-printable\n");
    assert!(problems(&printed("a.patch", encoded))[0].contains("in quoted-printable"));
    let coloured = "\x1b[1m--- a/x\x1b[m\n\x1b[1m+++ b/x\x1b[m\n";
    assert!(problems(&printed("a.diff", coloured))[0].contains("--color=never"));
    assert_eq!(printed("a.diff", "--- a/x \n+++ b/x \n")["files"][0]["path"], "x");
}
