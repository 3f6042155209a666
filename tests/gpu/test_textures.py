"""Textures on a real GPU, whose descriptions nest unions, arrays and enums."""

from array import array

import pytest
from cuda.bindings import driver, runtime

from gpu.device import COUNT, check, kernel, launch, read

pytestmark = pytest.mark.gpu
SAMPLE = """
extern "C" __global__ void sample(cudaTextureObject_t texture, float* out) {
    out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 0.5f, 1.5f);
}
"""
WIDTH, HEIGHT, BORDER = 16, 2, -1.0
TEXELS = array("f", range(WIDTH * HEIGHT))


def assert_samples_second_row_then_border(texture, out):
    launch(kernel("sample", SAMPLE), ([texture, out], [None, None]))
    assert read(out, "f") == [*TEXELS[WIDTH:], *[BORDER] * (COUNT - WIDTH)]


def test_through_the_driver(values):
    shape = driver.CUDA_ARRAY_DESCRIPTOR(
        Width=WIDTH, Height=HEIGHT, Format=driver.CUarray_format.CU_AD_FORMAT_FLOAT, NumChannels=1
    )
    texels = check(driver.cuArrayCreate(shape))
    copy = driver.CUDA_MEMCPY2D(
        srcMemoryType=driver.CUmemorytype.CU_MEMORYTYPE_HOST,
        srcHost=TEXELS,
        srcPitch=WIDTH * 4,
        dstMemoryType=driver.CUmemorytype.CU_MEMORYTYPE_ARRAY,
        dstArray=texels,
        WidthInBytes=WIDTH * 4,
        Height=HEIGHT,
    )
    check(driver.cuMemcpy2D(copy))
    resource = driver.CUDA_RESOURCE_DESC(resType=driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY)
    resource.res.array.hArray = texels
    border = driver.CUaddress_mode.CU_TR_ADDRESS_MODE_BORDER
    sampling = driver.CUDA_TEXTURE_DESC(addressMode=[border] * 3, borderColor=[BORDER] * 4)
    texture = check(driver.cuTexObjectCreate(resource, sampling, None))

    assert_samples_second_row_then_border(texture, values)
    assert check(driver.cuTexObjectGetResourceDesc(texture)).res.array.hArray == texels
    assert check(driver.cuTexObjectGetTextureDesc(texture)).addressMode[:2] == [border] * 2
    check(driver.cuTexObjectDestroy(texture))
    check(driver.cuArrayDestroy(texels))


def test_through_the_runtime(values):
    floats = runtime.cudaChannelFormatKind.cudaChannelFormatKindFloat
    channels = check(runtime.cudaCreateChannelDesc(32, 0, 0, 0, floats))
    texels = check(runtime.cudaMallocArray(channels, WIDTH, HEIGHT, 0))
    upload = runtime.cudaMemcpyKind.cudaMemcpyHostToDevice
    check(runtime.cudaMemcpy2DToArray(texels, 0, 0, TEXELS, WIDTH * 4, WIDTH * 4, HEIGHT, upload))
    resource = runtime.cudaResourceDesc(resType=runtime.cudaResourceType.cudaResourceTypeArray)
    resource.res.array.array = texels
    border = runtime.cudaTextureAddressMode.cudaAddressModeBorder
    sampling = runtime.cudaTextureDesc(addressMode=[border] * 3, borderColor=[BORDER] * 4)
    texture = check(runtime.cudaCreateTextureObject(resource, sampling, None))

    assert_samples_second_row_then_border(texture, values)
    assert check(runtime.cudaGetTextureObjectTextureDesc(texture)).addressMode[:2] == [border] * 2
    check(runtime.cudaDestroyTextureObject(texture))
    check(runtime.cudaFreeArray(texels))
