"""The one exception that users see."""


class LinkdbError(Exception):
    """Something that the user can mend. Its message is one line that names the cause."""


def describe(error: BaseException) -> str:
    """An exception from the user's code, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
