// NVTX's marks and ranges. They only tell a profiler where a program is, and none is attached.
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE } nvtxMessageType_t;
typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union { uint64_t ullValue; int64_t llValue; double dValue; uint32_t uiValue; int32_t iValue; float fValue; } payload;
    int32_t messageType;
    union { const char *ascii; const wchar_t *unicode; } message;
} nvtxEventAttributes_t;

#define __WL_NVTX(suffix, Label)                                                                       \
    static __inline__ void nvtxMark##suffix(const Label *label) { (void)label; }                       \
    static __inline__ nvtxRangeId_t nvtxRangeStart##suffix(const Label *label) { return (void)label, 0; } \
    static __inline__ int nvtxRangePush##suffix(const Label *label) { return (void)label, NVTX_NO_PUSH_POP_TRACKING; }
__WL_NVTX(A, char)
__WL_NVTX(W, wchar_t)
__WL_NVTX(Ex, nvtxEventAttributes_t)
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) { (void)range; }
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define __WL_NVTX_NAME(thing, name) ((void)(thing), (void)(name))
#define nvtxNameCategoryA __WL_NVTX_NAME
#define nvtxNameOsThreadA __WL_NVTX_NAME
#define nvtxNameCuContextA __WL_NVTX_NAME
#define nvtxNameCudaDeviceA __WL_NVTX_NAME
#define nvtxNameCudaEventA __WL_NVTX_NAME
#define nvtxNameCudaStreamA __WL_NVTX_NAME

#endif
