"""The one error that is shown to users as it stands."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something that the user supplied cannot be used. The message is one line that says why."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn whatever a parser raises into an `InputError` that names the file.

    Without a name, that is left to a caller who knows it.
    """
    if name is None:
        yield
        return
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except MemoryError as error:
        raise InputError(f"{name}: there is not enough memory for it") from error
    except Exception as error:  # Other people's parsers raise any type on a damaged file.
        cause = f"no field {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{name}: {' '.join(cause.split())[:300] or 'it is damaged'}") from error
