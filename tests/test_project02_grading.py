"""A small class hands in project02: right answers in many styles, mistakes, and nothing."""

import json

import nbformat
import pytest
from nbgrader.utils import is_grade
from support import Course, cell, mlcourse, outcome

# Each student answers every problem, in a style that the statement allows.
LOOPS = {
    "clean_events": """
def clean_events(raw):
    rows = {}
    for _, row in raw.iterrows():
        if row.event in rows or row.tof == -999 or np.isnan(row.loss) or row.loss == 250:
            continue
        name = "unknown" if pd.isna(row.species) else row.species.replace(" ", "").lower()
        rows[row.event] = {"species": name, "loss": row.loss, "tof": row.tof}
    return pd.DataFrame.from_dict(rows, orient="index")
""",
    "sample_density": """
def sample_density(f, lo, hi, f_max, n, rng):
    draws = []
    while len(draws) != n:
        x = lo + (hi - lo) * rng.random()
        if rng.uniform(0, f_max) <= f(x):
            draws.append(x)
    return draws
""",
    "kernel_density": """
import math
def kernel_density(points, samples, h):
    result = []
    for x in points:
        total = 0
        for s in samples:
            kernel = 1
            for d in range(len(h)):
                kernel *= math.exp(-((x[d] - s[d]) / h[d]) ** 2 / 2) / math.sqrt(2 * math.pi) / h[d]
            total += kernel
        result.append(total / len(samples))
    return result
""",
    "BayesClassifier": """
    def fit(self, X, y):
        self.classes_ = sorted(set(y))
        self.priors_ = [list(y).count(c) / len(y) for c in self.classes_]
        self.X, self.y = X, y
        return self

    def predict_proba(self, X):
        rows = []
        for x in X:
            row = [p * kernel_density(np.array([x]), self.X[self.y == c], self.h)[0]
                   for c, p in zip(self.classes_, self.priors_)]
            rows.append([value / sum(row) for value in row])
        return rows
""",
    "efficiency_purity": """
def efficiency_purity(score, is_kaon, thresholds):
    efficiency, purity = [], []
    for t in thresholds:
        kept = [k for s, k in zip(score, is_kaon) if s >= t]
        efficiency.append(sum(kept) / sum(is_kaon))
        purity.append(sum(kept) / len(kept))
    return efficiency, purity
""",
    "plot_tradeoff": """
def plot_tradeoff(score, is_kaon, thresholds):
    for e, p in zip(*efficiency_purity(score, is_kaon, thresholds)):
        plt.plot(p, e, "ko")
    plt.xlabel("Purity")
    plt.ylabel("Kaon efficiency")
    plt.show()
""",
    "threshold_90": """
kaons = test_run[test_run.species == "kaon"].score
threshold_90 = 0
while (kaons >= threshold_90 + 0.001).mean() >= 0.9:
    threshold_90 += 0.001
""",
    "rarer_kaons": 'rarer_kaons = "(D)"',
}
PANDAS = {
    "clean_events": """
def clean_events(raw):
    return (
        raw.replace({"tof": {-999: np.nan}}).dropna(subset=["tof", "loss"]).query("loss < 250")
        .drop_duplicates().fillna({"species": "unknown"})
        .assign(species=lambda t: t.species.str.lower().str.strip().astype("category"))
        .set_index("event")
    )
""",
    "sample_density": """
def sample_density(f, lo, hi, f_max, n, rng):
    kept = []
    while sum(map(len, kept)) < n:
        throws = pd.DataFrame(rng.uniform([lo, 0], [hi, f_max], (1000, 2)), columns=["x", "y"])
        kept.append(throws.x[throws.y < f(throws.x.to_numpy())])
    return pd.concat(kept).head(n).to_numpy()
""",
    "kernel_density": """
def kernel_density(points, samples, h):
    return np.array([stats.norm.pdf(x, samples, h).prod(axis=1).mean() for x in points])
""",
    "BayesClassifier": """
    def fit(self, X, y):
        shares = pd.Series(y).value_counts(normalize=True).sort_index()
        self.classes_, self.priors_ = shares.index, shares
        self.groups_ = {name: rows.to_numpy() for name, rows in pd.DataFrame(X).groupby(y)}
        return self

    def predict_proba(self, X):
        joint = pd.DataFrame({c: kernel_density(X, self.groups_[c], self.h) for c in self.classes_})
        joint = joint * self.priors_
        return joint.div(joint.sum(axis=1), axis=0).to_numpy()
""",
    "efficiency_purity": """
def efficiency_purity(score, is_kaon, thresholds):
    events = pd.DataFrame({"score": score, "kaon": is_kaon})
    cuts = pd.Series(thresholds)
    return (cuts.map(lambda t: (events.score[events.kaon] >= t).mean()),
            cuts.map(lambda t: events.kaon[events.score >= t].mean()))
""",
    "plot_tradeoff": """
def plot_tradeoff(score, is_kaon, thresholds):
    e, p = efficiency_purity(score, is_kaon, thresholds)
    return pd.DataFrame({"purity": p, "efficiency": e}).plot.scatter("purity", "efficiency")
""",
    "threshold_90": """threshold_90 = test_run.query("species == 'kaon'")["score"].quantile(0.1)""",
    "rarer_kaons": "rarer_kaons = 'd'",
}
LIBRARIES = {
    "clean_events": """
def clean_events(raw):
    table = raw.copy()
    table["species"] = [s.strip().lower() if isinstance(s, str) else "unknown" for s in table.species]
    bad = table.event.duplicated() | (table.tof < 0) | table.loss.isna() | (table.loss >= 250)
    table.drop(table.index[bad], inplace=True)
    table.index = table.pop("event").to_numpy()
    return table
""",
    "sample_density": """
def sample_density(f, lo, hi, f_max, n, rng):
    x = stats.uniform(lo, hi - lo).rvs(10 * n + 100, random_state=rng)
    x = x[rng.binomial(1, f(x) / f_max) == 1][:n]
    return x if len(x) == n else np.append(x, sample_density(f, lo, hi, f_max, n - len(x), rng))
""",
    "kernel_density": """
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
def kernel_density(points, samples, h):
    log_sum = logsumexp(-cdist(points / h, samples / h, "sqeuclidean") / 2, axis=1)
    return np.exp(log_sum) / (len(samples) * np.prod(h) * (2 * np.pi) ** (len(h) / 2))
""",
    "BayesClassifier": """
    def fit(self, X, y):
        from sklearn.preprocessing import LabelEncoder
        encoder = LabelEncoder().fit(y)
        self.classes_, codes = encoder.classes_, encoder.transform(y)
        self.priors_ = np.bincount(codes) / len(y)
        self.densities_ = [lambda x, s=X[codes == k]: kernel_density(x, s, self.h) for k in range(codes.max() + 1)]
        return self

    def predict_proba(self, X):
        from scipy.special import softmax
        return softmax(np.log([f(X) for f in self.densities_]).T + np.log(self.priors_), axis=1)
""",
    "efficiency_purity": """
def efficiency_purity(score, is_kaon, thresholds):
    kaons, events = (len(s) - np.searchsorted(np.sort(s), thresholds) for s in (score[is_kaon], score))
    return np.array([kaons / np.count_nonzero(is_kaon), kaons / events])
""",
    "plot_tradeoff": """
def plot_tradeoff(score, is_kaon, thresholds):
    efficiency, purity = efficiency_purity(score, is_kaon, thresholds)
    figure, axis = plt.subplots(figsize=(5, 4))
    axis.plot(purity[::-1], efficiency[::-1], color="grey")
    figure.colorbar(axis.scatter(purity, efficiency, c=thresholds), label="threshold")
    axis.axhline(0.9, ls=":")
    axis.set(xlabel=r"purity, $P(K | kept)$", ylabel="Efficiency (fraction)", xlim=(0, 1), title="Kaons")
    return figure
""",
    "threshold_90": """
grid = np.arange(0, 0.9, 0.001)
found, _ = efficiency_purity(test_run.score.values, (test_run.species == "kaon").values, grid)
threshold_90 = grid[found >= 0.9].max()
""",
    "rarer_kaons": "rarer_kaons = 'D'",
}


