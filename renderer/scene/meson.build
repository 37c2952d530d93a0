renderer_sources +=
    files('blocks.c', 'bounds.c', 'camera.c', 'clip.c', 'decal.c', 'geometry.c', 'hierarchy.c',
          'image.c', 'instance.c', 'lighting.c', 'material.c', 'mesh.c', 'node.c', 'objects.c',
          'optimizer.cpp', 'pixels.c', 'pool.c', 'pose.c', 'scene.c', 'skin.c', 'sprites.c',
          'tangent_space.c', ) renderer_sources +=
    files('effects_lights.c', 'effects_materials.c', 'effects_particles.c', 'effects_quads.c', )
