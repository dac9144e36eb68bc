"""Simulate the test beam of Project 02. Run this file to write beam_data.hf5 again."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

DATA_FILE = Path(__file__).resolve().parent / "beam_data.hf5"

MOMENTUM = 0.8  # GeV/c
LIGHT_TIME = 1.2 / 0.299792458  # ns, over the 1.2 m between the timing counters
TIME_RESOLUTION = 0.25  # ns
FULL_SCALE = 250.0  # keV, at which the silicon's amplifier saturates
NO_STOP = -999.0  # What the clock writes when the second counter does not fire.

# Masses are in GeV/c². The peak is the most probable energy loss in 0.3 mm of silicon, in keV.
BEAM = pd.DataFrame(
    {"share": [0.7, 0.1, 0.2], "mass": [0.13957, 0.49368, 0.93827], "peak": [78.0, 94.0, 158.0]},
    index=["pion", "kaon", "proton"],
)
BEAM["tof"] = LIGHT_TIME * np.hypot(1, BEAM["mass"] / MOMENTUM)
BEAM["width"] = 0.09 * BEAM["peak"]  # Of Moyal's curve, with the electronics' noise.


def simulate(n: int, gen: np.random.RandomState) -> pd.DataFrame:
    """Return the time of flight, energy loss and species of n particles of the beam."""
    true = BEAM.iloc[gen.choice(len(BEAM), size=n, p=BEAM["share"])]
    tof = true["tof"].to_numpy() + TIME_RESOLUTION * gen.standard_normal(n)
    moyal = -np.log(gen.standard_normal(n) ** 2)  # This has exactly Moyal's density.
    loss = np.minimum(true["peak"].to_numpy() + true["width"].to_numpy() * moyal, FULL_SCALE)
    return pd.DataFrame({"tof": tof.round(3), "loss": loss.round(1), "species": true.index})


def true_density(species: str, tof: NDArray, loss: NDArray) -> NDArray:
    """Return the density from which `simulate` draws a species, per ns and keV."""
    true = BEAM.loc[species]
    timing = stats.norm.pdf(tof, true["tof"], TIME_RESOLUTION)
    return timing * stats.moyal.pdf(loss, true["peak"], true["width"])


def calibration_run(gen: np.random.RandomState, n: int = 2400) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a run as the electronics wrote it, and its good, tagged events."""
    events = simulate(n, gen)
    events.insert(0, "event", 1000 + np.cumsum(gen.randint(1, 4, size=n)))
    no_stop, no_loss, no_tag, shouted, padded, repeated = (
        gen.uniform(size=n) < rate for rate in (0.04, 0.03, 0.05, 0.2, 0.1, 0.03)
    )
    saturated = events["loss"] == FULL_SCALE
    good = events[~(no_stop | no_loss | no_tag | saturated)].set_index("event")

    raw = events.copy()
    raw.loc[no_stop, "tof"] = NO_STOP
    raw.loc[no_loss, "loss"] = np.nan
    raw.loc[shouted, "species"] = raw["species"].str.upper()
    raw.loc[padded, "species"] += " "
    raw.loc[no_tag, "species"] = np.nan
    # A buffer that is read twice puts the copy a few rows after the original.
    places = np.concatenate([np.arange(n), np.flatnonzero(repeated) + 2.5])
    raw = pd.concat([raw, raw[repeated]]).iloc[np.argsort(places)]
    return raw.reset_index(drop=True), good


def scored_run(gen: np.random.RandomState, n: int = 4000) -> pd.DataFrame:
    """Return good, tagged events, each with its true probability of being a kaon."""
    events = simulate(n, gen).query("loss < @FULL_SCALE").reset_index(drop=True)
    tof, loss = events["tof"].to_numpy(), events["loss"].to_numpy()
    rates = {name: share * true_density(name, tof, loss) for name, share in BEAM["share"].items()}
    return events.assign(score=np.round(rates["kaon"] / sum(rates.values()), 6))


def generate_tables(seed: int = 8) -> dict[str, pd.DataFrame]:
    """Return the tables of beam_data.hf5 by their keys. The default seed gives that file."""
    gen = np.random.RandomState(seed)  # NumPy promises never to change this generator's stream.
    raw, calibration = calibration_run(gen)
    return {"raw": raw, "calibration": calibration, "test": scored_run(gen)}


def write_tables(path: Path = DATA_FILE) -> None:
    """Write the tables to an HDF5 file. Its time stamps are all that changes between runs."""
    with pd.HDFStore(path, "w", complevel=9) as store:
        for key, table in generate_tables().items():
            # pandas 2, as on Colab, can read the text that pandas 3 writes only in this form.
            store.put(key, table.astype({"species": object}), format="fixed")


if __name__ == "__main__":
    write_tables()
