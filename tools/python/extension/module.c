/* mstool._core: each function wraps one library call. mstool/_core.pyi declares the signatures. */
#include "adjacency.h"
#include "arrow.h"
#include "edges.h"
#include "names.h"
#include "output.h"
#include "queries.h"
#include "solve.h"

static PyMethodDef context_methods[] = {METHOD(create_context), METHOD(set_progress_callback), {}};

PyMODINIT_FUNC PyInit__core() {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "mstool._core",
                                     .m_methods = context_methods};
    PyMethodDef *tables[] = {adjacency_methods, arrow_methods,   edges_methods, names_methods,
                             output_methods,    queries_methods, solve_methods};
    PyObject *module = PyModule_Create(&definition);
    for (size_t i = 0; module && i < sizeof tables / sizeof *tables; i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0) Py_CLEAR(module);
    if (module && PyModule_AddStringConstant(module, "VERSION", MST_VERSION) < 0) Py_CLEAR(module);
#ifdef Py_GIL_DISABLED
    if (module) PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    return module;
}
