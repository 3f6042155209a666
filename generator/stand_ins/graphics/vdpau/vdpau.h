// Stands in for VDPAU's header: only what CUDA's interop headers use.
#pragma once

typedef unsigned int VdpDevice;
typedef unsigned int VdpVideoSurface;
typedef unsigned int VdpOutputSurface;

// Really a function type. CUDA only takes pointers to it, and programs written for NVIDIA's
// bindings know it as an integer class.
typedef unsigned long long VdpGetProcAddress;
