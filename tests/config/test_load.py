import json
import re
from pathlib import Path

import jsonschema
import pytest

from bot.config.load import load_settings, settings_from
from bot.config.schema import config_schema
from bot.config.settings import CONFIG_PATH, GateApprovers, RuleSettings, Settings
from bot.formats.data import read_data
from bot.git.repo import Repo
from bot.model.errors import FileError
from bot.model.gates import Gate

DOCS = Path(__file__).parents[2] / "docs"


def settings(text):
    return settings_from(text.encode())


def loaded(project, files):
    head = project.commit(files)
    return load_settings(Repo.open(project.path).tree(head))


@pytest.mark.parametrize("text", ["", "# mode: mvp\n", "---\n", "{}", "merge:\ntests:\nrules:\npatterns:\n"])
def test_nothing_set_gives_the_defaults(text):
    assert settings(text) == Settings()


def test_settings_come_from_the_tree(project):
    assert loaded(project, {"a.py": ""}) == Settings()
    assert loaded(project, {CONFIG_PATH: "mode: mvp"}).iteration_cap == 5


def test_a_misnamed_file_is_not_ignored(project):
    with pytest.raises(FileError, match=r"config\.yaml: morph reads only"):
        loaded(project, {".morph/config.yaml": "mode: mvp"})


@pytest.mark.parametrize(("link", "target"), [(CONFIG_PATH, "../real/config.yml"), (".morph", "real")])
def test_a_symbolic_link_is_refused(project, link, target):
    (project.path / link).parent.mkdir(exist_ok=True)
    (project.path / link).symlink_to(target)
    with pytest.raises(FileError, match="symlink"):
        loaded(project, {"real/config.yml": "mode: mvp"})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("mode: MVP", "mode: mvp"),
        ("coverage: {threshold: 80%}", "coverage: {threshold: 80}"),
        ("merge: {risk: off}", "merge: {risk: none}"),
        ("approvals: {always: Design}", "approvals: {always: [design]}"),
        ("merge: {dependency_updates: no}", "merge: {dependency_updates: none}"),
        ("require_spec_from: false", "require_spec_from: never"),
        ("merge: {auto: off, max_files: '5'}", "merge: {auto: false, max_files: 5}"),
        ("approvals: {allow_self: yes}", "approvals: {allow_self: true}"),
        ("merge: {protected: ./infra/}", "merge: {protected: [/infra/]}"),
        ("merge: {checks: 3.10}", "merge: {checks: ['3.10']}"),
        ("trust: {authors: {'@Renovate[bot]': High}}", "trust: {authors: {'renovate[bot]': high}}"),
    ],
)
def test_shorthand_means_what_it_says(typed, meant):
    assert settings(typed) == settings(meant) != settings("mode: enterprise")


@pytest.mark.parametrize("setting", ["off", "false", "{severity: off}", "{severity: no}"])
def test_a_rule_can_be_switched_off(setting):
    assert settings(f"rules:\n  security/xss: {setting}").rules == {"security/xss": RuleSettings(severity="off")}


def test_approvers_get_one_spelling():
    assert settings("approvals: {approvers: ['@Octocat', Org/Core, codeowners]}").approvals.approvers == (
        "octocat",
        "org/core",
        "CODEOWNERS",
    )
    assert settings("approvals: {approvers: {design: Octocat}}").approvals.approvers == GateApprovers(
        design=("octocat",)
    )


def test_the_number_of_approvals_is_for_all_gates_or_for_one():
    assert settings("approvals: {required: 2}").approvals.required_for(Gate.DESIGN) == 2
    per_gate = settings("approvals: {required: {merge: 3}}").approvals
    assert (per_gate.required_for(Gate.DESIGN), per_gate.required_for(Gate.MERGE)) == (1, 3)


def test_only_the_star_is_special_in_an_optional_check():
    ci = settings("ci: {optional: ['test [py3]', codecov/*]}").ci
    assert ci.is_optional("test [py3]") and ci.is_optional("Codecov/patch")
    assert not ci.is_optional("test p")


def test_no_checks_differs_from_the_default():
    assert settings("merge: {checks: []}").merge.checks == ()


