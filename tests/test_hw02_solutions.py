"""The reference solutions of hw02, held against sources that owe nothing to them."""

import itertools
import re
import runpy
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity

ROOT = Path(__file__).parents[1]
SOLUTIONS = ROOT / "solutions" / "hw02.py"
PUBLISHED = ROOT.parent / "shared" / "published_values.py"

hw = SimpleNamespace(**runpy.run_path(str(SOLUTIONS)))
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32 - 1)
sizes = st.integers(1, 5)


def random_mixture(N, K, D, seed):
    gen = np.random.default_rng(seed)
    mixing = gen.uniform(-1, 1, size=(K, D, D))
    C = mixing @ mixing.transpose(0, 2, 1) + 0.5 * np.eye(D)
    return gen.normal(size=(N, D)), gen.dirichlet(np.full(K, 3)), gen.normal(size=(K, D)), C


@pytest.mark.skipif(not PUBLISHED.exists(), reason="the original's numbers (../shared) are absent")
def test_every_published_value_is_reproduced():
    run = subprocess.run([sys.executable, PUBLISHED, SOLUTIONS], capture_output=True, text=True)

    assert "37 of 37" in run.stdout, run.stdout + run.stderr


@quick
@given(st.lists(st.tuples(st.integers(1, 99), st.booleans(), st.booleans())))
def test_probabilities_agree_with_exact_fractions(outcomes):
    outcomes = [(1, True, True), *outcomes]
    tickets, A, B = map(np.array, zip(*outcomes, strict=True))
    total = sum(n for n, _, _ in outcomes)
    in_a, in_b = sum(n for n, a, _ in outcomes if a), sum(n for n, _, b in outcomes if b)
    both = sum(n for n, a, b in outcomes if a and b)
    ratios = [(in_a, total), (in_b, total), (both, total), (both, in_b), (both, in_a)]

    found = hw.calculate_probabilities(tickets / total, A, B)

    assert_allclose(found, [float(Fraction(*ratio)) for ratio in ratios])


@pytest.mark.filterwarnings("error")
def test_a_probability_given_an_impossible_event_is_nan():
    found = hw.calculate_probabilities(np.array([1.0, 0]), np.array([True, True]), np.arange(2) > 0)

    assert_array_equal(found, [1, 0, 0, np.nan, 0])


def test_radii_are_distributed_like_points_thrown_at_a_ring():
    thrown = np.hypot(*np.random.default_rng(1).uniform(-3, 3, size=(2, 40_000)))

    radii = hw.sample_disk(1.2, 3.0, 20_000, np.random.RandomState(2))

    assert stats.ks_2samp(radii, thrown[(thrown > 1.2) & (thrown < 3)]).pvalue > 0.01


@quick
@given(st.floats(0, 10), st.floats(0.1, 10), seeds)
def test_each_radius_encloses_the_share_of_area_that_was_drawn(r1, width, seed):
    r2, gen, twin = r1 + width, np.random.RandomState(seed), np.random.RandomState(seed)

    r = hw.sample_disk(r1, r2, 7, gen)

    assert_allclose((r**2 - r1**2) / (r2**2 - r1**2), twin.uniform(size=7), atol=1e-12)
    assert gen.uniform() == twin.uniform()


@quick
@given(st.lists(st.integers(-5, 5), min_size=1))
def test_the_cdf_table_holds_weibull_plotting_positions(x):
    x_cdf, y_cdf = hw.empirical_cdf(x, -5.5, 5)

    assert x_cdf.tolist() == [-5.5, *sorted(x), 5]
    assert (y_cdf[0], y_cdf[-1]) == (0, 1)
    assert_allclose(y_cdf[1:-1], stats.mstats.plotting_positions(range(len(x)), alpha=0, beta=0))


@quick
@given(st.lists(st.booleans()), st.sampled_from([list, np.array, np.uint8]))
def test_runs_agree_with_a_regular_expression(trials, container):
    text = "".join("01"[trial] for trial in trials)

    assert dict(hw.count_runs(container(trials))) == Counter(map(len, re.findall("1+", text)))


@pytest.mark.parametrize(("n", "k", "p"), [(1, 1, 0.3), (3, 2, 0.5), (9, 3, 0.62), (4, 5, 0.9)])
def test_run_probability_agrees_with_listing_every_sequence(n, k, p):
    sequences = map("".join, itertools.product("01", repeat=n))
    exact = sum(p ** s.count("1") * (1 - p) ** s.count("0") for s in sequences if "1" * k in s)

    assert abs(hw.run_prob(200_000, n, k, p) - exact) <= 4 * np.sqrt(exact * (1 - exact) / 200_000)


