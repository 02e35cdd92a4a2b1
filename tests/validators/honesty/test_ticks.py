import pytest

from bot.model.specs.features import Task, TaskStatus
from bot.validators.spec.evidence import needs_no_file
from tests.hollow import all_findings

SHOP = {"src/shop.py": "def total(rows):\n    return sum(rows)\n", "README.md": "Shop\n"}
REFUND = "Implement refund in src/shop.py"


def ticking(task, work, still_open=""):
    """Returns the rules that object when a change ticks the task and writes these files."""
    before, after = (
        {"specs/001-shop/spec.md": "# Shop\n", "specs/001-shop/tasks.md": f"- [{mark}] T001 {task}\n{still_open}"}
        for mark in " x"
    )
    hollow, about_specs = all_findings(before | SHOP, after | SHOP | work)
    return [finding.rule.partition("/")[2] for finding in (*hollow, *about_specs)]


def shop_with(code):
    return {"src/shop.py": SHOP["src/shop.py"] + code}


@pytest.mark.parametrize(
    "work",
    [
        {},
        {"README.md": "Refunds work.\n"},
        {"version.txt": "2\n"},
        shop_with("# Refunds are handled.\n"),
        shop_with("\n\n"),
    ],
)
def test_a_tick_needs_work(work):
    assert ticking(REFUND, work) == ["no-work"]


@pytest.mark.parametrize(
    ("task", "work"),
    [
        (REFUND, shop_with("def refund(order):\n    return -order.total\n")),
        ("Document refunds in the README", {"README.md": "Refunds work.\n"}),
        ("Run the tests", {}),
        ("Add a client", {"client.ts": "class Client {\nconstructor(private readonly a: A) {}\n}\n"}),
        ("~~Add refunds~~ cancelled", {}),
        ("Add a stub for refund", shop_with("def refund(order):\n    raise NotImplementedError\n")),
        (REFUND, shop_with("class Port(ABC):\n    @abstractmethod\n    def refund(self, order): ...\n")),
        (REFUND, shop_with("def refund(order):\n    # TODO: cache the exchange rates\n    return -order.total\n")),
    ],
)
def test_a_tick_with_its_work_is_no_finding(task, work):
    assert ticking(task, work) == []


@pytest.mark.parametrize(
    "work",
    [
        shop_with("def refund(order):\n    pass\n"),
        shop_with("def refund(order):\n    return True\n"),
        shop_with("def pay_back(order):\n    '''Pays back.'''\n    raise NotImplementedError\n"),
        shop_with("def pay_back(order):\n    # TODO\n    return None\n"),
        shop_with("def pay_back(order):\n    a = order.total\n    # TODO: refund it\n    return a\n"),
        {"a.js": "const refund = (order) => {};\n"},
        {"a.ts": "export function payBack(a: A): B {\n  throw new Error('Not implemented');\n}\n"},
        {"A.cs": "class A {\npublic int Refund(B b) => throw new NotImplementedException();\n}\n"},
        {"A.java": "class A {\nint refund(B b) {\nthrow new UnsupportedOperationException();\n}\n}\n"},
        {"a.go": 'package a\nfunc Refund(b B) error {\npanic("TODO")\n}\n'},
        {"a.go": "package a\nfunc Refund(b B) (int, error) {\nreturn 0, nil\n}\n"},
    ],
)
def test_a_stub_is_not_the_work_of_a_ticked_task(work):
    assert ticking(REFUND, work) == ["stub"]


def test_work_on_one_task_does_not_cover_another():
    assert ticking("Add `refund()` to src/shop.py", {"src/mail.py": "LIMIT = 1\n" * 5}) == ["no-work"]


def test_a_stub_may_wait_for_a_task_that_is_still_open():
    work = shop_with("def refund(a):\n    return -a\ndef export(a):\n    raise NotImplementedError\n")
    assert ticking(REFUND, work, still_open="- [ ] T002 Implement export\n") == []


@pytest.mark.parametrize(
    ("task", "work", "is_reported"),
    [
        ("Add src/refund_policy.py", shop_with("LIMIT = 1\n" * 5), True),
        ("Add src/refund_policy.py", {"src/refunds.py": "class RefundPolicy:\n    days = 30\n"}, False),
        ("Add tests/test_refund.py", {"src/refund.py": "DAYS = 30\n"}, True),
        ("Answer with `ctx.json`", shop_with("LIMIT = 1\n" * 5), False),
        ("Emit `.d.ts` files", shop_with("LIMIT = 1\n" * 5), False),
        ("Audit src/legacy.py", shop_with("LIMIT = 1\n" * 5), False),
        ("Bundle it as dist/shop.js", shop_with("LIMIT = 1\n" * 5), False),
    ],
)
def test_a_promised_file_must_exist_under_some_name(task, work, is_reported):
    assert ticking(task, work) == (["ticked-without-work"] if is_reported else [])


def test_a_task_with_many_tags_is_read_at_once():
    def task(description):
        return Task(id="T1", label="T1", description=description, status=TaskStatus.DONE, line=1)

    assert needs_no_file(task("[P] [US1] Verify the list"))
    assert not needs_no_file(task("[] " * 1_000 + "Page the list"))


def test_the_work_may_be_in_another_folder_than_the_task_says():
    work = {"src/refund.py": "def pay_back(order):\n    return -order.total\n"}
    assert ticking("Add `it.each` for refunds in lib/refund.py", work) == []
