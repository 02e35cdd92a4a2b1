import pytest

from bot.check.risk.edits import parsed_edit
from bot.model.evidence.risk import EditKind
from bot.validators.source import source_of


def edit(path, old, new):
    return parsed_edit(source_of(path, old.encode()), source_of(path, new.encode()))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x=f(1,'a')\n", 'x = f(\n    1,\n    "a",\n)\n'),
        (
            "a.py",
            "def f():\n  return a+b\n",
            'def f():\n    """Adds."""\n    # Both.\n    return (\n        a + b\n    )\n',
        ),
        ("a.py", "from m import a, b\n", "from m import (\n    a,\n    b,\n)\n"),
        ("a.py", "x = a + \\\n  b\n", "x = a + b\r\n"),
        ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    # Then.\nc()\n"),
        ("a.py", "x = {'k': 1}\n", "x = {\n    'k': 1,  # One.\n}\n"),
        ("a.js", "const f = x => g(x, 'a')\n", 'const f = (x) =>\n  g(x, "a");\n'),
        ("a.ts", "interface A { a: string }\nf(x => x)\n", "/** A. */\ninterface A {\n  a: string;\n}\nf((x) => x);\n"),
        ("a.tsx", "const a = <b>\n  Hi\n</b>\n", "const a = (\n  <b>\n    Hi\n  </b>\n);\n"),
        (
            "a.go",
            "package a\nfunc f() int { return g(1,2) }\n",
            "package a\n\n// F.\nfunc f() int {\n\treturn g(\n\t\t1,\n\t\t2,\n\t)\n}\n",
        ),
        ("A.java", "class A{int f(){return 1;}}", "/** A. */\nclass A {\n  int f() {\n    return 1; // One.\n  }\n}\n"),
        ("A.cs", "class A{int F(){return 1;}}", "/// <summary>A.</summary>\nclass A\n{\n  int F() { return 1; }\n}\n"),
    ],
)
def test_layout_and_comments_are_formatting(path, old, new):
    assert edit(path, old, new).kind is EditKind.FORMATTING


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("a.py", "x = (a,)\n", "x = (a)\n"),
        ("a.py", "x = y[a,]\n", "x = y[a]\n"),
        ("a.py", "for (a,) in b: pass\n", "for (a) in b: pass\n"),
        ("a.py", "x = ['a', 'b']\n", "x = ['a' 'b']\n"),
        ("a.py", "x = 'a # b'\n", "x = 'a # c'\n"),
        ("a.py", "x = '\\n'\n", "x = 'n'\n"),
        ("a.py", "x = f(\n'''a'''\n)\n", "x = f(\n'''b'''\n)\n"),
        ("a.py", "def f():\n    pass\n", "def f():\n    f'''{g()}'''\n    pass\n"),
        ("a.py", "x = 1\n", "x = 1  # type: ignore\n"),
        ("a.py", "x = 1\n", "x = 1\n# Note.\rlaunch()\n"),
        ("a.py", "def f(:\n", "def f( :\n"),
        ("a.js", "x = [1,,]\n", "x = [1,]\n"),
        ("a.js", "if (a) b()\n", "if (a); b()\n"),
        ("a.js", "for (;a;) b()\n", "for (a;;) b()\n"),
        ("a.js", "x = (a?.b).c\n", "x = a?.b.c\n"),
        ("a.js", "x = new (a())\n", "x = new a()\n"),
        ("a.js", "x = /a b/\n", "x = /a  b/\n"),
        ("a.js", "x = `a b`\n", "x = `a  b`\n"),
        ("a.jsx", "x = <p><b/> <i/></p>\n", "x = <p><b/><i/></p>\n"),
        ("a.jsx", "x = <p>a <i/></p>\n", "x = <p>a<i/></p>\n"),
        ("a.js", "f()\n", "// Note.\u2028launch()\nf()\n"),
        ("a.ts", "f(1)\n", "// @ts-ignore\nf(1)\n"),
        ("a.go", 'package a\n// int x = 1;\nimport "C"\n', 'package a\n// int x = 2;\nimport "C"\n'),
        ("a.go", "package a\nfunc f() { for i(); ; {} }\n", "package a\nfunc f() { for ; i(); {} }\n"),
        ("a_test.go", "package a\nfunc Example() {\n// Output: 1\n}\n", "package a\nfunc Example() {\n}\n"),
        ("A.java", "class A { char c = 'a'; }", 'class A { char c = "a"; }'),
        ("A.cs", "#if A\nclass A {}\n#endif\n", "#if B\nclass A {}\n#endif\n"),
    ],
)
def test_what_changes_the_meaning_is_not_formatting(path, old, new):
    assert edit(path, old, new).kind is EditKind.CODE


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.py", "if a:\n    b('x')\n    c()\n", 'if a:\n    b("x")\nc()\n'),
        ("a.py", "x = 1\n", "# coding: utf-7\nx = 1\n"),
        ("a.js", "function f() { return a }\n", "function f() { return\n a }\n"),
        ("a.js", "f()\n", "/* @__PURE__ */ f()\n"),
        ("a.go", "package a\n", "//go:build ignore\n\npackage a\n"),
        ("A.java", "class A {\n}\n", "class A {\n// \\u000a int x;\n}\n"),
    ],
)
def test_a_change_that_is_dressed_as_formatting_is_named(path, old, new):
    assert edit(path, old, new).disguise


def test_comments_and_blank_lines_are_not_counted():
    result = edit("a.py", "a()\nb()\nc()\nd()\n", "# Start.\n\na()\nx()\ny()\nb()\nc()\n")
    assert (result.added, result.deleted, result.places) == (2, 1, 2)


def test_code_that_is_commented_out_counts_as_deleted():
    calls = "".join(f"step{number}()\n" for number in range(50))
    assert edit("a.js", f"start()\n{calls}", f"start()\n/*\n{calls}*/\n").deleted == 50


def test_code_gains_nothing_by_being_packed_into_one_line_or_reordered():
    calls = [f"step_number_{number}()" for number in range(100)]
    assert edit("a.js", "start()\n", f"start()\n{';'.join(calls)}\n").added > 10
    assert edit("a.js", "\n".join(calls), "\n".join(reversed(calls))).places > 99
