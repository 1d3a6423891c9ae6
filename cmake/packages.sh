# Sourced by the `run` scripts.

build_packages=(g++ cmake ninja-build libboost-dev libxxhash-dev librange-v3-dev nlohmann-json3-dev libcli11-dev
  libhiredis-dev)
test_packages=("${build_packages[@]}" catch2 python3)
mlir_packages=(libmlir-19-dev llvm-19-dev mlir-19-tools llvm-19-tools)

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Installs those of the Debian packages that are missing. On another system it names them all, and goes on.
need_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is neither Debian nor Ubuntu. Make sure that you have your system's packages for: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# Configures a preset, and shows only warnings and the parts that it skips.
configure() {
  local log
  log=$(cmake --preset "$@") || { echo "$log"; return 1; }
  grep -E '^-- (Skipping|hoplite)' <<<"$log" || true
}
