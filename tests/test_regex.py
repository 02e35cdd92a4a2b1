import importlib
import pickle
import pkgutil
import re

import pytest

import bot
from bot.model.regex import DeferredPattern, regex


def test_a_pattern_is_compiled_only_when_it_is_used():
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("text")


def test_a_pattern_keeps_its_flags_on_the_way_to_another_process():
    pattern = pickle.loads(pickle.dumps(regex(b"a+", re.IGNORECASE)))
    assert pattern.findall(b"bAab") == [b"Aa"]


def test_every_deferred_pattern_compiles():
    names = [module.name for module in pkgutil.walk_packages(bot.__path__, "bot.") if module.name != "bot.__main__"]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    patterns = [value for value in values if isinstance(value, DeferredPattern)]
    assert patterns
    for pattern in patterns:
        assert pattern.groups >= 0
