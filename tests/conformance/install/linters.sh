#!/usr/bin/env bash
# The linters for Python and shell. They are small, so that they can run before the rest is installed.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

python_env ruff "$(dirname "${BASH_SOURCE[0]}")/requirements/linters.txt"
link_programs "$CACHE/ruff/bin" ruff

conda_env shellcheck shellcheck=0.11.0
link_programs "$CACHE/shellcheck/bin" shellcheck
