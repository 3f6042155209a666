"""The library loaders, and the parts of the extension modules that are written in Python."""

import atexit

register_at_exit = atexit.register
