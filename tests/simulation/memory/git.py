"""The git commands that a pass uses, answered from the stand-in's objects. Any other raises."""

import io
import json
from collections import defaultdict
from fnmatch import fnmatchcase

from bot.git.process import GitAnswer
from bot.model.errors import GitError
from tests.simulation.memory.store import differing
from tests.standin import gateway
from tests.standin.objects import TREE
from tests.standin.records import ZERO
from tests.standin.server import Request


class _Exit(Exception):
    """With a status and a complaint."""


class MemoryFolder:
    """As much of a `Path` as a mirror uses."""

    def __init__(self):
        self._inside, self._text = defaultdict(MemoryFolder), None

    def __truediv__(self, name):
        return self._inside[name]

    def mkdir(self):
        pass

    def exists(self):
        return self._text is not None

    def write_text(self, text):
        self._text = text

    def read_text(self, errors=None):
        return self._text


class Git:
    def __init__(self, github, process):
        self.github, self.objects, self.process = github, github.repo.objects, process

    def run(self, *args, stdin=b"", ok=(0,)):
        name, *args = args[2:] if args[0] == "-c" else args
        options = {arg.partition("=")[0]: arg.partition("=")[2] for arg in args if arg.startswith("-")}
        words = [arg for arg in args if not arg.startswith("-")]
        try:
            output = getattr(self, name.replace("-", "_"))(options, words, stdin)
        except _Exit as exit:
            status, complaint = exit.args
            if ok is not None and status not in ok:
                raise GitError(f"git {name} failed: {complaint}") from None
            return GitAnswer(status, b"", complaint)
        return GitAnswer(0, output if isinstance(output, bytes) else "".join(output).encode(), "")

    def init(self, options, words, stdin):
        return b""

    def fetch(self, options, words, stdin):
        if "--stdin" in options:
            self._ask("upload", [])
            return b""
        tips = self._ask("upload", words[1:])
        if None in tips:
            raise _Exit(128, "couldn't find remote ref")
        (self.process.folder / "FETCH_HEAD").write_text("".join(f"{tip}\t\n" for tip in tips))
        return b""

    def push(self, options, words, stdin):
        if not self._ask("receive", words[1].split(":")):
            raise _Exit(1, "[rejected] (fetch first)")
        return b""

    def ls_remote(self, options, words, stdin):
        self._ask("upload", [])
        refs = {f"refs/heads/{name}": sha for name, sha in self.github.repo.branches().items()}
        return (f"{sha}\t{ref}\n" for ref, sha in refs.items() if fnmatchcase(ref, words[1]))

    def _ask(self, service, body):
        header = next(value for value in self.process.environment.values() if value.startswith("Authorization: "))
        path = f"/{self.github.repository}.git/git-{service}-pack"
        request = Request("POST", path, dict([header.split(": ")]), json.dumps(body).encode())
        response = gateway.answer(self.github, request)
        if not response or response.status != 200:
            raise _Exit(128, "the remote end hung up unexpectedly")
        return response.body

    def rev_parse(self, options, words, stdin):
        (revision,) = words
        commit = self.objects.commit(revision[:40])
        parent = next(iter(commit.parents), None)
        return {"^{tree}": commit.tree, "^{commit}": commit.sha, "^^{commit}": parent}[revision[40:]]

    def merge_base(self, options, words, stdin):
        assert not options
        return self.objects.merge_base(*words) or self._fail()

    def merge_tree(self, options, words, stdin):
        return self.objects.merge(*words) or self._fail()

    def _fail(self):
        raise _Exit(1, "")

    def rev_list(self, options, words, stdin):
        objects, words = self.objects, words + stdin.decode().split()
        if len(words) == 1 and "..." in words[0]:
            left, right = words[0].split("...")
            return (f"{sha}\n" for sha in objects.between(left, right) + objects.between(right, left))
        hidden = {sha for word in words if word[0] == "^" for sha in objects.ancestors(word[1:])}
        reached = {sha: None for word in words if word[0] != "^" for sha in objects.ancestors(word)}
        shas = [sha for sha in reversed(reached) if sha not in hidden]
        if "--first-parent" in options:
            shas = shas[:1]
            while shas and (parents := objects.commit(shas[-1]).parents) and parents[0] not in hidden:
                shas.append(parents[0])
        shas = shas[: int(options.get("--max-count", len(shas)))]
        return (self._formatted(sha, options["--format"]) if "--format" in options else f"{sha}\n" for sha in shas)

    def _formatted(self, sha, layout):
        assert layout == "%H%n%P%n%aN%n%aE%n%ct%n%B%x00"
        commit = self.objects.commit(sha)
        name, email, time, _ = commit.author.split()
        return f"{sha}\n{' '.join(commit.parents)}\n{name}\n{email[1:-1]}\n{time}\n{commit.message}\0\n"

    def ls_tree(self, options, words, stdin):
        revision, *wanted = words
        return self._listing(self.objects.tree_of(revision), "", wanted, "-r" in options, "-d" in options)

    def _listing(self, tree, folder, wanted, recursive, only_folders):
        for name, (mode, sha) in self.objects.entries(tree).items():
            path = folder + name
            is_inside = not wanted or any(f"{path}/".startswith(spec.rstrip("/") + "/") for spec in wanted)
            is_on_the_way = any(spec.startswith(f"{path}/") for spec in wanted)
            if mode == TREE and (is_on_the_way or (recursive and is_inside)):
                yield from self._listing(sha, f"{path}/", wanted, recursive, only_folders)
            elif is_inside and (mode == TREE or not only_folders):
                yield f"{mode.decode():0>6} {'tree' if mode == TREE else 'blob'} {sha}\t{path}\0"

    def cat_file(self, options, words, stdin):
        blobs = ((sha, self.objects.read(sha.decode())[1]) for sha in stdin.split())
        return b"".join(b"%s blob %d\n%s\n" % (sha, len(data), data) for sha, data in blobs)

    def diff_tree(self, options, words, stdin):
        assert "--raw" in options
        if "--stdin" in options:
            for commit in map(self.objects.commit, stdin.decode().split()):
                yield from (f"{commit.sha}\0", *self._raw(commit.parents, commit.sha))
            return
        yield from self._raw(words[:1], words[1])
        if "--numstat" in options:
            old, new = map(self.objects.files, words)
            yield from (f"{path in new:d}\t{path in old:d}\t{path}\0" for path in differing([old], new))

    def _raw(self, parents, commit):
        sides = [self.objects.files(side) for side in (*parents, commit)]
        for path in differing(sides[:-1], sides[-1]):
            modes = " ".join("100644" if path in side else "000000" for side in sides)
            blobs = " ".join(side.get(path, ZERO) for side in sides)
            yield f"{':' * len(parents)}{modes} {blobs} M\0{path}\0"

    def fast_import(self, options, words, stdin):
        script, parents, files, path = io.BytesIO(stdin), [], {}, None
        while line := script.readline():
            match line.decode().split():
                case ["from", parent]:
                    parents = [parent]
                case ["M", _, _, name]:
                    path = name
                case ["data", size]:
                    files[path] = script.read(int(size))
        message = files.pop(None).decode()
        tree = self.objects.edit(self.objects.tree_of(parents[0]) if parents else None, files)
        return self.objects.write_commit(tree, parents, message, "morph", self.github.now())
