"""Decides whether a variable that is not known to hold request data is worth a warning at a sink."""

from bot.validators.injection.catalogs import text_shapes, variable_names
from bot.validators.injection.catalogs.variable_names import Content, content_of
from bot.validators.injection.models.values import Unknown

_SERVER_REPLIES = frozenset({"data", "response", "resp", "res", "result", "html", "responseText"})
_NAMES_OF_MARKUP = frozenset({"html", "view", "partial", "template", "tabs", "rows", "markup", "fragment", "data"})


def is_suspect_in_html(unknown: Unknown, *, needs_free_text: bool) -> bool:
    """At a sink that exists to write raw HTML, anything unclear is suspect. Elsewhere it must look like free text."""
    content = _content(unknown)
    if content in (Content.NUMBER, Content.OWN) or text_shapes.expects_styling(unknown.before):
        return False
    if content is Content.FREE_TEXT:
        return True
    if unknown.name in ("", "this", "self") and not unknown.variable and not unknown.key:
        return False  # There would be nothing to tell the reader.
    is_servers_own_page = (
        not unknown.before and set(unknown.through) <= {"check", "replace"} and _last_name(unknown) in _SERVER_REPLIES
    )
    words = variable_names.words_of(unknown.variable or unknown.name)
    is_ready_markup = not unknown.before and not _NAMES_OF_MARKUP.isdisjoint(words)
    return not needs_free_text and not is_servers_own_page and not is_ready_markup


def is_suspect_in_sql(unknown: Unknown, *, is_executed: bool, is_fragment: bool, is_typed: bool) -> bool:
    """Names of tables and ready clauses are usually the program's own. Values and sort orders come from outside."""
    name = _last_name(unknown)
    if _content(unknown) is Content.NUMBER and "'" not in unknown.before[-2:]:
        return False
    if any(map(variable_names.is_made_safe, (name, unknown.variable, *unknown.through))):
        return False
    if variable_names.is_setting(unknown.name):
        return False
    if text_shapes.expects_sql_value(unknown.before):
        if "'" in unknown.before[-2:]:
            return True
        is_number = is_typed and variable_names.is_identifier(name)
        return not is_number and not variable_names.is_part_of_sql(unknown.variable or name)
    is_passed_in = unknown.is_parameter and not unknown.through
    if is_fragment or text_shapes.expects_sql_order(unknown.before):
        return is_passed_in
    is_bare = is_passed_in and "." not in unknown.name
    return is_executed and is_bare and not variable_names.is_part_of_sql(name)


def is_suspect_in_command(unknown: Unknown) -> bool:
    """Says whether free text becomes an argument of a command. The first word is the program, and does not count."""
    is_argument = " " in unknown.before
    return is_argument and _content(unknown) is Content.FREE_TEXT and not variable_names.is_setting(unknown.name)


def _last_name(unknown: Unknown) -> str:
    return unknown.key or unknown.name.rpartition(".")[2]


def _content(unknown: Unknown) -> Content:
    """The variable that holds it, the function that last returned it, and where it was read all have a say."""
    names = [unknown.variable, *unknown.through[-1:], f"{unknown.name}.{unknown.key}".rstrip(".")]
    contents = [content_of(name) for name in names if name]
    for content in (Content.NUMBER, Content.OWN, Content.FREE_TEXT):
        if content in contents:
            return content
    return Content.UNCLEAR
