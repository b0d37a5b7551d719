#!/usr/bin/env bash
# A schema validator, to compare with.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

go_tool kubeconform github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0
