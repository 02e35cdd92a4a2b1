"""The languages in which request data is followed. A language that is not listed here is passed over."""

from dataclasses import dataclass

from bot.validators.injection.catalogs import csharp, go, java, javascript, python
from bot.validators.injection.catalogs.effects import Catalog
from bot.validators.injection.project import imports
from bot.validators.languages import Language


@dataclass(frozen=True, eq=False)
class LanguageSupport:
    catalog: Catalog
    definition: bytes
    """A regular expression for a line that defines a function. The last group to match is the name."""
    imported_files: imports.ImportFinder = imports.of_nothing
    """Without one, data is followed only within a file."""


_TYPED_DEFINITION = (
    rb"(?!(?:return|new|else|throw|await|case)\b)(?:[\w<>\[\],.?@]++ ++){1,8}+(\w++)(?:<[\w, ]++>)?"
    rb" ?\([^;{}]{0,1000}?\)[\w\s,.:]{0,200}+(?:\{|=>)"
)
_SCRIPT_DEFINITION = (
    rb"(?:(?:export|default|async|static|public|private|protected|const|let|var) )*+(?:function[ *]++(\w++)"
    rb"|(?:[\w$]++\.)*+(\w++) *+[=:] *+(?:async *+)?(?:function\b|\([^()]{0,500}+\)[^=;\n(]{0,100}+=>|\w++ *+=>)"
    rb"|(?!(?:if|for|while|switch|catch|return)\b)(\w++) *+\((?:[^()'\"`]|\([^()]{0,200}+\)){0,500}+\)"
    rb" *+(?::[^;{=\n]{0,200}+)?\{)"
)
_SCRIPTS = LanguageSupport(javascript.CATALOG, _SCRIPT_DEFINITION, imports.of_script)

SUPPORT = {
    Language.PYTHON: LanguageSupport(python.CATALOG, rb"(?:async )?def (\w++)", imports.of_python),
    Language.JAVASCRIPT: _SCRIPTS,
    Language.TYPESCRIPT: _SCRIPTS,
    Language.TSX: _SCRIPTS,
    Language.JAVA: LanguageSupport(java.CATALOG, _TYPED_DEFINITION, imports.of_java),
    Language.CSHARP: LanguageSupport(csharp.CATALOG, _TYPED_DEFINITION, imports.of_csharp),
    Language.GO: LanguageSupport(go.CATALOG, rb"func (?:\([^()]{0,200}+\) )?(\w++)", imports.of_go),
}
