"""How many faults csproof catches, and how much correct code it rejects, beside two plain methods."""

import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from measure import ROOT
from mutation import mutants

from csproof import InputError, oracle

sys.path.insert(0, str(ROOT / "tests"))
from cases import implementations
from vector_runner import failures

SEEDS = 20
CASES = {name: case for name, case in implementations.CASES.items() if case["kind"] != "trainer"}


class Trial(NamedTuple):
    name: str
    seed: int = 0
    slip: str = ""
    source: str = ""

    @property
    def case(self) -> dict[str, Any]:
        return CASES[self.name]

    def function(self) -> Callable[..., Any]:
        names = dict(vars(implementations))
        exec(self.source, names)
        return names[self.name]


def _agrees(trial: Trial, scores: Any, labels: Any) -> bool:
    """What a user would assert: allclose to one reference loss, or to one reference gradient."""
    reference = getattr(oracle.reference, f"{trial.case['loss'].replace('-', '_')}_{trial.case['kind']}")
    expected, actual = reference(scores, labels), trial.function()(scores.copy(), labels.copy())
    return np.allclose(actual, expected if np.ndim(actual) else expected.mean())


def gaussian(trial: Trial) -> bool:
    rng, binary = np.random.default_rng(trial.seed), trial.case["loss"] == "hinge"
    for _ in range(100):
        labels = rng.choice([-1, 1], 32) if binary else rng.integers(5, size=32)
        if not _agrees(trial, rng.normal(size=32 if binary else (32, 5)), labels):
            return True
    return False


def plain_hypothesis(trial: Trial) -> bool:
    binary = trial.case["loss"] == "hinge"

    @seed(trial.seed)
    @settings(database=None, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.data(), st.integers(1, 5), st.integers(2, 5))
    def test(data: st.DataObject, n: int, k: int) -> None:
        scores = data.draw(arrays(float, n if binary else (n, k), elements=st.floats(-10, 10)))
        labels = data.draw(arrays(int, n, elements=st.sampled_from([-1, 1] if binary else range(k))))
        assert _agrees(trial, scores, labels)

    test()
    return False


def vectors(trial: Trial) -> bool:
    return bool(
        failures(oracle.vectors(loss=trial.case["loss"]).to_dict(), trial.function(), trial.case["kind"])
    )


def csproof(trial: Trial) -> bool:
    report = oracle.check(trial.function(), kind=trial.case["kind"], loss=trial.case["loss"], seed=trial.seed)
    if report.verdict == "unknown":
        raise SystemExit(f"{trial} ended unknown")
    return report.verdict == "refuted"


METHODS = {
    "csproof check": csproof,
    "csproof vectors": vectors,
    "Gaussian": gaussian,
    "Hypothesis": plain_hypothesis,
}


def rejections(trial: Trial) -> list[bool] | None:
    """By each method; None for a mutant that cannot be called at all, which says nothing about power."""
    warnings.simplefilter("ignore")
    try:
        verdicts = [csproof(trial)]
    except InputError:
        return None
    for method in list(METHODS.values())[1:]:
        try:
            verdicts.append(method(trial))
        except Exception:
            verdicts.append(True)
    return verdicts


def _span(counts: Any) -> str:
    return f"{min(counts)}" if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"


def _mutants() -> Iterator[Trial]:
    for name in (name for name, case in CASES.items() if case["correct"]):
        yield from (Trial(name, 0, *mutant) for mutant in mutants(getattr(implementations, name)))


def main() -> None:
    with ProcessPoolExecutor() as pool:
        trials = [Trial(name, each) for each in range(SEEDS) for name in CASES]
        found = np.array(list(pool.map(rejections, trials))).reshape(SEEDS, len(CASES), len(METHODS))
        correct = np.array([case["correct"] for case in CASES.values()])
        print(
            f"{(~correct).sum()} faulty and {correct.sum()} correct losses and subgradients, {SEEDS} seeds:"
        )
        for i, method in enumerate(METHODS):
            caught, alarms = (_span(found[:, which, i].sum(axis=1)) for which in (~correct, correct))
            print(f"  {method}: {caught} caught, {alarms} wrongly rejected")
        made = list(_mutants())
        judged = {
            trial: verdicts
            for trial, verdicts in zip(made, pool.map(rejections, made), strict=True)
            if verdicts
        }
    print(f"{len(judged)} mutants of the correct ones that can be called; of those that csproof refutes:")
    refuted = np.array([verdicts for verdicts in judged.values() if verdicts[0]])
    for method, count in zip(METHODS, refuted.sum(axis=0), strict=True):
        print(f"  {method}: {count} rejected")
    print("Those that csproof passes, and what --prove makes of them:")
    for trial in (trial for trial, verdicts in judged.items() if not verdicts[0]):
        report = oracle.check(trial.function(), kind=trial.case["kind"], loss=trial.case["loss"], prove=True)
        print(f"  {report.verdict}: {trial.name}: {trial.slip}")


if __name__ == "__main__":
    main()
