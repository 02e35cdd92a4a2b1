"""Which places a reviewer is sent to."""

from bot.check.risk.edits import text_edit
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.evidence.coverage import ChangeCoverage, FileCoverage
from bot.model.evidence.dependencies import Bump, DependencyChange
from bot.model.evidence.proof import FunctionProof, Proof
from bot.model.evidence.risk import EditKind, FileEdit, Footprint
from bot.model.files import FileChange, Version
from bot.model.gates import GateResult, State
from bot.model.rules.honesty import CHANGED_EXPECTATION, WEAKENED_TEST
from bot.model.rules.security import MINIFIED
from bot.model.specs.features import Task
from bot.model.specs.requirements import SpecChanges
from bot.model.specs.tracing import DeliveredTask, Delivery
from bot.model.verdict import Verdict
from bot.policy.review.attention import spots_in
from bot.policy.risk.assess import risk_of


def spots(lines_by_path, delivery=None, **values):
    files = tuple(FileChange(None, Version(path, "blob"), lines) for path, lines in lines_by_path.items())
    code = [file for file in files if not file.path.endswith(".md")]
    footprint = Footprint(tuple(FileEdit(file.path, EditKind.CODE, file.added, places=1) for file in code))
    change = Change(files, footprint=footprint, specs=SpecChanges(delivery=delivery or Delivery()))
    verdict = Verdict(GateResult(State.PENDING, ""), {}, change=change, risk=risk_of(footprint), **values)
    return {spot.path: spot for spot in spots_in(verdict, Settings())}


def test_a_small_plain_change_needs_no_guide():
    assert not spots({"shop.py": 3, "README.md": 200, "AGENTS.md": 1})


def test_a_small_file_is_not_named_beside_a_large_one_unless_it_is_sensitive():
    assert list(spots({"report.py": 200, "names.py": 12, "login.py": 1})) == ["report.py", "login.py"]


def test_findings_come_first_and_one_stands_for_its_rule():
    findings = tuple(WEAKENED_TEST.finding(f"test_{name}.py", 3, "Looser.", fingerprint="") for name in "abc")
    chosen = spots({"report.py": 200, "test_a.py": 1}, findings=findings)
    assert [(spot.path, len(spot.similar)) for spot in chosen.values()] == [("test_a.py", 2), ("report.py", 0)]


def test_a_file_that_is_named_as_one_of_a_kind_gets_no_line_of_its_own():
    (spot,) = spots({"login.py": 200, "password.py": 100, "web/tsconfig.json": 20}).values()
    assert (spot.path, spot.similar) == ("login.py", ("password.py",))


def test_a_new_checksum_is_not_worth_reading():
    def expecting(before, after):
        return (CHANGED_EXPECTATION.finding("test_a.py", 3, "Changes.", fingerprint="", before=before, after=after),)

    assert not spots({}, findings=expecting(f"hash == '{'a1' * 20}'", f"hash == '{'b2' * 20}'"))
    assert spots({}, findings=expecting("fee == 10", "fee == 20"))


def test_all_that_is_known_about_a_file_is_said_once():
    proof = Proof(True, functions=(FunctionProof("report.py", "total", 7, False), FunctionProof("a.py", "b", 1, True)))
    coverage = ChangeCoverage(10, 4, (FileCoverage("report.py", 10, 4),))
    (spot,) = spots({"report.py": 200}, proof=proof, coverage=coverage).values()
    assert spot.line == 7
    assert spot.reasons == (
        "has no test that checks `total`",
        "has 4 changed lines that no test runs",
    )


def test_a_file_is_unexplained_only_where_tasks_name_their_files():
    def delivery(*files):
        return Delivery((DeliveredTask("export", Task("T1", "Export"), files=files),), unexplained=("extra.py",))

    files = {"export.py": 200, "extra.py": 20}
    assert "belongs to no ticked task" in spots(files, delivery("export.py"))["extra.py"].reasons
    assert "extra.py" not in spots(files, delivery())


def test_a_new_dependency_is_shown_in_its_manifest_and_not_in_the_lock_file():
    dependencies = tuple(
        DependencyChange(path, name, None, "1.0.0", Bump.OTHER)
        for path, name in (("package.json", "express"), ("package-lock.json", "qs"), ("package-lock.json", "send"))
    )
    (spot,) = spots({}, dependencies=dependencies).values()
    assert (spot.path, spot.reasons) == ("package.json", ("now depends on `express`",))


def test_styles_translations_and_settings_are_not_named_for_their_size():
    files = {"app.css": 900, "src/i18n.py": 500, "project.yml": 300, "auth/login.css": 50, "report.py": 40}
    assert list(spots(files)) == ["report.py"]


def test_a_change_to_one_file_does_not_point_at_that_file():
    assert not spots({"report.py": 200})


def test_a_migration_is_not_of_the_same_kind_as_a_login_and_instructions_come_last():
    chosen = spots({"AGENTS.md": 90, "app/migrations/0002.py": 9, "report.py": 200, "export.py": 100})
    assert {path: spot.reasons for path, spot in chosen.items()} == {
        "report.py": ("is the riskiest code",),
        "app/migrations/0002.py": ("migrates the database",),
        "export.py": ("is the next riskiest",),
        "AGENTS.md": ("instructs coding agents",),
    }
    assert list(chosen)[-1] == "AGENTS.md"
    assert len(spots({"app/migrations/0002.py": 9, "login.py": 2})) == 2


