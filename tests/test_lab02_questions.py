"""The figures that lab02's self-check questions quote, and the rubric of its written one."""

import runpy
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from scipy import stats
from sklearn.mixture import GaussianMixture
from support import ROOT, cell
from threadpoolctl import threadpool_limits

from mlcourse.gradebook.rubric import Rubric


def load(path):
    return SimpleNamespace(**runpy.run_path(str(ROOT / path)))


lab, data = load("solutions/lab02.py"), load("source/lab02/lab02_data.py")
QUESTIONS = {q.name: q for q in load("solutions/lab02_tasks/questions.py").QUESTIONS}


def reason(name, option=None):
    return QUESTIONS[name].reasons[option or QUESTIONS[name].right]


def test_the_rubric_gives_each_part_its_points_and_stays_out_of_the_release():
    source, release = (ROOT / folder / "lab02/lab02.ipynb" for folder in ("source", "release"))
    scheme = cell(nbformat.read(source, 4), "error-meaning").source

    items = Rubric().with_authors_items(scheme).items

    parts = [sum(i.points for i in items if i.text.startswith(f"({part})")) for part in "abc"]
    assert parts == [4, 3, 3] and len(items) == 9
    assert not any(item.text in release.read_text("utf-8") for item in items)


def test_the_chances_of_long_runs():
    chance = {k: lab.exact_run_chance(60, k, 0.5) for k in range(15, 50)}

    assert {f"{chance[k + 1] / chance[k]:.2f}" for k in range(15, 28)} == {"0.49"}
    assert chance[20] == pytest.approx((60 - 20 + 2) / 2**21, rel=1e-3)
    assert chance[25] > stats.norm.sf(5) > chance[26]
    assert f"{chance[26]:.1e}, or once in {1e-6 / chance[26]:.1f} million" in reason("five_sigma")
    assert f"once in {round(1 / chance[15], -2):,.0f}" in reason("five_sigma", "a")
    assert f"{stats.norm.isf(chance[15]):.1f} sigma" in reason("five_sigma", "a")
    assert f"{chance[22] * 2**22:.0f} times" in reason("five_sigma", "b")
    assert f"{chance[49]:.0e}" in reason("five_sigma", "d")


def test_a_stray_hit_goes_to_the_widest_component_and_widens_it():
    _, mu, sigma = data.BEAM
    log_p, _ = lab.log_responsibilities(np.array([2.0]), *data.BEAM)
    t = data.flight_times()
    clean, spoilt = (lab.fit_mixture(x, *data.BEAM, 1e-8, 500)[2] for x in (t, np.append(t, 2.0)))

    distances = "{2:.0f} widths from the protons, {1:.0f} from the kaons and {0:.0f} from"
    assert distances.format(*(mu - 2) / sigma) in reason("stray_hit")
    assert f"by {log_p[2, 0] - log_p[1, 0]:.0f}." in reason("stray_hit", "a")
    assert f"from {clean[2]:.2f} ns to {spoilt[2]:.2f} ns" in reason("stray_cure", "a")


def test_the_loose_fit_stops_on_a_plateau():
    start = data.flight_times(), np.full(3, 1 / 3), np.array([10.2, 11.7, 11.9]), np.full(3, 0.5)

    w, early, _, short = lab.fit_mixture(*start, 0.002, 500)
    _, late, _, long = lab.fit_mixture(*start, 1e-8, 500)

    assert f"After {len(short) - 1} rounds" in reason("plateau")
    assert f"with {w[0]:.0%}" in reason("plateau") and early[1] > 11.5
    assert late == pytest.approx(data.BEAM[1], abs=0.05)
    gains = np.diff(long)[len(short) - 2 :]
    assert gains.max() > 10 * gains[: gains.argmax()].min()


def test_a_collapsed_component_fools_the_bic_and_not_held_out_stars():
    X, held_out = data.star_velocities(60), data.star_velocities(600, seed=2)
    options = {"init_params": "k-means++", "n_init": 3, "max_iter": 500, "random_state": 0}
    with threadpool_limits(1):
        fits = [GaussianMixture(K, **options).fit(X) for K in range(1, 9)]

    by_bic = min(fits, key=lambda fit: fit.bic(X))
    by_test = max(fits, key=lambda fit: fit.score(held_out))

    assert np.linalg.eigvalsh(by_bic.covariances_).min() == pytest.approx(1e-6, rel=0.01)
    assert np.linalg.eigvalsh(by_test.covariances_).min() > 1
    assert f"6 ln 60 = {6 * np.log(60):.0f}" in reason("collapse", "b")


def test_thin_tails_give_a_low_estimate_with_too_small_an_error():
    integrands, gen = load("source/lab02/lab02_integrands.py"), np.random.default_rng(1)
    q = stats.norm(0.62, 0.006)
    found = [lab.importance_integral(integrands.line_shape, q, u) for u in gen.random((300, 8192))]

    estimate, error = np.median(found, axis=0) / integrands.LINE_SHAPE_INTEGRAL

    assert f"{1 - estimate:.0%} low, and claims an error of {error:.0%}" in reason("thin_tails")
