string(COMPARE NOTEQUAL "${MELON_SANITIZE}" "" sanitized)
set_source_files_properties(run/fault_isolation_test.cpp PROPERTIES
  COMPILE_DEFINITIONS MELON_SANITIZED=${sanitized})

add_test(NAME run/slurm COMMAND ${CMAKE_CURRENT_LIST_DIR}/slurm_test.sh $<TARGET_FILE:melon>
  $<TARGET_FILE:fault_injection> ${PROJECT_SOURCE_DIR}/data/iris.csv)
set_tests_properties(run/slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 400)
