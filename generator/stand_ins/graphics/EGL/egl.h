// Stands in for EGL's header: only what CUDA's interop headers use.
#pragma once

typedef int EGLint;
