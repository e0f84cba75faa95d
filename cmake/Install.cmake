# `cmake --install` and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS avrasm2gas)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC)

# GNU Make looks for `include avrasm2gas.mk` in /usr/include and /usr/local/include.
install(FILES cmake/package/avrasm2gas.mk TYPE INCLUDE)

# The package lies under share and ignores the pointer size, since a project for AVR must find it.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/avrasm2gas)
configure_package_config_file(cmake/package/avrasm2gasConfig.cmake.in package/avrasm2gasConfig.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(package/avrasm2gasConfigVersion.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/package/avrasm2gasConfig.cmake
              ${PROJECT_BINARY_DIR}/package/avrasm2gasConfigVersion.cmake
              cmake/package/avrasm2gasFunctions.cmake
        DESTINATION ${package_folder})

# The program describes itself, so a build that cannot run it leaves these out.
function(install_generated kind name destination)
  set(file ${PROJECT_BINARY_DIR}/package/${kind}/${name})
  add_custom_command(TARGET avrasm2gas POST_BUILD COMMAND avrasm2gas generate ${kind} -o ${file} VERBATIM)
  install(FILES ${file} DESTINATION ${destination})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  install_generated(man avrasm2gas.1 ${CMAKE_INSTALL_MANDIR}/man1)
  install_generated(bash avrasm2gas ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install_generated(fish avrasm2gas.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  # Debian's zsh reads site-functions only under /usr/local.
  install_generated(zsh _avrasm2gas ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  install(FILES ${PROJECT_BINARY_DIR}/package/zsh/_avrasm2gas
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(CPACK_GENERATOR DEB)
else()
  set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_PACKAGE_CONTACT "The avrasm2gas maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Turns Atmel AVRASM2 source into .S files that avr-gcc builds to the same\nbytes, checks it against the avr-gcc ABI, and links it with C.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc-avr, avr-libc, avra, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, git")
include(CPack)
