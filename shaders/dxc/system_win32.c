// Stands in for the little that dxcompiler.dll takes from ole32, oleaut32 and advapi32. Wine's own
// bring in its window system and fonts, which make a small compile cost a third more.
#define CONST_VTABLE
#define _OLE32_
#include <windows.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static HRESULT WINAPI query_interface(IMalloc *self, REFIID iid, void **object) {
    bool known = IsEqualIID(iid, &IID_IMalloc) || IsEqualIID(iid, &IID_IUnknown);
    *object = known ? self : NULL;
    return known ? S_OK : E_NOINTERFACE;
}

static ULONG WINAPI count_references(IMalloc *self) {
    (void)self;
    return 1;
}

static void *WINAPI allocate(IMalloc *self, SIZE_T size) {
    (void)self;
    return malloc(size);
}

static void *WINAPI reallocate(IMalloc *self, void *memory, SIZE_T size) {
    (void)self;
    return realloc(memory, size);
}

static void WINAPI release(IMalloc *self, void *memory) {
    (void)self;
    free(memory);
}

static SIZE_T WINAPI get_size(IMalloc *self, void *memory) {
    (void)self;
    return memory ? _msize(memory) : (SIZE_T)-1;
}

static int WINAPI did_allocate(IMalloc *self, void *memory) {
    (void)self;
    (void)memory;
    return -1; // unknown
}

static void WINAPI minimize(IMalloc *self) {
    (void)self;
}

HRESULT WINAPI CoGetMalloc(DWORD context, IMalloc **result) {
    static const IMallocVtbl methods = {
        query_interface, count_references, count_references, allocate, reallocate,
        release,         get_size,         did_allocate,     minimize,
    };
    static IMalloc allocator = {&methods};
    (void)context;
    *result = &allocator;
    return S_OK;
}

void *WINAPI CoTaskMemAlloc(SIZE_T size) {
    return malloc(size);
}

void WINAPI CoTaskMemFree(void *memory) {
    free(memory);
}

ULONG WINAPI ignore_trace_event(void);
ULONG WINAPI ignore_trace_event(void) {
    return ERROR_SUCCESS;
}

// Only the library's readers of debug information use COM's strings and variants.
void WINAPI refuse_automation(void);
void WINAPI refuse_automation(void) {
    fputs("dxc: these options need Microsoft's own dxc program\n", stderr);
    exit(1);
}
