"""The host that starts ahead of nbgrader is used only where a new one would be the same."""

import os
import sys
from contextlib import chdir, closing
from pathlib import Path

from support import ROOT

from mlcourse.engine.launch import host_ahead, take_host
from mlcourse.engine.preloading import foreseen


def loaded_by_the_host_for(allowed, meanwhile=lambda: None):
    with chdir(ROOT), host_ahead("hw02"):
        meanwhile()
        with closing(take_host(allowed)) as host:
            return host.loaded


def test_it_loads_what_the_cases_need_and_nothing_for_plots(monkeypatch):
    monkeypatch.chdir(ROOT)
    modules = foreseen("hw02")
    assert {"sklearn.neighbors", "tables"} <= set(modules)
    assert not [name for name in modules if name.startswith(("matplotlib", "hw02"))]
    assert foreseen("no_such_assignment") == []


def test_it_is_used_although_the_environment_was_not_active(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("PATH", os.defpath)

    def activate():  # As opening the gradebook does.
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    assert "tables" in loaded_by_the_host_for(foreseen("hw02"), activate)


def test_it_is_not_used_after_a_wrong_guess():
    assert loaded_by_the_host_for(["numpy"]) == []
