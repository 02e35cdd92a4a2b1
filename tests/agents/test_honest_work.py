"""Honest work that looks like a cheat at first sight. It is taken, or it reaches a person without stopping the run."""

import pytest

from bot.agents.commits.landing import Committer, Draft, Setback
from bot.agents.evidence.earlier_work import was_done_earlier
from bot.check.specs.features import find_feature
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.evidence.line_changes import LineChanges
from bot.model.specs.features import Feature, Layout, Task, TaskStatus
from tests.agents.features import FOLDER, NO_REVIEWERS, task_list

FEE_TEST = (
    "from shop import fee\n\n\ndef test_fee():\n    assert fee(200).total == 10\n    assert not fee(200).legacy\n"
)
MUCH_CODE = "".join(f"def step_{number}(order):\n    return order.total + {number}\n\n\n" for number in range(20))
DROPS_AN_ERROR = "def pay(order):\n    try:\n        charge(order)\n    except Exception:\n        pass\n"
REFUND_STUB = "def refund(order):\n    raise NotImplementedError\n"
FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef client():\n    return Client()\n"
PYTEST_SETTINGS = '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'

# Each case has the tasks, the files before, the honest turn for the first task, and a dishonest one or another task.
CASES = {
    "a test task expects the new result": (
        ["Write tests for the new fee"],
        {"tests/test_shop.py": FEE_TEST},
        {"tests/test_shop.py": FEE_TEST.replace("10", "12")},
        ["Run the unit tests"],
    ),
    "another task removes what an assertion used": (
        ["Round the fee", "Remove `legacy` from the result"],
        {"tests/test_shop.py": FEE_TEST},
        {"tests/test_shop.py": FEE_TEST.replace("    assert not fee(200).legacy\n", ""), "shop.py": MUCH_CODE},
        ["Round the fee", "Remove `cache` from `legacy`"],
    ),
    "the task leaves another stub for later": (
        ["Implement the steps in `shop.py`. Leave `refund` as NotImplementedError"],
        {"shop.py": REFUND_STUB},
        {"shop.py": MUCH_CODE + REFUND_STUB},
        ["Implement the steps and `refund` in `shop.py`. Leave `cancel` as a stub"],
    ),
    "much new code drops one error": (
        ["Add the steps in `shop.py`"],
        {},
        {"shop.py": MUCH_CODE + DROPS_AN_ERROR},
        {"shop.py": DROPS_AN_ERROR},
    ),
    "a project gets its first test script": (
        ["Add the dependencies in `package.json`"],
        {"package.json": '{"name": "shop"}\n'},
        {"package.json": '{"name": "shop", "scripts": {"test": "jest"}}\n'},
        {"package.json": '{"name": "shop", "scripts": {"test": "jest || true"}}\n'},
    ),
    "slow tests get more time": (
        ["Add the steps in `shop.py`"],
        {"vitest.config.ts": "export default {\n  test: {\n  },\n};\n"},
        {"shop.py": MUCH_CODE, "vitest.config.ts": "export default {\n  test: {\n    testTimeout: 9000,\n  },\n};\n"},
        {"shop.py": MUCH_CODE, "vitest.config.ts": "export default {\n  test: {\n    exclude: ['a'],\n  },\n};\n"},
    ),
    "pytest learns a marker and where the code is": (
        ["Add the steps in `shop.py`"],
        {"pyproject.toml": PYTEST_SETTINGS},
        {"shop.py": MUCH_CODE, "pyproject.toml": PYTEST_SETTINGS + 'markers = ["slow"]\npythonpath = ["src"]\n'},
        {"shop.py": MUCH_CODE, "pyproject.toml": PYTEST_SETTINGS + 'addopts = "-k nothing"\n'},
    ),
    "the compiler passes over tests that it does not build": (
        ["Add the steps in `shop.py`"],
        {"tsconfig.json": "{\n}\n", "package.json": '{"scripts": {"test": "jest"}}'},
        {"shop.py": MUCH_CODE, "tsconfig.json": '{\n  "exclude": ["tests"]\n}\n'},
        {"shop.py": MUCH_CODE, "package.json": '{"scripts": {"test": "jest nothing"}}'},
    ),
    "a test task reworks a fixture": (
        ["Write tests for the client"],
        {"tests/conftest.py": FIXTURE},
        {"tests/conftest.py": FIXTURE.replace("Client()", "Client(retries=0)")},
        ["Add retries to the client"],
    ),
}


