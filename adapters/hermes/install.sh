#!/bin/sh
# Installs ome and registers it with Hermes alone.
exec "$(dirname -- "$0")/../../install.sh" hermes
