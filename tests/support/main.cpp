#define BOOST_TEST_MODULE melon
#include <boost/test/unit_test.hpp>
