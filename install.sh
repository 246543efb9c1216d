#!/bin/sh
# Installs `ome` in an environment of its own, and registers it with the named hosts or with those it finds.
#
#   ./install.sh [codex|claude|hermes ...]
#   OME_EXTRAS=semantic ./install.sh
#   ./install.sh --remove
set -eu

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# The same place with or without uv and in every version: Codex trusts a hook by its exact command.
environment=${XDG_DATA_HOME:-$HOME/.local/share}/ome-hooks
link=$HOME/.local/bin/ome
displaced=$link.before-ome-hooks
# shellcheck disable=SC2016
path_line='export PATH="$HOME/.local/bin:$PATH" # ome-hooks'
programs=$environment/bin
package=$source${OME_EXTRAS:+[$OME_EXTRAS]}

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# Each is run, because a name on PATH may be a stub or too old.
find_python() {
    for name in python3 python python3.15 python3.14 python3.13 python3.12 python3.11; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1; then
            "$name" -c 'import sys; print(sys.executable)'
            return
        fi
    done
    return 1
}

install_program() {
    echo "Installing ome in $environment"
    rm -rf "$source/build/lib" # setuptools would ship what an earlier version left there
    if uv --version >/dev/null 2>&1; then
        "$programs/python" -c '' 2>/dev/null ||
            uv venv --quiet --clear --no-project --python "$(find_python || echo '>=3.11')" "$environment"
        # Without bytecode, the first prompts would spend their time compiling.
        uv pip install --quiet --compile-bytecode --reinstall-package ome-hooks --python "$programs/python" "$package"
    else
        if ! "$programs/python" -m pip --version >/dev/null 2>&1; then
            python=$(find_python) || fail "Python 3.11 or newer is needed, and there is none on PATH."
            "$python" -m venv --clear "$environment" || fail "$python cannot make an environment. Install python3-venv."
        fi
        "$programs/python" -m pip install --quiet --disable-pip-version-check --compile "$package"
    fi
}

shell_profile() {
    case $(uname):${SHELL:-} in
    */zsh) echo "${ZDOTDIR:-$HOME}/.zshrc" ;;
    */fish) echo "${XDG_CONFIG_HOME:-$HOME/.config}/fish/config.fish" ;;
    Darwin:*/bash) if [ -f "$HOME/.bash_profile" ]; then echo "$HOME/.bash_profile"; else echo "$HOME/.profile"; fi ;;
    */bash) echo "$HOME/.bashrc" ;;
    *) echo "$HOME/.profile" ;;
    esac
}

# Agents run a bare `ome` to read a rule.
put_on_path() {
    mkdir -p "${link%/*}"
    if [ "$(readlink "$link")" != "$programs/ome" ]; then
        if [ -e "$link" ] || [ -L "$link" ]; then
            [ ! -e "$displaced" ] || fail "$link is another program, and $displaced is taken. Remove one of them."
            mv "$link" "$displaced"
            echo "Another ome was at $link. It is now $displaced."
        fi
        ln -s "$programs/ome" "$link"
    fi
    case :$PATH: in *:"${link%/*}":*) return ;; esac
    profile=$(shell_profile)
    if ! grep -qsxF "$path_line" "$profile"; then
        mkdir -p "${profile%/*}"
        [ ! -s "$profile" ] || [ -z "$(tail -c 1 "$profile")" ] || echo >>"$profile"
        echo "$path_line" >>"$profile"
    fi
    echo "$profile puts ${link%/*} on PATH. Open a new terminal before you start your agent."
    PATH=${link%/*}:$PATH
}

remove() {
    [ ! -x "$programs/ome" ] || "$programs/ome" uninstall
    if [ "$(readlink "$link")" = "$programs/ome" ]; then
        rm "$link"
        if [ -e "$displaced" ] || [ -L "$displaced" ]; then mv "$displaced" "$link"; fi
    fi
    profile=$(shell_profile)
    if grep -qsxF "$path_line" "$profile"; then
        kept=$(grep -vxF "$path_line" "$profile" || true; echo .) # the dot keeps the final newlines
        printf %s "${kept%.}" >"$profile"
    fi
    rm -rf "$environment"
    echo "Removed $environment."
}

case $(uname) in MINGW* | MSYS* | CYGWIN*) fail "On Windows, use the commands in docs/hosts.md." ;; esac

providers=
for argument; do
    case $argument in
    --remove) remove; exit ;;
    -h | --help) sed -n '2,6s/^# \{0,1\}//p' "$0"; exit ;;
    all) ;;
    *) [ -f "$source/adapters/$argument/setup.py" ] || fail "$argument is not a host. Name codex, claude or hermes." ;;
    esac
    providers=$providers${providers:+,}$argument
done

install_program
put_on_path
"$programs/ome" init --yes ${providers:+--provider "$providers"}
echo
"$programs/ome" hook try