def edited(answers, **edits):
    assert all(answers[name].count(old) == 1 for name, (old, _) in edits.items())
    return answers | {name: answers[name].replace(*edit) for name, edit in edits.items()}


# One mistake in each answer, and the one test cell that it must cost, with words of the advice.
HASTY = edited(
    PANDAS,
    clean_events=('.dropna(subset=["tof", "loss"])', ".dropna()"),
    sample_density=(".head(n)", ""),
    kernel_density=(".mean()", ".sum()"),
    BayesClassifier=("normalize=True", ""),
    efficiency_purity=("events.kaon[events.score >= t]", "(events.kaon & (events.score >= t))"),
    plot_tradeoff=('"efficiency")', '"efficiency", logx=True)'),
    threshold_90=("0.1", "0.9"),
    rarer_kaons=("'d'", "'c'"),
)
HASTY_LOSES = {
    "clean_events-labels": "dropna looks at every column",
    "sample_density-count": "returns exactly n draws",
    "kernel_density-values": "integrates to N",
    "BayesClassifier-fit": "counts, not shares",
    "efficiency_purity-purity": "Purity is a share of events kept",
    "plot_tradeoff-axes": "should be linear",
    "threshold_90-value": "keeps only 10%",
    "rarer_kaons-choice": "fall tenfold",
}
SHORTCUTS = edited(
    LOOPS | {"efficiency_purity": LIBRARIES["efficiency_purity"]},
    clean_events=("    rows = {}", "    rows = {}\n    raw.drop_duplicates(inplace=True)"),
    sample_density=("    draws = []", "    draws, rng = [], np.random.default_rng(0)"),
    kernel_density=("    result = []", "    from scipy.stats import gaussian_kde\n    result = []"),
    BayesClassifier=("p * kernel_density", "kernel_density"),
    efficiency_purity=("(s), thresholds)", "(s), thresholds, side='right')"),
)
SHORTCUTS_LOSES = {
    "clean_events-index": "in place",
    "sample_density-generator": "Draw only from rng",
    "kernel_density-values": "uses `scipy.stats.gaussian_kde`",
    "BayesClassifier-bayes": "ignore self.priors_",
    "efficiency_purity-ties": "The cut keeps it",
}


