"""The checker that students run. `build` ships this package to them as `checker.pyz`.

It may import NumPy and Matplotlib, but nothing else of `mlcourse`, and itself only relatively.
"""
