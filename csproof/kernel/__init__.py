"""The trusted core of the proofs.

`terms` is the language, `rules` the only maker of Theorems, `smtlib` what a solver is asked, and `solvers`
how it is asked. If these four and the solver are right, every Theorem is true, whatever a proof does.
"""
