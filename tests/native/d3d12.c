/* The test makes its own queue and resource. On Linux the device itself must come from Lantern. */
#include "sharing.h"

#include "platform.h"

#define HR_OK(call) assert_true(SUCCEEDED(call))

static struct {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    ID3D12Resource *resource;
} own;

static void clear(const float color[4]) {
    ID3D12DescriptorHeap *heap;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    ID3D12Fence *fence;
    D3D12_DESCRIPTOR_HEAP_DESC wanted = {.Type = D3D12_DESCRIPTOR_HEAP_TYPE_RTV,
                                         .NumDescriptors = 1};
    HR_OK(ID3D12Device_CreateDescriptorHeap(own.device, &wanted, &IID_ID3D12DescriptorHeap,
                                            (void **)&heap));
    HR_OK(ID3D12Device_CreateCommandAllocator(own.device, D3D12_COMMAND_LIST_TYPE_DIRECT,
                                              &IID_ID3D12CommandAllocator, (void **)&allocator));
    HR_OK(ID3D12Device_CreateCommandList(own.device, 0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator,
                                         NULL, &IID_ID3D12GraphicsCommandList, (void **)&list));
    HR_OK(ID3D12Device_CreateFence(own.device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                   (void **)&fence));
    D3D12_CPU_DESCRIPTOR_HANDLE view;
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &view);
    D3D12_RENDER_TARGET_VIEW_DESC typed = {.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                           .ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2D};
    ID3D12Device_CreateRenderTargetView(own.device, own.resource, &typed, view);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, view, color, 0, NULL);
    HR_OK(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(own.queue, 1, (ID3D12CommandList **)&list);
    HR_OK(ID3D12CommandQueue_Signal(own.queue, fence, 1));
    HR_OK(ID3D12Fence_SetEventOnCompletion(fence, 1, NULL));
    ID3D12Fence_Release(fence);
    ID3D12GraphicsCommandList_Release(list);
    ID3D12CommandAllocator_Release(allocator);
    ID3D12DescriptorHeap_Release(heap);
}

/* The resource is typeless, as OpenXR's are. */
static void create_objects(void) {
    rhi_device *maker;
    OK(open_device("d3d12", NULL, NULL, &maker));
    own.device = HANDLE_OF(ID3D12Device *, rhi_device_get_native(maker).device);
    ID3D12Device_AddRef(own.device);
    rhi_device_destroy(maker);
    HR_OK(ID3D12Device_CreateCommandQueue(own.device, &(D3D12_COMMAND_QUEUE_DESC){0},
                                          &IID_ID3D12CommandQueue, (void **)&own.queue));
    D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                .Width = SIDE,
                                .Height = SIDE,
                                .DepthOrArraySize = 1,
                                .MipLevels = 1,
                                .Format = DXGI_FORMAT_R8G8B8A8_TYPELESS,
                                .SampleDesc.Count = 1,
                                .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET};
    HR_OK(ID3D12Device_CreateCommittedResource(
        own.device, &(D3D12_HEAP_PROPERTIES){.Type = D3D12_HEAP_TYPE_DEFAULT}, D3D12_HEAP_FLAG_NONE,
        &desc, D3D12_RESOURCE_STATE_RENDER_TARGET, NULL, &IID_ID3D12Resource,
        (void **)&own.resource));
}

static void expect_no_import(rhi_device *device, rhi_texture_desc desc, const char *words) {
    rhi_texture texture;
    assert_int_equal(
        rhi_texture_import(
            device, &(rhi_texture_import_desc){desc, .native = (uintptr_t)own.resource}, &texture),
        RHI_ERROR_INVALID_ARGUMENT);
    expect_message(words);
}

static void an_adopted_device_and_resource_stay_their_owners(void **state) {
    (void)state;
    create_objects();
    rhi_native_desc native = {
        .adopt = {.device = (uintptr_t)own.device, .queues = {(uintptr_t)own.queue}}};
    rhi_device *device;
    OK(open_device("d3d12", &native, "d3d12.capture", &device));
    rhi_native_device used = rhi_device_get_native(device);
    assert_int_equal(used.device, native.adopt.device);
    assert_int_equal(used.queues[RHI_QUEUE_GRAPHICS], native.adopt.queues[RHI_QUEUE_GRAPHICS]);
    expect_no_import(device, (rhi_texture_desc){.width = SIDE, .height = 4},
                     "is 8x8x1 with 1 mips and 1 samples, and the desc says 8x4x1");
    expect_no_import(
        device, (rhi_texture_desc){.format = RHI_FORMAT_R32_FLOAT, .width = SIDE, .height = SIDE},
        "DXGI_FORMAT 27, and R32_FLOAT");
    expect_no_import(
        device, (rhi_texture_desc){.width = SIDE, .height = SIDE, .usage = RHI_TEXTURE_STORAGE},
        "do not allow RHI_TEXTURE_STORAGE");
    share_texture(device, (uintptr_t)own.resource, clear);
    rhi_device_destroy(device);

    OK(open_device("d3d12", NULL, NULL, &device));
    expect_no_import(device, (rhi_texture_desc){.width = SIDE, .height = SIDE},
                     "belongs to another device");
    rhi_device_destroy(device);
    native.adopt.queues[RHI_QUEUE_COPY] = (uintptr_t)own.queue;
    expect_refusal("d3d12", &native, RHI_ERROR_INVALID_ARGUMENT,
                   "`adopt.queues[2]` has D3D12_COMMAND_LIST_TYPE 0, and needs 3");

    clear((float[]){0, 0, 0, 0});
    assert_int_equal(ID3D12Resource_Release(own.resource), 0);
    assert_int_equal(ID3D12CommandQueue_Release(own.queue), 0);
    assert_int_equal(ID3D12Device_Release(own.device), 0);
}

static void wishes_that_cannot_be_met_are_named(void **state) {
    (void)state;
    const char *name = "VK_KHR_swapchain";
    expect_refusal("d3d12",
                   &(rhi_native_desc){.device_extensions = &name, .device_extension_count = 1},
                   RHI_ERROR_UNSUPPORTED, "has no extensions");
    expect_refusal("d3d12", &(rhi_native_desc){.adopt.adapter = (uintptr_t)&name},
                   RHI_ERROR_UNSUPPORTED, "on Linux");
}

int test_d3d12(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_adopted_device_and_resource_stay_their_owners),
        cmocka_unit_test(wishes_that_cannot_be_met_are_named),
    };
    return cmocka_run_group_tests_name("d3d12", tests, NULL, NULL);
}
