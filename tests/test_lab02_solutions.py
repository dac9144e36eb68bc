"""The reference solutions and the data of lab02, held against sources that owe nothing to them."""

import itertools
import runpy
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KernelDensity

ROOT = Path(__file__).parents[1]


def load(path):
    return SimpleNamespace(**runpy.run_path(str(ROOT / path)))


lab = load("solutions/lab02.py")
data = load("source/lab02/lab02_data.py")
integrands = load("source/lab02/lab02_integrands.py")
quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32 - 1)
BEAM_START = np.array([0.3, 0.3, 0.4]), np.array([9.5, 11.0, 12.5]), np.array([0.5, 0.4, 0.6])
PEAK_START = 200.0, 3.08, 0.05


def slope(ns, estimates, exact):
    """Return the power of n with which the error of the estimates (repeats, len(ns)) falls."""
    errors = np.sqrt(np.mean((np.array(estimates) - exact) ** 2, axis=0))
    return np.polyfit(np.log(ns), np.log(errors), 1)[0]


@quick
@given(st.integers(1, 10), st.integers(1, 11), st.integers(0, 100))
def test_run_chance_agrees_with_listing_every_history(n, k, percent):
    p = percent / 100
    histories = map("".join, itertools.product("01", repeat=n))
    listed = sum(p ** h.count("1") * (1 - p) ** h.count("0") for h in histories if "1" * k in h)

    assert_allclose(lab.exact_run_chance(n, k, p), listed, rtol=1e-12)


def test_tiny_run_chance_keeps_its_digits():
    # With n <= 2k only one run fits. It starts at the first trial, or just after a failure.
    n, k, p = 50, 30, 0.02

    assert_allclose(lab.exact_run_chance(n, k, p), p**k * (1 + (n - k) * (1 - p)), rtol=1e-12)


@pytest.mark.parametrize("k", [3, 6, 11])
def test_simulated_runs_agree_with_the_chain(k):
    exact, experiments = lab.exact_run_chance(60, k, 0.5), 20_000

    seen = np.mean(data.longest_fair_runs(experiments) >= k)

    assert abs(seen - exact) < 4 * np.sqrt(exact * (1 - exact) / experiments)


@quick
@given(st.floats(-100, 100), st.integers(1, 4), seeds)
def test_log_responsibilities_agree_with_decimals_which_do_not_underflow(x, K, seed):
    gen = np.random.default_rng(seed)
    w, mu, sigma = gen.dirichlet(np.full(K, 3)), gen.normal(size=K), gen.uniform(0.3, 2, size=K)
    terms = [
        a / (s * Decimal(2 * np.pi).sqrt()) * (-((Decimal(x) - c) ** 2) / (2 * s * s)).exp()
        for a, c, s in (map(Decimal, row) for row in zip(w, mu, sigma, strict=True))
    ]

    log_p, log_f = lab.log_responsibilities(np.array([x]), w, mu, sigma)

    # The logarithms reach 6e4, where rounding is 1e-11.
    assert_allclose(log_f, [float(sum(terms).ln())], rtol=1e-12)
    assert_allclose(log_p, [[float((term / sum(terms)).ln())] for term in terms], atol=1e-10)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("rounds", [1, 2, 25])
def test_rounds_of_em_agree_with_scikit_learn(rounds):
    x, (w, mu, sigma) = data.flight_times(400), BEAM_START
    start = {"weights_init": w, "means_init": mu[:, None], "precisions_init": sigma**-2}
    theirs = GaussianMixture(
        3, covariance_type="spherical", tol=0, reg_covar=0, max_iter=rounds, random_state=0, **start
    ).fit(x[:, None])

    w, mu, sigma, history = lab.fit_mixture(x, w, mu, sigma, 1e-12, rounds)

    assert len(history) == rounds + 1
    assert_allclose([w, mu, sigma**2], [theirs.weights_, theirs.means_[:, 0], theirs.covariances_])
    assert_allclose(history[-2:], [theirs.lower_bound_, theirs.score(x[:, None])])


