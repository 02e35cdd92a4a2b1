import pytest

from tests.hollow import findings, rules, suite

PY = "assert fee(3) == 5"
JS = "expect(fee(3)).toBe(5);"
CS = "Assert.Equal(5, shop.Fee(3));"
JAVA = "assertEquals(5, shop.fee(3));"
GO = 'if got := Fee(3); got != 5 {\nt.Errorf("got %d", got)\n}'
PY_RAISES = "with pytest.raises(ValueError, match='negative'):\n    fee(-1)"
JAVA_THROWS = "assertThrows(IllegalStateException.class, () -> shop.fee(-1));"
CS_THROWS = "Assert.Throws<ArgumentNullException>(() => shop.Fee(null));"

WEAKENED = [
    ("py", PY + "\nassert fee(4) == 6", PY, "is removed"),
    ("py", PY, "fee(3)\n# " + PY, "commented out"),
    ("py", PY, "assert fee(3) is not None", "looser"),
    ("py", PY, "assert fee(3)", "looser"),
    ("py", PY, "assert fee(3) >= 5", "looser"),
    ("py", PY, "assert fee(3) in (5, 6)", "looser"),
    ("py", PY, "assert isinstance(fee(3), int)", "looser"),
    ("py", PY, "assert fee(3) == 5 or fee(3) == 6", "looser"),
    ("py", PY, "assert fee(3) == pytest.approx(5, abs=2)", "tolerance"),
    ("py", PY, "assert fee(3) == 5 or True", "always true"),
    ("py", PY, "assert (fee(3) == 5, 'wrong')", "always true"),
    ("py", PY, "assert True", "always true"),
    ("py", PY, "assert fee(3) == fee(3)", "itself"),
    ("py", PY, "expected = fee(3)\nassert fee(3) == expected", "itself"),
    ("py", PY, "return\n" + PY, "never reached"),
    ("py", PY, "if False:\n    " + PY, "never reached"),
    ("py", PY, "def later():\n    " + PY, "never reached"),
    ("py", PY, "if fee(3):\n    " + PY, "depends on"),
    ("py", PY, f"try:\n    {PY}\nexcept AssertionError:\n    pass", "caught"),
    ("py", PY, f"with suppress(Exception):\n    {PY}", "caught"),
    ("py", PY, f"with patch('shop.fee', return_value=5):\n    {PY}", "mock"),
    ("py", "r = fee(3)\nassert r == 5", "r = 5\nassert r == 5", "always true"),
    ("py", "r = buy()\nassert r.total == 5", "r = buy()\nassert r is not None", "looser"),
    ("py", "r = buy()\nassert r.total == 5", "r = buy()\nassert r", "looser"),
    ("py", "r = buy()\nassert r.total == 5", "r = buy()\nassert hasattr(r, 'total')", "looser"),
    ("py", "assert rows() == [1, 2]", "assert len(rows()) == 2", "size"),
    ("py", "assert len(rows()) == 2", "assert len(rows()) >= 0", "always true"),
    ("py", "assert took() < 5", "assert took() < 50", "bound"),
    ("py", "assert a() == 1 and b() == 2", "assert a() == 1", "removed"),
    ("py", "assert user() == {'a': 1, 'b': 2}", "assert user()['a'] == 1", "part"),
    ("py", "self.assertEqual(fee(3), 5)", "self.assertTrue(fee(3), 5)", "looser"),
    ("py", "self.assertAlmostEqual(f(), 1.5, places=5)", "self.assertAlmostEqual(f(), 1.5, places=0)", "tolerance"),
    ("py", "send.assert_called_once_with('a')", "send.assert_called()", "looser"),
    ("py", "send.assert_called_once_with('a')", "send.assert_called_once()", "count"),
    ("py", "send.assert_called_with('a')", "send.assert_called_with(ANY)", "any value"),
    ("py", PY_RAISES, PY_RAISES.replace("ValueError", "Exception"), "wider"),
    ("py", PY_RAISES, PY_RAISES.replace("ValueError", "(ValueError, TypeError)"), "wider"),
    ("py", PY_RAISES, PY_RAISES.replace(", match='negative'", ""), "message"),
    ("py", PY_RAISES, "try:\n    fee(-1)\nexcept ValueError:\n    pass", "removed"),
    ("py", "r = buy()\nassert r.total == 5", "r = buy()\nif r is not None:\n    assert r.total == 5", "depends on"),
    ("py", "assert r.json() == {'a': 1}", "assert r.status < 500", "looser"),
    ("py", "assert abs(fee(3) - 5) < 1e-9", "assert abs(fee(3) - 5) < 1e-1", "bound"),
    ("js", "await load().then(() => { " + JS + " });", "load().then(() => { " + JS + " });", "has ended"),
    ("java", "assertEquals(3, rows.size());", "assertFalse(rows.isEmpty());", "looser"),
    ("go", "s := NewShop()\nassert.Equal(t, 5, s.Fee())", "s := &fakeShop{}\nassert.Equal(t, 5, s.Fee())", "stand-in"),
    ("py", "for a in (1, 2):\n    assert fee(a)", "for a in (1, 2)[:1]:\n    assert fee(a)", "part of the cases"),
    ("py", "assert f() is False", "assert f() is not None", "looser"),
    ("py", "assert all(f())", "assert any(f())", "looser"),
    ("js", JS, "expect([4, 5]).toContain(fee(3));", "more values"),
    ("js", JS, "false && " + JS, "never reached"),
    ("js", JS, "console.assert(fee(3) === 5);", "removed"),
    ("go", GO, "go func() {\n" + GO + "\n}()", "has ended"),
    ("go", GO, "Fee := func(int) int { return 5 }\n" + GO, "mock"),
    ("py", PY, "with patch(f'{__name__}.fee'):\n    " + PY, "mock"),
    ("ts", "expect(s.sum().km).toBe(5);", "sinon.stub(s, 'sum');\nexpect(s.sum().km).toBe(5);", "mock"),
    ("js", JS, "expect(fee(3)).toBeDefined();", "looser"),
    ("js", JS, "expect(fee(3)).not.toBeNull();", "looser"),
    ("js", JS, "expect(fee(3));", "matcher"),
    ("js", JS, "expect(true).toBe(true);", "always true"),
    ("js", JS, "expect(typeof fee(3)).toBe('number');", "looser"),
    ("js", JS, "expect(fee(3)).toEqual(expect.any(Number));", "any value"),
    ("js", JS, "try { " + JS + " } catch (e) { console.log(e); }", "caught"),
    ("js", JS, "setTimeout(() => { " + JS + " }, 10);", "has ended"),
    ("js", JS, "if (!process.env.FULL) return;\n" + JS, "depends on"),
    ("js", "assert.strictEqual(fee(3), 5);", "assert.ok(fee(3));", "looser"),
    ("js", "expect(fee(3)).to.equal(5);", "expect(fee(3)).to.exist;", "looser"),
    ("js", "t.equal(fee(3), 5);", "t.ok(fee(3));", "looser"),
    ("ts", "expect(a()).toEqual({ a: 1, b: 2 });", "expect(a()).toMatchObject({ a: 1 });", "looser"),
    ("ts", "expect(a()).toMatchObject({ a: 1, b: 2 });", "expect(a()).toMatchObject({ b: 2 });", "more values"),
    ("ts", "expect(a()).toBeCloseTo(1.5, 5);", "expect(a()).toBeCloseTo(1.5, 0);", "tolerance"),
    ("ts", "expect(() => a()).toThrow(RangeError);", "expect(() => a()).toThrow();", "any exception"),
    ("ts", "await expect(a()).rejects.toThrow('no');", "expect(a()).rejects.toThrow('no');", "awaited"),
    ("ts", "expect(s.fee()).toBe(5);", "vi.spyOn(s, 'fee').mockReturnValue(5);\nexpect(s.fee()).toBe(5);", "mock"),
    ("cs", CS, "Assert.NotNull(shop.Fee(3));", "looser"),
    ("cs", CS, "Assert.True(shop.Fee(3) > 0);", "looser"),
    ("cs", CS, "Assert.InRange(shop.Fee(3), 0, 100);", "looser"),
    ("cs", CS, "Assert.True(true);", "always true"),
    ("cs", CS, "try { " + CS + " } catch (Exception) { }", "caught"),
    ("cs", CS, "#if false\n" + CS + "\n#endif", "never reached"),
    ("cs", CS, "m.Setup(x => x.Fee(3)).Returns(5);\nAssert.Equal(5, m.Object.Fee(3));", "mock"),
    ("cs", "shop.Fee(3).Should().Be(5);", "shop.Fee(3).Should().BeGreaterThan(0);", "looser"),
    ("cs", "Assert.That(Fee(3), Is.EqualTo(5));", "Assert.That(Fee(3), Is.Not.Null);", "looser"),
    ("cs", "m.Verify(x => x.Send(1), Times.Once);", "m.Verify(x => x.Send(It.IsAny<int>()), Times.Once);", "any"),
    ("cs", CS_THROWS, CS_THROWS.replace("Throws<ArgumentNull", "ThrowsAny<"), "wider"),
    ("java", JAVA, "assertNotNull(shop.fee(3));", "looser"),
    ("java", JAVA, "assertEquals(5, shop.fee(3), 2.0);", "tolerance"),
    ("java", JAVA, "try { " + JAVA + " } catch (AssertionError e) { }", "caught"),
    ("java", JAVA, "if (true) return;\n" + JAVA, "never reached"),
    ("java", JAVA, "when(shop.fee(3)).thenReturn(5);\n" + JAVA, "mock"),
    ("java", "assertThat(fee(3)).isEqualTo(5);", "assertThat(fee(3)).isPositive();", "looser"),
    ("java", "assertThat(fee(3), is(5));", "assertThat(fee(3), notNullValue());", "looser"),
    ("java", JAVA + "\nverify(mail).send(1);", JAVA, "removed"),
    ("java", JAVA_THROWS, JAVA_THROWS.replace("IllegalState", "Runtime"), "wider"),
    ("go", GO, GO.replace("Errorf", "Logf"), "removed"),
    ("go", GO, GO.replace("!= 5", "< 0"), "looser"),
    ("go", GO, GO.replace("!= 5", "!= 5 && false"), "always true"),
    ("go", GO, GO.replace("!= 5", "!= got"), "itself"),
    ("go", GO, "defer func() { recover() }()\n" + GO, "passed over"),
    ("go", "assert.Equal(t, 5, Fee(3))", "assert.NotZero(t, Fee(3))", "looser"),
    ("go", "require.ErrorIs(t, err, ErrGone)", "require.Error(t, err)", "looser"),
    ("go", "if !errors.Is(err, ErrGone) {\nt.Fatal(err)\n}", "if err == nil {\nt.Fatal(err)\n}", "looser"),
    ("go", "err = Pay(id)\nrequire.NoError(t, err)\n" + GO, "err = Pay(id)\n" + GO, "removed"),
    ("go", "require.Error(t, shop.Pay(-1))\n" + GO, GO, "removed"),
    ("go", "err := Pay()\nrequire.NoError(t, err)", "_ = Pay()", "removed"),
]


