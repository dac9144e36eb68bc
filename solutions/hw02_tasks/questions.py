"""The questions headed "Think about it". tests/test_hw02_questions.py computes their figures."""

from mlcourse.authoring.tasks import Question

QUESTIONS = [
    Question(
        "purity",
        right="c",
        reasons={
            "a": "That is the efficiency, P(fires | muon). The purity is P(muon | fires), and it "
            "depends on how rare muons are. Count the firings in a million crossings.",
            "b": "True and false firings would balance if one crossing in 100 held a muon. Here "
            "muons are a hundred times rarer.",
            "c": "A million crossings hold 100 muons, of which 99 fire the trigger. The rest fire "
            "it 9,999 times, so the purity is 99 / 10,098 = 0.98%. A small rate of false alarms "
            "swamps a signal that is rarer still.",
            "d": "That is P(muon), before you know that the trigger fired. A muon is 99 times as "
            "likely to fire it as anything else, so a firing must raise the odds.",
        },
    ),
    Question(
        "resampling",
        right="b",
        reasons={
            "a": "That would hold for a million new measurements. These are draws from your "
            "table, so ask which mean they home in on.",
            "b": "The new mean homes in on the mean of the table, which carries the luck of the "
            "original 5,000: a typical error of 0.0037. Drawing from data adds no information "
            "about nature.",
            "c": "Interpolation only spreads each sample over the tiny gaps beside it. That hardly "
            "moves the mean, and it cannot know which way the truth lies.",
            "d": "The second draw does add an error, but with a million samples it is only "
            "0.0003, beside 0.0037. Independent errors add in quadrature, so it hardly shows.",
        },
    ),
    Question(
        "streak",
        right="c",
        reasons={
            "a": "That is 1/32, the chance for five bins that you name in advance. You would have "
            "noticed a run anywhere in the histogram.",
            "b": "That is the chance if you cut the histogram into 20 blocks of five. It misses "
            "every run that lies across two blocks.",
            "c": "This is the first estimate above: n = 100, k = 5 and p = 0.5. Such a run is what "
            "a correct model usually gives. Judging it as if you had named its place in advance "
            "ignores the look-elsewhere effect.",
            "d": "That treats the 96 places where a run can start as independent tries. They "
            "overlap: one low bin spoils up to five of them, and one long run fills several.",
        },
    ),
    Question(
        "precision",
        right="c",
        reasons={
            "a": "That takes the square root the wrong way. Three times the experiments divide "
            "the error by only 1.7.",
            "b": "The error would have to fall as 1/M for that. Look at where M stands in the "
            "formula for the standard error.",
            "c": "The error falls as 1/sqrt(M), so a tenth of the error takes a hundred times the "
            "experiments: ten million, in place of the 100,000 above.",
            "d": "The fraction can be printed to any number of digits, but those beyond the "
            "standard error are noise. They change with the seed.",
        },
    ),
    Question(
        "outer_product",
        right="d",
        reasons={
            "a": "That is the row times the column: shapes (1, 2) and (2, 1) give (1, 1). Here the "
            "column comes first. Beware: NumPy's d @ d.T also gives 5 for a 1-D array, since .T "
            "leaves such an array as it is.",
            "b": "That is NumPy's d * d, entry by entry. A matrix product of shapes (2, 1) and "
            "(1, 2) keeps the two outer sizes.",
            "c": "The shape is right, but every entry of the column meets every entry of the row. "
            "Without the mixed products, no component could be tilted.",
            "d": "Shapes (2, 1) and (1, 2) give (2, 2), and entry [i, j] is d[i] * d[j]. Averaged "
            "over the points, the diagonal gives the variances and the rest the covariances. In "
            "NumPy this is np.outer(d, d).",
        },
    ),
    Question(
        "highest_peak",
        right="b",
        reasons={
            "a": "Two starts that agree prove nothing about a third. A walker who only ever "
            "climbs ends on the hill where the walk began.",
            "b": "EM can settle on a local maximum. Two components end at -6.21 per point if the "
            "middle cluster is joined to the far one, and at -6.38 if it is joined to the large "
            "one. So try several starts, and keep the best.",
            "c": "From the top of a low hill, the way to a higher one leads down first. No round "
            "goes down, however many you make.",
            "d": "EM has no step size to be too large. Each M-step is an exact best fit to the "
            "current shares, which is why no round lowers the likelihood.",
        },
    ),
    Question(
        "components",
        right="a",
        reasons={
            "a": "The three fits reach -6.214, -5.842 and -5.832. Six components can do all that "
            "three can, and fit some of the noise as well. The small gain is a clue, but to choose "
            "you must charge for parameters, or test on points that the fit has not seen.",
            "b": "The truth does best on new data. On the points that it was fitted to, a model "
            "with more freedom can also follow their noise. Compare the last digits.",
            "c": "Nothing in the likelihood rewards an unused component. The spare ones split a "
            "cluster, or fit a chance clump: look at the ellipses, and at the last digits.",
        },
    ),
    Question(
        "empty_box",
        right="c",
        reasons={
            "a": "A larger V comes with a smaller mean density, since their product is 1. Change "
            "the units from metres to millimetres: V grows, and the error stays as it was.",
            "b": "That would change the slope, and it is what happens to a grid. The Monte Carlo "
            "error is the scatter of V times f, over sqrt(m), in any number of dimensions.",
            "c": "In 3-D, 99% of the probability lies in about 4% of the box. Most points add "
            "nothing and a few add a lot, so V times f scatters by about 8, against 0.8 in 1-D.",
            "d": "Less than 0.01% of the probability lies outside the 3-D box. And a missing piece "
            "would give an error that stays the same however many points you use.",
        },
    ),
    Question(
        "better_points",
        right="b",
        reasons={
            "a": "V times the mean of f is the integral only if the points are uniform. Points "
            "that favour the clusters make that mean far too high.",
            "b": "This is importance sampling. Dividing by q makes up for the crowding, and the "
            "closer q is to f, the less f/q scatters. A mixture from Problem 4 would make a good "
            "q, if it is wide enough to cover the tails.",
            "c": "A grid spends the same share of its points on empty space. With 10,000 points in "
            "3-D its spacing is also about seven bandwidths, so it steps over the bumps.",
        },
    ),
]
