"""What a piece of work, or a standard, is about: its terms, its languages and its domains."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from bot.model.regex import regex


class Domain(StrEnum):
    BACKEND = "backend"
    FRONTEND = "frontend"
    INFRASTRUCTURE = "infrastructure"
    DATA = "data"


# Scripts without spaces between words give overlapping pairs of characters.
_WORD = regex(
    r"(?=([\u3040-\u9fff]{2}))|([A-Z]{2,20}s(?![a-z])|[A-Za-z]\d\d?[A-Za-z]\b|[A-Z]{1,40}+(?![a-z])"
    r"|[A-Z]{1,20}(?=[A-Z][a-z])|[^\W\d_\u3040-\u9fff][^\WA-Z\d_\u3040-\u9fff]*+)"
)
_ONE_WORD = regex(
    r"\b(?:(?:Type|Java)Script|GraphQL|Git(?:Hub|Lab)|OAuth|OpenAPI|(?:Postgre|My|No)SQL|SQLite|WebSockets?)\b"
)
_SPELLED_OUT = regex(
    r"\bc#|\.net\b|\bn ?\+ ?1\b|\bpaging\b|\b(?:sign|log|roll|back|front)[- ](?:in|out|up|back|end)\b", re.IGNORECASE
)
_SPELLINGS = {"c#": "csharp", ".net": " dotnet", "n+1": "query", "paging": "pagination"}
_ENDING = regex(r"(?<=\w{3})(?:i[sz]ations?|ations?|at(?:e|es|ed|ing|or|ors)|ments?|ings?|i?e[sd]|(?<!s)s|e|y)$")
_DOUBLED = regex(r"(?<=\w\w)([gmnprt])\1$")
_FILLER = """a about add after all also always an and any are as at be been before but by can change create do does done
    each every feature file for from get has have how if implement in into is it its make may md more must never new no
    not of on one only or our out over per same shall should so src task than that the their them then there these they
    this those through to under up update us use using we what when where which while will with without you your
    standard guideline convention guide rule best practice instruction app lib main internal"""


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word.lower()[:40]))


_IGNORED = frozenset(map(_stem, _FILLER.split()))


def terms_of(text: str) -> list[str]:
    """Returns the words cut to their stems, so that `paginate`, `Pagination` and `usePaginated` meet."""
    text = _ONE_WORD.sub(lambda match: match[0].lower(), text)
    text = _SPELLED_OUT.sub(lambda match: _joined(match[0].lower()), text)
    stems = (_stem(pair or word) for pair, word in _WORD.findall(text))
    return [stem for stem in stems if len(stem) > 1 and stem not in _IGNORED]


def _joined(name: str) -> str:
    joined = name.replace("-", "").replace(" ", "")
    return _SPELLINGS.get(joined, joined)


_VOCABULARY = {
    Domain.BACKEND: """backend api endpoint server service controller handler middleware http rest grpc graphql webhook
        queue worker django flask fastapi express spring rails aspnet jwt oauth""",
    Domain.FRONTEND: """frontend ui ux component button form modal dialog screen css scss html stylesheet layout
        react vue svelte angular blazor tailwind browser dom accessibility a11y aria responsive theme widget icon""",
    Domain.INFRASTRUCTURE: """infrastructure infra devops deploy docker dockerfile container kubernetes k8s helm
        terraform bicep ansible ci cd aws azure gcp cloud cluster provision dns nginx iam autoscale""",
    Domain.DATA: """database db sql schema migration table column query postgres postgresql mysql sqlite mongodb orm
        transaction etl warehouse dataset backfill""",
}
_DOMAIN_OF = {term: domain for domain, words in _VOCABULARY.items() for term in terms_of(words)}
_BY_NAME = {
    r"\.pyi?$": "python",
    r"\.[cm]?tsx?$": "typescript javascript",
    r"\.[cm]?jsx?$": "javascript",
    r"\.[jt]sx$": "react component",
    r"(?:^|/)(?:web|client|www)/.*\.[cm]?[jt]s$": "frontend",
    r"\.vue$": "component",
    r"\.(?:razor|cshtml)$": "blazor csharp dotnet html",
    r"\.(?:cs|csproj)$": "csharp dotnet",
    r"\.go$": "golang",
    r"\.rs$": "rust",
    r"\.rb$": "ruby",
    r"\.kts?$": "kotlin",
    r"\.(?:sh|bash)$": "shell bash",
    r"\.(?:scss|sass|less)$": "css",
    r"\.(?:tf|tfvars|hcl)$": "terraform",
    r"\.proto$": "grpc",
    r"dockerfile|(?:^|/)compose\.ya?ml$": "docker",
    r"(?:^|/)(?:k8s|charts|helm)/": "kubernetes",
    r"^\.github/workflows/|^\.gitlab-ci": "ci actions",
    r"(?:^|/)(?:package\.json|pyproject\.toml|requirements[^/]*\.txt|go\.mod|cargo\.toml|pom\.xml)$": "dependency",
}
_ON_SERVERS = frozenset(terms_of("python csharp dotnet golang rust ruby java php"))
LANGUAGES = _ON_SERVERS.union(terms_of("typescript javascript kotlin swift"))


def path_terms(path: str) -> list[str]:
    """Returns the words in a path, and those that its kind of file stands for."""
    kinds = (words for name, words in _BY_NAME.items() if re.search(name, path, re.IGNORECASE))
    return terms_of(" ".join((path, *kinds)))


def domains_in(terms: Iterable[str]) -> Counter[Domain]:
    return Counter(_DOMAIN_OF[term] for term in terms if term in _DOMAIN_OF)


def domains_of_work(description: str, files: Iterable[str]) -> Counter[Domain]:
    """Files say more than words do: a form that calls an API is still front-end work."""
    paths = [term for path in files for term in path_terms(path)]
    votes = domains_in([*paths, *paths, *terms_of(description)])
    return votes if _ON_SERVERS.isdisjoint(paths) else votes + Counter([Domain.BACKEND])
