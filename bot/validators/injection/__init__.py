from collections.abc import Iterator

from bot.config.settings import Settings
from bot.model.findings import Finding
from bot.validators.injection.code import check_code
from bot.validators.injection.templates import check_template
from bot.validators.source import TEMPLATE_SUFFIXES, Language, SourceFile, code_of, suffix_of


def check(file: SourceFile, settings: Settings) -> Iterator[Finding]:
    suffix = suffix_of(file.path)
    if suffix in TEMPLATE_SUFFIXES:
        yield from check_template(file, suffix)
    code = code_of(file)
    if code and code.language and (file.language or code.language is Language.TYPESCRIPT):
        yield from check_code(code, code.language)
