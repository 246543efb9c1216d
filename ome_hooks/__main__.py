"""The `ome` command. The hook is reached before the command-line framework is imported."""

import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:2] == ["hook", "run"] and "--help" not in arguments:
        from ome_hooks import hook

        hook.run(arguments[2:])

    # Imports and card compiling make many objects and few cycles; collecting as often as usual adds a tenth.
    gc.set_threshold(100_000)

    from ome_hooks import cli

    status = cli.run(arguments)
    gc.freeze()  # or the interpreter walks every object once more on its way out
    sys.exit(status)


if __name__ == "__main__":
    main()
