"""Sets the exposures of a change's head against those of its base."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping

from bot.validators.injection.exposures import Exposure, distinct

Standing = Callable[[Exposure], Hashable]


def unmatched(
    new: list[Exposure], old: list[Exposure], renames: Mapping[str, str], now: Standing, before: Standing
) -> list[Exposure]:
    """Each old exposure accounts for one new one, the most alike first. So a copy is new, and a move is not.

    Two match only if `now` and `before` say the same of them.
    """

    def function_of(exposure: Exposure) -> Hashable:
        return renames.get(exposure.site.path, exposure.site.path), exposure.site.function

    places: list[Callable[[Exposure], Hashable]] = [
        lambda exposure: (function_of(exposure), exposure.site.code),
        lambda exposure: exposure.site.code,
        lambda exposure: (function_of(exposure), exposure.site.sink),
    ]
    new, old = distinct(new), distinct(old)
    for place in places if old else ():
        partners = defaultdict(list)
        for exposure in old:
            partners[exposure.site.risk, place(exposure), exposure.identity, before(exposure)].append(exposure)
        left = []
        for exposure in new:
            if not _take_partner(
                exposure, partners[exposure.site.risk, place(exposure), exposure.identity, now(exposure)]
            ):
                left.append(exposure)
        new, old = left, [exposure for group in partners.values() for exposure in group]
    return new


def _take_partner(exposure: Exposure, partners: list[Exposure]) -> bool:
    """Removes an old exposure that was at least as bad as this one, and says whether there was one."""
    for position, partner in enumerate(partners):
        if partner.alarm >= exposure.alarm and partner.filters <= exposure.filters:
            del partners[position]
            return True
    return False
