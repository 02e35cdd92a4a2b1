"""What the analysis finds: single values that reach a sink. A finding tells of all those at one sink."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from bot.model.findings import Finding, Hop, Severity, digest_of
from bot.validators.injection.risks import HARMS, PATH

_NAMES_SHOWN = 3


class Alarm(IntEnum):
    QUIET = 0
    """Not worth a word, unless a caller passes request data or the change removed the value's escaping."""
    WARNING = 1
    ERROR = 2


@dataclass(frozen=True, slots=True)
class SinkSite:
    risk: int
    path: str
    line: int
    function: str
    """The name of the function that it is in, if that has one."""
    sink: str
    """What a message calls it."""
    code: str
    """A digest of its source text, without the layout."""


@dataclass(frozen=True, slots=True)
class Exposure:
    site: SinkSite
    alarm: Alarm
    name: str
    """What a message calls the value."""
    identity: str
    """Tells the value from others on both sides of a change. It may hold a string literal, so it is never shown."""
    hops: tuple[Hop, ...] = ()
    """The way that request data took. Empty if the value is not known to be request data."""
    filters: frozenset[str] = frozenset()
    """The unknown functions that the value went through, any of which may have made it safe."""
    is_parameter: bool = False
    is_sql_value: bool = False
    """Whether it is suspect, and stands where a query parameter could."""
    is_in_text: bool = False
    """Whether it was pasted into a longer text, rather than being all that the sink got."""
    lost_protection: str = ""
    """What the change took away from this value, such as an escaper."""


def distinct(exposures: Iterable[Exposure]) -> list[Exposure]:
    """Loops and repeated calls bring the same value to the same sink many times."""
    by_key: dict[object, Exposure] = {}
    for exposure in exposures:
        key = (exposure.site, exposure.alarm, exposure.identity, exposure.filters, exposure.hops[:1])
        by_key.setdefault(key, exposure)
    return list(by_key.values())


def findings_of(exposures: Iterable[Exposure], changed_paths: Collection[str]) -> list[Finding]:
    """Returns one finding for each sink. A sink with an error gets no warning besides."""
    by_site = defaultdict(list)
    for exposure in exposures:
        if exposure.alarm is not Alarm.QUIET:
            by_site[exposure.site].append(exposure)
    findings = []
    told = set()
    for site, at_site in by_site.items():
        alarm = max(exposure.alarm for exposure in at_site)
        loudest = [exposure for exposure in at_site if exposure.alarm is alarm]
        loudest = [exposure for exposure in loudest if exposure.hops] or loudest
        story = _story(site, loudest)
        if story not in told:
            findings.append(_finding(site, loudest, changed_paths))
        told.add(story)
    return sorted(findings, key=lambda finding: (finding.path, finding.line))


def _story(site: SinkSite, exposures: list[Exposure]) -> Hashable:
    """Data that comes from another file, or names a file, is fixed once however often a function then uses it."""
    if exposures[0].alarm is Alarm.WARNING and not any(exposure.hops for exposure in exposures):
        return site.risk, site.path, site.sink, _names(exposures)  # The same doubt is told once in a file.
    origins = frozenset((exposure.identity, *exposure.hops[:1]) for exposure in exposures)
    is_fixed_once = all(
        exposure.hops and (exposure.hops[0].path != site.path or site.risk == PATH) for exposure in exposures
    )
    return (site.risk, site.path, site.function, exposures[0].alarm, origins) if is_fixed_once else site


def _finding(site: SinkSite, exposures: list[Exposure], changed_paths: Collection[str]) -> Finding:
    harm = HARMS[site.risk]
    fingerprint = digest_of(site.code, *sorted(exposure.identity for exposure in exposures))
    severity = harm.rule.severity if exposures[0].alarm is Alarm.ERROR else Severity.WARNING
    from_requests = [exposure for exposure in exposures if exposure.hops]
    if not from_requests:
        message = f"{harm.suspicion} {_names(exposures)} reaches {site.sink}."
        if protection := exposures[0].lost_protection:
            message += f" This change removes its {protection}."
        return harm.rule.finding(site.path, site.line, message, fingerprint=fingerprint, severity=severity)

    shortest = min(from_requests, key=lambda exposure: len(exposure.hops))
    hops = (*shortest.hops, Hop(site.line, f"reaches {site.sink}", site.path))
    # The finding goes where the author can see it: on the last step that is in a file of the change.
    place = next((hop for hop in reversed(hops) if hop.path in changed_paths), hops[-1])
    source = f"{shortest.name} ({_where(hops[0], place.path)})"
    sink = site.sink if site.path == place.path else f"{site.sink} ({_where(hops[-1], place.path)})"
    verb = "reaches" if shortest.alarm is Alarm.ERROR else "may reach"
    message = f"Request data from {source} {verb} {sink} {harm.how}."
    trace = tuple(replace(hop, path="") if hop.path == place.path else hop for hop in hops)
    return harm.rule.finding(place.path, place.line, message, fingerprint=fingerprint, severity=severity, trace=trace)


def _names(exposures: list[Exposure]) -> str:
    names = list(dict.fromkeys(exposure.name for exposure in exposures))
    shown = ", ".join(names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN} more"


def _where(hop: Hop, own_path: str) -> str:
    return f"line {hop.line}" if hop.path == own_path else f"`{hop.path}`, line {hop.line}"
