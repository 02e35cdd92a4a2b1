"""The files of the demo's small shop."""

import json
import secrets
import string
from collections.abc import Sequence

EXPORT_SPEC = "# Export\n\n- **FR-001**: A customer MUST be able to download their orders as CSV.\n"
PAGING_SPEC = "# Paging\n\n- **FR-001**: The list of orders MUST show at most 50 on a page.\n"
PAGING_TASKS = ("Slice the list in shop/paging.py (FR-001)", "Read the page number in shop/paging.py")
EXPORT_TASKS = (
    "Write the rows in shop/export.py (FR-001)",
    "Mail large exports in shop/mail.py",
    "Add a button to the list of orders",
)

PAGING = "def page(orders, number):\n    return orders[50 * (number - 1) : 50 * number]\n"
PAGING_TEST = """\
from shop.paging import page


def test_a_page_has_fifty_orders():
    assert len(page(list(range(120)), 1)) == 50
"""
MAIL_STUB = "def send_export(customer, orders):\n    raise NotImplementedError\n"
EXPORT = """\
def quoted(value):
    text = str(value)
    if "," in text or '"' in text:
        text = text.replace('"', '""')
        return f'"{text}"'
    return text


def as_csv(orders):
    lines = ["id,item"]
    for order in orders:
        cells = [quoted(order["id"]), quoted(order["item"])]
        lines.append(",".join(cells))
    return "\\n".join(lines)
"""
EXPORT_TEST = """\
from shop.export import as_csv


def test_an_order_is_a_row():
    assert as_csv([{"id": 1, "item": "Tea"}]) == "id,item\\n1,Tea"


def test_a_comma_is_quoted():
    assert as_csv([{"id": 1, "item": "Tea, green"}]) == 'id,item\\n1,"Tea, green"'
"""


def proposal(feature: str, spec: str, tasks: Sequence[str]) -> dict[str, str]:
    folder = f"specs/{feature}"
    documents = {f"{folder}/spec.md": spec, f"{folder}/plan.md": "# Plan\n\nOne small module.\n"}
    return documents | task_list(feature, tasks)


def task_list(feature: str, tasks: Sequence[str], *done: int) -> dict[str, str]:
    """`done` holds the numbers of the ticked tasks."""
    lines = ["# Tasks", ""]
    for number, task in enumerate(tasks, 1):
        lines.append(f"- [{'x' if number in done else ' '}] T{number:03} [P] {task}")
    return {f"specs/{feature}/tasks.md": "\n".join(lines) + "\n"}


def made_up_key() -> str:
    return "github_pat_" + "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(82))


def export_reports(head: str) -> dict[str, tuple[str, str]]:
    """Returns the artifacts that CI would upload for `EXPORT`: its coverage, and the report of `morph prove`."""
    lines = [f"DA:{number},1" for number, line in enumerate(EXPORT.splitlines(), 1) if line]
    coverage = "\n".join(["SF:shop/export.py", *lines, "end_of_record", ""])
    functions = [{"path": "shop/export.py", "name": name, "tested": True} for name in ("quoted", "as_csv")]
    proof = {"commits": [head], "fails_without_change": True, "functions": functions}
    return {"coverage": ("lcov.info", coverage), "morph-prove": ("proof.json", json.dumps(proof))}
