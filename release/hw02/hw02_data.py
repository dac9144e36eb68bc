"""Find, download and generate the data of Homework 02."""

from http.client import HTTPException
from pathlib import Path, PureWindowsPath
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

import numpy as np
import pandas as pd

DATA_FOLDER = Path(__file__).resolve().parent

# The rows, mean and covariance of each cluster in blobs_data.hf5.
BLOBS = [
    (1000, [4.0, 6.0, 5.0], [[1.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0]]),
    (500, [8.0, 5.0, 10.0], [[4.0, -1.5, 0.0], [-1.5, 1.0, 0.0], [0.0, 0.0, 2.0]]),
    (500, [12.0, 1.0, 14.0], [[1.0, 0.0, 0.0], [0.0, 4.0, 1.0], [0.0, 1.0, 1.0]]),
]

# The limits of Problem 5's integrals, for the columns x0, x1 and x2.
BOX_LOW = (0, -4, 2)
BOX_HIGH = (15, 12, 18)


def locate_data(name: str, check_exists: bool = True) -> Path:
    """Return the path of the data file `name`, whatever the current folder is."""
    path = DATA_FOLDER / name
    if check_exists and not path.is_file():
        raise FileNotFoundError(
            f"There is no file {name} in {DATA_FOLDER}. Check the spelling, and keep all the "
            "files of the homework in one folder."
        )
    return path


def wget_data(url: str) -> Path:
    """Download a file to where `locate_data` finds it, unless it is there, and return its path."""
    # A Windows path is split at both kinds of slash, so the name cannot lead out of the folder.
    name = PureWindowsPath(unquote(urlsplit(url).path)).name
    if name in ("", ".."):
        raise ValueError(f"The address must end in the name of a file, and {url} does not.")
    path = locate_data(name, check_exists=False)
    if path.is_file():
        return path
    try:
        with urlopen(url, timeout=60) as response:
            content = response.read()  # Raises if the transfer is cut off.
    except (OSError, HTTPException) as error:
        if isinstance(error, HTTPError):  # It holds the connection open.
            error.close()
        raise OSError(f"Could not download {url}: {error}. Nothing was saved.") from error
    # An interrupted write must not pass for a finished download next time.
    partial = path.with_name(f"{name}.part")
    partial.write_bytes(content)
    return partial.replace(path)


def generate_blobs(seed: int = 3543) -> pd.DataFrame:
    """Return 2,000 shuffled points from the clusters in BLOBS. The default is blobs_data.hf5.

    That seed puts every point inside Problem 5's box, so that the exact integrals are close to 1.
    """
    gen = np.random.RandomState(seed)  # NumPy promises never to change this generator's stream.
    clusters = [
        gen.standard_normal((rows, len(mean))) @ np.linalg.cholesky(covariance).T + mean
        for rows, mean, covariance in BLOBS
    ]
    return pd.DataFrame(gen.permutation(np.concatenate(clusters)), columns=["x0", "x1", "x2"])
