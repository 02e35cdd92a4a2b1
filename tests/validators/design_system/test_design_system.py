import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config.settings import DesignSystem, Settings
from bot.validators import design_system
from bot.validators.source import SourceFile

SETTINGS = Settings(design_system=DesignSystem(tokens=("tokens.*",)))
TOKENS = """:root {
  --brand: #3366ff; --danger: red; --ink: 0 0% 20%; --unit: 4px; --radius: 13px; --button-padding: 13px;
  --space-2: calc(var(--unit) * 2); --space-4: 1rem;
  --font-size-s: 0.875rem; --font-size-m: 16px; --font-body: "Open Sans", sans-serif;
}"""


def findings(text, path="a.scss", tokens=TOKENS, tokens_path="tokens.css"):
    files = {name: SourceFile(name, content.encode()) for name, content in {tokens_path: tokens, path: text}.items()}
    return list(design_system.check(files, SETTINGS))


def rules(*args, **options):
    return [found.rule.removeprefix("design-system/") for found in findings(*args, **options)]


@pytest.mark.parametrize(
    ("rule", "fault", "twin"),
    [
        ("color", "color: #3366fe", "color: #36F"),
        ("color", "color: rgb(1, 2, 3)", "color: rgb(51 102 255 / 50%)"),
        ("color", "color: hsl(100 100% 60%)", "color: hsl(225, 100%, 60%)"),
        ("color", "color: hwb(120 0% 0%)", "color: hwb(0 0% 0%)"),
        ("color", "color: oklch(0.6 0.2 140)", "color: oklch(62.8% 0.2577 29.23)"),
        ("color", "color: lab(50 0 0)", "color: lab(54.29 80.8 69.89)"),
        ("color", "color: color(display-p3 0 1 0)", "color: color(display-p3 0.2 0.2 0.2)"),
        ("color", "border: 1px solid Tomato !important", "animation-name: tomato"),
        ("color", "color: teal", "color: $teal; background: map-get($colors, teal); fill: theme.$teal"),
        ("color", "background: linear-gradient(red, teal)", "background: url(teal.png#abc) transparent"),
        ("color", "box-shadow: 0 0 2px #0ff8", "box-shadow: 0 0 2px rgba(0, 0, 0, 0.2)"),
        ("color", "--own: #123456", "color: var(--brand, #123456)"),
        ("color", "&:hover { color: #abc }", "#abc:not(#def) { content: '#abc'; /* color: #abc; */ } // color: #abc"),
        ("spacing", "padding: 8px 13px", "padding: 0.5rem 16px 0 1px; margin: -8px auto 5% 1.3em; width: 13px"),
        ("spacing", "row-gap: 0.75rem", "gap: calc(100% - 3px); margin: $x * 3px; padding: #{$x}px"),
        ("font-size", "font-size: 15px", "font-size: 14px"),
        ("font-size", "font: bold 15px/22px Open Sans", "font: 700 1rem/22px var(--font-body)"),
        ("font-family", "font-family: Papyrus, serif", "font-family: 'open sans', Papyrus"),
        ("font-family", "font: 14px/1.5 'Comic Sans MS'", "font: inherit; font-family: $body; font-family: monospace"),
        ("font-family", "font-family: Icons", "@font-face { font-family: Icons }"),
    ],
)
def test_faults_and_their_safe_twins(rule, fault, twin):
    assert rules(f".a {{\n{fault}\n}}") == [rule]
    assert rules(f".a {{\n{twin}\n}}") == []


