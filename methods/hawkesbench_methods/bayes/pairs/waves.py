"""Fourier series on bins of unequal width."""

import numpy as np

from hawkesbench_methods.bayes.pairs.lags import Lags

# The finest wave is then less than a window's last bin wide.
_FREQUENCIES = 32
# A curve's level is read beyond this share of the window.
_OUTSKIRTS = 0.7


class Window:
    """The two-sided bins within ``reach`` ticks of lag 0. ``bins`` counts those of one side, with the ties."""

    def __init__(self, lags: Lags, reach: float) -> None:
        self.bins = int(np.clip(lags.borders.searchsorted(reach) + 1, 2, len(lags)))
        borders = lags.borders[: self.bins]
        self._span = 2 * borders[-1]
        borders = np.append(-borders[::-1], borders) / self._span
        self._widths = np.diff(borders)
        self._centres = (borders[1:] + borders[:-1]) / 2
        cycles = np.arange(_FREQUENCIES)[:, None]
        # Each wave's mean over each bin.
        self._waves = np.exp(2j * np.pi * cycles * self._centres) * np.sinc(cycles * self._widths)

    def levelled(self, curves: np.ndarray) -> np.ndarray:
        """Less the straight line through their outskirts, which a slower drive gives them."""
        is_outer = np.abs(self._centres) >= min(_OUTSKIRTS / 2, self._centres[-1])
        line = np.stack([np.ones_like(self._centres), self._centres])
        return curves - curves @ np.linalg.pinv(line * is_outer) @ line

    def spectra(self, curves: np.ndarray) -> np.ndarray:
        return curves @ (self._waves.conj() * self._widths * self._span).T

    def curves(self, spectra: np.ndarray) -> np.ndarray:
        """Each positive frequency stands for its negative too."""
        return (2 * (spectra @ self._waves).real - spectra[..., :1].real) / self._span
