# Loading shared libraries takes longer than translating a small program, so each is linked in where it can be.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options filesystem)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

find_package(fmt 9 REQUIRED)
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL "SHARED_LIBRARY" AND fmt_VERSION_MAJOR EQUAL 9)
  add_library(avrasm2gas_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/static_fmt.cpp)
  target_include_directories(avrasm2gas_fmt SYSTEM PUBLIC
                             $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(avrasm2gas_fmt INTERFACE)
  target_link_libraries(avrasm2gas_fmt INTERFACE fmt::fmt)
endif()

find_path(PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)
add_library(avrasm2gas_pugixml INTERFACE)
target_include_directories(avrasm2gas_pugixml SYSTEM INTERFACE ${PUGIXML_INCLUDE_DIR})
target_link_libraries(avrasm2gas_pugixml INTERFACE ${PUGIXML_LIBRARY})

# toml++ in its header-only form.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
add_library(avrasm2gas_toml INTERFACE)
target_include_directories(avrasm2gas_toml SYSTEM INTERFACE ${TOML_INCLUDE_DIR})

get_target_property(fmt_kind avrasm2gas_fmt TYPE)
if(PUGIXML_LIBRARY MATCHES "\\.a$" AND (fmt_kind STREQUAL "STATIC_LIBRARY" OR fmt_type STREQUAL "STATIC_LIBRARY"))
  set(ALL_LIBRARIES_ARE_STATIC TRUE)
endif()
