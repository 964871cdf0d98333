include(${CMAKE_CURRENT_LIST_DIR}/abicheckTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AbicheckTarget.cmake)
