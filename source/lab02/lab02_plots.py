"""The lab's figures. Most take one of your functions, and call it on the simulated data."""

from collections.abc import Callable
from typing import Any

import lab02_data as data
import lab02_integrands as integrands
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from numpy.typing import NDArray
from scipy import stats
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity
from threadpoolctl import threadpool_limits  # Comes with scikit-learn.

Array = NDArray[np.float64]
Answer = Callable[..., Any]

# Okabe and Ito's colours. Curves also differ in dashes or markers, so colour is never the only cue.
BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#C8C8C8"
LINES = [(BLUE, "-"), (ORANGE, "--"), (GREEN, "-.")]
PARTICLES = "pions", "kaons", "protons"
FIRST_GUESS = 200.0, 3.08, 0.05  # The peak's yield, mass and width, as read off a histogram.
REPEATS = 24  # Integrals behind each root-mean-square error, which is then good to about 15%.


def plot_run_chances(exact_run_chance: Answer, experiments: int = 10_000) -> None:
    """Plot the exact chance of a run in 60 fair tosses, and the estimate from a simulation."""
    ks = np.arange(2, 29)
    exact = [exact_run_chance(60, int(k), 0.5) for k in ks]
    seen = np.mean(data.longest_fair_runs(experiments) >= ks[:, np.newaxis], axis=1)
    errors = np.sqrt(seen * (1 - seen) / experiments)
    hit = seen > 0

    _, axis = plt.subplots(figsize=(7, 3.9), layout="constrained")
    axis.semilogy(ks, exact, color=BLUE, label="your Markov chain")
    label = f"{experiments:,} simulated experiments"
    axis.errorbar(ks[hit], seen[hit], errors[hit], fmt="o", ms=4, color=ORANGE, label=label)
    axis.minorticks_off()
    axis.axhline(1 / experiments, color="black", ls=":", label="a single hit in the simulation")
    axis.set(title="Runs in 60 tosses of a fair coin", xticks=ks[::2], ylim=(3e-8, 3))
    axis.set(xlabel="length of run, $k$", ylabel="chance of a run of $k$ or more")
    axis.legend()
    plt.show()


def plot_underflow(log_responsibilities: Answer) -> None:
    """Plot the beam's log density and responsibilities, and shade where its density underflows."""
    t = np.linspace(0, 26, 1301)
    log_p, log_f = log_responsibilities(t, *data.BEAM)
    lost = np.exp(log_f) == 0

    left, right = _panels()
    left.plot(t, log_f, color=BLUE, label="your log_f")
    left.axhline(-745, color="black", ls=":", label="smallest float")
    left.set(title="The log density", ylabel=r"$\ln f(x)$")
    for row, name, (color, dashes) in zip(np.exp(log_p), PARTICLES, LINES, strict=True):
        right.plot(t, row, dashes, color=color, label=name)
    right.set(title="Your responsibilities", ylabel="probability of each kind")
    for axis, label in (left, "direct E-step gives 0/0"), (right, None):
        band = axis.get_xaxis_transform()
        axis.fill_between(t, 0, 1, where=lost, transform=band, color=GREY, alpha=0.5, label=label)
        axis.set(xlabel="time of flight, $x$ (ns)", xlim=(t[0], t[-1]))
    left.legend(loc="lower left")
    right.legend(loc="center right")
    plt.show()


def plot_mixture_fit(
    fit_mixture: Answer, means: tuple[float, ...] = (9.5, 11.0, 12.5), tol: float = 1e-8
) -> None:
    """Fit the times of flight from three starting means; plot the result and each round's gain."""
    t = data.flight_times()
    *fit, history = fit_mixture(t, np.full(3, 1 / 3), np.array(means), np.full(3, 0.5), tol, 500)
    grid = np.linspace(9.3, 12.8, 400)

    left, right = _panels()
    left.hist(t, bins=70, density=True, color=GREY, label=f"{len(t):,} particles")
    for w, mu, sigma, (color, dashes) in zip(*fit, LINES, strict=True):
        label = f"{w:.0%} at {mu:.2f} ns"
        left.plot(grid, w * stats.norm.pdf(grid, mu, sigma), dashes, color=color, label=label)
    left.set(title="Your fit", xlabel="time of flight (ns)", ylabel="density (1/ns)")
    left.legend()
    right.semilogy(np.arange(1, len(history)), np.diff(history), ".-", color=BLUE, label="gain")
    right.minorticks_off()
    right.axhline(tol, color="black", ls=":", label="tol")
    right.set(title=f"Stopped after {len(history) - 1} rounds", xlabel="round")
    right.set(ylabel=r"gain in $\ell$, the mean log density")
    right.legend()
    plt.show()


