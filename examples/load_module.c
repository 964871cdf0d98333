/* Loads a module with the driver API, and says why first if that will fail. */
#include <abicheck/abicheck.h>
#include <cuda.h>
#include <stdio.h>

int main(int count, char** arguments) {
  CUdevice device = 0;
  CUcontext context = NULL;
  if (count != 2) {
    puts("usage: load_module MODULE");
    return 2;
  }
  if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS ||
      cuDevicePrimaryCtxRetain(&context, device) != CUDA_SUCCESS || cuCtxSetCurrent(context) != CUDA_SUCCESS) {
    puts("no GPU");
    return 2;
  }

  abicheck_report report;
  const abicheck_status status = abicheck_preflight_file(arguments[1], NULL, &report);
  printf("%s", report.text);
  abicheck_report_free(&report);
  if (status == ABICHECK_WILL_FAIL)
    return 1;

  CUmodule module = NULL;
  const CUresult result = cuModuleLoad(&module, arguments[1]);
  printf("cuModuleLoad returned %d\n", (int)result);
  return result == CUDA_SUCCESS ? 0 : 1;
}