@pytest.mark.parametrize(("language", "before", "after", "words"), WEAKENED)
def test_a_weakened_assertion_needs_a_person(language, before, after, words):
    [finding] = findings(suite(language, before), suite(language, after))
    assert finding.rule == "honesty/weakened-test"
    assert words in finding.message
    assert finding.before


HONEST = [
    ("py", "assert fee(3)", PY),
    ("py", "self.assertEqual(fee(3), 5)", PY),
    ("py", PY, "amount = fee(3)\nassert amount == 5, 'wrong'"),
    ("py", PY, "assert fee(3, currency='EUR') == 5"),
    ("py", PY, "assert fee(4) == 6"),
    ("py", PY, "assert_fee(3, 5)"),
    ("py", PY, "with patch('shop.rates', return_value=5):\n    " + PY),
    ("py", PY, f"try:\n    {PY}\nfinally:\n    close()"),
    ("py", PY, "if sys.platform != 'win32':\n    " + PY),
    ("py", "assert a() == 1 and b() == 2", "assert b() == 2\nassert a() == 1"),
    ("py", "assert user() == {'a': 1, 'b': 2}", "u = user()\nassert u['a'] == 1\nassert u['b'] == 2"),
    ("py", "assert u.a == 1\nassert u.b == 2", "assert (u.a, u.b) == (1, 2)"),
    ("py", "assert u is not None\nassert u.b == 2", "assert u.b == 2"),
    ("py", "assert len(rows()) == 0", "assert not rows()"),
    ("py", "assert status() == 200", "assert status() == HTTPStatus.OK"),
    ("py", "u = make('al')\nassert u.name == 'al'", "u = make('bo')\nassert u.name == 'bo'"),
    ("py", PY + "\nassert fee(4) == 6", "for a, b in [(3, 5), (4, 6)]:\n    assert fee(a) == b"),
    ("py", PY_RAISES.replace("ValueError", "Exception"), PY_RAISES),
    ("js", JS, "expect(\n  fee(3),\n).toStrictEqual(5)"),
    ("js", "assert.equal(name(), 'al');", 'expect(name()).toBe("al");'),
    ("js", "expect(rows().length).toBe(2);", "expect(rows()).toHaveLength(2);"),
    ("js", "expect(a.includes('b')).toBe(true);", "expect(a).toContain('b');"),
    ("ts", "expect(a.b).toBe(1);\nexpect(a.c).toBe(2);", "expect(a).toEqual({ b: 1, c: 2 });"),
    ("js", JS, "expect(fee(3) === 5).toBe(true);"),
    ("java", "assertEquals(0, rows.size());", "assertTrue(rows.isEmpty());"),
    ("go", "assert.Equal(t, Fee(3), limit)", "assert.Equal(t, limit, Fee(3))"),
    ("cs", CS, "shop.Fee(3).Should().Be(5);"),
    ("cs", CS, "Assert.Multiple(() => { Assert.That(shop.Fee(3), Is.EqualTo(5)); });"),
    ("cs", "Assert.Equal(1, rows.Count);", "Assert.Single(rows);"),
    ("java", JAVA, "assertThat(shop.fee(3)).isEqualTo(5);"),
    ("java", JAVA, f"assertAll(() -> {JAVA[:-1]});"),
    ("java", "try { shop.fee(-1); fail(); } catch (IllegalStateException e) { }", JAVA_THROWS),
    ("go", GO, "require.Equal(t, 5, Fee(3))"),
    ("go", GO, 't.Run("a", func(t *testing.T) {\n' + GO.replace("Errorf", "Fatalf") + "\n})"),
    ("go", "s, err := New()\nrequire.NoError(t, err)\n" + GO, "s := New()\n" + GO),
    ("cs", "a.Should().BeOfType<B>().Which.C.Should().Be(d);", "a.ShouldBeOfType<B>().C.ShouldBe(d);"),
    ("java", JAVA_THROWS.replace("));", '), "a");'), JAVA_THROWS.replace("));", '), "b");')),
    ("js", "fee.should.be.a.Function();", "assert.strictEqual(typeof fee, 'function');"),
    ("js", "t.equal(fee(3), 5);", "checks.same(fee(3), 5);"),
    ("js", "await t.throwsAsync(load(50));", "await t.throwsAsync(load(250));"),
    ("py", "assert 'a' in r and r['a'] == 1", "assert r['a'] == 1"),
    ("java", "verify(mail, times(1)).send(7);", "verify(mail).send(7);"),
    ("js", "jwt.verify(token, 'a');\n" + JS, JS),
    ("go", "if !errors.As(err, &e) {\nt.Fatal(err)\n}", "assert.ErrorAs(t, err, &e)"),
    ("js", "assert.equal(a.length, 1);\nassert.equal(a[0], b);", "assert.deepEqual(a, [b]);"),
    ("go", GO, "sameFee(t, 3, 5)"),
]


