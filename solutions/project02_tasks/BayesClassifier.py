from mlcourse.authoring.tasks import SOLUTION, Generated, Property, Task, literal


def start(rng, first, more):  # y starts with the labels `first`, and has `more` of them.
    y = [*first, *rng.choice(first, more)]
    X = literal(rng.normal(size=(len(y), 2)).round(1))
    return f"X, y = {X}, np.array({literal(y)})\nmodel = BayesClassifier(np.array([0.8, 1.5]))\n"

def learns(rng, size):
    return start(rng, ["pion", "kaon", "proton"][: 2 + size % 2], size) + (
        "same = model.fit(X, y) is model\n"
        "{'fit returns self': same, 'classes_': list(model.classes_), 'priors_': model.priors_}")

def applies(rng, size):  # Sorted labels and given priors, so that a slip in fit costs only once.
    priors = [0.9, 0.1] if size % 2 else [0.2, 0.5, 0.3]
    fits = "model.fit(X + 1, y)\nmodel.fit(X, y)" if size > 6 else "model.fit(X, y)"
    return start(rng, ["a", "b", "c"][: len(priors)], size) + (
        f"{fits}\nmodel.priors_ = np.array({priors})\nmodel.predict_proba(X[:4] + 0.5)")

def labels(rng, size):
    return start(rng, ["pion", "kaon"], 0) + "model.fit(X, y)\nlist(model.predict(X[[0, 1, 1]]))"

TASK = Task("BayesClassifier", builds_on=["kernel_density"], hints=[
    "fit only sorts and remembers. All the densities are computed later, in predict_proba.",
    "np.unique can return counts too. In fit, keep the rows of X of each class in an attribute.",
    "Make one column of prior times density for each class. Then divide each row by its sum.",
], properties=[
    Property("learns the classes and priors", [Generated("a fit", learns)], keeps_arguments=True),
    Property("applies Bayes' rule", [Generated("the latest fit and the given priors", applies),
        Generated("columns follow classes_", labels, visible=2, hidden=2)], keeps_arguments=True),
])
TASK.slip("no return", SOLUTION, "return self\n", "pass\n", "fit must end by returning the model.")
TASK.slip("counts", SOLUTION, "counts / len(y)", "counts", "Your priors are counts, not shares.")
TASK.slip("no priors", SOLUTION, " * self.priors_", "", "Your probabilities ignore self.priors_.")
TASK.slip("priors kept from fit", SOLUTION, "self.priors_  #", "[len(s) for s in self.samples_]  #",
          "You use the shares that fit saw. Read self.priors_, which the user may have replaced.")
TASK.slip("no evidence", SOLUTION, "joint / ", "joint  # ", "You leave out Bayes' denominator.")
TASK.slip("wrong axis", SOLUTION, "sum(axis=1", "sum(axis=0", "Rows must sum to 1, not columns.")
TASK.slip("unsorted", SOLUTION, "np.unique(y, return_counts=True)",
          "pd.unique(y), np.bincount(pd.factorize(y)[0])", "Your classes_ are not sorted.")
