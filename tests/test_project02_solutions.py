"""The solutions, data and claims of project02, held against scikit-learn and exact results."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import constants, special, stats
from sklearn.metrics import precision_recall_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KernelDensity

ROOT = Path(__file__).parents[1]


def load(path):
    return SimpleNamespace(**runpy.run_path(str(ROOT / path)))


data = load("source/project02/project02_data.py")
with pytest.MonkeyPatch.context() as patch:
    patch.setitem(sys.modules, "project02_data", data)
    project = load("solutions/project02.py")
raw, calibration, test_run = (
    pd.read_hdf(data.DATA_FILE, k) for k in ("raw", "calibration", "test")
)
is_kaon = (test_run["species"] == "kaon").to_numpy()
H = np.array([0.12, 6.0])
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32 - 1)


def measurements(table):
    return table[["tof", "loss"]].to_numpy()


def fitted(h):
    tags = calibration["species"].to_numpy(dtype=str)
    return project.BayesClassifier(h).fit(measurements(calibration), tags)


def log_density(points, samples, h):
    """scikit-learn has one bandwidth, so the measurements are scaled to it."""
    fit = KernelDensity(bandwidth=1.0, leaf_size=len(samples)).fit(samples / h)
    return fit.score_samples(points / h) - np.log(h).sum()


def test_the_data_file_is_what_the_generator_makes():
    for key, table in data.generate_tables().items():
        pd.testing.assert_frame_equal(pd.read_hdf(data.DATA_FILE, key), table)


def test_the_data_file_has_no_table_format_whose_text_pandas_2_could_not_read():
    with pd.HDFStore(data.DATA_FILE, "r") as store:
        assert [store.get_storer(key).format_type for key in store] == ["fixed"] * 3


def test_the_simulation_has_the_stated_physics():
    events = data.simulate(30_000, np.random.RandomState(1))
    for name, mass, stated in [
        ("pion", 0.13957, 4.06),
        ("kaon", 0.49368, 4.70),
        ("proton", 0.93827, 6.17),
    ]:
        beta = 0.8 / np.sqrt(0.8**2 + mass**2)
        time = 1.2 / (beta * constants.c) * 1e9
        rows, (peak, width) = (
            events[events["species"] == name],
            data.BEAM.loc[name, ["peak", "width"]],
        )
        # The most probable loss of Landau and Vavilov, in keV, for 0.03 cm of silicon. It lacks
        # the density effect, which takes a few per cent off the fast pions'.
        xi, excitation = 153.5 * 0.4985 * 2.329 * 0.03 / beta**2, 0.173
        landau = xi * (np.log(1022 * (0.8 / mass) ** 2 * xi / excitation**2) + 0.2 - beta**2)

        assert round(time, 2) == stated
        assert 0.95 < peak / landau < 1.005
        assert stats.kstest(rows["tof"], stats.norm(time, 0.25).cdf).pvalue > 1e-3
        moyal = stats.moyal(peak, width)
        below = rows["loss"][rows["loss"] < 250]
        assert stats.kstest(moyal.cdf(below) / moyal.cdf(250), "uniform").pvalue > 1e-3


def test_cleaning_recovers_the_events_that_the_generator_left_unspoilt():
    clean = project.clean_events(raw)

    pd.testing.assert_frame_equal(clean[clean["species"] != "unknown"], calibration)
    assert (len(raw), len(clean)) == (2475, 2213)
    assert round((clean.query("species == 'pion'")["tof"] < data.LIGHT_TIME).mean(), 1) == 0.4


@quick
@given(seeds, st.floats(1, 5), st.floats(1, 5))
def test_draws_follow_a_beta_distribution(seed, a, b):
    def f(x):
        return (x + 1) ** (a - 1) * (2 - x) ** (b - 1)

    ceiling = 1.1 * f(np.linspace(-1, 2, 999)).max()
    draws = project.sample_density(f, -1, 2, ceiling, 3000, np.random.default_rng(seed))

    assert draws.shape == (3000,)
    assert stats.kstest(draws, stats.beta(a, b, loc=-1, scale=3).cdf).pvalue > 1e-5


@quick
@given(seeds, st.integers(1, 4), st.integers(1, 30))
def test_kernel_density_agrees_with_scikit_learn(seed, D, N):
    rng = np.random.default_rng(seed)
    points, samples, h = rng.normal(size=(7, D)), rng.normal(size=(N, D)), rng.uniform(0.5, 2, D)

    assert_allclose(
        project.kernel_density(points, samples, h), np.exp(log_density(points, samples, h))
    )


def test_the_classifier_agrees_with_bayes_rule_on_scikit_learns_densities():
    X, groups = measurements(test_run)[:200], calibration.groupby("species")
    joint = [np.log(len(rows)) + log_density(X, measurements(rows), H) for _, rows in groups]

    assert_allclose(fitted(H).predict_proba(X), special.softmax(joint, axis=0).T, atol=1e-9)


@quick
@given(seeds, st.integers(2, 5))
def test_with_one_sample_in_each_class_the_classifier_is_naive_bayes(seed, K):
    rng = np.random.default_rng(seed)
    centres, X, h = rng.normal(size=(K, 2)), rng.normal(size=(9, 2)), rng.uniform(0.5, 2, 2)
    y, priors = rng.permutation(list("abcde")[:K]), rng.dirichlet(np.ones(K))
    # Two points at ±h have the kernel's mean and variance.
    theirs = GaussianNB(priors=priors, var_smoothing=0).fit([*centres - h, *centres + h], [*y, *y])
    ours = project.BayesClassifier(h).fit(centres, y)
    ours.priors_ = priors

    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
    assert list(ours.predict(X)) == list(theirs.predict(X))


def test_efficiency_purity_and_threshold_agree_with_scikit_learn():
    precision, recall, thresholds = precision_recall_curve(is_kaon, test_run["score"])

    efficiency, purity = project.efficiency_purity(
        test_run["score"].to_numpy(), is_kaon, thresholds
    )

    assert_allclose([efficiency, purity], [recall[:-1], precision[:-1]])
    assert project.threshold_90 == thresholds[recall[:-1] >= 0.9].max()
    assert abs(purity[thresholds == project.threshold_90] - 2 / 3) < 0.005


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "nearest", "inverted_cdf"])
def test_the_usual_quantiles_give_the_threshold(method):
    found = np.quantile(test_run["score"][is_kaon], 0.1, method=method)
    assert_allclose(found, project.threshold_90)


def test_the_choice_is_what_a_beam_with_a_tenth_of_the_kaons_gives():
    rows = np.concatenate([np.flatnonzero(is_kaon), *[np.flatnonzero(~is_kaon)] * 10])
    score, cut = test_run["score"].to_numpy()[rows], np.array([project.threshold_90])
    options = {"a": (90, 67), "b": (9, 67), "c": (90, 6.7), "d": (90, 17), "e": (9, 17)}

    found = 100 * np.ravel(project.efficiency_purity(score, is_kaon[rows], cut))

    assert_allclose(found, options[project.rarer_kaons], atol=0.6)


def test_the_estimate_is_close_to_the_ideal_and_a_tiny_bandwidth_learns_by_heart():
    yours = fitted(H).predict_proba(measurements(test_run))[:, 0]
    precision, recall, _ = precision_recall_curve(is_kaon, yours)
    by_heart = fitted(H / 1000).predict(measurements(calibration))

    assert precision[recall >= 0.9].max() > 0.64
    assert list(by_heart) == list(calibration["species"])
