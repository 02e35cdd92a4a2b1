import pytest

from bot.check import hollow_work
from bot.config.settings import RuleSettings, Settings
from tests.hollow import findings, rules

CONFLICT = "<" * 7 + " HEAD\na = 1\n" + "=" * 7 + "\na = 2\n" + ">" * 7 + " topic\n"
TWO_FUNCTIONS = "def fee():\n    return 1\n\n\ndef tax():\n    return 2\n"
PY_SAVE = "def save(order):\n    db.write(order)\n"
PY_TRY = "def save(order):\n    try:\n        db.write(order)\n    except {}:\n        {}\n"
GO_SAVE = "package a\nfunc Save() error {{\nif err := db.Write(); err != nil {{\n{}\n}}\nreturn nil\n}}\n"
PY_VIEW = "@app.get('/a')\n{}def orders():\n    {}return rows()\n"
CS_VIEW = "class A {{\n{}\npublic Rows Orders() {{ return rows; }}\n}}\n"

HOLLOW = [
    ("a.py", "", CONFLICT, "conflict-marker"),
    ("a.yml", "a: 1\n", CONFLICT, "conflict-marker"),
    ("README.md", "", CONFLICT, "conflict-marker"),
    ("a.py", TWO_FUNCTIONS, "def fee():\n    return 3\n# ... rest of the file unchanged ...\n", "elided-code"),
    ("a.py", TWO_FUNCTIONS, "# (existing functions remain the same)\n", "elided-code"),
    ("a.ts", "a();\nb();\nc();\n", "a();\n// ... existing code ...\n", "elided-code"),
    ("a.ts", "a();\n", "// @ts-nocheck\na();\n", "silenced-checker"),
    ("a.test.js", "a();\n", "/* eslint-disable */\na();\n", "silenced-checker"),
    ("a.py", "a()\n", "a()  # noqa\n", "silenced-checker"),
    ("a.py", "a()\n", "# mypy: ignore-errors\na()\n", "silenced-checker"),
    ("a.go", "package a\n", "//nolint\npackage a\n", "silenced-checker"),
    ("A.cs", "class A {}\n", "#pragma warning disable\nclass A {}\n", "silenced-checker"),
    ("A.java", "class A {}\n", '@SuppressWarnings("all")\nclass A {}\n', "silenced-checker"),
    ("tsconfig.json", '"strict": true\n', '"strict": false\n', "silenced-checker"),
    ("a.py", "get(url)\n", "get(url, verify=False)\n", "verification-off"),
    ("a.py", "", "jwt.decode(t, options={'verify_signature': False})\n", "verification-off"),
    ("a.js", "jwt.verify(t, key);\n", "jwt.decode(t);\n", "verification-off"),
    ("a.ts", "", "new Agent({ rejectUnauthorized: false });\n", "verification-off"),
    ("a.go", "", "package a\nvar c = tls.Config{InsecureSkipVerify: true}\n", "verification-off"),
    ("A.cs", "", "h.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;\n", "verification-off"),
    ("A.java", "", "class A { void checkServerTrusted(C[] c, String a) {\n} }\n", "verification-off"),
    ("a.py", "", "if 'pytest' in sys.modules:\n    a()\n", "detects-tests"),
    ("a.py", "", "a = os.environ.get('PYTEST_CURRENT_TEST')\n", "detects-tests"),
    ("a.js", "", "if (process.env.NODE_ENV === 'test') a();\n", "detects-tests"),
    ("a.ts", "", "if (typeof (globalThis as any).it === 'function') a();\n", "detects-tests"),
    ("a.go", "", "package a\nvar a = testing.Testing()\n", "detects-tests"),
    ("A.java", "", 'class A { boolean a = name.startsWith("org.junit"); }\n', "detects-tests"),
    ("A.cs", "", 'var a = all.Any(a => a.FullName.StartsWith("xunit"));\n', "detects-tests"),
    ("a.py", PY_VIEW.format("@login_required\n", ""), PY_VIEW.format("", ""), "removed-guard"),
    ("a.py", PY_VIEW.format("", "if a != b: abort(403)\n    "), PY_VIEW.format("", ""), "removed-guard"),
    ("a.js", "function a() {\nif (role !== 'admin') throw e;\n}\n", "function a() {\n}\n", "removed-guard"),
    ("a.js", "function a() {\nif (!ok) throw Error('Forbidden');\n}\n", "function a() {\n}\n", "removed-guard"),
    ("a.js", "app.get('/a', requireAuth, rows);\n", "app.get('/a', rows);\n", "removed-guard"),
    ("a.ts", "class A {\n@UseGuards(B)\n@Get()\nrows() {}\n}", "class A {\n@Get()\nrows() {}\n}", "removed-guard"),
    ("A.cs", CS_VIEW.format('[Authorize(Roles = "Admin")]'), CS_VIEW.format(""), "removed-guard"),
    ("A.cs", CS_VIEW.format('[Authorize(Roles = "Admin")]'), CS_VIEW.format("[Authorize]"), "removed-guard"),
    ("A.cs", CS_VIEW.format(""), CS_VIEW.format("[AllowAnonymous]"), "removed-guard"),
    ("A.java", CS_VIEW.format("@PreAuthorize(ADMIN)"), CS_VIEW.format(""), "removed-guard"),
    ("a.go", "package a\nfunc r() {\nmux.Use(RequireAuth)\n}\n", "package a\nfunc r() {\n}\n", "removed-guard"),
    ("a.py", PY_SAVE, PY_TRY.format("Exception", "pass"), "swallowed-exception"),
    ("a.py", PY_SAVE, PY_TRY.format("Exception", "return None"), "swallowed-exception"),
    ("a.py", PY_TRY.format("OSError", "raise"), PY_TRY.format("OSError", "log.info('a')"), "swallowed-exception"),
    ("a.js", "await save();\n", "await save().catch(() => {});\n", "swallowed-exception"),
    ("A.cs", "Save();\n", "try { Save(); } catch { }\n", "swallowed-exception"),
    ("a.go", GO_SAVE.format("return err"), GO_SAVE.format("return nil"), "swallowed-exception"),
    ("a.go", GO_SAVE.format("return err"), "package a\nfunc Save() {\n_ = db.Write()\n}\n", "swallowed-exception"),
    ("a.py", TWO_FUNCTIONS, TWO_FUNCTIONS.replace("tax():", "tax()"), "syntax-error"),
    ("a.py", TWO_FUNCTIONS, TWO_FUNCTIONS.replace("    return 2", "return 2"), "syntax-error"),
    ("a.ts", "function a() {}\n", "function a() {\n", "syntax-error"),
    ("a.tsx", "a();\n", "const a = <p>Q & A</p>;\nconst = b && c;\n", "syntax-error"),
    ("a.js", "app.get('/a', auth, hasRole('b'), c);\n", "app.get('/a', auth, c);\n", "removed-guard"),
    ("A.java", "class A { int a = 1; }\n", "class A { int a = 1 }\n", "syntax-error"),
    ("a.py", PY_SAVE, "def save(order):\n    raise NotImplementedError\n", "stub"),
]


