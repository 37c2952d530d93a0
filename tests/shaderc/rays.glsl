// For test_rays.py, which has the same in HLSL. rays.lsp was made from this, and must stay as it is.
#version 460
#pragma stages compute
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Data { float data[]; };

rayQueryEXT query;

void start() {
    rayQueryInitializeEXT(query, scene, gl_RayFlagsNoOpaqueEXT | gl_RayFlagsCullBackFacingTrianglesEXT, 0xff,
                          vec3(1, 0, 9), 0.5, vec3(0, 0, -2), 100.0);
}

void main() {
    start();
    while (rayQueryProceedEXT(query)) {
        data[0] = rayQueryGetIntersectionTEXT(query, false);
        rayQueryConfirmIntersectionEXT(query);
    }
    data[1] = rayQueryGetIntersectionTEXT(query, true);
    data[2] = rayQueryGetIntersectionBarycentricsEXT(query, true).x;
    data[3] = rayQueryGetIntersectionBarycentricsEXT(query, true).y;
    data[4] = rayQueryGetIntersectionInstanceIdEXT(query, true);
    data[5] = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
    data[6] = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    data[7] = float(rayQueryGetIntersectionFrontFaceEXT(query, true));
    data[8] = rayQueryGetIntersectionObjectToWorldEXT(query, true)[3].z;
    data[9] = rayQueryGetIntersectionWorldToObjectEXT(query, true)[0].x;
    data[10] = rayQueryGetIntersectionObjectRayOriginEXT(query, true).z;
    data[11] = rayQueryGetRayTMinEXT(query) + rayQueryGetWorldRayOriginEXT(query).z +
               rayQueryGetWorldRayDirectionEXT(query).z;
    start();
    while (rayQueryProceedEXT(query))
        rayQueryTerminateEXT(query);
    data[12] = rayQueryGetIntersectionTypeEXT(query, true);
}
