"""Leaky integrate-and-fire cells, in steps of 0.1 ms. Times are in seconds; a cell rests at 0 and fires at 1."""

import numpy as np

from hawkesbench.compiling import compiled

# In seconds: a tenth of the fastest current.
STEP = 1e-4
EXCITATION_TIME = 1e-3  # The decay times of synaptic currents.
INHIBITION_TIME = 3e-3
REFRACTORY_STEPS = 20
_SLOTS = 128  # Steps for which a spike can be in transit.
# Drawing a normal number for each cell and step would take most of the time. So each step reads a run of them, with a
# random sign, from a random place in one pool, and shuffles the pool a little. Fresh numbers would make the pool's
# mean and variance wander, which all cells would feel as a shared input.
_NOISE = 1 << 14
_TINY = 1e-12  # Added to currents, so that they never decay into slow denormal numbers.


@compiled(fastmath=True)
def integrate_and_fire(
    rng: np.random.Generator,
    steps: int,
    cells: tuple[np.ndarray, ...],
    synapses: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    shared_time: float,
    volleys: tuple[float, float, float, int],
) -> tuple[np.ndarray, np.ndarray]:
    """The step and the cell of each spike.

    Args:
        cells: In float32, each cell's membrane time, and the mean, the private deviation and the load on the shared
            input of the potential that it would have with no threshold.
        synapses: Pointers by source, and each synapse's target, signed charge and delay in steps.
        shared_time: The correlation time of the shared input, an Ornstein-Uhlenbeck process.
        volleys: Their rate, the chance that one reaches a cell, its charge, and the steps over which it arrives.
    """
    membrane_times, means, deviations, loads = cells
    pointers, targets, charges, delays = synapses
    volley_rate, volley_share, volley_charge, volley_steps = volleys
    n = len(means)
    leaks = (STEP / membrane_times).astype(np.float32)
    kicks = (deviations * np.sqrt(2 * leaks)).astype(np.float32)
    excitation_leak, inhibition_leak = np.float32(STEP / EXCITATION_TIME), np.float32(STEP / INHIBITION_TIME)
    shared_memory = np.exp(-STEP / shared_time)
    shared_kick = np.sqrt(1 - shared_memory**2)
    tiny = np.float32(_TINY)

    potentials = means.copy()
    excitation, inhibition = np.zeros(n, np.float32), np.zeros(n, np.float32)
    exciting, inhibiting = np.zeros((_SLOTS, n), np.float32), np.zeros((_SLOTS, n), np.float32)
    resting = np.zeros(n, np.int32)
    normals = rng.standard_normal(_NOISE + n)
    pool = ((normals - normals.mean()) / normals.std()).astype(np.float32)
    shared = rng.standard_normal()
    next_volley = rng.standard_exponential() / max(volley_rate * STEP, 1e-300)
    spike_steps, spike_cells = [0], [0]
    for step in range(steps):
        slot = step % _SLOTS
        while next_volley < step:
            for i in range(n):
                if rng.random() < volley_share:
                    exciting[(step + int(rng.random() * volley_steps)) % _SLOTS, i] += volley_charge
            next_volley += rng.standard_exponential() / (volley_rate * STEP)
        here, there = step % len(pool), int(rng.random() * len(pool))
        pool[here], pool[there] = pool[there], pool[here]
        shared = shared * shared_memory + shared_kick * rng.standard_normal()
        common = np.float32(shared)
        offset = np.uint64(rng.random() * _NOISE)
        sign = np.float32(1 if rng.random() < 0.5 else -1)

        for i in range(n):
            excitation[i] += exciting[slot, i] - excitation_leak * excitation[i] + tiny
            exciting[slot, i] = 0
        for i in range(n):
            inhibition[i] += inhibiting[slot, i] - inhibition_leak * inhibition[i] + tiny
            inhibiting[slot, i] = 0
        firing = np.int32(0)
        for i in range(n):
            change = leaks[i] * (means[i] + loads[i] * common - potentials[i])
            change += sign * kicks[i] * pool[offset + np.uint64(i)]
            change += excitation_leak * excitation[i] + inhibition_leak * inhibition[i]
            potential = np.float32(0) if resting[i] > 0 else potentials[i] + change
            potentials[i] = potential
            resting[i] = max(resting[i] - 1, 0)
            firing |= potential >= 1
        if not firing:
            continue
        for i in range(n):
            if potentials[i] >= 1:
                resting[i] = REFRACTORY_STEPS
                spike_steps.append(step)
                spike_cells.append(i)
                for synapse in range(pointers[i], pointers[i + 1]):
                    arrivals = exciting if charges[synapse] > 0 else inhibiting
                    arrivals[(step + delays[synapse]) % _SLOTS, targets[synapse]] += charges[synapse]
    return np.array(spike_steps)[1:], np.array(spike_cells)[1:]
