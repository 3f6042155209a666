// Stands in for EGL's extension header: only what CUDA's interop headers use.
#pragma once

typedef void* EGLImageKHR;
typedef void* EGLStreamKHR;
typedef void* EGLSyncKHR;
