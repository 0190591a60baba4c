sources += files('headers.c')
texts += {'dlg_header_text': files('c.cuh', 'cxx.cuh', 'cuda.cuh', 'failure.cuh')}