@pytest.mark.parametrize(
    ("k", "p", "exact", "sigma"),
    [(5, 0.5, 0.810109599196, 0.00124), (7, 0.7, 0.949181798416, 0.00069)],
)
def test_the_two_printed_estimates_are_close_to_the_exact_values(k, p, exact, sigma):
    assert abs(hw.run_prob(expts=100_000, n=100, k=k, p=p) - exact) < 4 * sigma


@quick
@given(sizes, seeds)
def test_gaussian_density_agrees_with_scipy(D, seed):
    (x,), _, (mu,), (C,) = random_mixture(1, 1, D, seed)

    found = hw.Gaussian_pdf(x.tolist(), mu.tolist(), C.tolist())

    assert_allclose(found, stats.multivariate_normal(mu, C).pdf(x), rtol=1e-10)


def test_a_covariance_that_is_not_positive_definite_is_refused():
    with pytest.raises(ValueError, match="positive definite"):
        hw.Gaussian_pdf([0, 0], [0, 0], [[-1, 0], [0, -1]])  # Its determinant is positive.


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("K", "D"), [(1, 1), (3, 2), (2, 4), (3, 3)])
def test_five_rounds_agree_with_scikit_learn(K, D):
    X, w, mu, C = random_mixture(200, K, D, seed=K + D)
    start = {"weights_init": w, "means_init": mu, "precisions_init": np.linalg.inv(C)}
    model = GaussianMixture(K, max_iter=5, tol=0, reg_covar=0, random_state=0, **start).fit(X)

    for _ in range(5):
        w, mu, C = hw.M_step(X, hw.E_step(X, w, mu, C))

    assert_allclose(w, model.weights_)
    assert_allclose(mu, model.means_)
    assert_allclose(C, model.covariances_)
    assert_allclose(hw.E_step(X, 7 * w, mu, C), model.predict_proba(X).T)


@quick
@given(sizes, sizes, seeds)
def test_the_fitted_mixture_has_the_mean_and_covariance_of_the_data(K, D, seed):
    X, *parameters = random_mixture(12, K, D, seed)

    w, mu, C = hw.M_step(X, hw.E_step(X, *parameters))

    assert_allclose(w @ mu, X.mean(axis=0), atol=1e-12)
    second_moments = np.tensordot(w, C + mu[:, :, None] * mu[:, None, :], axes=1)
    assert_allclose(second_moments, X.T @ X / 12, atol=1e-12)


@pytest.mark.filterwarnings("error")
def test_a_point_far_from_every_component_is_still_shared_by_weight():
    mu = np.array([[-40.0], [40.0]])  # exp(-40**2 / 2) is 0.0 in float64.

    p = hw.E_step(np.zeros((1, 1)), np.array([0.2, 0.8]), mu, np.ones((2, 1, 1)))

    assert_allclose(p, [[0.2], [0.8]])


@pytest.mark.filterwarnings("error")
def test_an_empty_component_survives_a_round_and_stays_empty():
    X, p = np.array([[0.0], [1.0], [5.0]]), np.array([[1.0, 1, 1], [0, 0, 0]])

    w, mu, C = hw.M_step(X, p)

    assert_allclose([w, mu.ravel(), C.ravel()], [[1, 0], [2, 2], [14 / 3, 14 / 3]])
    assert_array_equal(hw.E_step(X, w, mu, C), p)


def test_a_single_trapezoid_is_the_width_times_the_mean_height():
    fit = KernelDensity(bandwidth=1.0).fit([[0.0]])

    assert_allclose(hw.check_grid_normalization(fit, -1, 2, 2), 3 * stats.norm.pdf([-1, 2]).mean())


def test_a_fine_grid_gives_the_exact_integral():
    samples = np.array([[-0.4], [0.3], [1.9]])
    exact = np.diff(stats.norm.cdf([-0.5, 2.0], samples, 0.6)).mean()

    found = hw.check_grid_normalization(KernelDensity(bandwidth=0.6).fit(samples), -0.5, 2.0, 2001)

    assert_allclose(found, exact, rtol=1e-6)  # The rule's error is of order spacing**2.


def test_monte_carlo_gives_the_exact_integral_within_its_error():
    low, high = [-1, 0.5, -2], [1.5, 2, 0]
    exact = np.prod(stats.norm.cdf(high) - stats.norm.cdf(low))
    fit = KernelDensity(bandwidth=1.0).fit([[0.0, 0.0, 0.0]])

    estimates = [hw.check_mc_normalization(fit, low, high, 2000, seed) for seed in range(10)]

    assert abs(np.mean(estimates) - exact) < 4 * stats.sem(estimates) < 0.05 * exact
