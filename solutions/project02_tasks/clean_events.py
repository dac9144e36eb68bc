import numpy as np
import pandas as pd

from mlcourse.authoring.tasks import SOLUTION, Generated, Property, Task, literal

ROWS, TAGS = "[['tof', 'loss', 'species']]", ["KAON", "pion ", " Proton", np.nan]
TIMES = np.arange(350, 650) / 100  # So many that events look alike only where a case means them to.

def tables(claim, part, tof=TIMES, loss=(), labels=(), repeats=0, **options):
    def code(rng, size):  # The first row is good, and the others may draw the given faults.
        pools = tof, [81.5, 249.9, *loss], ["kaon", "pion", *labels]
        columns = [[pool[0], *rng.choice(np.array(pool, object), size)] for pool in pools]
        raw = pd.DataFrame(dict(zip(["tof", "loss", "species"], columns, strict=True)))
        raw.insert(0, "event", rng.choice(90, size + 1, replace=False))
        raw = pd.concat([raw, raw.sample(repeats, random_state=rng)], ignore_index=True)
        return f"table = {literal(raw)}\nclean_events(table){part}"
    return Generated(claim, code, visible=6, hidden=4, sizes=range(2, 8), **options)

TASK = Task("clean_events", hints=[
    "Take one rule at a time, and look at the table after each. Most methods return a new table.",
    "Look up drop_duplicates, fillna, set_index and the text methods under .str.",
    "Find repeats by event alone. Join a mask on tof and one on loss with &, each in brackets.",
], properties=[
    Property("keeps each well-measured event once", [
        tables("bad measurements", ROWS, [3.9, 4.1, -999.0], [250.0, np.nan], index=False),
        tables("repeated events", ROWS, [4.1], repeats=1, index=False)]),
    Property("tidies the labels", [tables("untidy tags", "['species']", labels=TAGS, index=False)]),
    Property("indexes by event and leaves raw unchanged", keeps_arguments=True, cases=[
        tables("no faults", ""), tables("columns", ".shape[1]", [4.1, -999.0], [np.nan], TAGS, 1)]),
])
TASK.slip("repeats kept", SOLUTION, '.drop_duplicates("event")', "", "A repeat is still there.")
TASK.slip("both copies", SOLUTION, '").set', '", keep=False).set', "Keep the first of two copies.")
TASK.slip("lookalikes", SOLUTION, 'duplicates("event")', 'duplicates(["tof", "loss", "species"])',
          "You drop events that only look alike. Note that drop_duplicates ignores the index.")
TASK.slip("-999 kept", SOLUTION, "!= -999", "> -np.inf", "You keep -999, which is no real time.")
TASK.slip("NaN kept", SOLUTION, "< 250", "!= 250", "A missing loss passes your cut: NaN != 250.")
TASK.slip("250 kept", SOLUTION, "< 250", "<= 250", "A loss of exactly 250 keV is saturated.")
TASK.slip("untagged dropped", SOLUTION, "raw.drop_", "raw.dropna().drop_",
          "You drop events that only lack a label. Left to itself, dropna looks at every column.")
TASK.slip("spaces kept", SOLUTION, ".str.strip()", "", "Some labels still have spaces around them.")
