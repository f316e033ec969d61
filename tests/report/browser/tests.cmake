set_tests_properties(report/browser PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: Chromium")
