"""Render the files under templates/."""

from functools import cache
from threading import Thread
from typing import TYPE_CHECKING

from ambu.paths import templates_dir

if TYPE_CHECKING:
    import jinja2


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates_dir()),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(name: str, /, **values: object) -> str:
    return _environment().get_template(name).render(values)


def prepare(name: str) -> Thread:
    """Load and compile it in the background, which takes 80 ms."""
    thread = Thread(target=lambda: _environment().get_template(name))
    thread.start()
    return thread
