// The part of dxcompiler.dll's interface that dxc.exe calls. DXC's own header is C++ only.
#ifndef DXC_API_H
#define DXC_API_H

#include <windows.h>

#define DXC_GUID(name, a, b, c, ...) static const GUID name = {a, b, c, {__VA_ARGS__}}
DXC_GUID(CLSID_DxcCompiler, 0x73e22d93, 0xe6ce, 0x47f3, 0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1,
         0xb0);
DXC_GUID(CLSID_DxcUtils, 0x6245d6af, 0x66e0, 0x48fd, 0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74,
         0x8c);
DXC_GUID(IID_IDxcBlob, 0x8ba5fb08, 0x5195, 0x40e2, 0xac, 0x58, 0x0d, 0x98, 0x9c, 0x3a, 0x01, 0x02);
DXC_GUID(IID_IDxcCompiler3, 0x228b4687, 0x5a6a, 0x4730, 0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f,
         0x54);
DXC_GUID(IID_IDxcResult, 0x58346cda, 0xdde7, 0x4497, 0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06,
         0x59);
DXC_GUID(IID_IDxcUtils, 0x4605c4cb, 0x2019, 0x492a, 0xad, 0xa4, 0x65, 0xf2, 0x0b, 0xb7, 0xd6, 0x7f);
DXC_GUID(IID_IDxcVersionInfo3, 0x5e13e843, 0x9d25, 0x473c, 0x9a, 0xd2, 0x03, 0xb2, 0xd0, 0xb4, 0x4b,
         0x1e);

typedef enum DXC_OUT_KIND {
    DXC_OUT_OBJECT = 1,
    DXC_OUT_ERRORS = 2,
    DXC_OUT_PDB = 3,
    DXC_OUT_SHADER_HASH = 4,
    DXC_OUT_DISASSEMBLY = 5,
    DXC_OUT_HLSL = 6,
    DXC_OUT_TEXT = 7,
    DXC_OUT_REFLECTION = 8,
    DXC_OUT_ROOT_SIGNATURE = 9,
} DXC_OUT_KIND;

typedef struct DxcBuffer {
    const void *data;
    SIZE_T size;
    UINT code_page; // 0: by the byte order mark, or else as -encoding says
} DxcBuffer;

// Each table starts with IUnknown's three methods, and ends at the last method that we call.
typedef struct IDxcBlob {
    const struct {
        void *unknown[3];
        void *(*GetBufferPointer)(struct IDxcBlob *);
        SIZE_T (*GetBufferSize)(struct IDxcBlob *);
    } * methods;
} IDxcBlob;

typedef struct IDxcResult {
    const struct {
        void *unknown[3];
        HRESULT (*GetStatus)(struct IDxcResult *, HRESULT *status);
        void *unused[3];
        HRESULT(*GetOutput)
        (struct IDxcResult *, DXC_OUT_KIND, REFIID, IDxcBlob **output, IDxcBlob **name);
    } * methods;
} IDxcResult;

typedef struct IDxcIncludeHandler IDxcIncludeHandler;
typedef struct IDxcIncludeHandlerMethods {
    HRESULT (*QueryInterface)(IDxcIncludeHandler *, REFIID, void **object);
    ULONG (*AddRef)(IDxcIncludeHandler *);
    ULONG (*Release)(IDxcIncludeHandler *);
    HRESULT (*LoadSource)(IDxcIncludeHandler *, const wchar_t *name, IDxcBlob **source);
} IDxcIncludeHandlerMethods;
struct IDxcIncludeHandler {
    const IDxcIncludeHandlerMethods *methods;
};

typedef struct IDxcCompiler3 {
    const struct {
        void *unknown[3];
        HRESULT(*Compile)
        (struct IDxcCompiler3 *, const DxcBuffer *source, const wchar_t **arguments, UINT32 count,
         IDxcIncludeHandler *, REFIID, IDxcResult **);
        HRESULT(*Disassemble)
        (struct IDxcCompiler3 *, const DxcBuffer *object, REFIID, IDxcResult **);
    } * methods;
} IDxcCompiler3;

typedef struct IDxcUtils {
    const struct {
        void *unknown[3];
        void *unused[3];
        HRESULT(*CreateBlob)
        (struct IDxcUtils *, const void *data, UINT32 size, UINT32 code_page, IDxcBlob **);
    } * methods;
} IDxcUtils;

typedef struct IDxcVersionInfo3 {
    const struct {
        void *unknown[3];
        HRESULT (*GetCustomVersionString)(struct IDxcVersionInfo3 *, char **version);
    } * methods;
} IDxcVersionInfo3;

typedef HRESULT DxcCreateInstanceProc(REFCLSID, REFIID, void *object);

#endif
