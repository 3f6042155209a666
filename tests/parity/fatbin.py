"""Packs PTX with the real nvFatbin, and reports what came of it."""

PTX = b".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry nothing() { ret; }\n\0"


def main() -> dict:
    from cuda.bindings import nvfatbin

    handle = nvfatbin.create(["-compress=false"], 1)
    nvfatbin.add_ptx(handle, PTX, len(PTX), "80", "nothing", "")
    fatbin = bytearray(nvfatbin.size(handle))
    nvfatbin.get(handle, fatbin)
    nvfatbin.destroy(handle=handle)
    facts = {"fatbin": fatbin.hex(), "version": nvfatbin.version()}
    try:
        nvfatbin.create(["-no-such-option"], 1)
    except nvfatbin.nvFatbinError as error:
        facts["status"] = int(error.status)
    return facts
