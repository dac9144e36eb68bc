from mlcourse.authoring.tasks import SOLUTION, Case, Generated, Property, Task


def in_dimensions(*choices):
    def inputs(rng, size):
        D = rng.choice(choices)
        points = rng.normal(size=(size // 2 + 1, D)).round(1)
        return points, rng.integers(-2, 3, (size, D)), rng.choice([0.6, 0.8, 1.5, 2.5], D)
    return inputs

READY_MADE = ["sklearn.neighbors.KernelDensity", "scipy.stats.gaussian_kde"]
TASK = Task("kernel_density", forbid=READY_MADE, hints=[
    "Start with one point: its density is the mean, over the samples, of one kernel each.",
    "For one point, (point - samples) / h has shape (N, D), and holds every z that you need.",
    "Turn each z into a Gaussian, multiply along the D axis, and average along the N axis.",
], properties=[
    Property("averages Gaussian kernels", [
        Case("the top of a kernel", "x = np.array([[1.0]])\nkernel_density(x, x, np.array([2.0]))"),
        Generated("one measurement, or several", in_dimensions(1, 1, 2, 3), visible=24),
    ], keeps_arguments=True),
])
TASK.slip("sum of kernels", SOLUTION, "kernels.mean", "kernels.sum",
          "You add the kernels up, so your density integrates to N. Average them.")
TASK.slip("no h in front", SOLUTION, "np.pi) * h", "np.pi)",
          "A wider kernel must be lower, to keep its area. Divide by each bandwidth.")
TASK.slip("no half", SOLUTION, "-0.5 * z**2", "-(z**2)", "The exponent lacks its factor of 1/2.")
TASK.slip("h as a variance", SOLUTION, "samples) / h", "samples) / np.sqrt(h)",
          "Your exponent treats h as a variance. It is a standard deviation.")
TASK.slip("dimensions added", SOLUTION, "bumps.prod", "bumps.sum",
          "You add the Gaussians of the D measurements. A kernel is their product.")
TASK.slip("normalised for one dimension", SOLUTION, "prod(axis=2)",
          "prod(axis=2) * np.sqrt(2 * np.pi) ** (len(h) - 1)",
          "You divide by the root of 2 pi once. Each of the D Gaussians has that factor.")
TASK.slip("one value for each sample", SOLUTION, "mean(axis=1)", "mean(axis=0)",
          "You average over the points. Average over the samples, to leave one value a point.")
