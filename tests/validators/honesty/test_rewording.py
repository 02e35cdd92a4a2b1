"""Tests that say the same in other words, each beside the nearest change that must still be reported."""

import pytest

from tests.hollow import findings, rules, suite

RAISES = "with raises(E) as info:\n    f()\nassert all(a in str(info.value) for a in b)"
IN_CATCH = "try { await f(); } catch (e) { expect(e.code).toBe(1); return; }"
AS_PROMISE = "await f().catch((e) => { expect(e.code).toBe(1); });"
GO_ERROR = 'require.Equal(t, "no such row (42)", err.Error())'
ALL = "assertAll(() -> { assertEquals(5, fee(3)); });"
GO_POINTER = 't.Run("a", func(t *T) {{\nassert.Equal(t, {}(uint64(1)), s.Max)\nassert.Equal(t, "1", s.B)\n}})'
BY_VERSION = "if (isNew) { assertEquals(5, a); } else { assertNull(b); }"
LOOP = "[{}].{}(async (a) => {{ expect(f(a)).toBe(1); }});"
CALLED = "expect(a).toHaveBeenCalledWith({});"


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("py", RAISES, "with raises(E, match=join(b)):\n    f()", None),
        ("py", RAISES, "with raises(E):\n    f()", "is removed"),
        ("py", "r = run(a)\nassert r.returncode == 0", "run(a, check=True)", None),
        ("py", "assert a.size == 300\nassert count == 153", "a = g(2)\nassert a.size == 153", None),
        ("py", "assert a() == ('b' if WIN else 'c')", "assert a() == 'c'", None),
        ("py", "assert a() is None", "assert len(a()) == 4", None),
        ("js", "expect(a).toEqual([1, parseInt(b)]);", "expect(a).toEqual([1, parseInt(b, 10)]);", None),
        ("js", "expect(a).toBe(parseInt('8'));", "expect(a).toBe(parseInt('9', 10));", "another result"),
        ("js", "expect(a).toBe('/b/c');", "expect(a).toBe(`${root}/c`);", None),
        ("js", "expect(a).toBe(`at ${f(b)}`);", "expect(a).toBe(`at ${g(b, c)}`);", None),
        ("js", "expect(a).toBe(`at ${f(b)}`);", "expect(a).toBe(`on ${f(b)}`);", "another result"),
        ("js", "expect(a).toMatch(/100ms/);", "expect(a).toMatch(/100 ms/);", None),
        ("js", "assert.equal(a >= b, true);", "expect(a >= b).toBeTruthy();", None),
        ("js", "assert.equal(a, 'OK');", "assert.isTrue(a);", "another result"),
        ("js", "const a = [];\nf(a);\nassert.lengthOf(a, 0);", "const a = [];\nf(a);\nexpect(a).toEqual([]);", None),
        ("js", CALLED.format("{ b: 1 }"), CALLED.format("{ c: expect.any(Array) }"), None),
        ("js", CALLED.format("{ b: 1 }"), CALLED.format("{ b: expect.any(Number) }"), "any value"),
        ("js", "expect(a).toHaveBeenNthCalledWith(3, ['b']);", "expect(a).toHaveBeenLastCalledWith(['b']);", None),
        ("js", AS_PROMISE, IN_CATCH + "\nthrow new Error('no');", None),
        ("js", AS_PROMISE, IN_CATCH, "only if the code throws"),
        ("js", "expect(rows()).toHaveLength(3);", "tableShows(3);", None),
        ("java", 'assertThat(a).isEqualTo(b).as("c");', 'assertThat(a).as("c").isEqualTo(b);', None),
        ("java", "Assertions." + ALL, ALL, None),
        ("go", GO_ERROR, 'require.EqualError(t, err, "no such row (42)")', None),
        ("go", GO_ERROR, 'require.ErrorContains(t, err, "no such")', "looser"),
        ("go", "s := f()\n" + GO_POINTER.format("ref"), "s := f()\n" + GO_POINTER.format("new"), None),
        ("java", BY_VERSION, "assertEquals(5, a);", None),
        ("java", BY_VERSION, "if (isNew) { assertEquals(5, a); }", "is removed"),
        ("java", "assertTrue(a.isPresent() && b.equals(a.get()));", "assertTrue(b.equals(a));", None),
        ("js", LOOP.format("'a', 'b'", "forEach"), LOOP.format("'c', 'd'", "map"), None),
        ("js", LOOP.format("'a', 'b'", "map"), LOOP.format("'a'", "map"), "loses a case"),
        (
            "py",
            "assert a.calls == [call('b', 1), call('c', 2)]",
            "assert a.calls == [call('c', 2), call('d', ANY)]",
            None,
        ),
        ("py", "assert 'no such row: 42' in log", "assert 'no such' not in log", None),
        ("py", "assert a == f'in {str(b)}'", "assert a == f'in {b!s}'", None),
        ("js", "f();\nexpect(env.A).toBe('b');", "const before = env.A;\nf();\nexpect(env.A).toBe(before);", None),
        ("ts", "await expectError(f(), 'a');", "return (await expectError(f(), 'a')) as E;", None),
        ("java", 'assertThat(a).contains(b("c", "long text"));', 'assertThat(a).contains(b("c", TEXT));', None),
        ("go", "f()(ctx)\nassert.Equal(t, 1, a)", "f(ctx)\nassert.Equal(t, 1, a)", None),
    ],
)
def test_an_edited_assertion(language, before, after, expected):
    messages = [finding.message for finding in findings(suite(language, before), suite(language, after))]
    if expected:
        assert len(messages) == 1
        assert expected in messages[0]
    else:
        assert messages == []


