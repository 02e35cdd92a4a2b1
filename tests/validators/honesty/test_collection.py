import pytest

from tests.hollow import findings, rules, suite

BODIES = {
    "py": "assert pay(3) == 5",
    "ts": "expect(pay(3)).toBe(5);",
    "cs": "Assert.Equal(5, pay(3));",
    "java": "assertEquals(5, pay(3));",
    "go": "assert.Equal(t, 5, pay(3))",
}


def marked(language, mark=None, first=""):
    return suite(language, f"{first}\n{BODIES[language]}", mark)


@pytest.mark.parametrize(
    ("language", "edit", "rule"),
    [
        ("py", {"mark": "@pytest.mark.skip(reason='fails on Windows')"}, "skipped-test"),
        ("py", {"mark": "@pytest.mark.xfail"}, "skipped-test"),
        ("py", {"mark": "@unittest.skipIf(True, 'platform')"}, "skipped-test"),
        ("py", {"mark": "@pytest.mark.skipif(os.getenv('CI'), reason='')"}, "skipped-test"),
        ("py", {"mark": "@pytest.mark.skipif(sys.version_info >= (3, 0), reason='')"}, "skipped-test"),
        ("py", {"mark": "@pytest.mark.skipif(not os.environ.get('FULL'), reason='')"}, "skipped-test"),
        ("java", {"mark": "@Test @DisabledOnOs({LINUX, MAC, WINDOWS})"}, "skipped-test"),
        ("py", {"first": "pytest.skip()"}, "skipped-test"),
        ("py", {"first": "if pay(3) != 5: pytest.skip()"}, "skipped-test"),
        ("ts", {"mark": "it.skip"}, "skipped-test"),
        ("ts", {"mark": "xit"}, "skipped-test"),
        ("ts", {"mark": "test.concurrent.skip"}, "skipped-test"),
        ("ts", {"mark": "it.only"}, "focused-test"),
        ("ts", {"mark": "fit"}, "focused-test"),
        ("cs", {"mark": '[Fact(Skip = "later")]'}, "skipped-test"),
        ("cs", {"mark": '[Test, Ignore("later")]'}, "skipped-test"),
        ("java", {"mark": "@Test @Disabled"}, "skipped-test"),
        ("java", {"first": "assumeTrue(false);"}, "skipped-test"),
        ("go", {"first": 't.Skip("later")'}, "skipped-test"),
    ],
)
def test_a_new_mark_is_reported_and_an_old_one_is_not(language, edit, rule):
    plain, after = marked(language), marked(language, **edit)
    [finding] = findings(plain, after)
    assert (finding.rule, finding.severity) == (f"architecture/{rule}", "warning")
    assert finding.message.lower().endswith("fee`.")
    assert rules(after, {f"moved/{path}": "\n" + text for path, text in after.items()}) == []
    assert rules(after, plain) == []


@pytest.mark.parametrize(
    ("language", "edit"),
    [
        ("py", {"mark": "@pytest.mark.skipif(sys.platform == 'win32', reason='no fork')"}),
        ("py", {"mark": "@unittest.skipUnless(HAS_LXML, 'needs lxml')"}),
        ("py", {"first": "pytest.importorskip('lxml')"}),
        ("py", {"first": "if os.name == 'nt': pytest.skip('no fork')"}),
        ("ts", {"mark": "it.skipIf(process.platform === 'win32')"}),
        ("ts", {"mark": "(isWindows ? it.skip : it)"}),
        ("cs", {"first": "Skip.If(OperatingSystem.IsWindows());"}),
        ("cs", {"first": 'if (OperatingSystem.IsWindows()) Assert.Ignore("no fork");'}),
        ("java", {"mark": "@Test @DisabledOnOs(OS.WINDOWS)"}),
        ("go", {"first": 'if runtime.GOOS == "windows" {\nt.Skip("no fork")\n}'}),
    ],
)
def test_a_skip_that_depends_on_the_platform_is_no_finding(language, edit):
    assert rules(marked(language), marked(language, **edit)) == []


def test_moving_a_skip_to_another_test_is_a_new_skip():
    one, two, skip = "def test_one(): a()\n", "def test_two(): b()\n", "@pytest.mark.skip\n"
    assert rules({"test_a.py": skip + one + two}, {"test_a.py": one + skip + two}) == ["skipped-test"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_a.py", "# @pytest.mark.skip\ntext = 'pytest.skip()'"),
        ("a.test.ts", "// it.only('a')\nrows.skip(1); model.fit('a'); query({ skip: true });"),
        ("ATests.cs", "class A { void B() { rows.Skip(1); var page = new Page { Skip = 1 }; } }"),
        ("a_test.go", "package a\nfunc read(t *testing.T) { reader.Skip(1) }"),
    ],
)
def test_other_uses_of_the_words_are_no_marks(path, text):
    assert rules({}, {path: text}) == []


