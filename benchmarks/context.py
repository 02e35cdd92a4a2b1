"""How small a context is, and whether it holds the standards that a task needs: python -m benchmarks.context."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.standards import TASKS, UNSEEN_TASKS, standards
from benchmarks.timing import table
from bot.agents.context import choose_context
from bot.agents.context.choice import tokens_in
from bot.check.specs.folder import FolderTree
from bot.model.specs.features import Task


def measure(root, tasks, at_once):
    """Returns each context's tokens, and how many needed standards it held, named in its index, or lacked."""
    sizes, places = [], Counter()
    for start in range(0, len(tasks), at_once):
        batch = tasks[start : start + at_once]
        context = choose_context(FolderTree(root), None, [Task("T", text, files=(path,)) for text, path, _ in batch])
        given = {Path(standard.path).stem for standard in context.standards}
        sizes.append(context.tokens)
        for name in (name for *_, needed in batch for name in needed.split()):
            if name in given:
                places["given"] += 1
            else:
                places["listed" if f" {name}.md" in context.text else "missed"] += 1
    return sizes, places


def main():
    files = standards()
    print(f"{len(files)} standards, {sum(map(tokens_in, files.values())):,} tokens\n")
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in files.items():
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_text(text)
        rows = []
        for name, tasks, at_once in (("usual", TASKS, 1), ("usual", TASKS, 3), ("unseen", UNSEEN_TASKS, 1)):
            sizes, places = measure(Path(scratch), tasks, at_once)
            rows.append([name, at_once, f"{max(sizes):,}", places["given"], places["listed"], places["missed"]])
    table(["tasks", "at once", "most tokens", "needed standards given", "only in the index", "missed"], rows)


if __name__ == "__main__":
    main()