def plot_component_choice(choose_components: Answer, N: int = 600) -> None:
    """Fit N stars with 1 to 8 Gaussians; plot the BIC of each fit, and the one that you choose."""
    X, Ks = data.star_velocities(N), np.arange(1, 9)
    options = {"init_params": "k-means++", "n_init": 3, "max_iter": 500, "random_state": 0}
    with threadpool_limits(1):  # On a busy machine, threads make these small fits far slower.
        fits = {K: GaussianMixture(K, **options).fit(X) for K in Ks}
    log_L = np.array([fit.score_samples(X).sum() for fit in fits.values()])
    K, bic = choose_components(Ks, log_L, *X.shape)

    left, right = _panels()
    left.plot(Ks, bic, "o-", color=BLUE, label="your BIC")
    left.plot(Ks, -2 * log_L, "s--", color=ORANGE, label=r"$-2 \ln L$ alone")
    left.axvline(K, color="black", ls=":", label="your choice")
    left.set(title="Fit against complexity", xlabel="components, $K$", xticks=Ks)
    left.set(ylabel="score (lower is better)")
    left.legend()
    right.scatter(X[:, 0], X[:, 1], s=5, color="dimgrey", linewidths=0)
    for mean, covariance in zip(fits[K].means_, fits[K].covariances_, strict=True):
        variances, directions = np.linalg.eigh(covariance)
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        width, height = 4 * np.sqrt(variances)
        right.add_patch(Ellipse(mean, width, height, angle=angle, fill=False, ec=BLUE, lw=1.8))
    right.set(title=rf"{len(X)} stars, and $2\sigma$ contours for $K = {K}$")
    right.set(xlabel="$U$, towards the Galactic centre (km/s)", ylabel="$V$, along rotation (km/s)")
    plt.show()


def plot_bandwidth_choice(choose_bandwidth: Answer, N: int = 300) -> None:
    """Plot the held-out score of each bandwidth, and the estimates around the best one."""
    x, bandwidths = data.star_velocities(N)[:, 0], np.geomspace(1, 40, 17)
    h, scores = choose_bandwidth(x, bandwidths, 5)
    grid = np.linspace(-100, 80, 500)
    truth = sum(w * stats.norm.pdf(grid, mu[0], C[0][0] ** 0.5) for w, mu, C in data.STAR_GROUPS)

    left, right = _panels()
    left.semilogx(bandwidths, scores, "o-", color=BLUE, label="your scores")
    left.axvline(h, color="black", ls=":", label="your choice")
    left.set(title="Five-fold cross-validation", xlabel="bandwidth, $h$ (km/s)")
    left.set(ylabel="mean held-out log density")
    left.legend()
    right.fill_between(grid, truth, color=GREY, label="truth")
    for width, thick, (color, dashes) in zip([h, h / 5, 5 * h], [2, 0.8, 1.5], LINES, strict=True):
        estimate = KernelDensity(bandwidth=width).fit(x[:, np.newaxis])
        density = np.exp(estimate.score_samples(grid[:, np.newaxis]))
        right.plot(grid, density, dashes, color=color, lw=thick, label=f"$h$ = {width:.1f}")
    right.set(title=f"Estimates from {len(x)} stars", xlabel="$U$ (km/s)", ylabel="density (s/km)")
    right.legend()
    plt.show()


def plot_sobol_rates(sobol_integral: Answer, D: int = 4) -> None:
    """Plot both kinds of point, and the error of each on `boltzmann` in D dimensions."""
    f, exact = integrands.boltzmann, (1 - 1 / np.e) ** D
    gen = np.random.RandomState(4)
    R, ms = 4, np.arange(3, 12)
    sobol = [
        [sobol_integral(f, int(m), gen.uniform(size=(R, D)))[0] for m in ms] for _ in range(REPEATS)
    ]
    ns = R * 2**ms
    plain = [[f(gen.uniform(size=(n, D))).mean() for n in ns] for _ in range(REPEATS)]

    mosaic: Any = [["random", "rates"], ["Sobol", "rates"]]
    _, axes = plt.subplot_mosaic(
        mosaic, figsize=(9, 5), width_ratios=[1, 2.5], layout="constrained"
    )
    even = stats.qmc.Sobol(2, scramble=False).random(256)
    for name, points, color in (
        ("random", gen.uniform(size=(256, 2)), BLUE),
        ("Sobol", even, ORANGE),
    ):
        axes[name].scatter(points[:, 0], points[:, 1], s=6, color=color, linewidths=0)
        axes[name].set(title=f"256 {name} points", xlabel="$u_1$", ylabel="$u_2$", aspect="equal")
    _draw_rates(axes["rates"], ns, exact, {"plain Monte Carlo": plain, "your Sobol points": sobol})
    axes["rates"].set(title=f"A smooth integrand in {D} dimensions")
    plt.show()