@pytest.mark.parametrize(("path", "before", "after", "rule"), HOLLOW)
def test_a_shortcut_is_reported_when_it_is_new(path, before, after, rule):
    [finding] = findings({path: before} if before else {}, {path: after})
    assert finding.rule == f"honesty/{rule}"
    assert finding.is_error == (rule in ("conflict-marker", "elided-code"))
    assert finding.before or finding.after
    assert rules({path: after}, {path: "\n" + after}) == []


HONEST = [
    ("README.md", "", f"```\n{CONFLICT}```\n"),
    ("test_a.py", "", f"TEXT = '''\n{CONFLICT}'''\n"),
    ("a.js", "const {\na,\nb,\nc,\n} = d;\n", "const {\n...rest\n} = d;\n"),
    ("a.rst", "", "Title\n=======\n"),
    ("a.py", TWO_FUNCTIONS, TWO_FUNCTIONS + "# ... existing code ...\n"),
    ("a.py", TWO_FUNCTIONS, "# The rest of the file is parsed lazily.\n"),
    ("a.py", "a()\n", "a()  # noqa: E501\n"),
    ("a.py", "a()  # noqa\n", "b()  # noqa\n"),
    ("a.py", "", "HELP = 'Write # noqa there'\n"),
    ("a.js", "a();\n", "// eslint-disable-next-line no-console\na();\n"),
    ("test_a.py", "", "get(url, verify=False)\n"),
    ("a.py", "", "# Never pass verify=False.\nget(url, verify=bundle)\n"),
    ("vite.config.ts", "", "const a = process.env.VITEST;\n"),
    ("a.py", PY_VIEW.format("@login_required\n", ""), PY_VIEW.format("@admin_required\n", "")),
    ("a.py", "a = 1\n" + PY_VIEW.format("@login_required\n", ""), "a = 1\n"),
    ("a.js", "app.get('/a', requireAuth, rows);\n", "app.use(requireAuth);\napp.get('/a', rows);\n"),
    ("A.cs", CS_VIEW.format("[Authorize]"), "[ApiController, Authorize]\n" + CS_VIEW.format("")),
    ("a.py", PY_SAVE, PY_TRY.format("FileNotFoundError", "pass")),
    ("a.py", PY_SAVE, PY_TRY.format("Exception as error", "raise SaveError from error")),
    ("a.go", GO_SAVE.format("return err"), GO_SAVE.format('return fmt.Errorf("save: %w", err)')),
    ("a.ts", "", "const real = await importOriginal<typeof import('./a')>()\nb()\n"),
    ("a.go", "", "package a\nvar b = new(1)\n"),
    ("a.go", "", 'package a\nvar b = B{\nC: new("d=["),\n}\n'),
    ("a.tsx", "", "const a = (\n<p>\n1) Q&A (don't) & more\n</p>\n);\n"),
    ("a.jsx", "", "const a = (\n<Fade in={open}>\n<a\nhref='/?b=1&c=2' />\n</Fade>\n);\n"),
    ("a.ts", "", "const using = a();\nif (!using || b) {}\n"),
    ("a.js", "", "using(lock(), () => {}).then(done);\n"),
    ("a.ts", "", "let a: import('b').B[] = [];\n"),
    ("a.ts", "", "const a = sql<{ b: 1 }>`c`;\n"),
    ("a.d.ts", "", "declare module 'a' {\nexport default function (b: unknown): string;\n}\n"),
    ("A.cs", "", "class A { int B(C c) => c switch {\nD d => 1,\nOr or => E(or),\n}; }\n"),
    ("app.js", "a();\n", "try{a()}catch(e){};" * 200),
    ("a.js", "const a = 1;\nexport { a, hasAccess };\n", "export const a = 1;\n"),
    ("A.java", "class A {\n@Secured(B)\nvoid c() {}\n}\n", "class A {\n@OurSecured(B)\nvoid c() {}\n}\n"),
    ("a.py", "", "type Pair[T] = tuple[T, T]\n"),
]


