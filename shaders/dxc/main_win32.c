// dxc.exe: the command line of Microsoft's dxc over dxcompiler.dll, for Wine, with Unix paths.
//
// The library takes a path for absolute only if it has a drive, so it is given DRIVE before each
// such path, and the text that it writes has that taken off again. It opens no file by itself.
#include "dxc_api.h"

#include <fcntl.h>
#include <io.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define DRIVE "Z:"
#define WIDE_DRIVE L"" DRIVE

typedef struct command_line {
    const wchar_t **arguments; // for the library
    UINT32 count;
    const wchar_t *input;
    const wchar_t *outputs[DXC_OUT_ROOT_SIGNATURE + 1]; // by DXC_OUT_KIND
    bool preprocess;
    bool dotted; // a path was given with ./ before it
} command_line;

static const wchar_t *const output_options[] = {
    [DXC_OUT_OBJECT] = L"-Fo",       [DXC_OUT_ERRORS] = L"-Fe",          [DXC_OUT_PDB] = L"-Fd",
    [DXC_OUT_SHADER_HASH] = L"-Fsh", [DXC_OUT_DISASSEMBLY] = L"-Fc",     [DXC_OUT_HLSL] = L"-Fi",
    [DXC_OUT_REFLECTION] = L"-Fre",  [DXC_OUT_ROOT_SIGNATURE] = L"-Frs",
};

static DxcCreateInstanceProc *create_instance;

static _Noreturn void fail(const char *problem, const wchar_t *subject) {
    char text[4096] = "";
    WideCharToMultiByte(CP_UTF8, 0, subject, -1, text, sizeof text - 1, NULL, NULL);
    fprintf(stderr, "dxc: %s%s\n", problem, text);
    exit(1);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        fail("out of memory", L"");
    return memory;
}

static wchar_t *join(const wchar_t *first, const wchar_t *second) {
    size_t lengths[] = {wcslen(first), wcslen(second)};
    wchar_t *text = allocate(lengths[0] + lengths[1] + 1, sizeof *text);
    wmemcpy(text, first, lengths[0]);
    wmemcpy(text + lengths[0], second, lengths[1]);
    return text;
}

static void add_path(command_line *command, const wchar_t *path) {
    command->dotted |= !wcscmp(path, L".") || !wcsncmp(path, L"./", 2);
    command->arguments[command->count++] = path[0] == '/' ? join(WIDE_DRIVE, path) : path;
}

static const wchar_t *option_value(const wchar_t *option, wchar_t ***argument) {
    size_t length = wcslen(option);
    if (wcsncmp(**argument, option, length) != 0)
        return NULL;
    if ((**argument)[length])
        return **argument + length;
    if (!(*argument)[2])
        fail("the input must come last, after the value of ", option);
    return *++*argument;
}

static command_line parse_command_line(int argc, wchar_t **argv) {
    if (argc < 2 || argv[argc - 1][0] == '-')
        fail("usage: dxc [OPTIONS] INPUT, or dxc --version", L"");
    command_line command = {
        .arguments = allocate(2 * (size_t)argc + 2, sizeof *command.arguments),
        .input = argv[argc - 1],
    };
    for (wchar_t **argument = argv + 1; argument[1]; argument++) {
        const wchar_t *option = *argument;
        if (!wcsncmp(option, L"-Fh", 3))
            fail("this option needs Microsoft's own dxc program: ", option);
        command.preprocess |= !wcscmp(option, L"-P");
        const wchar_t *path = option_value(L"-I", &argument);
        if (path)
            option = L"-I";
        for (size_t kind = 0; !path && kind < ARRAYSIZE(output_options); kind++) {
            if (output_options[kind] && (path = option_value(output_options[kind], &argument))) {
                option = output_options[kind];
                command.outputs[kind] = path;
            }
        }
        if (option == output_options[DXC_OUT_DISASSEMBLY])
            continue; // the library does not know it
        command.arguments[command.count++] = option;
        if (path)
            add_path(&command, path);
    }
    if (command.preprocess && !command.outputs[DXC_OUT_HLSL])
        fail("-P needs -Fi FILE", L"");
    // An #include of an absolute path has no drive, so the library looks for it in each folder.
    command.arguments[command.count++] = L"-I";
    add_path(&command, L"/");
    add_path(&command, command.input);
    return command;
}

