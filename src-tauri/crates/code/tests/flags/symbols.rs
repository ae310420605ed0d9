use belay_code::occurrences;

use crate::support::{overview, project, wire_name};

fn changes(case: &str) -> Vec<String> {
    let symbols = overview(&project(case)).symbols.into_iter().map(|it| {
        let owner = it.owner.map(|owner| format!("{owner}.")).unwrap_or_default();
        let from =
            it.from.map(|from| format!(" from {} {}", from.path, from.name)).unwrap_or_default();
        format!("{} {} {owner}{}{from}", wire_name(it.change), it.kind, it.name)
    });
    symbols.collect()
}

#[test]
fn each_language_has_its_definitions() {
    let samples = [
        (
            "a.rs",
            "struct Cart;\nimpl Cart {\n fn total(&self) { let x = 1; }\n}\nconst MAX: u8 = 1;\n#[test]\nfn adds() {}\n",
            "struct Cart, method Cart.total, constant MAX, test adds",
        ),
        (
            "a.py",
            "MAX = 1\nclass Cart:\n  @property\n  def total(self):\n    x = 1\ndef tax(): pass\n",
            "variable MAX, class Cart, method Cart.total, function tax",
        ),
        (
            "a.js",
            "const fs = require('fs');\nclass Cart { total() { let x; } }\nexport const tax = () => { let y; };\n",
            "class Cart, method Cart.total, function tax",
        ),
        (
            "a.ts",
            "interface Item { price(): number }\ntype Id = string;\nenum Kind { A }\n",
            "interface Item, method Item.price, type Id, enum Kind",
        ),
        (
            "a.test.tsx",
            "describe('cart', () => {\n  it('adds', () => { const a = <b />; });\n});\n",
            "suite cart, test cart.adds",
        ),
        (
            "a.go",
            "package a\ntype Cart struct{}\nfunc (c *Cart) Total() { var x int }\nfunc Tax() {}\n",
            "type Cart, method Cart.Total, function Tax",
        ),
        (
            "A.java",
            "class Cart {\n int size;\n Cart() {}\n int total() { int x; }\n}\n",
            "class Cart, variable Cart.size, constructor Cart.Cart, method Cart.total",
        ),
        (
            "a.c",
            "#define MAX 1\nstruct cart { int size; };\nstatic char *name(struct cart *c) { return 0; }\n",
            "macro MAX, struct cart, function name",
        ),
        (
            "a.cc",
            "class Cart { int size() { return 0; } };\nint Cart::total() { return 0; }\n",
            "class Cart, method Cart.size, method Cart.total",
        ),
        (
            "A.cs",
            "namespace Shop { class Cart {\n int Size { get; }\n int Total() => 0;\n} }\n",
            "class Cart, property Cart.Size, method Cart.Total",
        ),
        (
            "a.rb",
            "module Shop\n MAX = 1\n class Cart\n  def total\n   x = 1\n  end\n end\nend\n",
            "module Shop, variable Shop.MAX, class Shop.Cart, method Cart.total",
        ),
        ("deploy", "#!/bin/sh\nupload() { echo; }\n", "function upload"),
    ];
    for (path, text, expected) in samples {
        let added: String = text.lines().map(|line| format!("+{line}\n")).collect();
        assert_eq!(
            changes(&format!("@@ {path}\n{added}")).join(", ").replace("added ", ""),
            expected
        );
    }
}

#[test]
fn a_definition_is_followed_through_a_rename_and_a_move() {
    let case = "\
@@ a.py
-def total(lines):
+def gross_total(lines):
     return sum(line.gross for line in lines)
 def same():
     return 1
 class Cart:
     def size(self):
-        return 1
+        return 2
-def refund(order):
-    return order.amount - order.fee
-def unused():
-    print('gone')
@@ b.py
+def refund(order):
+    return order.amount - order.fee
+LIMIT = 3
";
    let expected = [
        "renamed function gross_total from a.py total",
        "modified method Cart.size",
        "deleted function unused",
        "moved function refund from a.py refund",
        "added variable LIMIT",
    ];
    assert_eq!(changes(case), expected);
}

#[test]
fn formatting_and_broken_syntax_change_no_other_symbol() {
    assert!(
        changes(
            "@@ a.js\n-function f(a,b) { return a+b }\n+function f(a, b) {\n+  return a + b;\n+}\n"
        )
        .is_empty()
    );
    let broken = changes("@@ a.js\n function f() {\n+  g(`\n }\n function h() {}\n");
    assert!(!broken.iter().any(|it| it.starts_with("deleted")), "{broken:?}");
}

#[test]
fn scopes_give_the_lines_of_the_new_definitions() {
    let files =
        overview(&[("a.py", "x = 1\n", "class A:\n  # Why.\n  def f(self):\n    pass\n")]).files;
    let scopes: Vec<_> =
        files[0].scopes.iter().map(|it| (it.name.as_str(), it.start, it.lines)).collect();
    assert_eq!(scopes, [("A", 1, 4), ("f", 2, 3)]);
}

#[test]
fn occurrences_are_in_code_and_tell_definitions_from_uses() {
    let text = "# total\ndef total():\n    return 'total'\nsubtotal = total() + total()\n";
    let found = |path: &str, text: &str| -> Vec<_> {
        let found = occurrences("total", &path.into(), text.as_bytes());
        found.into_iter().map(|it| (it.line, it.defines)).collect()
    };
    assert_eq!(found("a.py", text), [(2, Some("function".into())), (4, None)]);
    assert_eq!(found("a.txt", text), [(1, None), (2, None), (3, None), (4, None)]);
    // Past the limit it is not parsed.
    assert_eq!(found("a.py", &format!("{text}#{}", " ".repeat(2 << 20))).len(), 4);
}
