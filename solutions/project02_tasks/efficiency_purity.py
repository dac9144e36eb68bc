import numpy as np

from mlcourse.authoring.tasks import SOLUTION, Generated, Property, Task, literal


def cuts(rng, size):  # No threshold equals a score, and each keeps the first event, a kaon.
    score = np.append(0.9, rng.integers(1, 10, size + 1) / 10)
    is_kaon = np.append(True, rng.random(size + 1) < 0.5)
    return score, is_kaon, np.sort(rng.choice([0.05, 0.25, 0.45, 0.65, 0.85], 1 + size // 3))

def ties(rng, size):  # Among kaons alone, most other mistakes make no difference.
    score = rng.integers(1, 6, size) / 5
    return score, np.full(size, True), rng.permutation(score)

def mixed_ties(rng, size):
    score, is_kaon, _ = map(literal, cuts(rng, size))
    return (f"score, is_kaon = {score}, {is_kaon}\n"
            "at, below = (efficiency_purity(score, is_kaon, t) for t in (score, score - 0.01))\n"
            "np.allclose(at, below)")

TASK = Task("efficiency_purity", returns=["efficiency", "purity"], hints=[
    "Take one threshold first. Both results have the same numerator: the kaons that are kept.",
    "Summing a boolean mask counts its True entries, and & joins two masks.",
    "Divide the kaons kept by all kaons for the efficiency, and by all events kept for the purity.",
], properties=[
    Property("finds the efficiency", [Generated("a few events", cuts, only=["efficiency"])]),
    Property("finds the purity", [Generated("some events", cuts, only=["purity"])]),
    Property("handles ties and any order, and changes no argument", [
        Generated("thresholds at the scores", ties, only=["efficiency"], visible=5, hidden=3),
        Generated("a cut at a score acts as one just below it", mixed_ties, visible=5, hidden=3,
                  advice="Use >= in every count of the events kept.")], keeps_arguments=True),
])
TASK.slip("strict cut", SOLUTION, "score >= thresholds[", "score > thresholds[",
          "You reject an event whose score equals the threshold. The cut keeps it.")
TASK.slip("share of all events", SOLUTION, "is_kaon.sum()", "len(score)",
          "Your efficiency is a share of all the events. It is a share of the kaons.")
TASK.slip("all that are kept", SOLUTION, "return kaons_kept", "return kept.sum(axis=1)",
          "Your efficiency counts every event that is kept. Count only the kaons among them.")
TASK.slip("sorted", SOLUTION, "thresholds[", "np.sort(thresholds)[", "You reorder the thresholds.")
TASK.slip("joint", SOLUTION, "kept.sum(axis=1)", "len(score)", "Purity is a share of events kept.")
