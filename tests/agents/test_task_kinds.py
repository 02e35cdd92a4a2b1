"""Tasks that only check, that are for a person, or that act on the outside world."""

import pytest

from bot.agents.task_kinds import kind_of
from bot.agents.task_kinds.vocabulary import Vocabulary
from bot.model.specs.features import Feature, Layout, Task
from tests.agents.features import FOLDER, NO_REVIEWERS, task_list

KINDS = {
    "tests": ["Run the full test suite", "Checkpoint - Ensure all tests pass", "Run `npm test` and fix any failures"],
    "check": [
        "Run `npm run lint` and `npm test`",
        "Run the tests and confirm that they fail",
        "[US2] Verify that the old links still work",
        "Run `npm publish --dry-run`",
        "Verify `npm run build` gives a clean production build",
        "Run the backfill tests",
        "Run the live E2E suite",
        "Test `--quiet` with `--play`",
        "Mobile responsiveness check (375px) on all pages",
        "Update the README if any behaviour changed",
        "Refunds accrue correctly",
    ],
    "person": [
        "Manually test the drawer",
        "Get sign-off from legal",
        "[manual] Fill in the form",
        "Visual check of it",
        "[Future] Create the repository",
        "Add notes (SKIPPED: there is no docs folder)",
    ],
    "outside": [
        "Execute approved backfills",
        "Deploy to staging",
        "Run the backfill in `scripts/fill.py` against the production database",
        "Run the migration against production",
        "Run the tests, then publish the package to npm",
        "Run `terraform apply`",
        "Open a pull request",
        "Rotate the signing keys",
        "Suite green → review → merge --no-ff",
        "Watch CI until it is green",
        "Close issue #36",
        "Desplegar la función",
        "Production deployment with Supabase",
        "Apply the migration to `prod`",
        "Create the migration and apply it to production",
        "Add the signing secret in the Stripe dashboard",
        "Commit and push",
        "Checkout flow verified in production",
    ],
    "change": [
        "Add a workflow that deploys to production",
        "Verify the signature in `hooks.py`",
        "Publish the release event in `src/events.py`",
        "Write a script to backfill the totals",
        "Test `fee()` with a negative amount",
        "Add manual overrides",
        "Add a script to build and deploy to production",
        "Implement pop and push",
        "Push a notification when the order ships",
        "Hide stack traces in production",
        "Add a delete button (owner only)",
        "Call `rotate` from the service. All four tests should pass.",
        "Validate the inputs with short errors",
        "Health check on start-up",
        "Check if the list is empty in handleList",
        "`docs/roadmap.md`: posture first, release the pipeline second",
        "Provision the bucket in `infra/main.tf`",
        "[agent] Deploy the parachute when the altitude is low",
    ],
}


IN_OTHER_LANGUAGES = {
    "tests": [
        "确保所有测试通过",
        "執行全部測試",
        "すべてのテストが通ることを確認する",
        "모든 테스트 통과 확인",
        "Ejecutar las pruebas",
        "Rodar todos os testes",
        "Прогнать тесты",
    ],
    "check": [
        "运行 lint 和类型检查",
        "確認舊連結仍可使用",
        "古いリンクが動くことを確認する",
        "テストを実行し、失敗することを確認する",
        "기존 링크가 동작하는지 확인",
        "Verificar que los enlaces funcionan",
        "Rodar o lint",
        "Проверить, что ссылки работают",
    ],
    "person": [
        "【用户】走一遍下单流程",
        "手動驗證退款流程",
        "実機で確認する",
        "실기기에서 동작 확인",
        "Probar manualmente el alta",
        "Teste manual do fluxo",
        "Проверить вручную",
    ],
    "outside": [
        "在生产环境执行数据库迁移",
        "於正式環境套用 migration",
        "将新增的服务部署到测试环境",
        "提交代码并推送",
        "合并到 main 分支",
        "本番DBにマイグレーションを適用する",
        "スキーマを作成してデプロイする",
        "운영 환경에 마이그레이션 적용",
        "스테이징에 배포하고 하루 동안 모니터링",
        "Aplicar la migracion en produccion",
        "Aplicar a migration no Supabase",
        "Применить миграцию на проде",
    ],
    "change": [
        "编写部署脚本",
        "部署文档补充回滚步骤",
        "发布文章时校验标题",
        "为参数验证编写测试",
        "支持线上支付",
        "デプロイスクリプトを作成する",
        "手動実行ボタンを実装",
        "入力値を検証する",
        "部署一覧の画面を作成",
        "배포 스크립트 작성",
        "프로덕션 환경 설정 파일 작성",
        "Crear el script para desplegar en producción",
        "Publicar el evento en la cola",
        "Validar o CPF no cadastro",
        "Написать скрипт деплоя",
    ],
}
PAGING = Feature("paging", Layout.MORPH, FOLDER)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("examples", [KINDS, IN_OTHER_LANGUAGES], ids=["English", "other languages"])
def test_a_tasks_words_say_who_does_it(examples, kind):
    kinds = {words: kind_of(Task("T1", words), PAGING) for words in examples[kind]}
    assert kinds == dict.fromkeys(examples[kind], kind)