@quick
@given(seeds, st.floats(1e-6, 0.1))
def test_em_climbs_and_stops_at_its_first_small_gain(seed, tol):
    *_, history = lab.fit_mixture(data.flight_times(300, seed), *BEAM_START, tol, 5000)

    *earlier, last = np.diff(history)
    assert min(earlier) >= tol > last > 0


def test_no_checked_fit_stops_on_a_knife_edge(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "solutions")
    task = load("solutions/lab02_tasks/fit_mixture.py").TASK
    margins = []

    def fit_mixture(*arrays, tol, max_rounds):
        *_, history = lab.fit_mixture(*arrays, tol, max_rounds)
        margins.extend(np.abs(np.diff(history) / tol - 1))

    for case in (case for prop in task.properties for case in prop.cases):
        exec(f"{task.setup}\n{case.code}", {"np": np, "fit_mixture": fit_mixture})

    assert min(margins) > 0.01


@pytest.mark.parametrize("D", [1, 2, 5])
def test_bic_agrees_with_scikit_learn(D):
    gen = np.random.default_rng(D)
    X, Ks = gen.normal(size=(300, D)) + 9 * gen.integers(3, size=(300, 1)), np.array([4, 1, 3, 2])
    fits = [GaussianMixture(K, random_state=0).fit(X) for K in Ks]

    K, bic = lab.choose_components(Ks, np.array([300 * fit.score(X) for fit in fits]), 300, D)

    assert_allclose(bic, [fit.bic(X) for fit in fits])
    assert K == 3


@pytest.mark.parametrize(("N", "folds"), [(60, 5), (47, 3), (9, 9)])
def test_bandwidth_agrees_with_a_grid_search(N, folds):
    X, bandwidths = data.star_velocities()[:N, :1], np.array([30.0, 6.0, 11.0, 90.0])
    split = PredefinedSplit(np.arange(N) % folds)
    search = GridSearchCV(KernelDensity(), {"bandwidth": bandwidths}, cv=split).fit(X)

    h, scores = lab.choose_bandwidth(X[:, 0], bandwidths, folds)

    # The search averages each fold's total, where the lab averages over points.
    assert_allclose(scores, search.cv_results_["mean_test_score"] * folds / N)
    assert h == search.best_params_["bandwidth"]


def test_bandwidth_score_survives_underflow():
    _, scores = lab.choose_bandwidth(np.array([0.0, 70.0]), np.array([0.5]), 2)

    assert_allclose(scores, [stats.norm.logpdf(70, scale=0.5)])


def test_sobol_integral_of_two_points_worked_by_hand():
    # The points 0 and 1/2 become 0.1 and 0.6, with mean 0.35, then 0.7 and 0.2, with mean 0.45.
    assert_allclose(
        lab.sobol_integral(integrands.product, 1, np.array([[0.1], [0.7]])), [0.4, 0.05]
    )


@pytest.mark.parametrize(
    ("name", "exact"),
    [
        ("product", 1 / 8),
        ("boltzmann", (1 - 1 / np.e) ** 3),
        ("wave", np.cos(3) * np.sin(0.5) * np.sin(1) * np.sin(1.5) / 0.75),
    ],
)
def test_sobol_errors_cover_closed_forms_as_students_t_does(name, exact):
    f, gen = getattr(integrands, name), np.random.default_rng(1)
    found = [lab.sobol_integral(f, 6, gen.random((12, 3))) for _ in range(150)]

    pulls = [(estimate - exact) / error for estimate, error in found]

    assert stats.kstest(pulls, stats.t(11).cdf).pvalue > 0.001


def test_sobol_error_falls_almost_as_one_over_n():
    gen, ms = np.random.default_rng(2), np.arange(5, 13)
    found = [
        [lab.sobol_integral(integrands.boltzmann, m, gen.random((2, 3)))[0] for m in ms]
        for _ in range(40)
    ]

    assert -1.05 < slope(2**ms, found, (1 - 1 / np.e) ** 3) < -0.8


