"""Our part of `grader_config.py`, where each setting is explained."""

from traitlets import Bool, Dict, Float, Integer, List, Unicode
from traitlets.config import Configurable


class Grading(Configurable):
    seconds = Float(20, min=0.1).tag(config=True)
    total_seconds = Float(600, min=0.1).tag(config=True)
    memory_mb = Integer(2048, min=16).tag(config=True)
    processes = Integer(32, min=1).tag(config=True)
    disk_mb = Integer(256, min=1).tag(config=True)
    output_kb = Integer(500, min=1).tag(config=True)
    submission_mb = Integer(200, min=1).tag(config=True)
    run_figures = Bool(False).tag(config=True)
    unconfined = Bool(False).tag(config=True)
    run_as = Unicode("").tag(config=True)
    readable = List(Unicode()).tag(config=True)
    deadlines = Dict(value_trait=Dict(), key_trait=Unicode()).tag(config=True)
