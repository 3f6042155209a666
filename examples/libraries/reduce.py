"""Averages a tensor over one rank with NCCL. Build with `--add nccl`."""

import numpy
import torch
from cuda.bindings.checked import nccl

source, target = torch.rand(1000, device="cuda"), torch.zeros(1000, device="cuda")
stream = torch.cuda.current_stream()

communicator = nccl.ncclCommInitRank(1, nccl.ncclGetUniqueId(), 0)
kind, operation = nccl.ncclDataType_t.ncclFloat32, nccl.ncclRedOp_t.ncclAvg
nccl.ncclAllReduce(source, target, len(source), kind, operation, communicator, stream)
stream.synchronize()
nccl.ncclCommDestroy(communicator)

numpy.testing.assert_array_equal(target.cpu(), numpy.mean([source.cpu().numpy()], axis=0))
print("the average agrees with NumPy's")
