# Installs what the scripts need, if it is missing. Sourced from the repository's root.

TARGET=${CARGO_TARGET_DIR:-target}

need_debian_packages() {
    local missing=() package sudo=
    command -v apt-get >/dev/null || { echo "No apt-get here: assuming the equivalents of $* are installed" >&2; return; }
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts a private Python with these packages first on the PATH.
need_python_packages() {
    if [ ! -x "$TARGET/venv/bin/pip" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_debian_packages python3 python3-venv
        python3 -m venv "$TARGET/venv"
    fi
    PATH="$(cd "$TARGET/venv/bin" && pwd):$PATH"
    pip install --quiet --disable-pip-version-check "$@"
}

need_npm_packages() {
    command -v npm >/dev/null || need_debian_packages nodejs npm
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$TARGET/npm" "$@"
}

# Installs programs that Debian lacks. Each program must have the same name as its package.
need_conda_programs() {
    PATH="$PATH:$(mkdir -p "$TARGET" && cd "$TARGET" && pwd)/conda/bin"
    type "$@" >/dev/null 2>&1 && return
    command -v micromamba >/dev/null || { echo "Install $*, or micromamba to fetch them" >&2; return 1; }
    micromamba create --yes --quiet --prefix "$(cd "$TARGET" && pwd)/conda" --channel conda-forge "$@"
}
