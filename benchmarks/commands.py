"""Whole processes beside their peers: `check`, start-up, and the memory of the default gate."""

import sys
import tempfile

from measure import BASELINES, CSPROOF, compare, once


def main() -> None:
    sympy, *quick = compare(
        [sys.executable, "-c", "import sympy"],
        [CSPROOF, "--help"],
        [CSPROOF, "risk", "--p", "0.7,0.3"],
        rounds=9,
    )
    print(f"import sympy: {sympy}")
    for name, cost in zip(("--help", "risk"), quick, strict=True):
        print(f"csproof {name}: {cost}; {cost.seconds / sympy.seconds:.2f} times (target: at most 1)")
    with tempfile.TemporaryDirectory() as empty:
        print(f"the default gate: {once([CSPROOF, 'gate'], cwd=empty)} (target: under 500 MB)")
        plain = BASELINES / "plain_hypothesis.py"
        if not plain.is_file():
            print("../shared is absent, so `check` is not compared with a plain Hypothesis test")
            return
        peer, ours = compare(
            [sys.executable, plain], [CSPROOF, "check", f"{plain}:loss"], rounds=9, cwd=empty
        )
    print(f"a plain Hypothesis test: {peer}")
    print(f"csproof check: {ours}; {ours.seconds / peer.seconds:.2f} times (target: at most 3, under 300 MB)")


if __name__ == "__main__":
    main()
