#!/bin/sh
# Installs ome and registers it with Codex alone.
exec "$(dirname -- "$0")/../../install.sh" codex
