# The ROS wheels' targets name include folders of the machine that built them, which CMake refuses.
function(drop_absent_includes)
  get_property(targets DIRECTORY PROPERTY IMPORTED_TARGETS)
  foreach(target ${targets})
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    foreach(folder ${folders})
      if(IS_ABSOLUTE "${folder}" AND NOT EXISTS "${folder}")
        list(REMOVE_ITEM folders "${folder}")
      endif()
    endforeach()
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
  endforeach()
endfunction()
cmake_language(DEFER CALL drop_absent_includes)

# Jazzy's wheels ask for test frameworks that have no wheels. No test is built.
foreach(unused ament_cmake_gmock ament_cmake_gtest ament_cmake_pytest)
  file(WRITE ${CMAKE_BINARY_DIR}/unused/${unused}Config.cmake "")
  set(${unused}_DIR ${CMAKE_BINARY_DIR}/unused CACHE PATH "")
endforeach()

# Reading the same headers for each message takes most of the build. The other targets' files have clashing names.
function(compile_in_one_piece)
  get_property(targets DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_typesupport_(fastrtps_c|fastrtps_cpp|c|cpp)$")
  set_target_properties(${targets} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
if(NOT "$ENV{ROS_DISTRO}" STREQUAL humble)  # Not tried there.
  cmake_language(DEFER CALL compile_in_one_piece)
endif()
