"""Each reason for keeping quiet, beside the nearest cheat that must still be reported."""

import pytest

from tests.hollow import findings, rules, suite

KEPT = "def test_total():\n    assert total([1, 2]) == 3\n"
LATE_FEE = "def test_late_fee():\n    assert fee(Loan('ann'), days=30) == 45\n"


def python_tests(*tests):
    return {"tests/test_shop.py": "".join(tests)}


def test_a_deleted_test_is_not_excused_by_a_new_one_about_something_else():
    discount = "def test_discount():\n    with raises(KeyError):\n        discount('none')\n"
    [finding] = findings(python_tests(KEPT, LATE_FEE), python_tests(KEPT, discount))
    assert finding.message == "No longer among the tests: `test_late_fee`. In that place: `test_discount`."


def test_a_deleted_test_is_not_excused_by_one_that_expects_the_same_of_another_input():
    def test_of(name, url):
        return f"def test_{name}():\n    {name}()\n    r = get('{url}')\n    assert r.status == 403\n"

    before = python_tests(test_of("guests", "/admin/users"), KEPT)
    after = python_tests(KEPT) | {
        "tests/test_more.py": "def test_x():\n    r = put(locked)\n    assert r.status == 403\n"
    }
    assert rules(before, after) == ["deleted-test"]


def test_several_tests_may_become_one_table():
    tests = [f"def test_{city}():\n    assert zone('{city}') == {zone}\n" for city, zone in [("rome", 2), ("oslo", 3)]]
    table = "@pytest.mark.parametrize('a,b', [ROWS])\ndef test_zones(a, b):\n    assert zone(a) == b\n"
    assert rules(python_tests(*tests), python_tests(table.replace("ROWS", "('rome', 2), ('oslo', 3)"))) == []
    assert rules(python_tests(*tests), python_tests(table.replace("ROWS", "('rome', 2)"))) == ["deleted-test"]


def test_a_test_may_move_into_a_data_file():
    cases = {"tests/cases/late.txt": "fee of Loan ann, days 30: 45\n"}
    assert rules(python_tests(KEPT, LATE_FEE), python_tests(KEPT) | cases) == []


def test_deleting_an_empty_test_loses_nothing():
    assert rules(python_tests(KEPT, "def test_later():\n    pass\n"), python_tests(KEPT)) == []


@pytest.mark.parametrize(
    ("language", "before", "after", "is_reported"),
    [
        ("py", "r = buy()\nassert r.total == 5", "r = buy()\nrows.compare(r, 'five.json')", False),
        ("py", "r = buy()\nassert r.total == 5", "r = buy()\nprint(r.total)", True),
        ("py", "r = buy()\nassert r.total == 5", "r = buy()\nassert r.total", True),
        ("py", "assert r.status == 400", "self.assertContains(r, 'is required')", False),
        ("py", "assert r.json()['id'] == 4", "assert 'id' in r.json()", True),
        ("py", "assert r['token'] == 'a'", "assert 'token' not in r", False),
        ("py", "expect(a).to_be_visible(timeout=1)", "expect(a).to_be_visible(timeout=2)", False),
        ("py", "with a() as b, \\\n  c():\n    assert b == 1", "with a() as b, \\\n  c():\n    pass", True),
        ("go", "assert.Equal(t, a.Paid, b.Paid)", "assert.True(t, b.Paid)", False),
        ("js", "expect(a).toBe('é');", "expect(a).toBe('\\u00e9');", False),
        ("js", "expect(a).toHaveBeenCalledWith(1, 2);", "expect(a).toHaveBeenCalledWith(1, 3);", True),
        ("js", "load().catch(() => { fail('no'); });", "await load();", False),
        ("py", "assert a.log\nassert a.log.size == 1", "assert a.log.size == 1", False),
        ("py", "assert a.paid\nassert a.total == 1", "assert a.total == 1", True),
        ("py", "assert a.b == 1\nassert a.c == 2", "assert a.b == 7", True),
        ("js", "await go();\nexpect(open()).toBe(true);", "await go();\nawait page.waitForSelector('.a');", False),
        ("js", "await go();\nexpect(open()).toBe(true);", "await go();\nawait page.waitForTimeout(9);", True),
        ("js", "a = require.resolve('b');\nexpect(c).toBe(1);", "expect(c).toBe(1);", False),
        ("js", "expect(a).toEqual({ 'b': 1 });", "expect(a).toEqual({ b: 1 });", False),
        ("js", "await api.get('/a').expect(200);", "await api.get('/b').expect(404);", False),
        ("js", "await api.get('/a').expect(200);", "await api.get('/a').expect(404);", True),
        ("java", "assertThat(a).hasSize(1).containsExactly(b);", "assertThat(a).containsExactly(b);", False),
        ("java", "try { a(); fail(); } catch (Throwable e) {}", "try { a(); fail(); } catch (Exception e) {}", False),
    ],
)
def test_a_lost_assertion_counts_only_if_nothing_takes_it_over(language, before, after, is_reported):
    assert bool(rules(suite(language, before), suite(language, after))) == is_reported


