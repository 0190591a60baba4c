/* The module itself. */
#include "core.h"

FUNCTION(version) {
  return PyArg_ParseTuple(args, "") ? text_of(dlgpu_version()) : NULL;
}

FUNCTION(configure) {
  const char *key, *setting;
  return none_if(PyArg_ParseTuple(args, "sz", &key, &setting) &&
                 CALL(dlgpu_configure(key, setting)));
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
#define METHOD(name) {#name, core_##name, METH_VARARGS, NULL},
  static PyMethodDef methods[] = {FUNCTIONS(METHOD){0}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "dlgpu._core", .m_size = -1,
                               .m_methods = methods};
  return PyModule_Create(&module);
}
