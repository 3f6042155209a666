"""The `migrate` command. The work is done by `cuda_bindgen_compat`."""
