"""The Fano floor: times below which no method can succeed on section 4's one-row subclass."""

from dataclasses import dataclass
from math import exp, expm1, lgamma, log

import numpy as np

from hawkesbench.scenarios.paper_class import PaperClass


@dataclass(frozen=True)
class Floor:
    """Equation (6): ``success <= (rate T + log 2) / entropy``.

    ``C_init`` is 0, which is exact when the target's own X(0) is withheld; the paper shows only that it is finite.
    """

    rate: float
    entropy: float

    def success(self, T: float) -> float:
        """The highest chance of exact recovery that any method can have."""
        return min(1.0, (self.rate * T + log(2)) / self.entropy) if self.entropy > 0 else 1.0

    def time(self, success: float) -> float:
        """The T below which no method reaches this chance."""
        return max(0.0, (success * self.entropy - log(2)) / self.rate)


def floors(scenario: PaperClass, d: int) -> dict[str, Floor]:
    """The paper's floor and the tighter one, for the hardest one-row subclass of a class."""
    k = min(scenario.k, d - 1)
    constants = (k, scenario.alpha * scenario.w_min, scenario.beta, scenario.mu_min, scenario.mu_max)
    entropy = lgamma(d) - lgamma(k + 1) - lgamma(d - k)
    return {"paper": Floor(paper_rate(*constants), entropy), "tight": Floor(tight_rate(*constants), entropy)}


def paper_rate(k: int, theta: float, beta: float, mu: float, mu_target: float) -> float:
    """``theta^2 C_path / mu_target``: Proposition C.2's bound on the divergence from the empty network."""
    return theta**2 / mu_target * ((k * mu / beta) ** 2 + k * mu / (2 * beta))


def tight_rate(k: int, theta: float, beta: float, mu: float, mu_target: float) -> float:
    """``E[lambda log(lambda / mean)]``: the exact divergence from a Poisson target of the same mean rate.

    Lemma C.2 holds for any reference law. Frullani's integral gives the logarithm from the Laplace transform
    of the parents' shot noise.
    """
    from scipy.integrate import quad
    from scipy.special import exp1

    load = k * mu / beta
    mean = mu_target + theta * load

    def integrand(log_s: float) -> float:
        s = exp(log_s)
        x = s * theta / mean
        ein = x - x**2 / 4 + x**3 / 18 if x < 1e-3 else np.euler_gamma + log(x) + exp1(x)
        return exp(-s) - exp(-s * mu_target / mean - load * ein) * (mu_target - theta * load * expm1(-x) / x) / mean

    return mean * quad(integrand, -25, log(60 * mean / mu_target), limit=400, epsabs=1e-13, points=[-3, 0, 3])[0]
