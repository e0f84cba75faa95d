find_library(SIMAVR_LIBRARY simavr REQUIRED)
target_link_libraries(abi_tests PRIVATE ${SIMAVR_LIBRARY})
