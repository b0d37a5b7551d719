#!/usr/bin/env bash
# For each pinned KubeRay release: its CRDs, its operator, and an oracle that answers with its code.
# Of the releases in types-only/, only the CRDs.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

cd "$(dirname "${BASH_SOURCE[0]}")/../kuberay"

MODULE=github.com/ray-project/kuberay/ray-operator

# generate_crds PINS HOME
generate_crds() {
  rm -rf "$2"
  mkdir -p "$2"
  # The generator takes the pins only from a module's own go.mod.
  cp "$1" "$2/go.mod"
  cp "${1%.mod}.sum" "$2/go.sum"
  # These are the options in KubeRay's Makefile.
  CGO_ENABLED=0 env -C "$2" controller-gen "paths=$MODULE/apis/ray/..." output:crd:dir=crds \
    crd:maxDescLen=0,generateEmbeddedObjectMeta=true,allowDangerousTypes=true
}

# release_in PINS: the KubeRay release that a go.mod requires. It fails if there is none.
release_in() {
  grep --only-matching --perl-regexp "$MODULE v\K\S+" "$1"
}

need_controller_gen
for pins in go.mod releases/*.mod types-only/*.mod; do
  release=$(release_in "$pins")
  home=$CACHE/kuberay/$release
  pinned=$(digest "$pins" "${pins%.mod}.sum")
  once "kuberay-crds-$release" "$pinned" generate_crds "$pins" "$home"
  if [[ $pins == types-only/* ]]; then
    continue
  fi

  once "kuberay-operator-$release" "$pinned" build_go . "$home/operator" "$MODULE" "-modfile=$pins"
  minor=${release%.*}
  once "kuberay-oracle-$release" "$pinned $(digest ./*.go)" \
    build_go . "$home/oracle" . "-modfile=$pins" "-tags=kuberay${minor/./}"
done