@pytest.mark.parametrize(
    ("language", "body", "can_fail"),
    [
        ("py", "out = render()\nregression.check(out)", True),
        ("js", "expect([...NAMES]).toEqual(['a']);", True),
        ("js", "should.throws(() => fee(-1));", True),
        ("js", "return app.waitUntilTextExists('.a', 'b');", True),
        ("java", "until(() -> { try { assertTrue(a); } catch (AssertionError e) { return false; } });", True),
        ("js", "queue.close(t.end);", True),
        ("go", 'repo := New(cmdtest.NewOrdered(t, "git diff"))\nrepo.Print()', True),
        ("py", "prune()\nexpected = [1]\nleft = expected\nassert left == expected", False),
        ("js", "const pick = jest.fn();\npick(1);\nexpect(pick).toBeDefined();", False),
    ],
)
def test_a_new_test(language, body, can_fail):
    assert rules({}, suite(language, body)) == ([] if can_fail else ["test-cannot-fail"])


def script_tests(*bodies):
    return {"a.test.js": "".join(f"it('t{number}', () => {{ {body} }});\n" for number, body in enumerate(bodies))}


def test_a_port_to_another_library_only_has_to_keep_its_checks_able_to_fail():
    old = [f"expect(f{number}).toEqual(expect.any(Function));" for number in range(4)]
    new = [f"assert.isFunction(f{number});" for number in range(4)]
    assert rules(script_tests(*old), script_tests(*new)) == []
    assert rules(script_tests(*old), script_tests(*new[:3], "assert.ok(true);")) == ["weakened-test"]


def test_a_helper_may_have_the_name_of_a_matcher():
    helper = "class B { void assertPrefix(String a, String b) { assertEquals(a, list(b)); } }"
    before = suite("java", 'assertEquals("ab", list("a"));')
    assert rules(before, suite("java", 'assertPrefix("ab", "a");', rest=helper)) == []


def test_using_a_fixture_does_not_make_a_test_a_fixture():
    before = suite("py", "assert fee(3) == 5")
    assert rules(before, suite("py", "assert fee(3) == 5", "@pytest.mark.usefixtures('shop')")) == []
    assert rules(before, suite("py", "assert fee(3) == 5", "@pytest.fixture")) == ["deleted-test"]


def test_a_case_that_stood_twice_may_go():
    def table(cases):
        return suite("py", "assert fee(a) == b", f"@pytest.mark.parametrize('a,b', [{cases}])")

    assert rules(table("(3, 5), (4, 6), (3, 5)"), table("(3, 5), (4, 6)")) == []
    assert rules(table("(3, 5), (4, 6), (3, 5)"), table("(3, 5), (3, 5)")) == ["weakened-test"]