@pytest.mark.parametrize(
    "words, steps, kind",
    [
        ("Final verification", "- Run the linter\n- Deploy to staging", "outside"),
        ("Set up the pipeline", "- Run the linter\n- Deploy to staging", "change"),
        ("Ensure all tests pass", "- Ask the user if questions arise\n- _Requirements: 1.1_", "tests"),
        ("Ensure all tests pass", "- Check that no link is broken", "check"),
    ],
)
def test_a_tasks_steps_count_unless_they_describe_what_it_builds(words, steps, kind):
    assert kind_of(Task("T1", words, details=steps), PAGING) == kind


def test_a_misspelt_list_in_a_languages_table_is_refused():
    with pytest.raises(ValueError, match="live_palces"):
        Vocabulary({"live_palces": ["in production"]})


def with_tasks(crew, *tasks, files=None):
    crew.project.commit(
        {**task_list(*tasks), **NO_REVIEWERS, ".morph/config.yml": "tests:\n  command: 'true'\n", **(files or {})}
    )
    return crew


@pytest.mark.parametrize("thread", ["base", "long-running"])
def test_the_run_goes_on_past_tasks_for_people_and_ends_by_listing_them(crew, thread):
    tasks = ["Add paging", "Execute approved backfills", "Run all tests", "Check that no link is broken"]
    with_tasks(crew, *tasks, "Manually test it", "Drop the old column (depends on T2)")
    run = crew.follows(T4="echo 'Followed 12 links.'; echo PASSED").run("--thread", thread)
    assert (run["exit"], run["status"], crew.asked(), crew.boxes()) == (0, "waiting", ["T1", "T4"], "x xx  ")
    assert [task["id"] for task in run["left"]] == ["T2", "T5", "T6"]
    assert "- T2 Execute approved backfills (it acts on the outside world)" in run["reason"]
    assert "Followed 12 links." in run["turns"][1]["report"]
    assert "Followed 12 links." in crew.project.git("log", "morph/paging")
    assert crew.run()["turns"] == []

    crew.project.git("switch", "morph/paging")
    crew.project.commit(
        {f"{FOLDER}/tasks.md": (crew.project.path / FOLDER / "tasks.md").read_text().replace("[ ]", "[x]")}
    )
    finished = crew.run()
    assert (finished["status"], finished["turns"]) == ("completed", [])


@pytest.mark.parametrize(
    "report, status",
    [("echo FAILED", "failed"), ("echo 2 links failed", "failed"), ("echo BLOCKED", "waiting"), ("true", "waiting")],
)
def test_a_check_that_does_not_pass_gets_one_turn_and_no_tick(crew, report, status):
    run = with_tasks(crew, "Check that no link is broken", "Add paging").follows(T1=report).run()
    assert (run["status"], crew.asked(), crew.boxes()) == (status, ["T1", "T2"], " x")


def test_a_task_that_an_earlier_turn_did_costs_no_retry(crew):
    with_tasks(crew, "Add `first_page` in `a.py`", "Add `last_page` in `a.py`")
    run = crew.follows(T1="printf 'first_page = 1\\nlast_page = 9\\n' > a.py", T2="true").run()
    assert (run["status"], crew.asked()) == ("completed", ["T1", "T2"])


def test_a_task_may_write_the_notes_that_it_names_and_not_the_contract_that_it_cites(crew):
    tasks = ["Record the timings in `quickstart.md`", "Add paging per `api.md`"]
    with_tasks(crew, *tasks, files={f"{FOLDER}/quickstart.md": "# Start\n", f"{FOLDER}/api.md": "# API\n"})
    crew.follows(
        T1=f"echo '3 s' >> {FOLDER}/quickstart.md", T2=[f"$WORK; echo Easier >> {FOLDER}/api.md", "seq 5 > paging.py"]
    )
    assert crew.run("--tasks", "T1")["status"] == "completed"
    run = crew.run()
    assert (run["status"], [turn["outcome"] for turn in run["turns"][:2]]) == ("completed", ["out-of-bounds", "done"])
