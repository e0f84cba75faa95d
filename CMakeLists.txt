cmake_minimum_required(VERSION 3.20)
project(avrasm2gas VERSION 0.1.0 DESCRIPTION "Translates AVRASM2 source for avr-gcc" LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(AVRASM2GAS_TESTS "Build the tests" OFF)
option(AVRASM2GAS_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/CompilerOptions.cmake)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options filesystem)
find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)

# One library per top-level folder. Each depends only on those before it.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(avrasm2gas_${name} STATIC ${sources})
  target_include_directories(avrasm2gas_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(avrasm2gas_${name} PUBLIC ${ARGN})
endfunction()

add_layer(grammar Boost::headers fmt::fmt)

if(AVRASM2GAS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