def test_other_linters_rules_can_be_set_once_sarif_is_read():
    assert settings("sarif: {artifacts: lint}\nrules: {ruff/E501: off}").rules["ruff/E501"].severity == "off"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("\nmerg: {}", 2, "`merg` is not a known key. Did you mean `merge`?"),
        ("merge:\n  maxFiles: 3", 2, "`merge.maxFiles` is not a known key. Did you mean `max_files`?"),
        ("merge:\nauto: false", 2, "indent it under `merge`"),
        ("mode: standrd", 1, "Did you mean `standard`?"),
        ("mode: [mvp]", 1, "`mode` must be `mvp`, `standard` or `enterprise`."),
        ("max_iterations: 101", 1, "must be at most 100"),
        ("max_iterations: true", 1, "must be a whole number"),
        ("merge:\n  max_lines: -1", 2, "must be at least 0"),
        ("merge:\n  auto: maybe", 2, "`merge.auto` must be `true` or `false`."),
        ("merge:\n  risk: lo", 2, "Did you mean `low`?"),
        ("approvals:\n  required: 0", 2, "`approvals.required` must be at least 1."),
        ("approvals:\n  required:\n    merge: two", 3, "`approvals.required.merge` must be a whole number."),
        ("approvals:\n  always: [design, tests]", 2, "`approvals.always[1]` must be `design`, `tasks` or `merge`."),
        ("coverage:\n  threshold: 0.8", 2, "is a percentage, not a fraction"),
        ("coverage:\n  threshold: 120", 2, "from 0 to 100"),
        ("merge: true", 1, "must hold `key: value` pairs"),
        ("- mode", 1, "The file must hold `key: value` pairs"),
        ("approvals:\n  approvers:\n    desing: a", 3, "Did you mean `design`?"),
        ("approvals:\n  approvers: a, b", 2, "Write several as a list"),
        ("approvals:\n  approvers:\n    - a\n    - [b]", 4, "`approvals.approvers[1]` must be text"),
        ("trust:\n  authors:\n    a: low\n    A: high", 4, "another spelling"),
        ("trust:\n  authors:\n    a: max", 3, "Did you mean `maximum`?"),
        ("rules:\n  security/sqlinjection: off", 2, "Did you mean `security/sql-injection`?"),
        ("rules:\n  xss: off", 2, "Did you mean `security/xss`?"),
        ("rules:\n  security: warn", 2, "Did you mean `warning`?"),
        ("sarif: {artifacts: lint}\nrules:\n  security/xs: off", 3, "Did you mean `security/xss`?"),
        ("patterns:\n  - name: a\n    pattern: a", 2, "`patterns[0].message` is missing"),
        ("patterns:\n  - name: a\n    pattern: (?<!x)a\n    message: m", 3, "not valid RE2"),
        ("patterns:\n  - {name: a, pattern: 'a|', message: m}", 2, "matches every line"),
        ("patterns:\n" + "  - {name: a, pattern: a, message: m}\n" * 2, 3, "earlier pattern"),
        ("paths:\n  tests:\n    - a\n    - '*.{js,ts}'", 4, "List each alternative"),
        ("paths:\n  tests: src\\tests", 2, "Separate folders with `/`"),
        ("paths:\n  tests: '!'", 2, "can match nothing"),
        ("paths:\n  tests: a[[:alpha:]]", 2, "can match nothing"),
        pytest.param("paths:\n  tests: " + "a" * 1_001, 2, "more than 1,000 characters", id="long pattern"),
        pytest.param("specs:\n  layouts: [" + "{name: a, root: a}," * 101 + "]", 2, "more than 100", id="many layouts"),
    ],
)
def test_a_mistake_names_the_line_the_key_and_the_fix(text, line, words):
    with pytest.raises(FileError) as raised:
        settings(text)
    assert str(raised.value).startswith(f"{CONFIG_PATH}:{line}: ")
    assert words in str(raised.value)


@pytest.mark.parametrize("secret", ["ghp_" + "a1B2" * 9, "AKIA" + "Q7Z2" * 4, "9f" * 16, "hunter" + "2!"])
@pytest.mark.parametrize(
    "text",
    [
        "mode: SECRET",
        "token: SECRET",
        "SECRET: 1",
        "SECRET: 1\nSECRET: 2",
        "max_iterations: SECRET",
        "rules: {SECRET: off}",
        "trust: {authors: {SECRET: what}}",
        "patterns: [{name: a, message: m, pattern: '(SECRET'}]",
        "mode: *SECRET",
        "mode: !SECRET",
        "mode: 'SECRET",
    ],
)
def test_a_pasted_secret_is_never_echoed(text, secret):
    with pytest.raises(FileError) as raised:
        settings(text.replace("SECRET", secret))
    assert secret.lower()[:7] not in str(raised.value).lower()


def test_the_published_schema_is_current():
    assert (DOCS / "config.schema.json").read_text() == config_schema() + "\n", (
        "run: python -m bot.config.schema > docs/config.schema.json"
    )


def test_the_manual_s_examples_pass_both_morph_and_the_schema():
    schema = json.loads(config_schema())
    pages = (DOCS / "configuration.md").read_text() + (DOCS / "packages.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    assert examples
    for example in examples:
        assert settings(example) != Settings()
        jsonschema.validate(read_data(CONFIG_PATH, example.encode()).value, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"merge": {"max_file": 1}}, schema)


def test_the_manual_lists_every_key():
    page = (DOCS / "configuration.md").read_text()
    schema = json.loads(config_schema())
    sections = [schema, *(each.get("anyOf", [each])[0] for each in schema["$defs"].values())]
    assert [
        key for each in sections for key in each.get("properties", ()) if not re.search(rf"[`.]{key}[`.]", page)
    ] == []
