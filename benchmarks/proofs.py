"""`csproof prove` beside z3 given the minimizer theorem whole, at K = 3 alone; and the slowest steps."""

import runpy
import statistics
import sys
import time
from unittest import mock

import z3
from measure import BASELINES, CSPROOF, compare

import csproof
from csproof.kernel.rules import Theorem
from csproof.theorems.session import inferences

BASELINE = BASELINES / "direct_z3.py"
EVERY_K = (
    "cs.gap_bound",
    "cs.minimum_risk",
    "cs.minimizers_majority",
    "cs.minimizers_minority",
    "cs.minimizers_threshold",
)
ROUNDS = 5


def solver_steps(*names: str) -> list[tuple[float, str]]:
    """The solver's seconds for each question that these theorems need, those of their lemmas included."""
    report, seen = csproof.prove(*names), set[Theorem]()
    if not report.ok:
        raise SystemExit(str(report))
    return [
        (theorem.check.seconds, f"{name}: {step.name}")
        for name, outcome in report.outcomes.items()
        for step in outcome.steps
        for theorem in inferences(step.theorem, seen)
        if theorem.check is not None
    ]


def baseline_solver_seconds() -> float:
    """The time of the baseline's one call to z3."""
    real, spent = z3.Solver.check, []

    def timed(solver: z3.Solver) -> object:
        start = time.perf_counter()
        answer = real(solver)
        spent.append(time.perf_counter() - start)
        return answer

    # A fresh default context each round, as the baseline has when it runs as a process.
    with mock.patch.object(z3.Solver, "check", timed), mock.patch.object(z3.z3, "_main_ctx", None):
        runpy.run_path(str(BASELINE))
    return sum(spent)


def against_baseline() -> None:
    ours, theirs = compare([CSPROOF, "prove"], [sys.executable, BASELINE], rounds=ROUNDS)
    print(f"csproof prove, the whole catalogue: {ours}")
    print(f"direct_z3.py, one theorem at K = 3: {theirs}")
    print(f"ratio of processes: {ours.seconds / theirs.seconds:.2f} (target: at most 5, under 500 MB)")
    rounds = [(solver_steps(*EVERY_K), baseline_solver_seconds()) for _ in range(ROUNDS)]
    every_k = statistics.median(sum(seconds for seconds, _ in steps) for steps, _ in rounds)
    direct = statistics.median(seconds for _, seconds in rounds)
    print(
        f"solver time of the five every-K proofs, with lemmas: {every_k:.3f} s in {len(rounds[0][0])} steps"
    )
    print(f"solver time of direct_z3.py: {direct:.3f} s")
    print(f"ratio of solver times: {every_k / direct:.2f} (target: below 1)")


def main() -> None:
    if BASELINE.exists():
        against_baseline()
    else:
        print("../shared is absent, so the comparison with direct_z3.py is skipped")
        print(f"csproof prove, the whole catalogue: {compare([CSPROOF, 'prove'], rounds=ROUNDS)[0]}")
    steps = solver_steps()
    print(
        f"the slowest of {len(steps)} solver steps, which take {sum(each for each, _ in steps):.2f} s in all:"
    )
    for seconds, name in sorted(steps, reverse=True)[:10]:
        print(f"  {1000 * seconds:5.0f} ms  {name}")


if __name__ == "__main__":
    main()
