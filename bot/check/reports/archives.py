"""The files in an artifact, as streams. Nothing is written to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from bot.model.errors import FileError
from bot.model.limits import MB, REPORT_BYTES

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
"""What reading a broken zip raises."""

_DEEPEST_ZIP = 2
_ENCRYPTED = 1


@dataclass
class Budget:
    """The unpacked bytes that may still be read. Share one among all the artifacts of a head."""

    left: int = REPORT_BYTES

    def spend(self, name: str, size: int) -> None:
        if size > self.left:
            raise FileError(name, None, f"The reports unpack to more than {REPORT_BYTES // MB} MB. Upload less output.")
        self.left -= size


def damaged(name: str) -> FileError:
    return FileError(name, None, "The archive is cut off or damaged. Run the job again.")


def files_in(name: str, file: IO[bytes], suffixes: tuple[str, ...], budget: Budget) -> Iterator[tuple[str, IO[bytes]]]:
    """Returns a zip's files with these suffixes, or the file itself if it is no zip."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    zipped = file.read(2) == b"PK"
    file.seek(0)
    if zipped:
        yield from _members(name, file, suffixes, budget, 1)
    else:
        budget.spend(name, size)
        yield name, file


def _members(
    name: str, file: IO[bytes], suffixes: tuple[str, ...], budget: Budget, depth: int
) -> Iterator[tuple[str, IO[bytes]]]:
    if depth > _DEEPEST_ZIP:
        raise FileError(name, None, "This zip is inside two others. Upload the reports themselves.")
    try:
        with zipfile.ZipFile(file) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith((*suffixes, ".zip")) and not member.filename.startswith("__MACOSX/")
            ]
            # zipfile stops at the size that a member declares, so this bounds the work before it starts.
            budget.spend(name, sum(member.file_size for member in members))
            # Going backwards in a zip within a zip would unpack the outer one again each time.
            for member in sorted(members, key=lambda member: member.header_offset):
                inner = f"{name}/{member.filename}"
                # zipfile unpacks the other methods without any bound.
                if (
                    member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                    or member.flag_bits & _ENCRYPTED
                ):
                    raise FileError(inner, None, "This is encrypted or unusually compressed. Upload a plain zip.")
                with archive.open(member) as stream:
                    if inner.lower().endswith(".zip"):
                        yield from _members(inner, stream, suffixes, budget, depth + 1)
                    else:
                        yield inner, stream
    except DAMAGE:
        raise damaged(name) from None
