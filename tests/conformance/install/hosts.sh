#!/usr/bin/env bash
# What runs rayform besides kustomize: kpt, Argo CD and a container engine.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Keeps images and state in the cache, away from any engine that the user has.
configure_containers() {
  local prefix=$CACHE/podman home=$CACHE/containers program
  mkdir -p "$home"
  cat >"$home/storage.conf" <<TOML
[storage]
driver = "vfs"
graphroot = "$home/images"
runroot = "$home/run"
TOML
  cat >"$home/containers.conf" <<TOML
[containers]
# The engine's defaults exceed the hard limits of some sandboxes.
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
# "kpt fn doc" does not turn the network off itself.
netns = "none"

[network]
network_config_dir = "$home/networks"

[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
pull_policy = "never"
tmp_dir = "$home/tmp"
conmon_path = ["$prefix/bin/conmon"]
helper_binaries_dir = ["$prefix/lib/podman", "$prefix/bin"]

[engine.runtimes]
runc = ["$prefix/bin/runc"]
TOML
  # kustomize knows no engine but docker.
  for program in podman buildah docker; do
    cat >"$CACHE/bin/$program" <<SHELL
#!/usr/bin/env bash
export CONTAINERS_CONF=${home@Q}/containers.conf
export CONTAINERS_STORAGE_CONF=${home@Q}/storage.conf
export PODMAN_IGNORE_CGROUPSV1_WARNING=1
export PATH=\$PATH:${prefix@Q}/bin
exec ${prefix@Q}/bin/${program/docker/podman} "\$@"
SHELL
    chmod +x "$CACHE/bin/$program"
  done
}

conda_env podman podman=5.8.2 buildah=1.43.0 runc=1.4.1
once containers "$CACHE $(digest install/hosts.sh)" configure_containers

once kpt "$(digest kpt/go.mod kpt/go.sum)" build_go kpt "$CACHE/bin/kpt" github.com/GoogleContainerTools/kpt

# Optimised, since each of its many starts parses all the schemas of an API server.
once argocd-driver "optimised $(digest argocd/go.mod argocd/go.sum argocd/*.go)" \
  build_go argocd "$CACHE/bin/argocd-driver" .