// Wine's \\?\unix paths go to Linux as they are, whatever their length, letters and links.
static FILE *open_file(const wchar_t *path, const wchar_t *mode) {
    if (!wcsncmp(path, WIDE_DRIVE, strlen(DRIVE)))
        path += strlen(DRIVE);
    if (path[0] != '/' && path[0] != '\\')
        path = join(join(_wgetenv(L"DXC_WORKING_DIRECTORY"), L"/"), path);
    wchar_t *whole = join(L"", path);
    for (wchar_t *c = whole; *c; c++)
        *c = *c == '\\' ? '/' : *c;
    // To make a file, Wine needs its folder and its name apart.
    *wcsrchr(whole, '/') = '\\';
    return _wfopen(join(L"\\\\?\\unix\\", whole), mode);
}

static bool read_file(const wchar_t *path, DxcBuffer *contents) {
    FILE *file = open_file(path, L"rb");
    if (!file)
        return false;
    long size = _filelength(_fileno(file));
    void *data = size < 0 ? NULL : allocate((size_t)size + 1, 1);
    bool whole = data && fread(data, 1, (size_t)size, file) == (size_t)size;
    fclose(file);
    *contents = (DxcBuffer){data, (size_t)size, 0};
    return whole;
}

static void write_file(const wchar_t *path, FILE *otherwise, DxcBuffer contents) {
    FILE *file = path ? open_file(path, L"wb") : otherwise;
    if (!file || fwrite(contents.data, 1, contents.size, file) != contents.size || fflush(file))
        fail("cannot write ", path ? path : L"the output");
}

static void *create(REFCLSID class, REFIID iid) {
    void *object = NULL;
    if (FAILED(create_instance(class, iid, &object)))
        fail("dxcompiler.dll lacks an interface that is needed", L"");
    return object;
}

static HRESULT query_interface(IDxcIncludeHandler *self, REFIID iid, void **object) {
    (void)self;
    (void)iid;
    *object = NULL;
    return E_NOINTERFACE;
}

static ULONG count_references(IDxcIncludeHandler *self) {
    (void)self;
    return 1;
}

static HRESULT load_include(IDxcIncludeHandler *self, const wchar_t *name, IDxcBlob **source) {
    (void)self;
    DxcBuffer text;
    *source = NULL;
    if (!read_file(name, &text))
        return HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND);
    IDxcUtils *utils = create(&CLSID_DxcUtils, &IID_IDxcUtils);
    return utils->methods->CreateBlob(utils, text.data, (UINT32)text.size, 0, source);
}

static DxcBuffer get_output(IDxcResult *result, DXC_OUT_KIND kind) {
    IDxcBlob *blob = NULL;
    result->methods->GetOutput(result, kind, &IID_IDxcBlob, &blob, NULL);
    if (!blob)
        return (DxcBuffer){0};
    return (DxcBuffer){blob->methods->GetBufferPointer(blob), blob->methods->GetBufferSize(blob),
                       0};
}

static DxcBuffer get_text(IDxcResult *result, DXC_OUT_KIND kind) {
    DxcBuffer text = get_output(result, kind);
    text.size = text.data ? strnlen(text.data, text.size) : 0;
    return text;
}

static bool skip(const char **text, const char *prefix) {
    bool found = !strncmp(*text, prefix, strlen(prefix));
    *text += found ? strlen(prefix) : 0;
    return found;
}

// In "PATH:LINE:", or NULL if the line has no such place.
static const char *end_of_diagnostic_path(const char *line, const char *end) {
    for (const char *c = line; c < end; c++) {
        size_t digits = *c == ':' ? strspn(c + 1, "0123456789") : 0;
        if (digits && c[1 + digits] == ':')
            return c;
    }
    return NULL;
}

// Undoes what we and the library did to the paths of diagnostics or of #line directives.
static DxcBuffer restore_paths(const command_line *command, DxcBuffer text, bool directives) {
    char *restored = allocate(text.size + 1, 1);
    char *out = restored;
    for (const char *in = text.size ? text.data : ""; *in;) {
        const char *end = in + strcspn(in, "\n");
        const char *path = in;
        const char *path_end = NULL;
        if (!directives) {
            skip(&path, "In file included from ");
            path_end = end_of_diagnostic_path(path, end);
        } else if (skip(&path, "#line ")) {
            path += strspn(path, "0123456789 ");
            path_end = skip(&path, "\"") ? end : NULL;
        }
        if (path_end) {
            while (in < path)
                *out++ = *in++;
            if (!strncmp(in, DRIVE "/", strlen(DRIVE "/")))
                in += strlen(DRIVE);
            else if (!command->dotted)
                skip(&in, "./");
            while (in < path_end) {
                if (directives ? skip(&in, "\\\\") : skip(&in, "\\")) {
                    *out++ = '/';
                } else if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3 && in[1] >= '2') {
                    // A byte of UTF-8, which needs no escape.
                    *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
                    in += 4;
                } else {
                    *out++ = *in++;
                }
            }
        }
        while (in < end)
            *out++ = *in++;
        skip(&in, "\n");
        *out++ = '\n';
    }
    return (DxcBuffer){restored, (size_t)(out - restored), 0};
}

