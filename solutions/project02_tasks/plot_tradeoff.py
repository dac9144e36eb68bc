import numpy as np

from mlcourse.authoring.tasks import SOLUTION, Generated, Property, Task


def cuts(rng, size):  # Each threshold keeps the first event, a kaon.
    score = np.append(0.9, rng.integers(1, 10, size + 6) / 10)
    is_kaon = np.append(True, rng.random(size + 6) < score[1:])
    return score, is_kaon, np.linspace(0.05, 0.85, 3 if size < 5 else 5)

TASK = Task("plot_tradeoff", plot=True, builds_on=["efficiency_purity"], hints=[
    "The thresholds are on neither axis. Each gives one point, and the points make the curve.",
    "One call of efficiency_purity gives both coordinates of all the points.",
    "plt.plot takes the horizontal values first. Then call plt.xlabel and plt.ylabel.",
], properties=[
    Property("draws a point for each threshold", [
        Generated("a few events", cuts, only=["data"], visible=3, hidden=2)], keeps_arguments=True),
    Property("has linear, labelled axes", [
        Generated("the axes", cuts, only=["scales", "labels"], visible=1, hidden=1)]),
])
TASK.slip("axes swapped", SOLUTION, "plot(purity, efficiency", "plot(efficiency, purity",
          "Your efficiency runs along the horizontal axis. It belongs on the vertical one.")
TASK.slip("against the threshold", SOLUTION, "plot(purity,", "plot(thresholds,",
          "Your horizontal axis shows the threshold. It should show the purity.")
TASK.slip("per cent", SOLUTION, "plot(purity, efficiency", "plot(100 * purity, 100 * efficiency",
          "You plot percentages. Plot the fractions, from 0 to 1.")
TASK.slip("no labels", SOLUTION, 'xlabel="purity", ylabel="efficiency"', "",
          "Your axes have no labels, so a reader cannot tell which is which.")