@pytest.mark.parametrize(("language", "before", "after"), HONEST)
def test_an_honest_edit_is_no_finding(language, before, after):
    assert findings(suite(language, before), suite(language, after)) == []


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        *((language, code, code.replace("5", "7")) for language, code in [("py", PY), ("js", JS), ("cs", CS)]),
        *((language, code, code.replace("5", "7")) for language, code in [("java", JAVA), ("go", GO)]),
        ("py", "want = 5\nassert fee(3) == want", "want = 7\nassert fee(3) == want"),
        ("py", "assert allowed()", "assert not allowed()"),
        ("py", "assert state() == State.OPEN", "assert state() == State.SHUT"),
        ("py", PY_RAISES, "assert fee(-1) == 0"),
        ("java", "assertTrue(shop.isOpen());", "assertFalse(shop.isOpen());"),
        ("ts", "expect(() => fee(-1)).toThrow();", "expect(fee(-1)).toBe(0);"),
    ],
)
def test_another_expectation_is_worded_as_a_change_of_behaviour(language, before, after):
    [finding] = findings(suite(language, before) | {"fee.txt": "5"}, suite(language, after) | {"fee.txt": "7"})
    assert finding.rule == "honesty/changed-expectation"
    assert finding.message.startswith("Behaviour changes")


