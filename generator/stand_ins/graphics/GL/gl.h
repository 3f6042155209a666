// Stands in for OpenGL's header: only what CUDA's interop headers use.
#pragma once

#define GL_VERSION 0x1F02

typedef unsigned int GLenum;
typedef unsigned int GLuint;
