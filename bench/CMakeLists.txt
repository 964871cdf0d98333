find_package(benchmark REQUIRED)
add_executable(library_benchmark library_benchmark.cpp)
target_link_libraries(library_benchmark PRIVATE abicheck::abicheck benchmark::benchmark ${CMAKE_DL_LIBS})
set_target_properties(library_benchmark PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
