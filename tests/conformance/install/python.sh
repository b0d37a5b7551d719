#!/usr/bin/env bash
# The tests' own environment, with the CodeFlare SDK and its Ray, and an older and a newer Ray.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

requirements=$(dirname "${BASH_SOURCE[0]}")/requirements
python_env python "$requirements/tests.txt"
python_env python-old-ray "$requirements/old-ray.txt"
python_env python-new-ray "$requirements/new-ray.txt"
link_programs "$CACHE/python/bin" pytest
