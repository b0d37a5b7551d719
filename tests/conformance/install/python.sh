#!/usr/bin/env bash
# The tests' own environment with the CodeFlare SDK and a current Ray, and an older Ray beside it.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

requirements=$(dirname "${BASH_SOURCE[0]}")/requirements
python_env python "$requirements/tests.txt"
python_env python-old-ray "$requirements/old-ray.txt"
link_programs "$CACHE/python/bin" pytest ruff