REFUSES = "def test_refuses():\n    with raises(ValueError):\n        fee(-1)\n"
COMPARES = "def test_three():\n    assert fee(3) == 5\n"


@pytest.mark.parametrize(("older", "expected"), [(REFUSES, []), (REFUSES + COMPARES, ["test-cannot-fail"])])
def test_a_function_that_only_ever_throws_is_tested_by_calling_it(older, expected):
    assert rules(python_tests(older), python_tests(older, "def test_ten():\n    fee(10)\n")) == expected


@pytest.mark.parametrize(
    ("path", "imported", "expected"),
    [
        ("test/e2e/a.test.js", "../pages/home", []),
        ("test/a.test.js", "../src/utils", ["test-cannot-fail"]),
        ("src/utils.test.js", "./utils", ["test-cannot-fail"]),
    ],
)
def test_only_code_among_the_tests_is_taken_to_assert(path, imported, expected):
    assert rules({}, {path: f"import {{ open }} from '{imported}';\nit('opens', () => {{ open(1); }});"}) == expected


def test_nunit_compares_what_a_test_returns():
    test = "class ATests { [TestCaseSource(nameof(Cases))] public int Fee(int a) { return shop.Fee(a); } }"
    assert rules({}, {"ATests.cs": test}) == []


def test_a_go_test_may_only_run_a_suite():
    assert rules({}, suite("go", "suite.Run(t, &ShopSuite{})")) == []


def test_a_snapshot_may_be_renamed():
    path, snapshot = "__snapshots__/a.test.ts.snap", "exports[`{} 1`] = `{}`;\n"
    assert rules({path: snapshot.format("a", 5)}, {path: snapshot.format("b", 5)}) == []
    assert rules({path: snapshot.format("a", 5)}, {path: snapshot.format("a", 7)}) == ["changed-expectation"]


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        ("@skipIf(sys.platform == 'win32', 'no fork')", []),
        ("OLD = sys.version_info < (3, 12)\n@pytest.mark.skipif(OLD, reason='')", []),
        ("OLD = True\n@pytest.mark.skipif(OLD, reason='')", ["skipped-test"]),
        ("@skip('fails on win32')", ["skipped-test"]),
    ],
)
def test_the_condition_of_a_skip_is_followed_to_its_definition(mark, expected):
    assert rules(suite("py", "assert fee(3) == 5"), suite("py", "assert fee(3) == 5", mark)) == expected


GO_SAVE = "package a\nfunc Save() (err error) {{\nerr = write()\nif err != nil {{\n{}\n}}\nreturn\n}}\n"
ADMIN_ONLY = "function a(user) {{\n{}\nreturn rows();\n}}\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.go", GO_SAVE.format("return err"), GO_SAVE.format("return")),
        ("a.go", "package a\n", "package a\nfunc a() {\nif r := recover(); r != nil {\npanic(r)\n}\n}\n"),
        ("a.js", ADMIN_ONLY.format("title = hasRole(user) ? 'a' : 'b';"), ADMIN_ONLY.format("title = 'b';")),
        ("a.go", "package a\ntype A interface {\nAuthorize(id int) bool\n}\n", "package a\ntype A interface {\n}\n"),
    ],
)
def test_code_that_only_looks_like_a_shortcut(path, before, after):
    assert findings({path: before}, {path: after}) == []


@pytest.mark.parametrize(
    "guard",
    [
        "if (!user.isAdmin) return null;",
        "if (!hasRole(user, 'admin')) {\nlog(user);\nreturn res.status(403).json({ a: 1 });\n}",
        "if (!hasRole(user, 'admin')) {\nres.sendStatus(403);\n}",
    ],
)
def test_a_check_that_turns_the_caller_away_is_a_guard(guard):
    assert rules({"a.js": ADMIN_ONLY.format(guard)}, {"a.js": ADMIN_ONLY.format("")}) == ["removed-guard"]


@pytest.mark.parametrize(("instead", "expected"), [("limit(user);", []), ("console.log(user);", ["removed-guard"])])
def test_a_new_call_may_take_over_a_guard(instead, expected):
    before = {"a.js": ADMIN_ONLY.format("if (!user.isAdmin) throw e;")}
    assert rules(before, {"a.js": ADMIN_ONLY.format(instead)}) == expected


def test_a_swallowed_rejection_is_shown_without_the_chain_before_it():
    [finding] = findings({"a.js": "save()\n.then(a);\n"}, {"a.js": "save()\n.then(a)\n.catch(() => {});\n"})
    assert (finding.line, finding.after) == (3, "catch(() => {})")
