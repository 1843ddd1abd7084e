"""The one exception that users see."""


class LinkdbError(Exception):
    """Something that the user can mend. Its message is one line that names the cause."""
