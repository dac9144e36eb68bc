"""The helpers that students get with hw02: data, downloads and figures."""

import importlib.util
import json
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "source" / "hw02"

pytestmark = pytest.mark.filterwarnings("error")


def load(name):
    """Import a module from its text, so that no __pycache__ appears among the students' files."""
    spec = importlib.util.spec_from_file_location(name, SOURCE / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    exec(compile(spec.loader.get_source(name), spec.origin, "exec"), vars(module))
    return module


hw = SimpleNamespace(**runpy.run_path(str(ROOT / "solutions" / "hw02.py")))
data, plots, mixtures = map(load, ["hw02_data", "hw02_plots", "hw02_mixtures"])
STEPS = {"E_step": hw.E_step, "M_step": hw.M_step}
TRUE_MEANS = [[4, 6, 5], [8, 5, 10], [12, 1, 14]]


@pytest.fixture(autouse=True)
def figures_stay_open(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def blobs():
    return pd.read_hdf(data.locate_data("blobs_data.hf5"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setattr(data, "DATA_FOLDER", tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def server(monkeypatch):
    """Serve on the loopback address: a missing file, a cut-off file, or else five bytes."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(404 if "missing" in self.path else 200)
            self.send_header("Content-Length", "500" if "cut" in self.path else "5")
            self.end_headers()
            self.wfile.write(b"12345")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{httpd.server_port}", requests=requests)
        httpd.shutdown()


def test_the_data_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert data.locate_data("blobs_data.hf5").samefile(SOURCE / "blobs_data.hf5")


def test_a_missing_file_is_named_in_the_error(folder):
    with pytest.raises(FileNotFoundError, match="no file blob.hf5"):
        data.locate_data("blob.hf5")
    assert data.locate_data("blob.hf5", check_exists=False) == folder / "blob.hf5"


def test_a_file_is_downloaded_once_and_without_wget(folder, server, monkeypatch):
    monkeypatch.setenv("PATH", "")

    for _ in range(2):
        data.wget_data(f"{server.url}/files/my%20table.csv?raw=true")

    assert data.locate_data("my table.csv").read_bytes() == b"12345"
    assert len(server.requests) == len(list(folder.iterdir())) == 1


@pytest.mark.parametrize(("name", "cause"), [("missing.csv", "404"), ("cut.csv", "IncompleteRead")])
def test_a_failed_download_raises_and_leaves_nothing(folder, server, name, cause):
    with pytest.raises(OSError, match=cause):
        data.wget_data(f"{server.url}/{name}")
    assert not list(folder.iterdir())


def test_a_download_stays_in_the_data_folder(folder, server):
    assert data.wget_data(f"{server.url}/..%2F..%5Ctable.csv") == folder / "table.csv"


def test_an_address_without_a_file_name_is_refused(folder, server):
    with pytest.raises(ValueError, match="name of a file"):
        data.wget_data(f"{server.url}/")


def test_the_shipped_file_is_the_generators_draw_and_lies_in_the_box(blobs):
    assert list(blobs) == ["x0", "x1", "x2"]
    assert_allclose(blobs, data.generate_blobs(), rtol=1e-12)
    assert (blobs.min() > [0, -4, 2]).all() and (blobs.max() < [15, 12, 18]).all()


def test_eight_rounds_from_the_poor_start_recover_the_three_clusters(blobs):
    fit = mixtures.GMM_fit(blobs, 3, 8, plot=False, **STEPS)

    # Three standard errors of 500 points: 0.03 in a weight, 0.27 in a mean, 0.76 in a variance.
    assert_allclose(fit.w, [0.5, 0.25, 0.25], atol=0.03)
    assert_allclose(fit.mu, TRUE_MEANS, atol=0.27)
    assert_allclose(np.diagonal(fit.C, 0, 1, 2), [[1, 3, 1], [4, 1, 2], [1, 4, 1]], atol=0.76)
    assert_allclose([fit.C[1, 0, 1], fit.C[2, 1, 2]], [-1.5, 1], atol=0.35)
    assert len(fit.log_likelihood) == 9 and (np.diff(fit.log_likelihood) > 0).all()


def test_the_poor_start_is_equal_slices_and_kmeans_starts_better(blobs):
    poor, good = (mixtures.GMM_fit(blobs, 3, 0, init, **STEPS) for init in ("random", "kmeans"))

    thirds = np.array_split(np.sort(blobs["x0"]), 3)
    assert_allclose(poor.mu[:, 0], [third.mean() for third in thirds])
    assert good.log_likelihood[0] > poor.log_likelihood[0] + 0.3


def test_the_log_likelihood_agrees_with_scipy(blobs):
    w, mu, C, history = mixtures.GMM_fit(blobs, 3, 1, plot=False, **STEPS)

    density = sum(w[k] * stats.multivariate_normal(mu[k], C[k]).pdf(blobs) for k in range(3))
    assert_allclose(history[-1], np.log(density).mean())


def test_a_fit_at_the_end_of_a_cell_shows_one_line(blobs):
    fit = mixtures.GMM_fit(blobs, 3, 10, plot=False, **STEPS)

    shown, _ = DisplayFormatter().format(fit)

    assert shown == {
        "text/plain": "<MixtureFit with K = 3: log-likelihood -5.842 per point. See .w, .mu and .C>"
    }


def test_the_fit_uses_the_notebooks_own_steps(blobs, monkeypatch):
    calls = []
    notebook = SimpleNamespace(
        E_step=lambda *arguments: calls.append("E") or hw.E_step(*arguments).tolist(),
        M_step=lambda *arguments: calls.append("M") or [a.tolist() for a in hw.M_step(*arguments)],
    )
    monkeypatch.setitem(sys.modules, "__main__", notebook)

    mixtures.GMM_fit(blobs, 3, 2)

    assert "".join(calls) == "MEMEME"  # The last E-step colours the points.
    del notebook.M_step
    with pytest.raises(NameError, match="M_step is not defined yet"):
        mixtures.GMM_fit(blobs, 3, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, 1, "k-means"), "'random' or 'kmeans'"),
        ((0, 1), "n_components"),
        ((3, -1), "nsteps"),
        ((2000, 0), "fewer components"),
    ],
)
def test_bad_settings_of_the_fit_are_explained(blobs, arguments, message):
    with pytest.raises(ValueError, match=message):
        mixtures.GMM_fit(blobs, *arguments, **STEPS)


def test_the_pairplot_is_a_lower_triangle_within_an_array_of_limits(blobs):
    limits = np.array([[0, 15], [-4, 12], [2, 18]])

    mixtures.GMM_pairplot(blobs, np.ones(3), TRUE_MEANS, [np.eye(3)] * 3, limits)

    for axis, pair in zip(plt.gcf().axes, [[0, 1], [0, 2], [1, 2]], strict=True):
        assert_array_equal([axis.get_xlim(), axis.get_ylim()], limits[pair])
        assert_array_equal([e.center for e in axis.patches], np.array(TRUE_MEANS)[:, pair])
    with pytest.raises(ValueError, match=r"shape \(3, 2\)"):
        mixtures.GMM_pairplot(blobs, np.ones(3), TRUE_MEANS, [np.eye(3)] * 3, limits.T)


@pytest.mark.parametrize("entropy", [False, True])
def test_one_column_gets_a_histogram_and_the_density(blobs, entropy):
    mixtures.GMM_pairplot(blobs[["x0"]], [1], [[7]], [[[9]]], None, entropy, E_step=hw.E_step)

    x, density = plt.gca().lines[0].get_data()
    assert_allclose(density, stats.norm.pdf(x, 7, 3))


def test_sure_points_keep_their_colour_and_a_toss_up_is_black():
    points = pd.DataFrame({"a": [-50.0, 0.0, 50.0], "b": [0.0, 0.0, 0.0]})
    mixture = [0.5, 0.5], [[-50, 0], [50, 0]], [np.eye(2)] * 2

    mixtures.GMM_pairplot(points, *mixture, entropy=True, E_step=hw.E_step)

    colors = plt.gca().collections[0].get_facecolors()[:, :3]
    assert_allclose(colors, [mixtures.COLORS[0], [0, 0, 0], mixtures.COLORS[1]], atol=1e-12)


def test_an_ellipse_is_the_contour_at_nsigmas_and_fades_with_its_weight():
    mu, C = np.array([1.0, -2.0]), np.array([[4.0, -1.5], [-1.5, 1.0]])

    mixtures.draw_ellipses([0.8, 0.2], [mu, mu], [C, C], nsigmas=3, outline="black")

    heavy, light = plt.gca().patches
    angles = np.arange(7)
    edge = heavy.get_patch_transform().transform(np.c_[np.cos(angles), np.sin(angles)]) - mu
    assert_allclose(np.sum(edge @ np.linalg.inv(C) * edge, axis=1), 9)
    assert_allclose(light.get_facecolor()[3], heavy.get_facecolor()[3] / 4)
    assert light.get_edgecolor() == (0, 0, 0, 1)


def test_an_unfilled_ellipse_is_drawn_as_a_line():
    mixtures.draw_ellipses([1], [[0, 0]], [np.eye(2)], filled=False)

    (ellipse,) = plt.gca().patches
    assert (ellipse.get_facecolor()[3], ellipse.get_edgecolor()) == (0, (1, 0, 0, 1))


def test_the_histogram_of_cdf_values_is_flat():
    plots.cdf_hist(stats.expon())

    samples, values = ([bar.get_height() for bar in axis.patches] for axis in plt.gcf().axes)
    assert samples[0] > 100 * samples[-1]
    assert_allclose(values, 1, atol=0.2)  # Four standard errors of 400 samples in a bin.


def test_the_expected_numbers_of_runs_are_the_mean_over_all_sequences():
    counts = sum(
        (hw.count_runs([n >> bit & 1 for bit in range(8)]) for n in range(256)), hw.Counter()
    )

    plots.plot_runs({4: 1}, 8)

    lengths, expected = plt.gca().lines[0].get_data()
    assert_allclose(expected, [counts[length] / 256 for length in lengths])


def test_the_notebook_accepts_a_fair_die():
    cells = json.loads((SOURCE / "hw02.ipynb").read_text(encoding="utf-8"))["cells"]
    (answer,) = (cell for cell in cells if cell["id"] == "calculate_probabilities")
    notebook, faces, die = {"np": np}, np.arange(1, 7), np.full(6, 1 / 6)
    exec("".join(answer["source"]), notebook)

    found = notebook["calculate_probabilities"](die, faces % 2 == 0, faces > 3)

    assert die.sum() != 1
    assert_allclose(found, [1 / 2, 1 / 2, 1 / 3, 2 / 3, 2 / 3])
