from scipy import stats

from mlcourse.authoring.tasks import SOLUTION, Case, Generated, Property, Task


def follows(claim, arguments, distribution, **options):  # resize: a wrong count costs only once.
    code = f"draws = sample_density({arguments}, 4000, np.random.default_rng(1))"
    return Case(claim, f"{code}\nnp.resize(draws, 4000)", distribution=distribution, **options)

def counts(rng, size):
    arguments = f"lambda x: 1 + x, 0, 1, {rng.choice([2, 90])}, {size}, np.random.default_rng(2)"
    return f"np.shape(sample_density({arguments}))"

def seeds(rng, size):
    draw = f"sample_density(np.sin, 0, 3, 1, {size + 20}, np.random.default_rng(seed))"
    return (f"a, b, c = ({draw} for seed in (1, 1, {rng.integers(2, 99)}))\n"
            "{'same seed': np.array_equal(a, b), 'other seed': np.array_equal(a, c)}")

TASK = Task("sample_density", hints=[
    "Throw points evenly into the box, and keep the x of those that land under the curve.",
    "You cannot know in advance how many throws will be kept, so you need a while loop.",
    "While you have fewer than n, draw new x and y and keep x where y < f(x). Return the first n.",
], properties=[
    Property("draws from the density", [
        follows("a ramp", "lambda x: 3 * x, 0, 2, 6", stats.powerlaw(2, scale=2)),
        follows("a low bump", "lambda x: 0.1 * np.sin(x)**2, -np.pi, 0, 0.2",
                stats.cosine(-1.5707963, 0.5)),
        follows("a decay", "lambda t: np.exp(-t), 2, 5, 0.14", stats.truncexpon(3, loc=2)),
        follows("a bell", "lambda x: 9 * np.exp(-x**2 / 2), -1, 3, 10", stats.truncnorm(-1, 3),
                hidden=True)]),
    Property("returns exactly n draws", [Generated("the shape is (n,)", counts)]),
    Property("takes its randomness from rng", [Generated("which draws are equal", seeds,
        visible=2, hidden=2, advice="Draw only from rng, not from np.random or a new generator.")]),
])
TASK.slip("rejects not replaced", SOLUTION, "while len(kept) < n", "if True",
          "You make n throws and return those that are kept. Go on until n have been kept.")
TASK.slip("too many", SOLUTION, "kept[:n]", "kept", "Your last batch overshoots. Return only n.")
TASK.slip("f_max ignored", SOLUTION, "f_max * ", "", "Your box has height 1, and not f_max.")
TASK.slip("above the curve", SOLUTION, "y < f(x)", "y > f(x)", "You keep points above the curve.")
TASK.slip("heights", SOLUTION, "x[y <", "y[y <", "You return the heights y. The draws are the x.")