static void write_outputs(const command_line *command, IDxcCompiler3 *compiler,
                          IDxcResult *result) {
    const wchar_t *const *paths = command->outputs;
    if (command->preprocess) {
        write_file(paths[DXC_OUT_HLSL], NULL,
                   restore_paths(command, get_text(result, DXC_OUT_HLSL), true));
        return;
    }
    static const DXC_OUT_KIND binaries[] = {DXC_OUT_OBJECT, DXC_OUT_PDB, DXC_OUT_SHADER_HASH,
                                            DXC_OUT_REFLECTION, DXC_OUT_ROOT_SIGNATURE};
    bool written = false;
    for (size_t i = 0; i < ARRAYSIZE(binaries); i++) {
        if (!paths[binaries[i]])
            continue;
        DxcBuffer output = get_output(result, binaries[i]);
        if (!output.size)
            fail("the compiler made nothing for ", output_options[binaries[i]]);
        write_file(paths[binaries[i]], NULL, output);
        written = true;
    }
    if (written && !paths[DXC_OUT_DISASSEMBLY])
        return;
    DxcBuffer listing = get_text(result, DXC_OUT_DISASSEMBLY);
    DxcBuffer object = get_output(result, DXC_OUT_OBJECT);
    if (!listing.size &&
        SUCCEEDED(compiler->methods->Disassemble(compiler, &object, &IID_IDxcResult, &result)))
        listing = get_text(result, DXC_OUT_DISASSEMBLY);
    if (!listing.size)
        fail("cannot disassemble the output; write it with -Fo", L"");
    write_file(paths[DXC_OUT_DISASSEMBLY], stdout, listing);
}

static int compile(const command_line *command) {
    DxcBuffer source;
    if (!read_file(command->input, &source))
        fail("cannot read the input, which comes last: ", command->input);
    static const IDxcIncludeHandlerMethods methods = {query_interface, count_references,
                                                      count_references, load_include};
    IDxcIncludeHandler includes = {&methods};
    IDxcCompiler3 *compiler = create(&CLSID_DxcCompiler, &IID_IDxcCompiler3);
    IDxcResult *result = NULL;
    HRESULT status = compiler->methods->Compile(
        compiler, &source, command->arguments, command->count, &includes, &IID_IDxcResult, &result);
    DxcBuffer errors = {0};
    if (SUCCEEDED(status)) {
        result->methods->GetStatus(result, &status);
        errors = restore_paths(command, get_text(result, DXC_OUT_ERRORS), false);
        write_file(NULL, stderr, errors);
        if (command->outputs[DXC_OUT_ERRORS])
            write_file(command->outputs[DXC_OUT_ERRORS], NULL, errors);
    }
    if (SUCCEEDED(status))
        write_outputs(command, compiler, result);
    else if (!errors.size)
        fprintf(stderr, "dxc: the compiler failed with code 0x%08lx\n", status);
    return FAILED(status);
}

static int print_version(void) {
    IDxcVersionInfo3 *info = create(&CLSID_DxcCompiler, &IID_IDxcVersionInfo3);
    char *version = NULL;
    if (FAILED(info->methods->GetCustomVersionString(info, &version)))
        fail("dxcompiler.dll gives no version", L"");
    printf("dxcompiler.dll: %s\n", version);
    return 0;
}

int wmain(int argc, wchar_t **argv);
int wmain(int argc, wchar_t **argv) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    HMODULE library = LoadLibraryW(L"dxcompiler.dll");
    if (!library)
        fail("cannot load dxcompiler.dll", L"");
    create_instance =
        (DxcCreateInstanceProc *)(void (*)(void))GetProcAddress(library, "DxcCreateInstance");
    if (argc == 2 && !wcscmp(argv[1], L"--version"))
        return print_version();
    command_line command = parse_command_line(argc, argv);
    return compile(&command);
}
