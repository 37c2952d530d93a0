"""The patches for lavapipe 22 leave valid SPIR-V of every version.
Usage: test_lavapipe.py PATCH_SPIRV SPIRV_AS SPIRV_VAL"""

import struct
import subprocess
import sys
import unittest

PATCH_SPIRV, ASSEMBLE, VALIDATE = sys.argv[1:]
FUNCTION_CALL, BRANCH_CONDITIONAL = 57, 250

MODULE = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" {interface}
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Row ArrayStride 16
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpMemberDecorate %Block 1 Offset 16
OpDecorate %Store {store_decoration}
OpMemberDecorate %Store 0 Offset 0
OpDecorate %uniforms DescriptorSet 0
OpDecorate %uniforms Binding 0
OpDecorate %store DescriptorSet 0
OpDecorate %store Binding 1
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
{more_types}
%zero = OpConstant %int 0
%two = OpConstant %int 2
%Row = OpTypeArray %vec4 %two
%Block = OpTypeStruct %float %Row
%Store = OpTypeStruct %float
%uniform_block = OpTypePointer Uniform %Block
%uniform_float = OpTypePointer Uniform %float
%push_block = OpTypePointer PushConstant %Block
%push_float = OpTypePointer PushConstant %float
%store_block = OpTypePointer {store_class} %Store
%store_float = OpTypePointer {store_class} %float
%local_float = OpTypePointer Function %float
%uniforms = OpVariable %uniform_block Uniform
%push = OpVariable %push_block PushConstant
%store = OpVariable %store_block {store_class}
%main = OpFunction %void None %procedure
%start = OpLabel
%local = OpVariable %local_float Function
%whole = OpLoad %Block %uniforms
%member = OpAccessChain %uniform_float %uniforms %zero
%alias = OpCopyObject %uniform_float %member
%scalar = OpLoad %float %alias
%pushed = OpAccessChain %push_float %push %zero
%constant = OpLoad %float %pushed
OpCopyMemory %local %member
%stored = OpAccessChain %store_float %store %zero
%left_alone = OpLoad %float %stored
OpReturn
OpFunctionEnd
"""

# Optimised code: a loop of one block inside another, phis that swap, and a pointer and a value that are used
# afterwards. The value's id is also the number of GLSL's SAbs.
LOOPS = """
OpCapability Shader
%1 = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %2 "main"
OpExecutionMode %2 LocalSize 1 1 1
%3 = OpTypeVoid
%4 = OpTypeFunction %3
%int = OpTypeInt 32 1
%bool = OpTypeBool
%one = OpConstant %int 1
%nine = OpConstant %int 9
%List = OpTypeArray %int %nine
%list_pointer = OpTypePointer Function %List
%int_pointer = OpTypePointer Function %int
%2 = OpFunction %3 None %4
%start = OpLabel
%list = OpVariable %list_pointer Function
OpBranch %outer
%outer = OpLabel
%i = OpPhi %int %one %start %5 %between
%goes_on = OpSLessThan %bool %i %nine
OpLoopMerge %end %between None
OpBranchConditional %goes_on %inner %end
%inner = OpLabel
%a = OpPhi %int %i %outer %b %inner
%b = OpPhi %int %one %outer %5 %inner
%5 = OpIAdd %int %a %b
%element = OpAccessChain %int_pointer %list %a
%again = OpSLessThan %bool %5 %nine
OpLoopMerge %after %inner None
OpBranchConditional %again %inner %after
%after = OpLabel
%size = OpExtInst %int %1 SAbs %5
OpStore %element %size
OpBranch %between
%between = OpLabel
OpBranch %outer
%end = OpLabel
%last = OpPhi %int %i %outer
OpReturn
OpFunctionEnd
"""


def pipe(*command, data):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def opcodes(code):
    words, at = struct.unpack(f"{len(code) // 4}I", code), 5
    while at < len(words):
        yield words[at] & 0xFFFF
        at += words[at] >> 16


class Patches(unittest.TestCase):
    def test_each_uniform_load_is_wrapped_and_the_code_stays_valid(self):
        environments = ["vulkan1.0", "vulkan1.1", "vulkan1.1", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"]
        for minor, environment in enumerate(environments):
            for more_types in "", "%bool = OpTypeBool %uint = OpTypeInt 32 0 %same = OpTypeFunction %float %float":
                with self.subTest(minor=minor, more_types=more_types):
                    text = MODULE.format(interface="%uniforms %push %store" * (minor >= 4), more_types=more_types,
                                         store_decoration="Block" if minor >= 3 else "BufferBlock",
                                         store_class="StorageBuffer" if minor >= 3 else "Uniform")
                    code = pipe(ASSEMBLE, "--target-env", f"spv1.{minor}", "-o", "-", "-", data=text.encode())
                    patched = pipe(PATCH_SPIRV, data=code)
                    pipe(VALIDATE, "--target-env", environment, "-", data=patched)
                    # Three loads, and the call that sets the flag.
                    self.assertEqual(list(opcodes(patched)).count(FUNCTION_CALL), 4)
                    self.assertEqual(pipe(PATCH_SPIRV, data=code[:-12]), code[:-12])

    def test_each_loop_gains_an_exit_and_the_code_stays_valid(self):
        code = pipe(ASSEMBLE, "--target-env", "spv1.3", "--preserve-numeric-ids", "-o", "-", "-", data=LOOPS.encode())
        patched = pipe(PATCH_SPIRV, data=code)
        pipe(VALIDATE, "--target-env", "vulkan1.1", "-", data=patched)
        self.assertEqual(list(opcodes(patched)).count(BRANCH_CONDITIONAL), 4)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
