PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lab benchmark

demo: $(INSTALLED)
	$(BIN)/mlcourse demo

test: $(INSTALLED) browser
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mlcourse verify
	$(BIN)/pytest -n 2 --dist loadfile

# The copy in work/ is yours: files that are already there are left alone.
lab: $(INSTALLED)
	mkdir -p work
	for folder in release/*; do [ -e work/$${folder##*/} ] || cp -R $$folder work/; done
	$(BIN)/jupyter lab --notebook-dir=work $(LAB_OPTIONS)

benchmark: $(INSTALLED)
	$(BIN)/python benchmarks/checks.py
	$(BIN)/python benchmarks/grading.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/marking.py

$(INSTALLED): pyproject.toml constraints.txt .python-version
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Python 3.14 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The browser tests drive the system's Chromium or Chrome. Only root can install one unasked.
.PHONY: browser
browser:
	@command -v "$$CHROMIUM" || command -v chromium || command -v google-chrome \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| echo "No Chromium found: the browser tests will be skipped, or fail if CI is set."
