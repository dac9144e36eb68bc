"""hw02's visible checks, against whole families of answers that go wrong only now and then."""

import runpy
import sys
from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest
from support import ROOT

from mlcourse.checker.checks import Checks
from mlcourse.checker.report import CheckFailed

REFERENCE = runpy.run_path(str(ROOT / "solutions/hw02.py"))


@pytest.fixture(scope="module")
def passes():
    checks = Checks(ROOT / "release/hw02/hw02_checks.json")

    def passes(name, answer):
        try:
            exec(f"checks.check({name!r})", {"checks": checks, name: answer})
        except CheckFailed:
            return False
        return True

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "release/hw02")
        patch.setattr(sys, "dont_write_bytecode", True)
        yield passes


def losing_a_run(end, standing):
    """Return a count_runs that loses the run at one end, if it has this standing among the rest."""

    def count_runs(xs):
        lengths = [len(list(run)) for success, run in groupby(xs) if success]
        if len(lengths) > 1 and xs[end]:
            length = lengths.pop(end)
            if (length in lengths, length >= max(lengths), length <= min(lengths)) != standing:
                lengths.append(length)
        return Counter(lengths)

    return count_runs


@pytest.mark.parametrize("end", [0, -1])
def test_a_run_at_an_end_may_not_be_lost_however_it_compares_with_the_others(passes, end):
    standings = set(product([False, True], repeat=3))  # Seen before, the longest, the shortest.
    standings -= {(False, True, True)}  # A new length cannot be both.

    assert [s for s in sorted(standings) if passes("count_runs", losing_a_run(end, s))] == []
    assert passes("count_runs", losing_a_run(end, standing=None))


@pytest.mark.parametrize(("low", "high"), [(True, False), (False, True), (True, True)])
def test_a_sample_on_a_limit_may_not_be_lost_whichever_limits_have_one(passes, low, high):
    def empirical_cdf(x, xlo, xhi):
        x = np.asarray(x)
        if (xlo in x, xhi in x) == (low, high):
            x = x[(x != xlo) & (x != xhi)]
        return REFERENCE["empirical_cdf"](x, xlo, xhi)

    assert not passes("empirical_cdf", empirical_cdf)


def with_an_exact_sum(p, A, B):
    assert np.sum(p) == 1
    return REFERENCE["calculate_probabilities"](p, A, B)


def from_complements(p, A, B):
    P_A, P_B, P_AB = (1 - p[~event].sum() for event in (A, B, A & B))
    return P_A, P_B, P_AB, P_AB / P_B, P_AB / P_A


def from_second_moments(X, p):
    w, mu, _ = REFERENCE["M_step"](X, p)
    moments = np.einsum("kn,ni,nj->kij", p / p.sum(axis=1, keepdims=True), X, X)
    return w, mu, moments - np.einsum("ki,kj->kij", mu, mu)


def with_the_global_seed(fit, xlo, xhi, nmc, seed=123):
    np.random.seed(seed)
    points = np.random.uniform(xlo, xhi, (nmc, len(xlo)))
    return np.prod(np.subtract(xhi, xlo)) * np.exp(fit.score_samples(points)).mean()


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("calculate_probabilities", with_an_exact_sum),
        ("calculate_probabilities", from_complements),
        ("M_step", from_second_moments),
        ("check_mc_normalization", with_the_global_seed),
    ],
)
def test_a_doubtful_answer_that_a_marker_would_accept_passes(passes, name, answer):
    assert passes(name, answer)
