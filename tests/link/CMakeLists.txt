find_path(SIMAVR_INCLUDE_DIR sim_avr.h PATH_SUFFIXES simavr REQUIRED)
find_library(SIMAVR_LIBRARY simavr REQUIRED)
target_include_directories(link_tests SYSTEM PRIVATE ${SIMAVR_INCLUDE_DIR})
target_link_libraries(link_tests PRIVATE ${SIMAVR_LIBRARY})
