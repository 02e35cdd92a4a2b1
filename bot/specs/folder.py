"""A feature's files, as they were read from one tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from bot.formats.data import read_data
from bot.formats.text import too_large
from bot.model.errors import FileError
from bot.model.files import Blob, FileKind
from bot.model.specs.features import DocumentRole, Layout
from bot.specs.layouts import is_plan
from bot.specs.markdown import MarkdownBlock, blocks_of
from bot.specs.places import FeaturePlace

OPENSPEC_METADATA = ".openspec.yaml"


def content_of(blob: Blob) -> bytes:
    """Returns the bytes of a document. Raises `FileError` if it is a link, too large or not text."""
    if blob.kind is FileKind.SYMLINK:
        raise FileError(blob.path, 1, "This is a symbolic link, and links are not followed. Put the file itself here.")
    if blob.data is None:
        raise too_large(blob.path)
    if b"\0" in blob.data:
        raise FileError(blob.path, 1, "This is not UTF-8 text. Save the file as UTF-8.")
    return blob.data


@dataclass(frozen=True)
class Folder:
    place: FeaturePlace
    files: Mapping[str, Blob]
    """The keys are paths from the folder."""
    _parsed: dict[str, list[MarkdownBlock]] = field(default_factory=dict, compare=False)

    @cached_property
    def task_files(self) -> list[Blob]:
        """The files that hold tasks. A GSD phase has one for each plan, and any other feature has at most one."""
        if self.place.layout is Layout.GSD:
            return [self.files[name] for name in sorted(self.files) if is_plan(name)]
        by_lower_name = {name.lower(): self.files[name] for name in sorted(self.files)}
        for name in self.place.convention.task_files:
            if name.lower() in by_lower_name:
                return [by_lower_name[name.lower()]]
        return []

    @property
    def task_file(self) -> Blob | None:
        return self.task_files[0] if self.task_files else None

    @cached_property
    def documents(self) -> list[tuple[DocumentRole, Blob]]:
        """The files that have a role in the layout, the task file aside."""
        roles = ((self.place.convention.role_of(name), blob) for name, blob in self.files.items())
        return [(role, blob) for role, blob in roles if role]

    def blocks(self, blob: Blob) -> list[MarkdownBlock]:
        """Returns a Markdown file's blocks. Each file is parsed only once."""
        if blob.path not in self._parsed:
            self._parsed[blob.path] = blocks_of(blob.path, content_of(blob))
        return self._parsed[blob.path]

    def skips_specs(self) -> bool:
        """Returns whether an OpenSpec change says that it alters no requirement."""
        return self._is_set("skip_specs")

    def retires_capabilities(self) -> bool:
        """Returns whether an OpenSpec change says that a living spec may be deleted with its last requirement."""
        return self._is_set("retire_capabilities")

    def _is_set(self, flag: str) -> bool:
        if self.place.layout is not Layout.OPENSPEC:
            return False
        blob = self.files.get(OPENSPEC_METADATA)
        if not blob or flag.encode() not in (blob.data or b""):
            return False
        metadata = read_data(blob.path, content_of(blob))
        value = metadata.value.get(flag, False) if isinstance(metadata.value, dict) else None
        if not isinstance(value, bool):
            raise metadata.error((flag,), "must be `true` or `false`.")
        return value
