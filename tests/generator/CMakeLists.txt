add_library(test_generator STATIC language.cpp patterns.cpp program.cpp)
target_link_libraries(test_generator PUBLIC avrasm2gas_translator)

add_executable(generate generate.cpp)
target_link_libraries(generate PRIVATE test_generator)
