"""What a library call does to state that all code shares: generators, files, figures, settings."""

from mlcourse.engine.skipping.libraries import Trait
from mlcourse.engine.skipping.things import NOTHING, Figures, Value, parts, things
from mlcourse.engine.skipping.tracker import Tracker

GENERATORS = {Trait.DRAWS: "numpy.random", Trait.DRAWS_PYTHON: "random"}


def use_shared_state(tracker: Tracker, traits: Trait, inputs: Value) -> None:
    if Trait.UNKNOWN in traits:
        tracker.footprint.unknown = True
        tracker.store(tracker.world, things(inputs))
        tracker.read([tracker.world])
        tracker.mutate(parts([tracker.world]))
        traits |= Trait.READS | Trait.PLOTS
        if not tracker.hinted:
            traits |= Trait.DRAWS | Trait.DRAWS_PYTHON | Trait.WRITES | Trait.SETS
    for trait, generator in GENERATORS.items():
        if trait in traits and Trait.SEEDS in traits:
            tracker.bind(tracker.hidden, generator, NOTHING)
        elif trait in traits:
            tracker.load(tracker.hidden, generator)
            tracker.update(tracker.hidden, generator)
    if traits & (Trait.READS | Trait.WRITES):
        tracker.read([tracker.files])
    if Trait.PLOTS in traits:
        drawn_on = [item for item in inputs if isinstance(item, Figures)]
        tracker.read([tracker.style, tracker.figures])
        tracker.write(tracker.figures, *drawn_on)
    shared = {
        Trait.WRITES: tracker.files,
        Trait.STYLES: tracker.style,
        Trait.SETS: tracker.settings,
    }
    tracker.write(*(thing for trait, thing in shared.items() if trait in traits))
