"""True- and false-positive rates of injection errors, on model-labelled programs.

python -m benchmarks.sharp [--sample N] [--show]
"""

import argparse
import random

from benchmarks.labelled import BOTH, java, others, python
from benchmarks.timing import table
from bot.validators.injection import check_file
from bot.validators.source import SourceFile

LANGUAGES = {
    "Java": java.PARTS,
    "Python": python.PARTS,
    "JavaScript": others.JAVASCRIPT,
    "TypeScript": others.TYPESCRIPT,
    "C#": others.CSHARP,
    "Go": others.GO,
}


def is_flagged(program):
    findings = check_file(SourceFile(program.path, program.text.encode()))
    return any(finding.is_error and finding.rule == program.rule for finding in findings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=500, help="programs for each language, rule and label")
    parser.add_argument("--show", action="store_true", help="print the programs that are judged wrongly")
    options = parser.parse_args()
    rows = []
    for language, parts in LANGUAGES.items():
        programs = list(parts.programs(every_combination=True))
        random.Random(0).shuffle(programs)
        for rule in BOTH:
            counts, rates = [], []
            for label in (True, False):
                sample = [p for p in programs if (p.rule, p.is_vulnerable) == (rule, label)][: options.sample]
                flagged = [is_flagged(program) for program in sample]
                counts.append(len(sample))
                rates.append(100 * sum(flagged) / len(sample))
                for program, verdict in zip(sample, flagged, strict=True):
                    if options.show and verdict != label:
                        print(f"--- {rule}, {'missed' if label else 'false alarm'}\n{program.text}")
            rows.append((language, rule, *counts, *(f"{rate:.1f}%" for rate in rates), f"{rates[0] - rates[1]:+.0f}"))
    table(("language", "rule", "vulnerable", "safe", "true positives", "false positives", "score"), rows)


if __name__ == "__main__":
    main()
