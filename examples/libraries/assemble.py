"""Compiles PTX to machine code with nvPTXCompiler, which needs no GPU."""

from my_nvptxcompiler import nvptxcompiler

PTX = b".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry nothing() { ret; }\n"

compiler = nvptxcompiler.create(len(PTX), PTX)
nvptxcompiler.compile(compiler, 1, ["--gpu-name=sm_80"])
cubin = bytearray(nvptxcompiler.get_compiled_program_size(compiler))
nvptxcompiler.get_compiled_program(compiler, cubin)
nvptxcompiler.destroy(compiler)

print(f"{cubin[1:4].decode()} file with the kernel: {b'nothing' in cubin}")