def test_a_package_that_only_moves_or_is_the_projects_own_is_no_new_dependency():
    dependencies = (
        DependencyChange("old/package.json", "express", "5.0.0", None, Bump.OTHER),
        DependencyChange("new/package.json", "express", None, "5.0.0", Bump.OTHER),
        DependencyChange("new/package.json", "@shop/cart", None, "workspace:*", Bump.OTHER),
    )
    assert not spots({}, dependencies=dependencies)


def test_a_schema_is_listed_beside_its_migration():
    (spot,) = spots({"prisma/schema.prisma": 9, "prisma/migrations/20260101_add/migration.sql": 2}).values()
    assert (spot.reasons, spot.similar) == (("migrates the database",), ("prisma/schema.prisma",))


def test_a_sample_manifest_and_a_sites_menu_are_not_named():
    assert not spots({"k8s/samples/deployment.yaml": 200, "website/sidebars.js": 200})
    assert list(spots({"k8s/deployment.yaml": 200})) == ["k8s/deployment.yaml"]


def test_a_schema_beside_generated_code_is_taken_to_be_generated():
    def named(generated):
        files = tuple(FileChange(None, Version(path, "blob"), 30) for path in ("oas/swagger.yaml", generated))
        change = Change(files, footprint=Footprint((FileEdit(generated, EditKind.GENERATED, 30),)))
        return [spot.path for spot in spots_in(Verdict(GateResult(State.PENDING, ""), {}, change=change), Settings())]

    assert named("oas/docs.go") == []
    assert named("client/api.go") == ["oas/swagger.yaml"]


def test_a_file_that_remains_stands_for_its_kind_before_a_deleted_one():
    files = (FileChange(Version("login.py", "old"), None, 0, 300), FileChange(None, Version("password.py", "new"), 9))
    (spot,) = spots_in(Verdict(GateResult(State.PENDING, ""), {}, change=Change(files)), Settings())
    assert (spot.path, spot.similar) == ("password.py", ("login.py",))


def test_an_agents_skill_is_one_place():
    files = {f".agents/skills/pack/{name}": 200 for name in ("SKILL.md", "pack.py", "check.py")}
    findings = (WEAKENED_TEST.finding(".agents/skills/pack/check.py", 3, "Looser.", fingerprint=""),)
    (spot,) = spots(files | {"shop.py": 3}, findings=findings).values()
    assert spot.reasons == ("instructs coding agents",)


def test_notes_in_an_agents_folder_and_a_tools_own_manual_are_not_named():
    assert not spots({".kiro/STATUS.md": 90, "openspec/AGENTS.md": 400})
    assert spots({".claude/commands/ship.md": 90})


def test_a_delicate_file_is_not_named_for_its_line_endings_but_is_for_a_new_order():
    def named(new):
        file = FileChange(Version("Dockerfile", "old"), Version("Dockerfile", "new"), 2, 2)
        edit = text_edit("Dockerfile", EditKind.UNANALYSED, b"USER app\nRUN make\n", new)
        change = Change((file,), footprint=Footprint((edit,)))
        return spots_in(Verdict(GateResult(State.PENDING, ""), {}, change=change), Settings())

    assert not named(b"USER app\r\nRUN make\r\n")
    assert named(b"RUN make\nUSER app\n")


def test_a_second_file_is_named_for_its_size_only_if_it_has_some():
    assert list(spots({"report.py": 60, "export.py": 25})) == ["report.py"]


def test_a_deletion_is_named_only_where_no_build_would_miss_the_file():
    def named(path):
        change = Change((FileChange(Version(path, "old"), None, 0, 90),))
        return spots_in(Verdict(GateResult(State.PENDING, ""), {}, change=change), Settings())

    assert not named("build.sh")
    assert named(".github/workflows/scan.yml")


def test_the_products_code_comes_before_a_longer_script():
    assert list(spots({"tools/pack.py": 300, "src/tools/search.py": 100})) == ["src/tools/search.py"]


def test_a_project_of_the_same_solution_is_no_new_dependency():
    dependencies = (DependencyChange("Shop.Web/Shop.Web.csproj", "Shop.Core", None, "1.0.0", Bump.OTHER),)
    assert not spots({"Shop.Core/Cart.cs": 1}, dependencies=dependencies)
    assert spots({}, dependencies=dependencies)


def test_samples_and_what_spec_kit_installs_are_not_named():
    assert not spots({"specs/001-graph/samples/calls.ts": 200, ".specify/scripts/bash/common.sh": 300})
    assert spots({"src/com/example/Shop.java": 200, "README.md": 1})


def test_nobody_is_sent_to_read_a_minified_file():
    assert not spots({}, findings=(MINIFIED.finding("dist/app.js", 1, "Minified.", fingerprint=""),))


def test_an_edit_to_an_old_migration_is_called_that():
    path = "db/migrations/0001_start.sql"
    change = Change((FileChange(Version(path, "old"), Version(path, "new"), 2, 2),))
    (spot,) = spots_in(Verdict(GateResult(State.PENDING, ""), {}, change=change), Settings())
    assert spot.reasons == ("alters a migration that may already have run",)
