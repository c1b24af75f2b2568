"""The logitchoice command. Commands import what they need when they run, to keep --help quick."""

import io
import signal
import sys
from typing import Any

import click

from logitchoice.errors import InputError
from logitchoice_book.building import BuildError
from logitchoice_book.cli import book, data, verify


class Commands(click.Group):
    """Ends with a message rather than a traceback when the cause is not a bug."""

    def invoke(self, ctx: click.Context) -> Any:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up, as for Ctrl-C
        if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects in a narrow code page
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except (InputError, BuildError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Run the same command again to carry on.", err=True)
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="logitchoice")
def main() -> None:
    """Which strategy should choose a logistic regression model?

    Build the book, rerun a chapter with other settings, or ask the question of your own data.
    """


main.add_command(book.build)
main.add_command(book.run)
main.add_command(book.chapters)
main.add_command(verify.verify)
main.add_command(data.select)
main.add_command(data.compare)
main.add_command(data.report)
