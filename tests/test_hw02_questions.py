"""The figures that hw02's self-check questions quote, each computed afresh."""

import re
import runpy
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KernelDensity
from support import ROOT


def load(path):
    return SimpleNamespace(**runpy.run_path(str(ROOT / path)))


hw, data = load("solutions/hw02.py"), load("source/hw02/hw02_data.py")
QUESTIONS = {
    name: {q.name: q for q in load(f"solutions/{name}_tasks/questions.py").QUESTIONS}
    for name in ("hw02", "lab02")
}


def reason(name, option=None):
    question = QUESTIONS["hw02"][name]
    return question.reasons[option or question.right]


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_question_of_the_notebook_has_a_self_check_with_the_same_options(name):
    cells = nbformat.read(ROOT / "source" / name / f"{name}.ipynb", 4).cells
    asked = {}
    for text, check in zip(cells, cells[1:], strict=False):
        if "**Think about it" in text.source:
            (question,) = re.findall(r'self_check\("(\w+)", "\?"\)', check.source)
            asked[question] = re.findall(r"^- \*\*\((\w)\)", text.source, re.MULTILINE)

    assert asked == {q.name: list(q.reasons) for q in QUESTIONS[name].values()}


def test_the_purity_of_the_trigger():
    def purity(share):
        p = np.array([share * 0.99, share * 0.01, (1 - share) * 0.01, (1 - share) * 0.99])
        return hw.calculate_probabilities(p, np.arange(4) < 2, np.arange(4) % 2 == 0)[3]

    assert f"= {purity(1e-4):.2%}" in reason("purity")
    assert purity(1 / 100) == pytest.approx(0.5)


def test_draws_from_the_table_keep_the_error_of_the_samples():
    law, gen = stats.beta(0.9, 1.5), np.random.default_rng(1)
    error = law.std() / np.sqrt(5000)
    for samples in law.rvs((20, 5000), random_state=gen):
        table_mean = np.trapezoid(*hw.empirical_cdf(samples, 0, 1))
        assert abs(table_mean - samples.mean()) < error / 20

    assert f"{error:.4f}" in reason("resampling")
    assert f"{law.std() / 1000:.4f}, beside {error:.4f}" in reason("resampling", "d")


def test_each_chance_of_a_streak_is_what_its_reasoning_gives():
    cells = nbformat.read(ROOT / "source/hw02/hw02.ipynb", 4).cells
    text = next(cell.source for cell in cells if cell.id == "problem-3-think")
    exact = load("solutions/lab02.py").exact_run_chance(100, 5, 0.5)
    chances = [1 / 32, 1 - (31 / 32) ** 20, exact, 1 - (31 / 32) ** 96]

    assert re.findall(r"In (\d+%)", text) == [f"{chance:.0%}" for chance in chances]
    assert QUESTIONS["hw02"]["streak"].right == "c"


def test_two_components_have_two_local_maxima():
    X = data.generate_blobs().to_numpy()
    heights = []
    for cut in 7.5, 12:  # Along x2, on either side of the middle cluster.
        p = np.array([X[:, 2] < cut, X[:, 2] >= cut], dtype=float)
        for _ in range(100):
            before, fit = p, hw.M_step(X, p)
            p = hw.E_step(X, *fit)
        assert np.allclose(p, before, atol=1e-8)
        parts = [w * stats.multivariate_normal(mu, C).pdf(X) for w, mu, C in zip(*fit, strict=True)]
        heights.append(f"{np.log(sum(parts)).mean():.2f}")

    assert re.findall(r"-\d\.\d+", reason("highest_peak")) == heights


def test_spare_components_raise_the_likelihood():
    GMM_fit = load("source/hw02/hw02_mixtures.py").GMM_fit
    steps = {"E_step": hw.E_step, "M_step": hw.M_step}
    fits = [GMM_fit(data.generate_blobs(), K, 50, plot=False, **steps) for K in (2, 3, 6)]

    heights = [f"{fit.log_likelihood[-1]:.3f}" for fit in fits]

    assert re.findall(r"-\d\.\d+", reason("components")) == heights
    assert fits[-1].w.min() * 2000 > 10  # Even the lightest holds a clump of points.


def test_most_of_the_box_is_empty():
    X, low, high = data.generate_blobs().to_numpy(), data.BOX_LOW, data.BOX_HIGH
    points = np.random.default_rng(1).uniform(low, high, (20_000, 3))
    line, box = (
        np.exp(KernelDensity(bandwidth=0.1, atol=1e-9).fit(X[:, :D]).score_samples(points[:n, :D]))
        for D, n in [(1, 2000), (3, 20_000)]
    )
    held = np.cumsum(np.sort(box)[::-1]) / box.sum()
    inside = np.prod(stats.norm.cdf(high, X, 0.1) - stats.norm.cdf(low, X, 0.1), axis=1)

    assert f"about {np.mean(held < 0.99):.0%} of the box" in reason("empty_box")
    scatters = f"about {box.std() / box.mean():.0f}, against {line.std() / line.mean():.1f}"
    assert scatters in reason("empty_box")
    assert 1 - inside.mean() < 1e-4
