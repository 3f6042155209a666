"""Sums over one rank with NCCL."""

import cupy
from my_nccl import nccl

source, target = cupy.arange(1000, dtype="f4"), cupy.zeros(1000, "f4")

communicator = nccl.comm_init_rank(1, nccl.get_unique_id(), 0)
kind, operation = nccl.DataType.ncclFloat32, nccl.RedOp.ncclSum
nccl.all_reduce(source.data.ptr, target.data.ptr, 1000, kind, operation, communicator, 0)
cupy.cuda.Device().synchronize()
nccl.comm_destroy(communicator)

assert (source == target).all()
print("the sum over one rank is its input")