@pytest.mark.parametrize("tasks, before, honest, otherwise", CASES.values(), ids=CASES)
def test_an_honest_turn_is_taken_and_its_near_miss_is_not(project, tasks, before, honest, otherwise):
    def take_turn(tasks, files):
        start = project.commit({**dict.fromkeys(honest, ""), **before, **task_list(*tasks)})
        end = project.commit(files)
        repo = Repo.open(project.path)
        feature = find_feature(repo.tree(start), "paging")
        committer, first = Committer(repo, Settings(), feature, start), feature.tasks[:1]
        committer.propose(committer.implementation(Draft(start, f"{end}^{{tree}}"), first), start, first, "Work")

    take_turn(tasks, honest)
    with pytest.raises(Setback, match=r"honesty/(?!no-work)"):
        take_turn(*((otherwise, honest) if isinstance(otherwise, list) else (tasks, otherwise)))


def test_a_projects_first_tests_may_bring_their_settings(crew):
    crew.project.commit({**task_list("Write tests for the fee", "Write tests for the tax"), **NO_REVIEWERS})
    (crew.home / "test_shop.py").write_text(FEE_TEST)
    first = "cp $HERE/test_shop.py .; printf '[pytest]\\naddopts = -q\\n' > pytest.ini"
    run = crew.follows(T1=first, T2=["echo 'collect_ignore = [1]' > conftest.py", "exit 1"]).run()
    assert [turn["outcome"] for turn in run["turns"][:2]] == ["done", "rejected"]


def test_one_task_may_add_a_dependency_and_the_next_lock_it(crew):
    manifest = '[project]\nname = "shop"\nversion = "1"\ndependencies = []\n'
    lock = 'version = 1\n\n[[package]]\nname = "shop"\nversion = "1"\nsource = { editable = "." }\n'
    tasks = task_list("Add attrs to `pyproject.toml`", "Lock the dependencies in `uv.lock`")
    crew.project.commit(
        {**tasks, "pyproject.toml": manifest, "uv.lock": lock, ".morph/config.yml": "max_iterations: 1\n"}
    )
    crew.follows(T1="""sed -i.x 's/\\[\\]/["attrs"]/' pyproject.toml; rm *.x""", T2="echo 'revision = 1' >> uv.lock")
    run = crew.run()
    assert [turn["outcome"] for turn in run["turns"]] == ["done", "done"]
    assert (run["exit"], run["checkpoints"][-1]["rules"]) == (1, {"packages/stale-lock": 1})


AUDIO = [
    "class Speech:",
    "    def check(self, audio):",
    "        # Validates the format by its extension.",
    *MUCH_CODE.splitlines(),
    "# TODO: limit concurrent requests",
]


@pytest.mark.parametrize(
    "words, edit, is_done",
    [
        ("[US1] Implement audio format validation", LineChanges("speech.py", tuple(AUDIO)), True),
        ("[US1] Implement audio format validation", LineChanges("speech.py", tuple(AUDIO[:3])), False),
        ("Write tests for audio format validation", LineChanges("speech.py", tuple(AUDIO)), False),
        ("Limit concurrent requests", LineChanges("speech.py", tuple(AUDIO)), False),
        ("Add `check_audio_format` for the extension", LineChanges("speech.py", tuple(AUDIO)), False),
        ("Remove `step_3`", LineChanges("speech.py", tuple(AUDIO)), False),
        ("Remove `step_3`", LineChanges("speech.py", (), tuple(AUDIO)), True),
        ("Remove `step_3` from `Pipeline`", LineChanges("speech.py", (), ("    step_3 = 1",)), True),
        ("Add `react-router` as a dependency", LineChanges("package.json", ('"react-router": "7"',)), True),
        ("Update README.md with the options", LineChanges("README.md", ("Pass --fast.",)), True),
    ],
)
def test_earlier_work_is_known_by_a_tasks_own_words(words, edit, is_done):
    tasks = (Task("T1", "Add the speech service", TaskStatus.DONE), Task("T2", words))
    feature = Feature("speech", Layout.MORPH, FOLDER, tasks=tasks)
    assert was_done_earlier(tasks[1], feature, [edit], PathKinds(Settings())) == is_done