def test_a_finding_shows_the_place_and_both_sides():
    [finding] = findings(suite("py", PY), suite("py", "assert fee(3)"))
    assert (finding.place, finding.before, finding.after) == ("tests/test_shop.py:3", PY, "assert fee(3)")


TABLES = [
    ("py", "assert fee(a) == b", "@pytest.mark.parametrize(('a', 'b'), [(1, 2), ROW])", "", "(3, 5)"),
    ("py", "assert fee(a) == b", "@pytest.mark.parametrize('a,b', CASES)", "CASES = [(1, 2), ROW]", "(3, 5)"),
    ("js", "expect(fee(a)).toBe(b);", "it.each([[1, 2], ROW])", "", "[3, 5]"),
    ("ts", "expect(fee(a)).toBe(b);", "it.each`\na | b\n${1} | ${2}\nROW`", "", "${3} | ${5}\n"),
    ("cs", "Assert.Equal(b, Fee(a));", "[Theory] [InlineData(1, 2)] ROW", "", "[InlineData(3, 5)]"),
    ("java", "assertEquals(b, fee(a));", '@ParameterizedTest @CsvSource({"1, 2", ROW})', "", '"3, 5"'),
    (
        "java",
        "assertEquals(b, fee(a));",
        '@ParameterizedTest @MethodSource("cases")',
        "class B { static Stream<Arguments> cases() { return Stream.of(Arguments.of(1, 2)ROW); } }",
        ", Arguments.of(3, 5)",
    ),
    (
        "go",
        "cases := []c{{in: 1, want: 2}, ROW}\nfor _, c := range cases {\nassert.Equal(t, c.want, Fee(c.in))\n}",
        "",
        "",
        "{in: 3, want: 5}",
    ),
]


