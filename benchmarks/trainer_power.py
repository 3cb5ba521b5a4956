"""How often the five trainers of tests/cases get the right verdict, over many seeds.

Usage: python benchmarks/trainer_power.py [SEEDS]
"""

import runpy
import sys
import time
from collections import Counter

from measure import ROOT

from csproof import oracle


def main(seeds: int) -> int:
    cases = runpy.run_path(str(ROOT / "tests" / "cases" / "implementations.py"))
    wrong = 0
    for name, case in cases["CASES"].items():
        if case["kind"] != "trainer":
            continue
        start, expected = time.process_time(), "passed" if case["correct"] else "refuted"
        reports = [oracle.check(cases[name], kind="trainer", loss=case["loss"], seed=s) for s in range(seeds)]
        right = sum(report.verdict == expected for report in reports)
        wrong += seeds - right
        cost = (time.process_time() - start) / seeds
        print(f"{name}: {expected} on {right} of {seeds} seeds, {cost:.1f} s of CPU each", flush=True)
        refuted = [result for report in reports for result in report.results if result.witness]
        if refuted:
            families = Counter(result.name for result in refuted)
            print("  refuted by " + ", ".join(f"{family} ({count})" for family, count in families.items()))
            sizes = sorted(len(result.witness.y) for result in refuted)
            print(
                f"  witnesses of {sizes[0]} to {sizes[-1]} points, with a median of {sizes[len(sizes) // 2]}"
            )
            diagnoses = Counter(r.diagnosis.summary.split(":")[0] if r.diagnosis else "none" for r in reports)
            for summary, count in diagnoses.items():
                print(f"  diagnosis ({count}): {summary}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 20))