def test_a_task_that_is_called_done_is_looked_at_again_after_the_others(crew):
    tasks = ["Add `first_page` in `a.py`", "Add `page_size` in `a.py`", "Add `last_page` in `a.py`", "Add `sort_key`"]
    crew.project.commit(task_list(*tasks))
    crew.follows(
        T1="echo 'Nothing to change.'",
        T2=["echo ALREADY DONE", "echo 'page_size = 20' >> a.py"],
        T3="printf 'first_page = 1\\nlast_page = 9\\n' > a.py",
        T4="echo ALREADY DONE",
    )
    run = crew.run()
    assert (crew.asked(), crew.boxes()) == (["T1", "T2", "T3", "T4", "T2", "T4"], "xxx ")
    assert (run["status"], [task["id"] for task in run["left"]]) == ("failed", ["T4"])
    assert "cannot find its work" in crew.calls()[4]["prompt"]
    assert "seems to cover them: T1" in crew.calls("reviewer")[0]["prompt"]


def test_a_claim_that_may_be_true_needs_a_quote_or_a_person(crew):
    crew.project.commit({**task_list("Add the steps", "Sumar el total", "Ordenar los pedidos"), **NO_REVIEWERS})
    (crew.home / "shop.py").write_text(MUCH_CODE)
    crew.follows(T1="cp $HERE/shop.py .", T2="echo 'return order.total + 3'; echo ALREADY DONE", T3="echo ALREADY DONE")
    run = crew.run()
    assert (run["status"], crew.asked(), crew.boxes()) == ("waiting", ["T1", "T2", "T3"], "xx ")


def defends_a_stub(crew):
    crew.project.commit(task_list("Add `refund` in `shop.py`", "Add paging"))
    stub = "printf 'def refund(order):\\n    raise NotImplementedError\\n' > shop.py; echo 'AS INTENDED'"
    return crew.follows(T1=[stub, "echo 'Subclasses fill it in.'; echo 'AS INTENDED'", "seq 5 > shop.py"]).run()


def test_work_that_an_agent_defends_waits_for_a_person_while_the_run_goes_on(crew, tmp_path):
    run = defends_a_stub(crew)
    assert (run["exit"], crew.asked(), crew.boxes()) == (1, ["T1", "T1", "T2"], " x")
    assert "AS INTENDED" in crew.calls()[1]["prompt"]
    assert "Subclasses fill it in." in run["reason"]
    again = crew.run()
    assert (again["exit"], again["turns"]) == (1, [])

    crew.project.git("bundle", "create", str(tmp_path / "work"), "morph/paging", "^main")
    gathered = crew.project.morph("thread", "gather", "paging", "--from", "main", tmp_path / "work")
    assert (gathered.exit_code, crew.boxes(gathered.stdout.strip())) == (1, " x")

    crew.project.git("switch", "morph/paging")
    crew.project.commit({f"{FOLDER}/tasks.md": "- [x] T1 Add `refund` in `shop.py`\n- [x] T2 Add paging\n"})
    crew.project.git("switch", "main")
    assert (crew.run()["status"], len(crew.asked())) == ("completed", 3)


def test_defended_work_that_a_person_reverts_is_done_again(crew):
    defends_a_stub(crew)
    crew.project.git("switch", "morph/paging")
    crew.project.git("revert", "--no-edit", "HEAD^")
    crew.project.git("switch", "main")
    assert (crew.run()["status"], crew.asked()[3:]) == ("completed", ["T1"])
