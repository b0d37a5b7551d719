#!/usr/bin/env bash
# Builds kuberay-oracle, which answers with KubeRay's own code.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

cd "$(dirname "${BASH_SOURCE[0]}")/../kuberay"

build() {
  need go
  CGO_ENABLED=0 go build -buildvcs=false -ldflags='-s -w' -o "$CACHE/bin/kuberay-oracle" .
}

once kuberay-oracle "$(digest go.mod go.sum ./*.go)" build
