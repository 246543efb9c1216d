#!/bin/sh
# Installs ome and registers it with Claude Code alone.
exec "$(dirname -- "$0")/../../install.sh" claude
