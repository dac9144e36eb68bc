#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}

wanted=$(cat "$root/source/python-version")  # The instructor's, for which the libraries are pinned.
found=$(python3 -c 'import sys; print(*sys.version_info[:2], sep=".")')

if [ "$found" = "$wanted" ] && python3 -m venv "$root/venv"; then
    "$root/venv/bin/python" -m pip install -r "$root/source/requirements.txt"
else
    # The other Python must lie where any user can read it.
    python3 -m pip install --target "$root/uv" uv
    export UV_PYTHON_INSTALL_DIR=$root/python UV_LINK_MODE=copy
    "$root/uv/bin/uv" venv --clear --python "$wanted" "$root/venv"
    "$root/uv/bin/uv" pip install --compile-bytecode --python "$root/venv" -r "$root/source/requirements.txt"
fi
"$root/venv/bin/python" -c 'import matplotlib.pyplot'  # Build the font cache now, not for each student.
