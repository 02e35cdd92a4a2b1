"""A project's tokens, from custom properties, Sass and Less variables, or design-token JSON."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bot.formats.data import read_data
from bot.model.limits import SOURCE_BYTES
from bot.model.regex import regex
from bot.validators.design_system import SHEETS
from bot.validators.design_system.colors import Color
from bot.validators.design_system.declarations import declarations_in
from bot.validators.design_system.values import colors_in, families_in, pixels_of, tokens_of
from bot.validators.source import SourceFile, suffix_of

_NOT_A_SCALE = regex(r"radi|border|shadow|line-?height|leading|letter|tracking|breakpoint|width|height|weight|icon")
_TYPE = regex(r"font|text|typ[eo]|heading|\bfs\b")
# One component's `--button-padding` is no step of a scale.
_SPACE = regex(r"spac|gap|gutter|^\W*(?:margin|padding|inset|sizes?)\b")
_FAMILY = regex(r"famil|typeface|\bfonts?\b(?!.*(?:size|weight|style|feature|variat|stretch|smooth))|\bff\b")
_REFERENCE = regex(r"var\(\s*(--[\w-]+)\s*\)|([$@][\w-]+)|\{([^{}]+)\}")
_PRODUCT = regex(r"(?:calc)?\(?\s*(\d*+\.?\d++|\d++)(px|rem|)\s*\*\s*(\d*+\.?\d++|\d++)(px|rem|)\s*\)?")
_CHANNELS = regex(r"[\d.]+(?:deg)?[ ,]+[\d.]+(%?)[ ,]+[\d.]+%?")
_MAP_ENTRY = regex(r"""(?<![\w-])([\w-]++)["']?\s*+:\s*+((?:\([^()]*+\)|[^,()])++)""")
_LONGEST_ALIAS_CHAIN = 10


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    value: str
    kind: str = ""
    """The type that a JSON token declares."""

    @property
    def usage(self) -> str:
        return f"var({self.name})" if self.name.startswith("--") else self.name


@dataclass
class Tokens:
    """Each maps a value to the first token that has it."""

    palette: dict[Color, str] = field(default_factory=dict)
    spacing: dict[float, str] = field(default_factory=dict)
    font_sizes: dict[float, str] = field(default_factory=dict)
    fonts: dict[str, str] = field(default_factory=dict)

    def add(self, definition: Definition, value: str) -> None:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", f"{definition.name} {definition.kind}").lower()
        # Tailwind themes keep bare channels, to be put inside `hsl()` or `rgb()` where they are used.
        if channels := _CHANNELS.fullmatch(value):
            value = f"{'hsl' if channels[1] else 'rgb'}({value})"
        tokens = tokens_of(value)
        for _, color in colors_in(tokens, named=len(tokens) == 1):
            if color.alpha and "shadow" not in words:
                self.palette.setdefault(color, definition.usage)
        size = pixels_of(tokens[0]) if len(tokens) == 1 else None
        if _NOT_A_SCALE.search(words):
            return
        if size and _TYPE.search(words) and not re.search("spac|gap|margin|padding", words):
            self.font_sizes.setdefault(size, definition.usage)
        elif size and _SPACE.search(words):
            self.spacing.setdefault(size, definition.usage)
        elif _FAMILY.search(words) and "color" not in words:
            for family in families_in(tokens):
                self.fonts.setdefault(family.lower(), definition.usage)


def definitions_in(file: SourceFile) -> list[Definition]:
    if suffix_of(file.path) in SHEETS:
        definitions: list[Definition] = []
        for declaration in declarations_in(file):
            if declaration.name.startswith(("--", "$", "@")):
                definitions += _in_variable(declaration.name, declaration.value.strip())
        return definitions
    if suffix_of(file.path) in (".json", ".tokens", ".yml", ".yaml"):
        return list(_in_json(read_data(file.path, file.data, SOURCE_BYTES).value, "", ""))
    return []


def tokens_from(definitions: Iterable[Definition]) -> Tokens:
    definitions, tokens = list(definitions), Tokens()
    values = {definition.name: definition.value for definition in reversed(definitions)}
    for definition in definitions:
        tokens.add(definition, _resolved(definition.value, values))
    return tokens


def _in_variable(name: str, value: str) -> Iterator[Definition]:
    """A Sass map holds a token for each key."""
    entries = _MAP_ENTRY.findall(value) if value.startswith("(") else []
    for key, entry in entries:
        yield Definition(f"{name}.{key}", entry.strip())
    if not entries:
        yield Definition(name, re.sub(r"!\w+", "", value).strip())


def _in_json(node: Any, name: str, kind: str) -> Iterator[Definition]:
    """Reads the W3C format, Style Dictionary's, and plain nested values."""
    if isinstance(node, dict):
        declared = node.get("$type") or node.get("type")
        kind = declared if isinstance(declared, str) else kind
        if "unit" in node and "value" in node:
            yield Definition(name, f"{node['value']}{node['unit']}", kind)
        elif "colorSpace" in node:
            yield Definition(name, str(node.get("hex") or _css_color(node)), kind)
        elif "$value" in node or "value" in node:
            yield from _in_json(node.get("$value", node.get("value")), name, kind)
        else:
            for key, child in node.items():
                if not key.startswith("$"):
                    yield from _in_json(child, f"{name}.{key}".lstrip("."), kind)
    elif isinstance(node, list) and _FAMILY.search(f"{name} {kind}".lower()):
        yield Definition(name, ", ".join(font if "," in font else f'"{font}"' for font in map(str, node)), kind)
    elif isinstance(node, list):
        for index, child in enumerate(node):
            yield from _in_json(child, f"{name}.{index}", kind)
    elif node is not None:
        yield Definition(name, f"{node}px" if re.fullmatch(r"[\d.]+", str(node)) else str(node), kind)


def _css_color(node: dict[str, Any]) -> str:
    components = node.get("components")
    space, numbers = node["colorSpace"], " ".join(map(str, components if isinstance(components, list) else ()))
    if space in ("hsl", "hwb", "lab", "lch", "oklab", "oklch"):
        return f"{space}({numbers})"
    return f"color({space} {numbers})"


def _resolved(value: str, values: dict[str, str]) -> str:
    """Follows aliases, and works out a step that is a multiple of a base unit."""
    for _ in range(_LONGEST_ALIAS_CHAIN):
        if len(value) > 1_000 or not _REFERENCE.search(value):
            break
        value = _REFERENCE.sub(
            lambda match: values.get(match[match.lastindex or 0].removesuffix(".value"), "_")[:1_000], value
        )
    if product := _PRODUCT.fullmatch(value):
        return f"{float(product[1]) * float(product[3])}{product[2] or product[4]}"
    return value
