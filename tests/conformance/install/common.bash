# shellcheck shell=bash
# Sourced by `run` and by every install script. Sets CACHE and puts its programs first on PATH.

CACHE=$(realpath -m "${RAYFORM_CONFORMANCE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rayform-conformance}")
export RAYFORM_CONFORMANCE_CACHE=$CACHE
export PATH=$CACHE/bin:$PATH
mkdir -p "$CACHE/bin" "$CACHE/stamps"

# need PROGRAM...: stops with a plain message when a prerequisite is missing.
need() {
  local program
  for program in "$@"; do
    if ! command -v "$program" >/dev/null; then
      echo "The conformance suite needs $program on PATH." >&2
      exit 1
    fi
  done
}

# once NAME KEY COMMAND...: runs COMMAND unless it last succeeded with the same KEY.
once() {
  local name=$1 key=$2 stamp=$CACHE/stamps/$1
  shift 2
  (
    # Concurrent runs share the cache.
    flock 9
    if [[ ! -f $stamp || $(<"$stamp") != "$key" ]]; then
      echo "Installing $name" >&2
      rm -f "$stamp"
      "$@" 9>&-
      printf '%s\n' "$key" >"$stamp"
    fi
  ) 9>"$stamp.lock"
}

# digest FILE...: a key for `once` that changes with the files' contents.
digest() {
  cat "$@" | sha256sum | cut -d' ' -f1
}

# link_programs DIR PROGRAM...: makes DIR's programs visible to the tests.
link_programs() {
  local dir=$1 program
  shift
  for program in "$@"; do
    if [[ ! -x $dir/$program ]]; then
      echo "$dir has no $program; delete $CACHE to install afresh." >&2
      exit 1
    fi
    [[ $CACHE/bin/$program -ef $dir/$program ]] || ln -sfn "$dir/$program" "$CACHE/bin/$program"
  done
}

# conda_env NAME SPEC...: conda-forge packages in $CACHE/NAME.
conda_env() {
  once "$1" "$*" create_conda_env "$@"
}

create_conda_env() {
  need micromamba
  rm -rf "${CACHE:?}/$1"
  micromamba create --quiet --yes --prefix "$CACHE/$1" --override-channels --channel conda-forge "${@:2}"
}

# python_env NAME REQUIREMENTS: a virtual environment in $CACHE/NAME, from a file that pins everything.
python_env() {
  once "$1" "$(digest "$2")" create_python_env "$@"
}

create_python_env() {
  need python3
  python3 -m venv --clear "$CACHE/$1"
  "$CACHE/$1/bin/pip" install --quiet --disable-pip-version-check --no-compile --no-deps --requirement "$2"
}

# go_tool NAME PACKAGE@VERSION: a Go program in $CACHE/bin.
go_tool() {
  once "$1" "$2" install_go_tool "$2"
}

install_go_tool() {
  need go
  GOBIN=$CACHE/bin CGO_ENABLED=0 go install "$1"
}

# build_go MODULE_DIR OUTPUT PACKAGE [FLAG...]: a program from a module of the suite.
build_go() {
  need go
  CGO_ENABLED=0 go build -C "$1" -buildvcs=false -ldflags='-s -w' "${@:4}" -o "$2" "$3"
}

# For programs of well over a thousand packages, which compile faster without optimisation.
export UNOPTIMISED='-gcflags=all=-N -l -dwarf=false'

# need_controller_gen: the generator with which KubeRay and Kueue make their CRDs from Go types.
need_controller_gen() {
  go_tool controller-gen sigs.k8s.io/controller-tools/cmd/controller-gen@v0.20.1
}
