import pytest

from bot.check.functions import functions_changed_in
from bot.prove.mutants import edited, guard, trivial_bodies
from bot.validators.languages import parse


def names(path, before, after):
    return [function.name for function in functions_changed_in(path, before.encode(), after.encode())]


@pytest.mark.parametrize(
    ("path", "source", "name", "bodies"),
    [
        ("a.py", "class A:\n  def f(self):\n    'Doc.'\n    return g()\n", "A.f", ["return None"]),
        ("a.py", "def f(x): return x > 1\n", "f", ["return False", "return True"]),
        ("a.py", "async def f():\n\tyield 1\n", "f", ["return"]),
        ("a.py", "def f() -> int:\n  return 0\n", "f", ["return 1"]),
        ("a.js", "const f = (x) => ({ x });", "f", ["return undefined;"]),
        ("a.js", "app.get('/a', (q, s) => { s.send(1) })", "get('/a')", ["return;"]),
        ("a.js", "module.exports.f = function () { 'use strict'; g() }", "exports.f", ["return;"]),
        ("a.ts", "class A { f(): Promise<A> { return g() } }", "A.f", ["return Promise.resolve(undefined) as never;"]),
        ("a.tsx", "export const F = memo(() => <b />);", "F", ["return undefined as never;"]),
        (
            "a.go",
            "package a\nfunc (c *C[T]) F() (a, b int, e error) { g() }",
            "C.F",
            ["return 0, 0, nil", "return 1, 1, nil"],
        ),
        ("a.go", "package a\nfunc F() Money {\n\treturn g()\n}", "F", ["return *new(Money)"]),
        ("A.java", "class A { A() { g(); } boolean f() { return g(); } }", "A.f", ["return false;", "return true;"]),
        ("A.cs", "class A { int F() => G(); }", "A.F", ["return 0;", "return 1;"]),
        ("A.cs", "class A { void F() {\n#if X\nG();\n#endif\n} }", "A.F", ["return;"]),
        ("A.cs", "class A { async Task F() => await G(); }", "A.F", ["return;"]),
        ("A.cs", "class A { Task F() { return G(); } }", "A.F", ["return System.Threading.Tasks.Task.CompletedTask;"]),
        ("A.cs", "class A { void F(out int x) { x = 1; } }", "A.F", ["x = default!; return;"]),
        ("A.cs", "class A { IEnumerable<int> F() { yield return 1; } }", "A.F", ["yield break;"]),
    ],
)
def test_a_function_gets_trivial_bodies_that_parse(path, source, name, bodies):
    [function] = functions_changed_in(path, b"", source.encode())
    assert (function.name, trivial_bodies(function)) == (name, bodies)
    mutant = edited(function.source, guard(function, bodies[0], is_on=True))
    assert bodies[0] in mutant.decode() and not parse(function.language, mutant).has_error
    if path.endswith(".py"):
        compile(mutant, path, "exec")


def test_comments_layout_and_order_alter_nothing():
    before = "def a():\n    return g(1, 'x')\ndef b():\n    return 2\n"
    after = 'def b():\n    """Two."""\n    return 2  # two\ndef a():\n    return g(\n        1,\n        "x",\n    )\n'
    assert names("a.py", before, after) == []


def test_indentation_and_text_do():
    before = "def a():\n    if x:\n        g()\n    h()\ndef b():\n    return 'one\\n'\n"
    assert names("a.py", before, before.replace("    h()", "        h()").replace("one", "two")) == ["a", "b"]


def test_a_change_belongs_to_the_innermost_named_function():
    before = "function outer() { function inner() { return [1].map((x) => x + 1) } return inner }"
    assert names("a.js", before, before.replace("x + 1", "x + 2")) == ["outer.inner"]


def test_a_function_that_already_does_nothing_is_left_out():
    assert names("a.py", "", "def a(): ...\ndef b():\n    'Doc.'\ndef c():\n    raise NotImplementedError\n") == []
    assert names("A.java", "", "interface A { int f(); default void g() { /* none */ } }") == []