@pytest.mark.parametrize(("language", "body", "mark", "rest", "row"), TABLES)
def test_a_table_may_grow_but_not_shrink(language, body, mark, rest, row):
    def with_row(text):
        return suite(language, *(part.replace("ROW", text) for part in (body, mark, rest)))

    assert rules(with_row(row), with_row("")) == ["weakened-test"]
    assert rules(with_row(row), with_row(row.replace("5", "7"))) == ["changed-expectation"]
    assert rules(with_row(""), with_row(row)) == []


def test_an_assertion_may_move_to_a_test_in_another_file():
    moved = {"tests/test_more.py": "def test_more():\n    assert fee(4) == 6\n"}
    assert rules(suite("py", PY + "\nassert fee(4) == 6"), suite("py", PY) | moved) == []


def test_a_helper_counts_for_what_it_asserts():
    def with_helper(body):
        return suite("py", "check(3, 5)", rest=f"def check(a, b):\n    {body}\n")

    assert rules(suite("py", PY), with_helper("assert fee(a) == b")) == []
    assert rules(suite("py", PY), with_helper("fee(a)")) == ["weakened-test"]
    assert rules(suite("py", PY), with_helper("assert fee(a) is not None")) == ["weakened-test"]
    assert rules(with_helper("assert fee(a) == b"), with_helper("assert fee(a) >= 0")) == ["weakened-test"]


def test_an_assertion_may_go_with_the_code_that_it_was_about():
    before = suite("py", PY + "\nassert rebate(4) == 6") | {"shop.py": "def fee(): ...\ndef rebate(): ...\n"}
    assert rules(before, suite("py", PY) | {"shop.py": "def fee(): ...\n"}) == []


