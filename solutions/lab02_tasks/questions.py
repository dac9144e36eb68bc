"""The questions headed "Think about it". tests/test_lab02_questions.py computes their figures."""

from mlcourse.authoring.tasks import Question

QUESTIONS = [
    Question(
        "slope",
        right="b",
        reasons={
            "a": "There is one place fewer, but that alone changes the chance by only 2% or 3%. "
            "What else does a longer run need?",
            "b": "One more head costs a factor p = 1/2, and the run has one place fewer to start. "
            "A long run has a chance close to (n - k + 2) / 2**(k + 1), which falls by 0.49 here.",
            "c": "Any constant factor gives a straight line on a logarithmic axis, not only 1/e. "
            "Divide two neighbouring values of your function.",
            "d": "A run of k + 1 holds only one more head than a run of k. It does not need one "
            "more at each end.",
        },
    ),
    Question(
        "five_sigma",
        right="c",
        reasons={
            "a": "A run of 15 turns up once in 1,400 histograms. That is suspicious, but it is "
            "only 3.2 sigma.",
            "b": "One in 2**22 is about right for 22 bins that you name in advance. The run may "
            "start anywhere, which makes it 20 times as common.",
            "c": "exact_run_chance(60, 26, 0.5) is 2.7e-07, or once in 3.7 million. Nearly half "
            "the histogram must lie above the model in one stretch, since a run ignores how far "
            "above it each bin is.",
            "d": "That is the mean plus five standard deviations for the number of bins above "
            "the model, in any order. To have them all in a row is far rarer: 1e-14.",
        },
    ),
    Question(
        "stray_hit",
        right="c",
        reasons={
            "a": "In logarithms nothing underflows, and the result is right: the protons' term "
            "exceeds the kaons' by 270. Which part of ln G can be so large?",
            "b": "The pions have the largest weight, 65%. And out here the weights hardly matter: "
            "their logarithms differ by less than 2, and the exponents by hundreds.",
            "c": "The hit is 45 widths from the protons, 50 from the kaons and 54 from the pions. "
            "Far enough out, the widest Gaussian always wins. A responsibility only compares the "
            "components, and cannot say that none of them fits.",
        },
    ),
    Question(
        "stray_cure",
        right="d",
        reasons={
            "a": "Logarithms keep the arithmetic right, but the model is still wrong. Add that one "
            "hit to the 2,000, and the protons' fitted width grows from 0.22 ns to 0.62 ns.",
            "b": "A Gaussian that owns one point shrinks onto it: its width goes to 0, and the "
            "likelihood to infinity. And the next stray hit will come at another time.",
            "c": "A smaller tol only finds the maximum more exactly. It is the maximum itself "
            "that the stray hit has moved.",
            "d": "Far from the peaks, even a low flat density beats every Gaussian. It takes the "
            "stray hits, and they no longer pull on the means and the widths. Problem 5 treats "
            "its background in the same way.",
        },
    ),
    Question(
        "plateau",
        right="b",
        reasons={
            "a": "It looks like one, but at a true maximum the gain would go on shrinking. Leave "
            "out tol, and watch the right-hand panel.",
            "b": "After 5 rounds one component covers the pions and the kaons, with 77%, and two "
            "share the protons. Left to run, the gain grows more than tenfold as one of those "
            "moves across to the kaons. A small gain does not prove that you have arrived.",
            "c": "There are about 300 kaons, three widths from the pions, and the first figure "
            "found them in the very same data. Only the start and tol have changed.",
        },
    ),
    Question(
        "collapse",
        right="d",
        reasons={
            "a": "The likelihood is made of densities, and a density has no upper limit. Squeeze "
            "an ellipse onto the line through two stars: what happens to its height?",
            "b": "The charge is the same for every component, 6 ln 60 = 25, however thin it is. "
            "Does the reward for a thin one have a limit too?",
            "c": "A needle through two training stars gives almost no density to any other star. "
            "What does it earn on the points that were held out?",
            "d": "The density at the two stars grows without limit as the ellipse thins, until "
            "scikit-learn's floor on the variance stops it. The BIC charges a fixed 25 for the "
            "component, and is outbid. Held-out stars miss the needle, so it earns nothing there.",
        },
    ),
    Question(
        "thin_tails",
        right="a",
        reasons={
            "a": "The tails of f hold about a tenth of the integral, where this q almost never "
            "goes. With 8,192 points a typical estimate is 9% low, and claims an error of 1%. "
            "The huge weights that would make up for it are too rare to be seen. So give q tails "
            "at least as heavy as those of f.",
            "b": "Your error comes from the scatter of the weights that were drawn. Can it know "
            "about a region where no point landed?",
            "c": "The weights make up for that: where q is too large, f/q is small. The trouble "
            "lies where q is too small.",
            "d": "Rounding errors are near 1e-16, and this error is near 0.1. Compare f with q in "
            "the left-hand panel, away from the peak.",
        },
    ),
]
