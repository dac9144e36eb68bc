#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}

if python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' && python3 -m venv "$root/venv"; then
    "$root/venv/bin/python" -m pip install -r "$root/source/requirements.txt"
else
    # The default image has Python 3.10. The newer one must lie where any user can read it.
    python3 -m pip install uv
    export UV_PYTHON_INSTALL_DIR=$root/python UV_LINK_MODE=copy
    python3 -m uv venv --clear --python 3.11 "$root/venv"
    python3 -m uv pip install --compile-bytecode --python "$root/venv" -r "$root/source/requirements.txt"
fi
"$root/venv/bin/python" -c 'import matplotlib.pyplot'  # Build the font cache now, not for each student.