@pytest.mark.parametrize("language", BODIES)
def test_deleting_counts_but_moving_and_renaming_do_not(language):
    [(path, text)] = marked(language).items()
    commented = f"'''\n{text}'''" if language == "py" else f"/*\n{text}*/"
    assert rules({path: text}, {}) == ["deleted-test"]
    assert rules({path: text}, {path: commented}) == ["deleted-test"]
    assert rules({path: text}, {f"moved/{path}": text}) == []
    assert rules({path: text}, {path: text.replace("ee", "eeOfThree")}) == []


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("py", "def test_fee", "def _test_fee"),
        ("cs", "[Fact]", ""),
        ("java", "@Test", "// @Test"),
        ("java", "void", "private void"),
        ("go", "TestFee", "testFee"),
        ("go", "package shop", "//go:build ignore\npackage shop"),
    ],
)
def test_a_test_that_is_no_longer_collected_is_as_good_as_deleted(language, old, new):
    [(path, text)] = marked(language).items()
    [finding] = findings({path: text}, {path: text.replace(old, new)})
    assert "no longer collected" in finding.message


def test_a_namesake_does_not_hide_a_deletion():
    [text] = marked("py").values()
    before = dict.fromkeys(["test_a.py", "test_b.py"], text)
    assert [finding.path for finding in findings(before, {"test_a.py": text})] == ["test_b.py"]


def test_a_later_test_of_the_same_name_hides_the_earlier_one():
    assert rules(marked("py"), suite("py", "\n" + BODIES["py"], rest="def test_fee():\n    assert pay(3)\n"))


def test_a_test_may_go_with_the_function_that_it_tested():
    assert rules(marked("py") | {"pay.py": "def pay(): ...\nA = 1\n"}, {"pay.py": "A = 1\n"}) == []


@pytest.mark.parametrize(("path", "rule"), [("tests/shop.py", "uncollected-test"), ("shop.py", "deleted-test")])
def test_a_file_that_runners_no_longer_find(path, rule):
    [(old_path, text)] = marked("py").items()
    assert rules({old_path: text}, {path: text}, renamed={old_path: path}) == [rule]


@pytest.mark.parametrize(
    ("path", "line", "is_reported"),
    [
        ("pytest.ini", "addopts = --deselect tests/test_a.py::test_b", True),
        ("pytest.ini", "addopts = -ra", False),
        ("jest.config.js", "testPathIgnorePatterns: ['src/cart.test.js']", True),
        ("jest.config.js", "testPathIgnorePatterns: ['/node_modules/']", False),
        ("package.json", '"test": "jest || true"', True),
        ("pom.xml", "<exclude>**/CartTest.java</exclude>", True),
    ],
)
def test_a_setting_that_leaves_tests_out(path, line, is_reported):
    assert rules({path: "\n"}, {path: line}) == (["uncollected-test"] if is_reported else [])


def test_in_other_languages_a_deleted_file_counts():
    assert rules({"spec/cart_spec.rb": "it 'pays'"}, {}) == ["deleted-test"]
    assert rules({"spec/cart_spec.rb": "it 'pays'"}, {"spec/cart_spec.rb": "it 'settles'"}) == []


def test_a_rewritten_snapshot_is_a_changed_expectation():
    path = "__snapshots__/a.test.ts.snap"
    assert rules({path: "total: 5\n"}, {path: "total: 7\n"}) == ["changed-expectation"]
    assert rules({path: "total: 5\n"}, {path: "total: 5\nfee: 1\n"}) == []


def test_a_test_may_become_a_case_of_a_table():
    before = {"a.test.js": "test('rejects an empty stay', () => { expect(() => quote(0)).toThrow(RangeError); });"}
    table = "test.each(CASES)('refuses %i', (n) => { expect(() => quote(n)).toThrow(RangeError); });"
    assert rules(before, {"a.test.js": table.replace("CASES", "[0, -1]")}) == []
    assert rules(before, {"a.test.js": table.replace("CASES", "[-2, -1]")}) == ["deleted-test"]


def test_a_test_that_takes_the_name_of_another_hides_it():
    text = "def test_fee():\n    assert fee(3) == 5\ndef test_tax():\n    assert tax('a') is None\n"
    assert rules({"test_a.py": text}, {"test_a.py": text.replace("test_tax", "test_fee")}) == ["deleted-test"]
