use crate::support::{overview, project, wire_name};

fn flags(case: &str) -> Vec<String> {
    let flags = overview(&project(case)).flags.into_iter();
    flags
        .map(|it| format!("{} {}:{} {}", wire_name(it.code), it.path, it.line, it.message))
        .collect()
}

#[test]
fn flags_say_why_and_the_most_urgent_come_first() {
    let case = r#"
@@ pyproject.toml
 [project]
 dependencies = [
+  "babel>=2.14",
 ]
@@ shop/invoice.py
-def total(lines):
+def gross_total(lines):
     return sum(line.gross for line in lines)
@@ shop/report.py
 from shop.invoice import total
@@ tests/test_billing.py
 import pytest
-def test_refund_keeps_the_fee(order):
-    result = refund(order, fee=Money("1.50"))
-    assert result.state == "refunded"
-    assert result.amount == Money("18.50")
@@ tests/test_refunds.py
+def test_refund_keeps_the_fee(order):
+    result = refund(order, fee=Money("1.50"))
+    assert result.state == "refunded"
+    assert result.amount
@@ tests/test_tax.py
+@pytest.mark.skip(reason="flaky")
 def test_reverse_charge(order):
     assert tax(order) == 0
"#;
    let expected = [
        "assertion-weakened tests/test_refunds.py:4 It no longer compares `result.amount` with an expected value, and it was edited while being moved.",
        "test-skipped tests/test_tax.py:1 `@pytest.mark.skip(reason=\"flaky\")` skips `test_reverse_charge`.",
        "still-used shop/report.py:1 `total` was renamed to `gross_total` in shop/invoice.py, but this line still uses it.",
        "dependency-added pyproject.toml:3 This file did not depend on `babel` before.",
    ];
    assert_eq!(flags(case), expected);
}

#[test]
fn an_edit_in_a_move_is_quoted_even_in_a_short_function() {
    let case = "\
@@ a.py
 import os
-def days(terms):
-    return terms.days if terms else 30
@@ b.py
+def days(terms):
+    return terms.days if terms else 60
";
    assert_eq!(
        flags(case),
        ["edit-in-move b.py:2 `30` became `60` while the code around it moved from a.py."]
    );
}

#[test]
fn a_skip_that_goes_to_another_test_is_new() {
    let case = "\
@@ tests/test_a.py
-@skip('slow')
 def test_one():
     assert one()
+@skip('slow')
 def test_two():
     assert two()
";
    assert_eq!(flags(case), ["test-skipped tests/test_a.py:3 `@skip('slow')` skips `test_two`."]);
}

#[test]
fn many_alike_are_counted_and_not_listed() {
    let lines: String = (0..25).map(|at| format!("+import m{at}  # noqa\n")).collect();
    let flags = flags(&format!("@@ a.py\n{lines}"));
    assert_eq!(flags.len(), 10);
    assert!(flags[9].ends_with(", and this file has 15 more like it."), "{flags:?}");
}
