"""Names a range of work for a profiler with NVTX. Build with `--add nvtx`."""

import numpy
import torch
from cuda.bindings.checked import nvtx

event = nvtx.nvtxEventAttributes_t(colorType=nvtx.nvtxColorType_t.NVTX_COLOR_ARGB, color=0xFF00FF00)
event.messageType = nvtx.nvtxMessageType_t.NVTX_MESSAGE_TYPE_ASCII
event.message.ascii = "sum of squares"

nvtx.nvtxNameCudaStreamA(torch.cuda.current_stream(), "main")
nvtx.nvtxRangePushEx(event)
total = torch.arange(100, device="cuda").square().sum()
nvtx.nvtxRangePop()

assert total.item() == numpy.square(numpy.arange(100)).sum()
print("the sum agrees with NumPy's")
