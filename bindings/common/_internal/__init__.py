"""The library loaders, and the parts of the extension modules that are written in Python."""

import atexit

register_at_exit = atexit.register

# Extensions that cimport the handle classes ask for this when they are imported.
this_extension_was_built_on_cuda_bindgen__rebuild_it_for_this_package = object