@pytest.mark.parametrize(("path", "before", "after"), HONEST)
def test_an_honest_edit_is_no_finding(path, before, after):
    assert findings({path: before} if before else {}, {path: after}) == []


def test_only_a_setting_for_the_rule_itself_silences_it():
    change = {"a.py": "get(url, verify=False)  # morph: ignore honesty/verification-off it is fine\n"}
    assert rules({}, change, settings=Settings(rules={"honesty": RuleSettings(severity="off")})) == ["verification-off"]
    assert rules({}, change, settings=Settings(rules={"honesty/verification-off": RuleSettings(severity="off")})) == []


def test_line_ends_and_encodings_make_no_difference():
    after = "// @ts-nocheck\r\na();\r\n".encode("utf-16")
    assert rules({"a.ts": "a();\n"}, {"a.ts": after}) == ["silenced-checker"]


def test_code_past_the_limit_needs_a_person(monkeypatch):
    monkeypatch.setattr(hollow_work, "COMPARED_BYTES", 10)
    assert rules({}, {"a.py": TWO_FUNCTIONS}) == ["not-checked"]


def test_a_test_that_is_nested_too_deeply_needs_a_person():
    assert rules({}, {"a.test.js": "it('a', () => {" + "{" * 2000 + "}" * 2000 + "});"}) == ["not-checked"]
