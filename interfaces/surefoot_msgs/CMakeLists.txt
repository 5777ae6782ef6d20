# Surefoot also builds its stand-ins with this file, so it takes all that it needs from package.xml.
cmake_minimum_required(VERSION 3.20)
file(STRINGS package.xml name_line REGEX "<name>")
string(REGEX REPLACE ".*<name>(.*)</name>.*" "\\1" name "${name_line}")
project(${name})

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

file(STRINGS package.xml dependencies REGEX "<depend>")
list(TRANSFORM dependencies REPLACE ".*<depend>(.*)</depend>.*" "\\1")
foreach(dependency ${dependencies})
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB definitions RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES ${dependencies})
ament_export_dependencies(rosidl_default_runtime)
ament_package()
