"""Runs the analyses of hollow work on a change that is held in memory."""

import hashlib

from bot.check.hollow_work import hollow_work
from bot.check.specs.features import changed_features
from bot.config.settings import Settings
from bot.model.change import Intent
from bot.model.files import Blob, FileChange, Version


class MemoryTree:
    def __init__(self, contents):
        self.contents = {path: text.encode() if isinstance(text, str) else text for path, text in contents.items()}

    def version(self, path):
        return Version(path, hashlib.sha1(self.contents[path]).hexdigest()) if path in self.contents else None

    def files(self, *under):
        folders = tuple(f"{folder}/" for folder in under) or ""
        return [path for path in self.contents if path.startswith(folders)]

    def folders(self, *under):
        inside = [(folder, path[len(folder) + 1 :]) for folder in under for path in self.files(folder)]
        return sorted({f"{folder}/{rest.partition('/')[0]}" for folder, rest in inside if "/" in rest})

    def read(self, paths, limit):
        blobs = {}
        for path in filter(self.contents.__contains__, paths):
            data = self.contents[path]
            blobs[path] = Blob(path, self.version(path).blob, len(data), data if len(data) <= limit else None)
        return blobs


def all_findings(before, after, renamed=None, settings=None):
    """Returns the findings about hollow work, and those about the specs."""
    old, new, renamed, settings = MemoryTree(before), MemoryTree(after), renamed or {}, settings or Settings()
    paths = [path for path in before | after if before.get(path) != after.get(path) and path not in renamed.values()]
    files = [FileChange(old.version(path), new.version(renamed.get(path, path))) for path in paths]
    features, about_specs = changed_features(files, old, new, Intent(), settings)
    return hollow_work(files, old, new, features, settings), about_specs


def findings(before, after, **options):
    return all_findings(before, after, **options)[0]


def rules(before, after, **options):
    return [finding.rule.partition("/")[2] for finding in findings(before, after, **options)]


SUITES = {
    "py": ("tests/test_shop.py", "{mark}\ndef test_fee():\n    {body}\n"),
    "js": ("shop.test.js", "describe('shop', () => {{\n{mark}('fee', async () => {{\n{body}\n}});\n}});\n"),
    "ts": ("shop.test.ts", "describe('shop', () => {{\n{mark}('fee', async () => {{\n{body}\n}});\n}});\n"),
    "cs": ("ShopTests.cs", "public class ShopTests {{\n{mark}\npublic async Task Fee() {{\n{body}\n}}\n}}\n"),
    "java": ("ShopTest.java", "class ShopTest {{\n{mark}\nvoid fee() {{\n{body}\n}}\n}}\n"),
    "go": ("shop_test.go", "package shop\n{mark}\nfunc TestFee(t *testing.T) {{\n{body}\n}}\n"),
}
_PLAIN = {"js": "it", "ts": "it", "cs": "[Fact]", "java": "@Test"}


def suite(language, body, mark=None, rest=""):
    """Returns a test file with one test, as a dictionary of files."""
    path, template = SUITES[language]
    if language == "py":
        body = body.replace("\n", "\n    ")
    return {path: template.format(mark=_PLAIN.get(language, "") if mark is None else mark, body=body) + rest}
