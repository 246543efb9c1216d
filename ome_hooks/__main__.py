"""The `ome` command. The hook is reached before the command-line framework is imported."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:2] == ["hook", "run"] and "--help" not in arguments:
        from ome_hooks import hook

        hook.run(arguments[2:])

    from ome_hooks import cli

    sys.exit(cli.run(arguments))


if __name__ == "__main__":
    main()
