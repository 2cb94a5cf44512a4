from collections.abc import Iterator
from contextlib import contextmanager


class SenseError(ValueError):
    """Bad input. The message is one line that names the cause, fit to show a user as it is."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(filter(None, map(str.strip, message.split("\n")))))


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts a file's name, say, before any SenseError of the block."""
    try:
        yield
    except SenseError as error:
        raise SenseError(f"{place}: {error}") from None
