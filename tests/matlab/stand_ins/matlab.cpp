// Stands in for MATLAB's process: enough of the MEX API to run a few functions on a matrix. Unlike
// Octave it has no BLAS, FFTW or C++ library of its own, so a test can give it any.
//
//   matlab MEX_FILE [LIBRARY]     prints the results, and where LIBRARY is then found

#include <dlfcn.h>
#include <link.h>
#include <mex.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

struct Item {
  mxClassID type;
  const char* class_name;
  mwSize dims[2];
  void* data;
};

Item& item(const mxArray* array) { return *reinterpret_cast<Item*>(const_cast<mxArray*>(array)); }

mxArray* make(mxClassID type, const char* class_name, mwSize rows, mwSize columns, void* data) {
  auto* array = static_cast<mxArray*>(std::calloc(1, sizeof(Item)));
  item(array) = {type, class_name, {rows, columns}, data};
  return array;
}

}  // namespace

extern "C" {

mxArray* mxCreateString(const char* text) {
  return make(mxCHAR_CLASS, "char", 1, mwSize(std::strlen(text)), strdup(text));
}
mxArray* mxCreateNumericMatrix(mwSize rows, mwSize columns, mxClassID type, mxComplexity) {
  return make(type, "double", rows, columns, std::calloc(rows * columns, 2 * sizeof(double)));
}
mxArray* mxCreateUninitNumericArray(mwSize, const mwSize* dims, mxClassID type, mxComplexity kind) {
  return mxCreateNumericMatrix(dims[0], dims[1], type, kind);
}
mxArray* mxCreateDoubleScalar(double number) {
  mxArray* array = mxCreateNumericMatrix(1, 1, mxDOUBLE_CLASS, mxREAL);
  *static_cast<double*>(item(array).data) = number;
  return array;
}
void mxDestroyArray(mxArray*) {}
void mxFree(void* block) { std::free(block); }
char* mxArrayToString(const mxArray* array) { return strdup(static_cast<char*>(item(array).data)); }
mxClassID mxGetClassID(const mxArray* array) { return item(array).type; }
const char* mxGetClassName(const mxArray* array) { return item(array).class_name; }
void* mxGetData(const mxArray* array) { return item(array).data; }
double mxGetScalar(const mxArray* array) { return *static_cast<double*>(item(array).data); }
const mwSize* mxGetDimensions(const mxArray* array) { return item(array).dims; }
size_t mxGetM(const mxArray* array) { return item(array).dims[0]; }
mwSize mxGetNumberOfDimensions(const mxArray*) { return 2; }
size_t mxGetNumberOfElements(const mxArray* array) { return mxGetM(array) * item(array).dims[1]; }
mxArray* mxGetProperty(const mxArray* array, mwIndex, const char*) {
  return static_cast<mxArray*>(item(array).data);
}
bool mxIsChar(const mxArray* array) { return item(array).type == mxCHAR_CLASS; }
bool mxIsCell(const mxArray* array) { return item(array).type == mxCELL_CLASS; }
bool mxIsComplex(const mxArray*) { return false; }
bool mxIsSparse(const mxArray*) { return false; }
void* mxGetImagData(const mxArray* array) {
  return static_cast<double*>(item(array).data) + mxGetNumberOfElements(array);
}
void mexLock() {}

void mexErrMsgIdAndTxt(const char* id, const char* format, ...) {
  std::printf("error %s: ", id);
  va_list arguments;
  va_start(arguments, format);
  std::vprintf(format, arguments);
  va_end(arguments);
  std::exit(1);
}

int mexCallMATLAB(int, mxArray** results, int count, mxArray** arguments, const char* name) {
  if (std::strcmp(name, "gpuArray") == 0) {
    results[0] = make(mxUNKNOWN_CLASS, "gpuArray", 1, 1, arguments[1]);
  } else if (std::strcmp(name, "gpulab_call") == 0) {
    for (int k = 0; k < count; ++k) {
      if (mxIsChar(arguments[k])) std::printf("%s ", mxArrayToString(arguments[k]));
    }
    std::puts("");
    results[0] = results[1] = make(mxCELL_CLASS, "cell", 0, 0, nullptr);
  } else {
    results[0] = mxCreateString("gpuArray");
  }
  return 0;
}

// The engine links to these, but the calls below do not reach them.
#define UNREACHED(Result, name, ...) \
  Result name(__VA_ARGS__) { std::abort(); }
UNREACHED(int, mexPrintf, const char*, ...)
UNREACHED(mxArray*, mxCreateLogicalArray, mwSize, const mwSize*)
UNREACHED(mxArray*, mxCreateLogicalScalar, mxLogical)
UNREACHED(mxArray*, mxCreateStructMatrix, mwSize, mwSize, int, const char**)
UNREACHED(mxArray*, mxDuplicateArray, const mxArray*)
UNREACHED(mxArray*, mxGetCell, const mxArray*, mwIndex)
UNREACHED(mxArray*, mxGetField, const mxArray*, mwIndex, const char*)
UNREACHED(bool, mxIsClass, const mxArray*, const char*)
UNREACHED(bool, mxIsLogicalScalarTrue, const mxArray*)
UNREACHED(bool, mxIsStruct, const mxArray*)
UNREACHED(void, mxSetFieldByNumber, mxArray*, mwIndex, int, mxArray*)

}  // extern "C"

int main(int count, char** words) {
  void* file = dlopen(words[1], RTLD_NOW);
  if (!file) mexErrMsgIdAndTxt("MATLAB:mex:ErrInvalidMEXFile", "%s", dlerror());
  const auto gateway = reinterpret_cast<decltype(&mexFunction)>(dlsym(file, "mexFunction"));
  const auto call = [&](const char* name, const mxArray* first, const mxArray* second = nullptr) {
    const mxArray* arguments[] = {mxCreateString(name), first, second};
    mxArray* result = nullptr;
    gateway(1, &result, second ? 3 : 2, arguments);
    return result;
  };

  // ones(n) + n * eye(n)
  constexpr int n = 200;
  mxArray* matrix = mxCreateNumericMatrix(n, n, mxDOUBLE_CLASS, mxREAL);
  auto* elements = static_cast<double*>(mxGetData(matrix));
  for (int k = 0; k < n * n; ++k) elements[k] = k % (n + 1) == 0 ? n + 1 : 1;

  if (count > 2) {
    call("#count", matrix);
    link_map* found = nullptr;
    dlinfo(dlopen(words[2], RTLD_LAZY), RTLD_DI_LINKMAP, &found);
    return std::puts(found->l_name) < 0;
  }
  const auto first = [&](const mxArray* array) { return mxGetScalar(call("#download", array)); };
  const auto* spectrum = static_cast<double*>(mxGetData(call("#download", call("fft", matrix))));
  const double imaginary = spectrum[MX_HAS_INTERLEAVED_COMPLEX ? 2 * (n + 1) + 1 : n * n + n + 1];
  std::printf("%g %g %g\n", first(call("mtimes", matrix, matrix)), first(call("svd", matrix)),
              imaginary);
}
