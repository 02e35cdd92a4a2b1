"""Features, and bad work, for the scripted agent."""

import json

from tests.credentials import github_token

FOLDER = ".morph/features/paging"
SPEC = "# Paging\n\n## Requirements\n\n- Orders are listed twenty to a page.\n"
NO_REVIEWERS = {".morph/agents.yml": "reviewers: []\n"}
SECRET = github_token()
LEAK = f"""mkdir -p src; echo 'token = "{SECRET}"' > "src/$MORPH_TASKS.py" """


def task_file(tasks):
    """A number of independent tasks, or what each one adds to such a task."""
    extras = [{}] * tasks if isinstance(tasks, int) else tasks
    usual = (
        {"id": f"T{n}", "description": f"Step {n}", "status": "pending", "files": [f"src/T{n}.py"]}
        for n in range(1, 99)
    )
    return json.dumps({"tasks": [task | extra for task, extra in zip(usual, extras, strict=False)]}, indent=2)


def feature(tasks):
    return {f"{FOLDER}/spec.md": SPEC, f"{FOLDER}/tasks.json": task_file(tasks)}


def task_list(*descriptions):
    """A feature whose tasks are in Markdown."""
    tasks = "".join(f"- [ ] T{number} {description}\n" for number, description in enumerate(descriptions, 1))
    return {f"{FOLDER}/spec.md": SPEC, f"{FOLDER}/tasks.md": tasks}


def score(value, feedback=""):
    return f"echo '{json.dumps({'score': value, 'feedback': feedback})}'"
