# The C and C++ examples call the driver API, so they need the toolkit's headers.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cuda_driver AND TARGET CUDA::nvrtc)
  add_executable(load_module load_module.c)
  target_link_libraries(load_module PRIVATE abicheck::abicheck CUDA::cuda_driver)
  add_executable(compile_and_launch compile_and_launch.cpp)
  target_link_libraries(compile_and_launch PRIVATE abicheck::abicheck CUDA::cuda_driver CUDA::nvrtc)
  # The driver that the build links is the stub, whose folder must stay out of the RPATH.
  set_target_properties(load_module compile_and_launch PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/..;${CUDAToolkit_LIBRARY_DIR}")
endif()
