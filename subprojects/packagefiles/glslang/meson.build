project(
  'glslang',
  'cpp',
  version: '12.0.0',
  license: 'BSD-3-Clause',
  default_options: ['warning_level=0', 'werror=false'],
)

subdir('glslang')
os = host_machine.system() == 'windows' ? 'Windows' : 'Unix'
lib = static_library(
  'glslang',
  'OGLCompilersDLL/InitializeDll.cpp',
  'SPIRV/CInterface/spirv_c_interface.cpp',
  'SPIRV/GlslangToSpv.cpp',
  'SPIRV/InReadableOrder.cpp',
  'SPIRV/Logger.cpp',
  'SPIRV/SpvBuilder.cpp',
  'SPIRV/SpvPostProcess.cpp',
  'SPIRV/SpvTools.cpp',
  'SPIRV/disassemble.cpp',
  'SPIRV/doc.cpp',
  'glslang/CInterface/glslang_c_interface.cpp',
  'glslang/GenericCodeGen/CodeGen.cpp',
  'glslang/GenericCodeGen/Link.cpp',
  'glslang/MachineIndependent/Constant.cpp',
  'glslang/MachineIndependent/InfoSink.cpp',
  'glslang/MachineIndependent/Initialize.cpp',
  'glslang/MachineIndependent/IntermTraverse.cpp',
  'glslang/MachineIndependent/Intermediate.cpp',
  'glslang/MachineIndependent/ParseContextBase.cpp',
  'glslang/MachineIndependent/ParseHelper.cpp',
  'glslang/MachineIndependent/PoolAlloc.cpp',
  'glslang/MachineIndependent/RemoveTree.cpp',
  'glslang/MachineIndependent/Scan.cpp',
  'glslang/MachineIndependent/ShaderLang.cpp',
  'glslang/MachineIndependent/SpirvIntrinsics.cpp',
  'glslang/MachineIndependent/SymbolTable.cpp',
  'glslang/MachineIndependent/Versions.cpp',
  'glslang/MachineIndependent/attribute.cpp',
  'glslang/MachineIndependent/glslang_tab.cpp',
  'glslang/MachineIndependent/intermOut.cpp',
  'glslang/MachineIndependent/iomapper.cpp',
  'glslang/MachineIndependent/limits.cpp',
  'glslang/MachineIndependent/linkValidate.cpp',
  'glslang/MachineIndependent/parseConst.cpp',
  'glslang/MachineIndependent/preprocessor/Pp.cpp',
  'glslang/MachineIndependent/preprocessor/PpAtom.cpp',
  'glslang/MachineIndependent/preprocessor/PpContext.cpp',
  'glslang/MachineIndependent/preprocessor/PpScanner.cpp',
  'glslang/MachineIndependent/preprocessor/PpTokens.cpp',
  'glslang/MachineIndependent/propagateNoContraction.cpp',
  'glslang/MachineIndependent/reflection.cpp',
  'StandAlone/ResourceLimits.cpp',
  'StandAlone/resource_limits_c.cpp',
  'glslang/OSDependent' / os / 'ossource.cpp',
  dependencies: dependency('threads'),
)

# One library stands for all of a system's glslang.
foreach name : ['glslang', 'spirv']
  meson.override_dependency(name, declare_dependency(link_with: lib, include_directories: '.'))
endforeach
