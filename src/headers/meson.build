sources += files('headers.c')
sources += custom_target(input: files('c.cuh', 'cxx.cuh', 'cuda.cuh', 'failure.cuh'),
                         output: 'dlg_header_text.c',
                         command: [embed, 'dlg_header_text', '@OUTPUT@', '@INPUT@'])
