use belay_protocol::overview::GroupKind;

use crate::support::see_one;

#[test]
fn what_formatters_do_folds() {
    let cases = [
        ("a.py", "x = f(a,b)\n", "x = f(\n    a,\n    b,\n)\n"),
        ("a.py", "x = u'it\\'s'\n", "x = \"it's\"\n"),
        ("a.py", "if a and \\\n   b:\n  go()\n", "if (\n    a and b\n):\n    go()\n"),
        (
            "a.py",
            "for (a, b) in c: go(); return (a, b)\n",
            "for a, b in c:\n    go()\n    return a, b\n",
        ),
        (
            "a.py",
            "from a import b, c\nclass A(): pass\n",
            "from a import (\n    b,\n    c,\n)\n\n\nclass A:\n    pass\n",
        ),
        (
            "a.py",
            "def f():\n  '''Does.\n\n  More.\n  '''\n",
            "def f():\n    \"\"\"Does.\n\n    More.\n    \"\"\"\n",
        ),
        ("a.py", "x = (a * b) + c\n", "x = a * b + c\n"),
        (
            "a.js",
            "let a = x => new B\nf({'k': 'v'})\n",
            "let a = (x) => new B();\nf({ k: \"v\" });\n",
        ),
        ("a.js", "x = a && b || c\r\n", "x = (a && b) || c;\r\n"),
        (
            "a.jsx",
            "x = <p>Two words <b/></p>\n",
            "x = (\n  <p>\n    Two\n    words <b />\n  </p>\n);\n",
        ),
        (
            "a.ts",
            "type A = 'a' | 'b'\ninterface B { a: A, b: A }\n",
            "type A =\n  | \"a\"\n  | \"b\";\ninterface B {\n  a: A;\n  b: A;\n}\n",
        ),
        (
            "a.rs",
            "fn f() { match a { A => g(1), B => { return } } }\n",
            "fn f() {\n    match a {\n        A => {\n            g(1)\n        }\n        B => return,\n    }\n}\n",
        ),
        (
            "a.rs",
            "fn f() { m!(g(1), |x| x); }\n",
            "fn f() {\n    m!(\n        g(\n            1,\n        ),\n        |x| x,\n    );\n}\n",
        ),
        (
            "a.go",
            "package a\nfunc f() { if (a) { g(1); h() } }\n",
            "package a\n\nfunc f() {\n\tif a {\n\t\tg(1)\n\t\th()\n\t}\n}\n",
        ),
        (
            "A.java",
            "class A { int f(){return 1;} }\n",
            "class A {\n  int f() {\n    return 1;\n  }\n}\n",
        ),
        (
            "a.c",
            "#include <a.h>\nint f(){return 1;}\n",
            "#include <a.h>\n\nint f()\n{\n\treturn 1;\n}\n",
        ),
        ("a.rb", "def f(a)\n    g('x',a+1)\nend\n", "def f(a)\n  g(\"x\", a + 1)\nend\n"),
        ("a.rs", "fn f() { try!(g(1,2)); }\n", "fn f() {\n    try!(g(1, 2));\n}\n"),
        ("a.sh", "if a\nthen\nb|c\nfi\n", "if a; then\n  b | c\nfi\n"),
    ];
    let missed: Vec<_> = (cases.iter())
        .filter(|(path, old, new)| {
            let seen = see_one(path, old, new);
            seen.overview.lines.to_read > 0 || seen.titles() != ["Formatting only, 1 file"]
        })
        .collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn what_only_looks_like_formatting_is_left_to_read() {
    let cases = [
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        (
            "a.py",
            "if a:\n    if b:\n        c()\n    else:\n        d()\n",
            "if a:\n    if b:\n        c()\nelse:\n        d()\n",
        ),
        ("a.py", "a()\nb()\n", "a()\n  b()\n"),
        ("a.py", "if a:\n        b()\n        c()\n", "if a:\n        b()\n\tc()\n"),
        ("a.py", "x = (a +\n     b)\n", "x = a +\\\\\n     b\n"),
        ("a.py", "x = (a +\n     b)\n", "x = a +\n    b\n"),
        ("a.py", "x = (1,)\n", "x = (1)\n"),
        ("a.py", "x = 1,\n", "x = 1\n"),
        ("a.py", "x = a[1,]\n", "x = a[1]\n"),
        ("a.py", "(a,) = x\n", "(a) = x\n"),
        ("a.py", "for a, in x: pass\n", "for a in x: pass\n"),
        ("a.py", "f((a, b))\n", "f(a, b)\n"),
        ("a.py", "assert a, b\n", "assert (a, b)\n"),
        ("a.py", "x = ['a', 'b']\n", "x = ['a' 'b']\n"),
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("a.py", "x = a - (b - c)\n", "x = a - b - c\n"),
        ("a.py", "x = a & (b ^ c)\n", "x = a & b ^ c\n"),
        ("a.py", "x = (a < b) < c\n", "x = a < b < c\n"),
        ("a.py", "x = (-a) ** b\n", "x = -a ** b\n"),
        ("a.py", "x = not (a or b)\n", "x = not a or b\n"),
        ("a.py", "x = r'\\n'\n", "x = '\\n'\n"),
        ("a.py", "x = f'{a}'\n", "x = '{a}'\n"),
        ("a.py", "x = r'\\''\n", "x = r\"'\"\n"),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
        ("a.py", "if a:\n  x = '''\n  b'''\n", "if a:\n    x = '''\n    b'''\n"),
        ("a.py", "x = '''a\nb'''\n", "x = '''a\n\nb'''\n"),
        ("a.py", "def f():\n    '''Does a.'''\n", "def f():\n    '''Does  a.'''\n"),
        ("a.py", "x = 1  # a b\n", "x = 1  # a  b\n"),
        ("a.py", "x = 1  # noqa\n", "x = 1\n# noqa\n"),
        ("a.py", "x = 1\ny = 2\n", "x = 1\r\ny = 2\r\n"),
        ("a.py", "x = 1\n", "\u{feff}x = 1\n"),
        ("a.py", "x = f(a,b\n", "x = f(a, b\n"),
        ("a.js", "function f() { return a }\n", "function f() { return\n a }\n"),
        ("a.js", "a = b;\n(c)();\n", "a = b\n(c)();\n"),
        ("a.js", "a = b;\n[c].d();\n", "a = b\n[c].d();\n"),
        ("a.js", "function f() { return (a) }\n", "function f() { return\n (a) }\n"),
        ("a.js", "function f() { return -a }\n", "function f() { return\n -a }\n"),
        ("a.ts", "type A = new () => B | C;\n", "type A = (new () => B) | C;\n"),
        ("a.ts", "x = a & b! - c;\n", "x = (a & b)! - c;\n"),
        ("A.cs", "var a = typeof(B<,>);\n", "var a = typeof(B<>);\n"),
        ("a.py", "print a, b,\n", "print a, b\n"),
        ("a.js", "a++\nb\n", "a\n++b\n"),
        ("a.js", "if (a) b();\n", "if (a); b();\n"),
        ("a.js", "for (a;;) b();\n", "for (;a;) b();\n"),
        ("a.js", "x = [a,,];\n", "x = [a,];\n"),
        ("a.js", "x = (a?.b).c;\n", "x = a?.b.c;\n"),
        ("a.js", "x = new (a())();\n", "x = new a()();\n"),
        ("a.js", "x = () => ({});\n", "x = () => {};\n"),
        ("a.js", "x = /a b/;\n", "x = /a  b/;\n"),
        ("a.js", "x = `a\n  b`;\n", "x = `a\n    b`;\n"),
        ("a.js", "x = '${a}';\n", "x = `${a}`;\n"),
        ("a.js", "x = {a: b};\n", "x = {a: 'b'};\n"),
        ("a.jsx", "x = <p><a/> <b/></p>;\n", "x = <p><a/>\n<b/></p>;\n"),
        ("a.ts", "type A = (B | C)[];\n", "type A = B | C[];\n"),
        ("a.rs", "fn f() { let a = (1,); }\n", "fn f() { let a = (1); }\n"),
        ("a.rs", "fn f() { let (a,) = b; }\n", "fn f() { let (a) = b; }\n"),
        ("a.rs", "type A = (B,);\n", "type A = (B);\n"),
        ("a.rs", "fn f() { m!(a, (1,)); }\n", "fn f() { m!(a, (1)); }\n"),
        ("a.rs", "fn f() { g() }\n", "fn f() { g(); }\n"),
        ("a.rs", "fn f() { h(|| g()) }\n", "fn f() { h(|| { g(); }) }\n"),
        ("a.rs", "fn f() { (a.b)() }\n", "fn f() { a.b() }\n"),
        ("a.rs", "const A: B = r\"a b\";\n", "const A: B = r\"a  b\";\n"),
        ("a.rs", "const A: B = 'a';\n", "const A: B = \"a\";\n"),
        ("a.go", "package a\nvar a = f(\n\t1,\n)\n", "package a\nvar a = f(\n\t1\n)\n"),
        ("a.go", "package a\nvar a = `b\n c`\n", "package a\nvar a = `b\n\tc`\n"),
        ("a.c", "#define A(x) x\n", "#define A (x) x\n"),
        ("a.c", "#define A 1\nint b;\n", "#define A 1 int b;\n"),
        ("a.c", "#define A 1 \\\n int b;\n", "#define A 1\n int b;\n"),
        ("a.c", "int a = (B) * 2;\n", "int a = B * 2;\n"),
        ("a.c", "// a\nint b;\n", "// a int b;\n"),
        ("a.rb", "a = '#{b}'\n", "a = \"#{b}\"\n"),
        ("a.rb", "a = '\\n'\n", "a = \"\\n\"\n"),
        ("a.rb", "a[1]\n", "a [1]\n"),
        ("a.rb", "a = <<E\n  b\nE\n", "a = <<E\n    b\nE\n"),
        ("a.sh", "echo '$a'\n", "echo \"$a\"\n"),
        ("a.sh", "rm \"$a\"\n", "rm $a\n"),
        ("a.sh", "a=1\n", "a = 1\n"),
        ("a.sh", "rm $a/b\n", "rm $a /b\n"),
        ("a.sh", "a \\\n  b\n", "a\n  b\n"),
        ("a.sh", "cat <<E\n  b\nE\n", "cat <<E\n    b\nE\n"),
        ("a.sh", "#!/bin/sh\na\n", "\n#!/bin/sh\na\n"),
        ("a.yaml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
        ("Makefile", "a:\n\tb\n", "a:\n    b\n"),
    ];
    let hidden: Vec<_> = (cases.iter())
        .flat_map(|&(path, one, other)| [(path, one, other), (path, other, one)])
        .filter(|(path, old, new)| see_one(path, old, new).overview.lines.to_read == 0)
        .collect();
    assert!(hidden.is_empty(), "{hidden:#?}");
}

#[test]
fn an_edit_amid_formatting_is_read_and_survives_reverting_the_rest() {
    let seen = see_one(
        "a.js",
        "first(1,2)\nconst limit = 30\nlast( 'a',\n  'b' )\n",
        "first(1, 2);\nconst limit = 60;\nlast(\"a\", \"b\");\n",
    );
    assert_eq!(seen.read(), ["-const limit = 30", "+const limit = 60;"]);
    assert_eq!(
        seen.reverted(GroupKind::Formatting),
        "first(1,2)\nconst limit = 60;\nlast( 'a',\n  'b' )\n"
    );
}

#[test]
fn python_indented_afresh_around_an_edit_is_not_torn_apart() {
    let seen = see_one(
        "a.py",
        "def f():\n  one(1)\n  two(2)\n  three(3, 3)\ndef g():\n  four(4)\n",
        "def f():\n    one(1)\n    two(5)\n    three(3, 3)\ndef g():\n    four(4)\n",
    );
    assert_eq!(
        seen.reverted(GroupKind::Formatting),
        "def f():\n    one(1)\n    two(5)\n    three(3, 3)\ndef g():\n  four(4)\n"
    );
}
