add_dependencies(test_estimator clip shifted)
