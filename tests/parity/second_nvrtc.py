"""Calls the functions of `_v2.nvrtc` on the real NVRTC."""

from cuda.bindings._v2 import nvrtc

from parity import codes_of

SOURCE = b'#include "a.h"\ntemplate <int> __global__ void kernel() {}'


def main() -> dict:
    facts = {}

    def note(name: str, *arguments):
        try:
            result = getattr(nvrtc, name)(*arguments)
        except Exception as error:
            # Only ours has the compiler's log, which follows the message.
            message = str(error).removesuffix(f"\n{getattr(error, 'log', '')}".rstrip())
            facts[f"{len(facts)} {name}"] = [type(error).__name__, message, codes_of(error)]
            return None
        shown = list(result) if name == "get_supported_archs" else result
        facts[f"{len(facts)} {name}"] = "a handle" if name == "create_program" else repr(shown)
        return result

    for name in ("version", "get_num_supported_archs", "get_supported_archs"):
        note(name)
    note("get_error_string", 6)
    for options in ([b"-arch=sm_80"], [b"-arch=sm_80", b"-dlto"], [b"--no-such-option"]):
        program = note("create_program", SOURCE, b"k.cu", [b"struct Unused;"], [b"a.h"])
        note("add_name_expression", program, "kernel<1>")
        note("compile_program", program, options)
        for output in ("program_log", "ptx", "cubin", "ltoir", "optix_ir"):
            note(f"get_{output}", program)
        note("get_lowered_name", program, "kernel<1>")
        note("get_pch_create_status", program)
        note("destroy_program", program)
    unnamed = note("create_program", b"wrong", None)
    note("compile_program", unnamed, [])
    note("get_program_log", unnamed)
    return facts
