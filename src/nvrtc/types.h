/* The part of NVRTC's types that we use. Where nvrtc.h is installed, a test holds it against it. */
#ifndef DLG_NVRTC_TYPES_H
#define DLG_NVRTC_TYPES_H

typedef struct _nvrtcProgram *nvrtcProgram;
typedef enum { NVRTC_SUCCESS = 0 } nvrtcResult;

#endif