@pytest.mark.parametrize(
    ("path", "fault", "twin"),
    [
        ("a.html", '<p style="margin: 0; color: teal">', '<!-- <p style="color: teal"> --> color: teal;'),
        ("a.razor", "<p style='color:teal'>", '<p style="color:@Theme.Teal">'),
        ("a.jinja", "<style>p { color: teal }</style>", '<p style="color: {{ teal }}">'),
        ("a.vue", "<p :style=\"{ color: 'teal' }\">", '<p :style="{ color: teal }">'),
        (
            "a.tsx",
            "<p style={{ flex: 3, backgroundColor: on ? 'red' : 'teal' }} />",
            "<p style={{ color: colors['teal'] }} />",
        ),
        ("a.jsx", "<p style={{ marginTop: 13 }} />", "<p style={{ marginTop: 8, padding: unit * 13, zIndex: 13 }} />"),
        ("a.ts", "const A = styled.p`color: teal;`", "const A = styled.p`color: ${(p) => p.teal};`"),
    ],
)
def test_inline_styles(path, fault, twin):
    assert [found.line for found in findings(f"\n\n{fault}", path)] == [3]
    assert findings(twin, path) == []


def test_a_finding_names_its_line_and_the_nearest_token():
    [found] = findings(".a {\r\n  /* two\r\n  lines */ background:\r\n    #3060f0;\r\n}")
    assert (found.line, found.fix) == (4, "Use `var(--brand)`, or add a token.")
    assert found.fingerprint == findings("b { color: rgb(48, 96, 240) }")[0].fingerprint


@pytest.mark.parametrize(
    ("path", "tokens"),
    [
        ("tokens.scss", "$colors: ('brand': #36f, 'x': red) !default;\n$space-1: 4px;\n$space-2: $space-1 * 2;"),
        ("tokens.css", "@theme { --color-brand: 51 102 255; --spacing: 0.25rem; }"),
        ("tokens.json", {"colors": {"brand": "#36f"}, "spacing": [4, 8]}),
        (
            "tokens.json",
            {
                "color": {"brand": {"value": "#36f"}},
                "base": {"value": "8px"},
                "space": {"s": {"value": "{base.value}"}},
            },
        ),
        (
            "tokens.json",
            {
                "brand": {"$type": "color", "$value": {"colorSpace": "srgb", "components": [0.2, 0.4, 1]}},
                "space": {"$type": "dimension", "s": {"$value": {"value": 0.5, "unit": "rem"}}},
            },
        ),
    ],
)
def test_token_files(path, tokens):
    options = {"tokens_path": path, "tokens": tokens if isinstance(tokens, str) else json.dumps(tokens)}
    assert rules("a { color: #3366ff; margin: 8px; font: 15px Papyrus }", **options) == []
    assert rules("a { color: teal; margin: 7px }", **options) == ["color", "spacing"]


def test_broken_or_absent_tokens_are_not_a_silent_pass():
    [broken] = findings("a {}", tokens="{", tokens_path="tokens.json")
    [absent] = findings("a {}", tokens="", tokens_path="other.css")
    assert (broken.rule, broken.severity, absent.rule, absent.severity) == (
        "design-system/tokens",
        "error",
        broken.rule,
        "warning",
    )


PIECES = [
    "a{",
    "}",
    ";",
    "color:",
    "font:",
    "margin:",
    "--space:",
    "rgb(",
    "oklch(",
    ")",
    "1e999",
    "px",
    "/",
    " 1",
    ",",
    "'",
    "none",
    "#",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_broken_styles_crash_nothing(text):
    assert all(found.line == 1 for found in findings(text) + findings(text, tokens=f"{text};{TOKENS}"))


def test_through_the_command_line_it_is_off_until_tokens_are_named(project):
    project.commit({"tokens.css": TOKENS, "a.css": "a { color: teal }"})
    project.branch()
    project.commit({"a.css": "a { color: teal }\nb { color: navy }"})
    assert project.json("check")["findings"] == []
    project.git("switch", "--quiet", "main")
    project.commit({".morph/config.yml": "design_system:\n  tokens: tokens.css"})
    project.git("switch", "--quiet", "work")
    assert [(found["rule"], found["line"]) for found in project.json("check")["findings"]] == [
        ("design-system/color", 2)
    ]
