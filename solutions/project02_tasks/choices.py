from mlcourse.authoring.tasks import Choice, Question

TASK = Choice("rarer_kaons", withhold=True, hints=[
    "Write each of the two as a conditional probability. Which events is it a share of?",
    "Invent a sample: say that the cut keeps 300 events now. How many are kaons, and how many not?",
    "Follow those two numbers separately into the new beam, and then form the ratios again.",
], reasons={
    "a": "The purity depends on the mixture: as much background is kept, beside fewer kaons.",
    "b": "The efficiency is a share of the kaons alone, so their number cancels in it.",
    "c": "The kaons kept fall tenfold, but so does their part of the purity's denominator.",
    "d": "Each kaon passes as before. Of 200 kaons and 100 others kept, 20 and 100 remain.",
    "e": "The purity is right, but each kaon is as likely to pass the cut as it was before.",
})

QUESTIONS = [
    Question("faster_than_light", right="c", reasons={
        "a": "The times are possible as measurements: a pion is only 0.06 ns behind light, and the "
             "clock scatters by 0.25 ns. Without them the pions' mean time would be too long.",
        "b": "That would pile two pions in five on one value, a spike that no detector makes.",
        "c": "They are the early half of the clock's scatter, and a density of measured times must "
             "describe them. Drop an event if the apparatus failed, not if it surprises you.",
    }),
    Question("loose_box", right="b", reasons={
        "a": "Every x is kept ten times less often, and a common factor leaves the shape alone.",
        "b": "A box that is too tall only wastes throws. One that is too low cuts off the peak.",
        "c": "The curve now fills a tenth as much of the box, so fewer throws land under it.",
    }),
    Question("even_priors", right="a", reasons={
        "a": "Kaons were the rarest class, so their prior gains most, and their border moves out. "
             "More kaons are found, at the price of more pions among them.",
        "b": "The kaons' prior rises from 0.1 to 1/3, while the pions' falls from 0.7.",
        "c": "The densities stay, but it is prior times density that decides each border.",
    }),
]
