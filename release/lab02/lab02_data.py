"""The lab's simulated data. The same seed always gives the same sample."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Weights, mean times and resolutions (ns) of pions, kaons and protons of 1.5 GeV/c after 3 m.
BEAM = np.array([0.65, 0.15, 0.20]), np.array([10.05, 10.54, 11.80]), np.array([0.15, 0.17, 0.22])

# Each group of stars has a share, a mean velocity (km/s) and a covariance matrix.
STAR_GROUPS = [
    (0.40, [-8.0, -12.0], [[900.0, 90.0], [90.0, 330.0]]),
    (0.25, [-40.0, -19.0], [[36.0, 6.0], [6.0, 12.0]]),
    (0.20, [10.0, 4.0], [[50.0, -10.0], [-10.0, 14.0]]),
    (0.15, [-28.0, -50.0], [[260.0, 25.0], [25.0, 25.0]]),
]

WINDOW = 2.6, 3.6  # GeV
PEAK_MASS, PEAK_WIDTH = 3.097, 0.03  # GeV: the J/psi, as wide as the detector's resolution
BACKGROUND_SCALE = 0.7  # GeV, over which the background falls by a factor e


def longest_fair_runs(experiments: int, seed: int = 2) -> NDArray[np.int_]:
    """Return the longest run of heads in each experiment, which is 60 tosses of a fair coin."""
    tosses = np.random.RandomState(seed).randint(2**60, size=experiments, dtype=np.int64)
    longest = np.zeros(experiments, dtype=int)
    while tosses.any():
        longest += tosses > 0
        tosses &= tosses >> 1  # Each bit is one toss, and this shortens every run of ones by one.
    return longest


def flight_times(N: int = 2000, seed: int = 1) -> Array:
    """Return the times of flight in ns, shape (N,), of particles from the mixture BEAM."""
    gen = np.random.RandomState(seed)
    w, mu, sigma = BEAM
    kind = gen.choice(len(w), size=N, p=w)
    return gen.normal(mu[kind], sigma[kind])


def star_velocities(N: int = 600, seed: int = 1) -> Array:
    """Return the velocities in km/s, shape (N, 2), of stars from STAR_GROUPS, in random order."""
    gen = np.random.RandomState(seed)
    groups = [
        mean + gen.normal(size=(round(share * N), 2)) @ np.linalg.cholesky(covariance).T
        for share, mean, covariance in STAR_GROUPS
    ]
    return gen.permutation(np.concatenate(groups))


def background_density(m: Array) -> Array:
    """Return the background's density per GeV at the masses m. Over WINDOW it integrates to 1."""
    low, high = WINDOW
    area = BACKGROUND_SCALE * (1 - np.exp(-(high - low) / BACKGROUND_SCALE))
    return np.exp(-(m - low) / BACKGROUND_SCALE) / area


def dimuon_events(signal: int = 300, background: int = 4000, seed: int = 1) -> tuple[Array, Array]:
    """Return the masses m in GeV of so many events, in random order, and b = b(m) for each."""
    gen = np.random.RandomState(seed)
    low, high = WINDOW
    # An exponential has no memory, so wrapping it around the window leaves its shape as it was.
    continuum = low + gen.exponential(BACKGROUND_SCALE, size=background) % (high - low)
    m = gen.permutation(np.append(gen.normal(PEAK_MASS, PEAK_WIDTH, size=signal), continuum))
    return m, background_density(m)