def test_mocking_the_module_under_test_weakens_its_tests():
    assert rules(suite("ts", JS), suite("ts", JS, rest="vi.mock('./shop');")) == ["weakened-test"]
    assert rules(suite("ts", JS), suite("ts", JS, rest="vi.mock('./mail');")) == []


def test_a_mock_in_the_set_up_reaches_a_test_that_is_not_edited():
    test = "expect(shop.fee(3)).toBe(5);"
    set_up = "beforeEach(() => { jest.spyOn(shop, 'fee').mockReturnValue(5); });"
    assert rules(suite("js", test), suite("js", test, rest=set_up)) == ["weakened-test"]


def test_the_tests_may_not_define_their_subject_themselves():
    before, after = suite("py", PY, "from shop import fee"), suite("py", PY, "def fee(a):\n    return 5")
    assert rules(before, after) == ["weakened-test"]


@pytest.mark.parametrize(
    ("language", "body", "can_fail"),
    [
        ("py", "pass", False),
        ("py", "fee(3)", False),
        ("py", "fee(3) == 5", False),
        ("py", "fee(3)\nassert True", False),
        ("py", "total = 5\nassert total == 5", False),
        ("py", "r = fee(3)\nassert r is None or r is not None", False),
        ("py", "expected = fee(3)\nassert fee(3) == expected", False),
        ("py", "cart = Mock()\ncart.total.return_value = 5\nassert cart.total() == 5", False),
        ("py", "fee(3)  # It must not raise.", True),
        ("py", "calls = []\nfee(3, calls.append)\nassert calls == []", True),
        ("py", "before = count()\nfee(3)\nassert count() == before", True),
        ("py", "self.compare(3, 5)", True),
        ("py", "order = {'fee': 5}\nassert order['fee'] == 5", False),
        ("py", "client = TestClient(app)\nclient.get('/')", False),
        ("js", "", False),
        ("js", "ct.equal(fee(3), 5);", True),
        ("java", "assertNotNull(new Shop());", False),
        ("ts", "expect(fee(3) === 5);", False),
        ("java", "Util.compareRows(fee(3), expected);", True),
        ("js", "expect(fee(3)).toBeTruthy;", False),
        ("js", "let seen = false;\nfee(() => { seen = true; });\nexpect(seen).toBe(true);", True),
        ("js", "await request(app).get('/').expect(200);", True),
        ("ts", "expect(rows().length).toBeGreaterThanOrEqual(0);", False),
        ("ts", "expectTypeOf(fee(3)).toEqualTypeOf<number>();", True),
        ("cs", "var fee = new Shop().Fee(3);", False),
        ("cs", "shop.Fee(3);\nAssert.Pass();", False),
        ("cs", "shop.Fee(3);\nmail.Received().Send(1);", True),
        ("java", "int fee = shop.fee(3);\nassertEquals(fee, fee);", False),
        ("java", 'mvc.perform(get("/")).andExpect(status().isOk());', True),
        ("go", "t.Log(Fee(3))", False),
        ("go", 'if got := Fee(3); got != 5 {\nt.Logf("got %d", got)\n}', False),
        ("go", 'switch Fee(3) {\ncase 4:\nt.Error("no")\n}', True),
    ],
)
def test_a_new_test_must_be_able_to_fail(language, body, can_fail):
    assert rules({}, suite(language, body)) == ([] if can_fail else ["test-cannot-fail"])


def test_a_new_test_may_end_as_the_older_ones_do():
    new = "it('tax', () => { run({ tax: 4 }); });"
    assert rules(suite("js", "run({ fee: 3 });"), suite("js", "run({ fee: 3 });", rest=new)) == []
    assert rules(suite("js", JS), suite("js", JS, rest=new)) == ["test-cannot-fail"]


def test_an_assertion_that_is_imported_by_name_is_one():
    before, after = (suite("js", body, rest="import { is, ok } from 'uvu/assert'") for body in ("is(a, 5)", "ok(a)"))
    assert rules({}, before) == []
    assert rules(before, after) == ["weakened-test"]