def plot_importance_rates(importance_integral: Answer, q: Any) -> None:
    """Plot `line_shape` with the proposal q, and the errors of three ways to integrate it."""
    f, ns = integrands.line_shape, 2 ** np.arange(5, 14)
    gen = np.random.RandomState(4)
    random = gen.uniform(size=(REPEATS, ns[-1]))
    # Scrambling randomises Sobol points, as a shift does.
    sobol = [stats.qmc.Sobol(1, seed=seed).random(ns[-1])[:, 0] for seed in range(REPEATS)]

    def estimates(proposal: Any, rows: Any) -> list[list[float]]:
        return [[importance_integral(f, proposal, u[:n])[0] for n in ns] for u in rows]

    methods = {
        "uniform $q$: plain": estimates(stats.uniform(), random),
        "peaked $q$": estimates(q, random),
        "peaked $q$, Sobol $u$": estimates(q, sobol),
    }
    left, right = _panels(height=4.2)
    x = np.linspace(0.2, 1, 2000)
    left.semilogy(x, f(x), color="black", label="integrand, $f$")
    left.axhline(1, color=BLUE, ls=":", label="uniform $q$")
    left.semilogy(x, q.pdf(x), "--", color=ORANGE, label="peaked $q$")
    left.set(title="A narrow resonance", xlabel="$x$", ylabel="$f(x)$ and $q(x)$", ylim=(1e-3, 200))
    left.minorticks_off()
    left.legend(loc="upper left")
    _draw_rates(right, ns, integrands.LINE_SHAPE_INTEGRAL, methods)
    right.set(title="Three ways to integrate it")
    plt.show()


def plot_spectrum(fit_resonance: Answer) -> None:
    """Fit the dimuon events, and plot their spectrum with the fit and the pull of each bin."""
    m, b = data.dimuon_events()
    S, M, sigma = fit_resonance(m, b, FIRST_GUESS, 60)
    counts, edges = np.histogram(m, bins=50, range=data.WINDOW)
    step, centres = edges[1] - edges[0], (edges[:-1] + edges[1:]) / 2
    background = (len(m) - S) * data.background_density(centres) * step
    total = background + S * np.diff(stats.norm.cdf(edges, M, sigma))

    _, (top, bottom) = plt.subplots(
        2, figsize=(7.5, 5), sharex=True, height_ratios=[3, 1], layout="constrained"
    )
    top.errorbar(centres, counts, np.sqrt(counts), fmt="o", ms=3, lw=1, color="black", label="data")
    top.plot(centres, total, color=BLUE, label="your fit")
    top.plot(centres, background, "--", color=ORANGE, label="its background")
    top.set(title=rf"$S$ = {S:.0f} events, $M$ = {M:.3f} GeV, $\sigma$ = {1000 * sigma:.0f} MeV")
    top.set(ylabel=f"events per {1000 * step:.0f} MeV", ylim=(0, None))
    top.legend()
    bottom.bar(centres, (counts - total) / np.sqrt(total), width=0.8 * step, color=BLUE)
    bottom.set(xlabel="dimuon mass, $m$ (GeV)", ylabel="pull", ylim=(-3.5, 3.5), yticks=[-2, 0, 2])
    plt.show()


def plot_bootstrap(fit_resonance: Answer, bootstrap_yield: Answer, replicas: int = 200) -> None:
    """Plot the yields of the replicas, beside the spread that counting alone would give."""
    m, b = data.dimuon_events()
    best = fit_resonance(m, b, FIRST_GUESS, 60)
    yields, error = bootstrap_yield(m, b, best, 60, replicas, 1)
    S = best[0]
    grid = np.linspace(S - 4 * error, S + 4 * error, 300)

    _, axis = plt.subplots(figsize=(7.5, 3.9), layout="constrained")
    axis.hist(yields, bins=18, density=True, color=GREY, label=f"{replicas} replicas")
    widths = {"your error": error, r"$\sqrt{S}$": np.sqrt(S)}
    for (name, width), (color, dashes) in zip(widths.items(), LINES, strict=False):
        label = f"{name} = {width:.0f}"
        axis.plot(grid, stats.norm.pdf(grid, S, width), dashes, color=color, label=label)
    axis.set(title=rf"$S = {S:.0f} \pm {error:.0f}$ events", xlabel="fitted yield (events)")
    axis.set(ylabel="probability density")
    axis.legend()
    plt.show()


def _panels(height: float = 3.7) -> tuple[Axes, Axes]:
    _, (left, right) = plt.subplots(1, 2, figsize=(9.5, height), layout="constrained")
    return left, right


def _draw_rates(axis: Axes, ns: NDArray, exact: float, methods: dict[str, list]) -> None:
    """Draw the error of each method's estimates (REPEATS, len(ns)), with a fitted power law."""
    for (name, found), (color, _), marker in zip(methods.items(), LINES, "os^", strict=False):
        errors = np.sqrt(np.mean((np.array(found) / exact - 1) ** 2, axis=0))
        slope, offset = np.polyfit(np.log(ns), np.log(errors), 1)
        axis.loglog(ns, errors, marker, color=color, label=f"{name}, slope ${slope:.2f}$")
        axis.loglog(ns, np.exp(offset) * ns**slope, color=color, lw=1)
    axis.set(xlabel="evaluations of the integrand", ylabel="relative error (root mean square)")
    axis.minorticks_off()
    axis.set_ylim(bottom=axis.get_ylim()[0] / 2)  # Room for the legend.
    axis.legend(loc="lower left")
