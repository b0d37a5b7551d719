#!/usr/bin/env bash
# The tests' own environment, with the CodeFlare SDK and its Ray; an older and a newer Ray; pre-commit.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

requirements=$(dirname "${BASH_SOURCE[0]}")/requirements
python_env python "$requirements/tests.txt"
python_env python-old-ray "$requirements/old-ray.txt"
python_env python-new-ray "$requirements/new-ray.txt"
python_env pre-commit "$requirements/pre-commit.txt"
link_programs "$CACHE/python/bin" pytest
link_programs "$CACHE/pre-commit/bin" pre-commit
