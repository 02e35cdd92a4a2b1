from bot.model.rules.honesty import NO_WORK, WEAKENED_TEST
from bot.render.annotations import annotations
from bot.render.findings import finding_json


def test_a_warning_about_the_whole_change_is_pinned_to_no_file():
    finding = NO_WORK.about_change("No work.", fingerprint="", fix="Push it.")
    assert annotations([finding]) == [f"::warning title=honesty/no-work ({finding.id})::No work. Push it."]


def test_json_has_the_text_before_and_after():
    finding = WEAKENED_TEST.finding("test_fee.py", 3, "Loosened.", fingerprint="", before="a == 1", after="a")
    assert (finding_json(finding)["before"], finding_json(finding)["after"]) == ("a == 1", "a")
