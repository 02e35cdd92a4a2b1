"""The comment's fourth question: what has been checked?"""

from collections.abc import Iterator

from bot.model.gates import Gate, GateResult, State
from bot.model.turns import Party
from bot.model.verdict import Verdict
from bot.render.comment.blocks import ICONS, bullets, sentence
from bot.render.comment.places import FileLinker
from bot.render.escape import markdown, shortened
from bot.render.evidence import evidence_markdown
from bot.render.links import markdown_link, web_address


def checks_section(verdict: Verdict, linker: FileLinker) -> Iterator[str]:
    """Gates that do not apply are left out, and so is the one that the heading has explained."""
    if not verdict.workflow:
        return
    explained = leading_gate(verdict)
    items = []
    for gate, result in verdict.gates.items():
        # That no CI ran is worth knowing.
        if gate is not explained and (result.state is not State.SKIPPED or gate is Gate.CI):
            items.append(_gate_line(gate, result))
    items += evidence_markdown(verdict.coverage, verdict.proof, linker.address)
    if items:
        yield "**What has been checked**"
        yield bullets(items)


def leading_gate(verdict: Verdict) -> Gate | None:
    """Returns the gate whose reason is the verdict's own, if there is one."""
    summary = verdict.summary
    if summary.passes or summary.party is Party.NOBODY:
        return None
    for gate, result in verdict.gates.items():
        if summary.reason == f"{gate.heading}: {result.reason}":
            return gate
    return None


def gate_links(result: GateResult) -> str:
    """Returns the pages that a gate's reason speaks of, to follow that reason."""
    pages = [(markdown(shortened(link.text, 80)), link.url) for link in result.links]
    if result.difference:
        pages.append(("the difference", result.difference))
    links = [markdown_link(text, url) for text, url in pages if web_address(url)]
    return f" See {', '.join(links)}." if links else ""


def _gate_line(gate: Gate, result: GateResult) -> str:
    # Why trust is not enough would be much the same for each gate. The folded part on trust lists it all once.
    reason = result.reason.partition("; a person decides because ")[0]
    return f"{ICONS[result.state]} **{gate.heading}:** {sentence(reason)}{gate_links(result)}"