def test_line_shape_integral_agrees_with_quadrature():
    area, _ = integrate.quad(integrands.line_shape, -1, 2, points=[0, integrands.POLE, 1])

    assert_allclose(integrands.LINE_SHAPE_INTEGRAL, area)


def test_importance_sampling_of_two_points_worked_by_hand():
    # q = 2x puts the quantiles 0.04 and 0.64 at 0.2 and 0.8, where x**2 / q is 0.1 and 0.4.
    found = lab.importance_integral(np.square, stats.powerlaw(2), np.array([0.04, 0.64]))

    assert_allclose(found, [0.25, 0.15])


def test_importance_sampling_converges_as_one_over_root_n_with_honest_errors():
    gen, ns = np.random.default_rng(3), 4 ** np.arange(3, 7)
    f, q, exact = integrands.line_shape, stats.cauchy(0.62, 0.006), integrands.LINE_SHAPE_INTEGRAL
    found = [[lab.importance_integral(f, q, gen.random(n)) for n in ns] for _ in range(100)]

    estimates, errors = np.moveaxis(found, -1, 0)

    # Four standard errors: 0.023 on the slope, and 0.035 on the spread of 400 pulls.
    assert slope(ns, estimates, exact) == pytest.approx(-0.5, abs=0.09)
    assert np.std((estimates - exact) / errors) == pytest.approx(1, abs=0.14)


def test_simulated_background_follows_its_stated_density():
    m, _ = data.dimuon_events(signal=0, background=20_000)
    low, high = data.WINDOW
    law = stats.truncexpon((high - low) / data.BACKGROUND_SCALE, low, data.BACKGROUND_SCALE)

    assert_allclose(data.background_density(m), law.pdf(m))
    assert stats.kstest(m, law.cdf).pvalue > 0.001


def test_resonance_fit_agrees_with_maximising_the_likelihood_directly():
    m, b = data.dimuon_events()

    def cost(peak):
        S, M, sigma = peak
        return -np.log(S * stats.norm.pdf(m, M, sigma) + (len(m) - S) * b).sum()

    direct = optimize.minimize(cost, PEAK_START, method="Nelder-Mead", options={"xatol": 1e-6})

    # The cost, about 4e4, is rounded to 1e-11, which blurs its minimum by 1e-5 standard errors.
    assert_allclose(lab.fit_resonance(m, b, PEAK_START, 300), direct.x, rtol=1e-5)


def test_one_round_without_background_gives_the_sample_mean_and_width():
    m = np.array([3.0, 3.1, 3.5])

    found = lab.fit_resonance(m, np.full(3, 1e-30), (1.0, 3.0, 0.5), 1)

    assert_allclose(found, [3, *stats.norm.fit(m)])


def test_bootstrap_without_background_gives_the_poisson_error():
    m, _ = data.dimuon_events(signal=400, background=0)

    yields, error = lab.bootstrap_yield(m, np.full(400, 1e-30), PEAK_START, 1, 800, seed=1)

    # Four standard errors: 20 / sqrt(800) on the mean, and 20 / sqrt(2 * 800) on the spread.
    assert yields.mean() == pytest.approx(400, abs=2.9)
    assert error == pytest.approx(20, abs=2)


def test_bootstrap_error_agrees_with_repeating_the_experiment():
    gen = np.random.default_rng(4)
    repeats = [data.dimuon_events(*gen.poisson([300, 4000]), seed) for seed in range(200)]
    scatter = np.std([lab.fit_resonance(m, b, PEAK_START, 60)[0] for m, b in repeats], ddof=1)
    m, b = data.dimuon_events()

    _, error = lab.bootstrap_yield(m, b, lab.fit_resonance(m, b, PEAK_START, 60), 60, 200, seed=1)

    # Each spread is known to 5%, so three standard errors of their ratio are 21%.
    assert error == pytest.approx(scatter, rel=0.21)
    assert round(error) == 33  # As Problems 5 and 6 quote it.
