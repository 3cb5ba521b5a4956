"""What each chapter is about, by its title. These only point the way: the theorems make the claims."""

INTRODUCTIONS = {
    "Sums and distributions": """
        The main theorems hold for every number of labels, samples and features, so their sums cannot
        be written out. Sums and maxima are defined by recursion, and their familiar rules are proved here by
        induction. On a first reading, skip to the next chapter.""",
    "The Crammer-Singer loss": r"""
        A classifier gives each of $K$ labels a score, and predicts a label of highest score. Counting its
        mistakes gives an optimizer no slope to follow. The Crammer-Singer loss asks instead that the true
        label beat its best rival by a margin of 1, and charges for the shortfall.

        This chapter is about one sample. Its main results say when the loss vanishes ([[cs.zero_loss]]), how
        it compares with a mistake ([[cs.bounds_zero_one]]), and why it can be optimized ([[cs.convexity]],
        [[cs.subgradient]]).""",
    "The conditional risk": r"""
        Now let the true label be random, with probabilities $p$. The expected loss $R_p(s)$ is the
        **conditional risk**. A flexible model with plenty of data is pushed towards the scores that minimize
        it. Do those scores point to the most probable label?

        One inequality, [[cs.gap_bound]], reduces the question to the **gap** $\delta$ by which the top label
        leads. From it come the least risk ([[cs.minimum_risk]]) and all minimizers, in three regimes:
        [[cs.minimizers_majority]], [[cs.minimizers_minority]] and [[cs.minimizers_threshold]]. The answer is
        [[cs.decodes_majority]], and its limit is [[pitfall.minimizer_decodes_best]]. Keep the
        [[pictures|pictures]] at hand.""",
    "The binary hinge": r"""
        With two labels, written $y = ±1$, one score $f$ is enough. Its **margin** $m = y f$ is positive when
        its sign is right, and the loss is the hinge $h(m)$. [[cs.binary_reduction]] ties this to the chapters
        before. The same questions follow: the slopes ([[hinge.subdifferential]]), the best scores
        ([[hinge.minimizers]]), and what a small risk says about mistakes ([[hinge.regret_bound]]).""",
    "The linear SVM": r"""
        A linear support vector machine scores a sample by $\langle w, x\rangle + b$, and chooses $w$ and $b$
        to trade the hinges of $n$ samples against the size of $w$. Books and libraries write that trade in
        several forms, which [[svm.slack_equivalence]], [[svm.scaling]] and [[svm.hard_margin]] relate.

        Then come the slopes that a trainer follows, which build up to [[svm.subgradient]]. Last are
        [[svm.lower_bounds]] and [[svm.weak_duality]], with which `csproof certify` bounds how far a trained
        model is from the best one.""",
    "Pitfalls": """
        These claims are often made, and false. For each, a solver found a witness, exact arithmetic confirmed
        that the witness meets certain conditions, and a proof shows that those conditions contradict the
        claim. Try to find a witness yourself before you read on.""",
    "Ties to the code": """
        The theorems speak of definitions, while csproof's other commands run Python functions. Here those
        functions are run on symbols, and what they return is proved equal to the definitions. A program wrote
        these formulas, and some have hundreds of like parts, of which only the first are shown.
        `csproof prove --json` gives them whole.""",
}
