"""Whether shortlists cost `bayes` any recovery: paired trials near T50, with them and with all pairs.

python scripts/check_shortlists.py
"""

import hawkesbench as hb
from hawkesbench_methods.bayes.exact import scores

# Just above the size at which shortlists begin. Each length is near its scenario's T50 there.
D = 2500
CASES = (("weak", 360, 6), ("quiet", 530, 20), ("strong", 780, 4))


def main() -> None:
    method, usual = hb.load_method("bayes"), scores.MOST_FOR_ALL_PAIRS
    for scenario, length, trials in CASES:
        wrong, differing = {usual: 0, D: 0}, 0
        for trial in range(trials):
            instance, graphs = hb.load_trial(scenario, D, length, trial), []
            for most in wrong:
                scores.MOST_FOR_ALL_PAIRS = most
                graphs.append(method.recover(instance.events, hb.Hints(beta=1.0)).edges)
                wrong[most] += (graphs[-1] != instance.edges).nnz
            differing += (graphs[0] != graphs[1]).nnz > 0
        print(
            f"{scenario}, T / log d = {length}: {wrong[usual]} wrong pairs with shortlists and {wrong[D]} without; "
            f"{differing} of {trials} graphs differ",
            flush=True,
        )


if __name__ == "__main__":
    main()
