"""The one exception that the command line reports without a traceback."""


class BindgenError(Exception):
    """A failure that the user can mend. The message names the cause."""
