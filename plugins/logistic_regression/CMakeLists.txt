melon_add_plugin(logistic_regression logistic_regression.cpp hessian_schedule.cpp
  inverse_hessian.cpp likelihood.cpp line_search.cpp newton.cpp)
