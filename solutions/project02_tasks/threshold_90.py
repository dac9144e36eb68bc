from mlcourse.authoring.tasks import SOLUTION, Case, Task

# The scores of the kaons on either side lie 0.006 or more away, so the tolerance admits neither.
CASE = Case("the threshold", "threshold_90", atol=0.002)

# Withheld, since a program could try every threshold against a verdict in a second.
TASK = Task("threshold_90", cases=[CASE], withhold=True, hints=[
    "The efficiency depends on the kaons alone. What share of them can you afford to lose?",
    "As the threshold rises, the efficiency drops by one step each time it passes a kaon's score.",
    "Sort the kaons' scores. Skip as many of the lowest as you may lose: the next must be kept.",
])
TASK.slip("keeps 10%", SOLUTION, "kaon_scores[may_lose]", "kaon_scores[-1 - may_lose]",
          "This threshold has 90% of the kaons below it, and so keeps only 10% of them.")
TASK.slip("all species", SOLUTION, 'test_run["species"] == "kaon"', ":",
          "This threshold keeps 90% of all the events. The efficiency counts only the kaons.")
TASK.slip("one kaon too few", SOLUTION, "kaon_scores[may_lose]", "kaon_scores[may_lose + 1]",
          "This threshold loses one kaon too many, which leaves the efficiency just below 90%.")
TASK.slip("not the highest", SOLUTION, "kaon_scores[may_lose]", "kaon_scores[may_lose - 1]",
          "This threshold keeps 90% of the kaons, but so does the score of the next kaon up.")
