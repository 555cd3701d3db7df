/// @file
/// All the Python that a library of operators needs. Include this first, as Python.h demands.
#pragma once

#include <Python.h>

namespace lltm {

/// A module with nothing in it. Importing it loads the library, which registers its operators.
inline PyObject* empty_module(const char* name) {
  static PyModuleDef definition = {
      PyModuleDef_HEAD_INIT, name, nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr};
  return PyModuleDef_Init(&definition);
}

}  // namespace lltm