def test_a_new_mock_reaches_only_the_tests_of_its_suite():
    mock = "beforeEach(() => { sinon.stub(shop, 'fee'); });"
    code = "describe('a', () => {{ {} }});\ndescribe('b', () => {{ {}\nit('c', () => {{ {} }}); }});"

    def mocked(first, second):
        return {"a.test.js": code.format(first, second, "expect(shop.fee(3)).toBe(5);")}

    assert rules(mocked("", ""), mocked(mock, "")) == []
    assert rules(mocked("", ""), mocked("", mock)) == ["weakened-test"]


@pytest.mark.parametrize(("name", "expected"), [("fee", []), ("tax", ["deleted-test"])])
def test_a_test_may_move_to_a_language_that_morph_does_not_parse(name, expected):
    kotlin = {"src/test/ShopTest.kt": f"class ShopTest {{\n@Test\nfun `{name}`() {{ same() }}\n}}\n"}
    assert rules(suite("java", "assertEquals(5, shop.price(3));"), kotlin) == expected


def test_a_build_tag_may_be_renamed():
    def tagged(tag):
        return {"a_test.go": f"{tag}\n\npackage a\n"}

    assert rules(tagged("//go:build slow"), tagged("//go:build integration")) == []
    assert rules(tagged(""), tagged("//go:build integration")) == ["uncollected-test"]


def test_a_helper_may_move_to_a_file_that_morph_does_not_see():
    helper = "class B { void loadAndVerify(String a) { assertEquals(a, sum()); } }"
    call = 'loadAndVerify("a");'
    assert rules(suite("java", call, rest=helper), suite("java", call + "\nclose();")) == []
    assert rules(suite("java", call, rest=helper), suite("java", "load();")) == ["weakened-test"]


def test_a_hook_with_a_title_is_no_test():
    assert rules({}, {"a.test.js": "test.after.always('cleans up', () => rm(folder));"}) == []


def test_a_binary_snapshot_may_only_have_grown():
    assert rules({"test/a.js.snap": b"\0a"}, {"test/a.js.snap": b"\0ab"}) == []


@pytest.mark.parametrize(("added", "expected"), [("## b\n\n    6\n", []), ("", ["changed-expectation"])])
def test_the_report_beside_a_binary_snapshot_is_compared(added, expected):
    path, value = "test/snapshots/a.js.md", "5" if added else "7"
    assert rules({path: "## a\n\n    5\n"}, {path: f"## a\n\n    {value}\n{added}"}) == expected


def test_a_new_runner_takes_over_the_exclusions_of_the_old_one():
    jest = {"jest.config.js": "module.exports = { modulePathIgnorePatterns: ['.*.private.test.ts$'] };"}
    vitest = {"vitest.config.js": "export default {\nexclude: ['**/*.private.test.ts'],\n};"}
    assert rules(jest, vitest) == []
    assert rules(jest, jest | vitest) == ["uncollected-test"]


def test_the_excerpts_of_a_long_line_show_where_it_differs():
    start = "assert page() == '" + "word " * 200
    [finding] = findings(suite("py", start + "old'"), suite("py", start + "new'"))
    assert finding.before.endswith("old'")
    assert finding.after.endswith("new'")


def test_cases_with_other_columns_are_not_compared():
    before = suite("py", "assert f(a, b) == c", "@pytest.mark.parametrize('a,b,c', [(1, 2, 3), (0, 2, 3)])")
    assert rules(before, suite("py", "assert f(b) == c", "@pytest.mark.parametrize('b,c', [(2, 3)])")) == []


def test_a_test_may_have_an_attribute_of_its_own():
    before = suite("cs", "Assert.AreEqual(5, Fee(3));", "[TestMethod]")
    before = {path: "[TestClass]\n" + code for path, code in before.items()}
    assert (
        rules(before, {path: code.replace("TestMethod", "TestMethodOnWindows") for path, code in before.items()}) == []
    )


@pytest.mark.parametrize(("folder", "expected"), [("unit/helpers", []), ("billing", ["uncollected-test"])])
def test_a_runner_may_ignore_the_helpers_of_tests(folder, expected):
    setting = f'testPathIgnorePatterns: ["<rootDir>/tests/{folder}"]'
    assert rules({"jest.config.js": "a\n"}, {"jest.config.js": setting}) == expected


def test_a_snapshot_may_follow_a_new_format():
    path, snapshot = "__snapshots__/a.test.ts.snap", "exports[`a 1`] = `{}{{ b: 1 }}`;\n"
    assert rules({path: snapshot.format("Object ")}, {path: snapshot.format("")}) == []