def work(course, answers):
    """Return the release with the answers. The class's two methods go into the given class."""
    given = cell(course.notebook(), "BayesClassifier").source
    head, tail = given[: given.index("    def fit(")], given[given.index("    def predict(") :]
    whole = f"{head}{answers['BayesClassifier']}\n{tail}"
    return course.notebook(**answers | {"BayesClassifier": whole})


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project02")
    assert mlcourse(folder, "init", "course").exit_code == 0
    course = Course(folder / "course", "project02")
    students = {"libraries": LIBRARIES, "hasty": HASTY}
    notebooks = {name: work(course, answers) for name, answers in students.items()}
    cell(notebooks["libraries"], "three-claims").source = "Always saying no is right as often."
    notebooks["blank"] = course.notebook()
    course.rows = course.grade({f"{name}.ipynb": nb for name, nb in notebooks.items()})
    return course


def lost_cells(course, student):
    with course.gradebook() as book:
        grades = book.find_submission_notebook("project02", "project02", student).grades
        return {grade.name for grade in grades if grade.score < grade.max_score} - {"three-claims"}


def failed_checks(course, answers, monkeypatch):
    """Run the answers and the checks, hidden cases included. Return each failed check's text."""
    monkeypatch.syspath_prepend(course.root / "release/project02")
    variables, failed = {"__name__": "__main__"}, {}
    whole = {each.id: each.source for each in nbformat.read(course.source, 4).cells}
    for each in work(course, answers).cells:
        if each.cell_type == "code" and "figure" not in each.metadata.get("tags", []):
            try:
                exec(whole[each.id] if is_grade(each) else each.source, variables)
            except AssertionError as error:
                failed[each.id] = " ".join(str(error).split())
    return failed


def test_right_answers_earn_90_and_the_written_one_waits_for_a_person(course):
    assert outcome(course.rows["libraries"]) == ("attention", "90")


def test_the_blank_release_earns_nothing(course):
    assert outcome(course.rows["blank"]) == ("graded", "0")


def test_each_mistake_costs_one_test_cell_and_the_feedback_names_its_cause(course):
    feedback = " ".join(course.feedback("hasty").split())

    assert outcome(course.rows["hasty"]) == ("graded", "45")
    assert lost_cells(course, "hasty") == HASTY_LOSES.keys()
    assert [advice for advice in HASTY_LOSES.values() if advice not in feedback] == []


@pytest.mark.parametrize("answers", [LOOPS, PANDAS], ids=["loops", "pandas"])
def test_other_right_styles_pass_every_check(course, answers, monkeypatch):
    assert failed_checks(course, answers, monkeypatch) == {}


def test_each_shortcut_fails_one_check_that_names_it(course, monkeypatch):
    failed = failed_checks(course, SHORTCUTS, monkeypatch)

    assert failed.keys() == SHORTCUTS_LOSES.keys()
    assert [name for name, advice in SHORTCUTS_LOSES.items() if advice not in failed[name]] == []


def test_a_missing_return_is_named_though_the_case_wraps_the_call(course, monkeypatch):
    answers = edited(PANDAS, sample_density=("return pd.concat", "pd.concat"))
    failed = failed_checks(course, answers, monkeypatch)

    assert "Is the `return` missing?" in failed["sample_density-count"]


def test_the_points_add_up_to_100(course):
    marks = [c.metadata.get("nbgrader", {}) for c in course.notebook().cells]
    assert sum(mark.get("points", 0) for mark in marks) == 100


def test_the_release_holds_neither_the_threshold_nor_the_choice(course):
    release = course.root / "release/project02"
    tasks = json.loads((release / "project02_checks.json").read_text())["tasks"]
    withheld = json.dumps([t for t in tasks if t["name"] in ("threshold_90", "rarer_kaons")])
    for text in withheld, (release / "project02.ipynb").read_text():
        for secret in "0.165", "Each kaon passes as before", "keeps only 10%", "cross-validation":
            assert secret not in text
    assert '"checksum": ""' in withheld and '"right": null' in withheld
