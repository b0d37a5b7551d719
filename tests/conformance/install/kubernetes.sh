#!/usr/bin/env bash
# The Kubernetes control plane and clients.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

conda_env kubernetes kustomize=5.8.1 kubernetes-client=1.34.3 kubernetes-server=1.34.3 \
  kubernetes-helm=4.2.0 etcd=3.4.16
link_programs "$CACHE/kubernetes/bin" kustomize kubectl helm \
  etcd kube-apiserver kube-controller-manager kube-scheduler
