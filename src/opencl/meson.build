is_built = get_option('opencl').require(cc.has_header('CL/cl.h'),
  error_message: 'CL/cl.h was not found. Install the OpenCL headers (on Debian, opencl-c-headers), '
                 + 'or do without OpenCL: -D@0@opencl=disabled'.format(
                   meson.is_subproject() ? 'dlgpu:' : '')).allowed()
if is_built
  sources += files('addresses.c', 'assembly.c', 'backend.c', 'built_ins.c',
                   'device.c', 'faults.c', 'gates.c', 'handles.c', 'lanes.c',
                   'image.c', 'launch.c', 'limits.c', 'linking.c', 'loader.c', 'markers.c', 'memory.c',
                   'names.c', 'own_names.c', 'places.c', 'preface.c', 'program.c', 'quotes.c',
                   'signatures.c', 'stream.c', 'turns.c', 'watch.c', 'zeros.c')
  texts += {'dlg_opencl_own_built_ins': files('own_built_ins.cl'),
            'dlg_opencl_own_fma': files('own_fma.cl')}
endif
