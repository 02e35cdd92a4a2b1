import pytest

from bot.validators.languages import Language, parse
from bot.validators.source import code_of, source_of


@pytest.mark.parametrize("language", Language)
def test_every_language_has_a_grammar_that_loads(language):
    assert not parse(language, b"").has_error


def test_the_same_content_is_parsed_once():
    assert source_of("a.py", b"a = 1\n").root is source_of("b.py", b"a = 1\r\n").root


@pytest.mark.parametrize(
    ("component", "line"),
    [
        ("<script>run()</script>", 1),
        ("<template><p/></template><script>run()</script>", 1),
        ('<template>\n<p>Write "<script>" first</p>\n</template>\n<script setup>\nrun()\n</script>', 5),
        ('<script\n  lang="ts"\n  generic="T extends List<Item>"\n>\nrun()\n</script>', 5),
        ("<script>\n</script>\n  <script setup>\nrun()\n</script>\n<style></style>", 4),
    ],
)
def test_a_components_script_keeps_its_lines(component, line):
    code = code_of(source_of("A.vue", component.encode()))
    assert [(node.text.strip(b"\n;"), node.start_point[0] + 1) for node in code.root.named_children][-1] == (
        b"run()",
        line,
    )
    assert not code.root.has_error
