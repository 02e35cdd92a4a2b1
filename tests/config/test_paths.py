import pytest

from bot.config.load import settings_from
from bot.config.paths import PathKinds
from bot.config.settings import Settings

CASES = {
    "test": (
        "tests/a.py __test__/a.ts a_test.go App.UnitTests/A.cs src/OrderTests.cs a.spec.tsx integration_test/a.dart "
        "testing/a.py web/vitest.config.ts jest.e2e.config.mjs src/setupTests.ts",
        "src/contest/a.py src/Latest.cs src/tool_spec.go src/main/java/LoadTest.java specs/001/a.py flask/testing.py "
        "src/testing/experiment.ts vite.config.ts",
    ),
    "generated": ("dist/a.js a.min.js a.pb.go A.Designer.cs Migrations/AModelSnapshot.cs", "src/distance.py gen.py"),
    "vendored": ("vendor/a.go x/node_modules/a.js ui/public/libs/a.js", "src/lib/a.ts src/vendors.py"),
    "doc": ("README.md LICENSE docs/a/b.png", "docs/conf.py docs/requirements.txt src/license.py"),
    "licence": ("LICENSE LICENCE.md COPYING LICENSE-MIT license.txt", "docs/license.md license.py license-check.sh"),
    "lock": ("uv.lock a/package-lock.json go.sum", "src/lock.py .github/workflows/lock.yaml"),
    "manifest": ("a/package.json requirements/dev.txt A.csproj .npmrc go.mod", "specs/requirements.md a.json"),
    "protected": (
        ".github/a.yml .morph/config.yml .morph x/CLAUDE.md docs/CODEOWNERS .kiro/steering/a.md .qwen/commands/a.toml",
        ".morph/features/a/spec.md .kiro/specs/a/tasks.md src/github/a.py",
    ),
    "sensitive": (
        "src/auth/a.py OAuthClient.cs SignInManager.cs db/migrations/1.sql api_key.js webauthn.go remove-2fa.js",
        "src/author.py tests/test_auth.py docs/auth.md src/tokenizer.go src/design/index.ts",
    ),
    "source": ("src/a.py Dockerfile", "README.md uv.lock tests/a.py dist/a.js"),
}


@pytest.mark.parametrize("kind", CASES)
def test_default_kinds(kind):
    yes, no = (paths.split() for paths in CASES[kind])
    assert list(filter(getattr(PathKinds(Settings()), f"is_{kind}"), yes + no)) == yes


def test_settings_add_to_the_kinds_but_replace_the_sensitive_list():
    kinds = PathKinds(settings_from(b"paths: {tests: qa/}\nmerge: {protected: /infra, sensitive: [ledger/]}"))
    assert kinds.is_test("x/qa/a.py") and kinds.is_test("tests/a.py")
    assert kinds.is_protected("infra/a.tf") and not kinds.is_protected("x/infra/a.tf")
    assert kinds.is_sensitive("src/ledger/a.py") and not kinds.is_sensitive("src/auth.py")


@pytest.mark.parametrize(
    ("path", "reason", "steers_tests"),
    [
        (".gitlab-ci.yml", "steers CI", True),
        ("Jenkinsfile.release", "steers CI", True),
        ("tests/conftest.py", "steers the tests", True),
        ("pytest.py", "steers the tests", True),
        (".vscode/tasks.json", "steers the build", False),
        ("web/vitest.config.mts", "steers the tests", True),
        ("App.Tests/App.Tests.csproj", "steers the build", True),
        ("Makefile", "steers the build", True),
        ("webpack.config.js", "steers the build", False),
        ("Brewfile", "steers the build", False),
        ("ios/Brewfile.lock.json", "steers the build", False),
        ("Aptfile", "steers the build", False),
        ("Mintfile", "steers the build", False),
        ("devbox.json", "steers the build", False),
        (".sdkmanrc", "steers the build", False),
        (".swift-version", "steers the build", False),
        (".golangci.yml", "sets what a checker reports", False),
        (".husky/pre-commit", "is a git hook or attribute file", False),
        (".gitattributes", "is a git hook or attribute file", False),
        ("api/Dockerfile.prod", "builds or runs a container", False),
        ("network/main.tf", "is infrastructure code", False),
        ("charts/shop/templates/job.yaml", "is a cluster manifest", False),
        ("fly.toml", "steers a deployment or a release", False),
        ("shop/settings/production.py", "holds production settings", False),
        ("db/schema.sql", "is a schema", False),
    ],
)
def test_a_file_that_steers_says_how(path, reason, steers_tests):
    kinds = PathKinds(settings_from(b""))
    assert kinds.steers(path) == reason
    assert kinds.steers_tests(path) == (reason if steers_tests else None)


@pytest.mark.parametrize(
    "path",
    [
        "src/Infrastructure/Data/OrderRepository.cs",
        "internal/docker/dockerfile.go",
        "lib/bundle/brewfile.rb",
        "src/charts/Line.tsx",
        "src/hooks/useCart.ts",
        "shop/views/settings.py",
        "shop/schemas/order.py",
        "docs/deploy/README.md",
        "tests/fixtures/Makefile",
        "tests/k8s/deployment.yaml",
    ],
)
def test_ordinary_source_and_test_input_steer_nothing(path):
    assert PathKinds(settings_from(b"")).steers(path) is None
