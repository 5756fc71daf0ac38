// What Boost.JSON's parser needs of the parts that are not templates. Its src.hpp has all of them, and iostreams too.
#include <boost/json/basic_parser_impl.hpp>
#include <boost/system/system_error.hpp>

#include <boost/json/detail/impl/default_resource.ipp>
#include <boost/json/detail/impl/except.ipp>
#include <boost/json/detail/impl/stack.ipp>
#include <boost/json/impl/error.ipp>
#include <cstdlib>

// The module is built without exceptions. Only a lack of memory can lead here.
void boost::throw_exception(const std::exception&, const boost::source_location&) { std::abort(); }
void boost::throw_exception(const std::exception&) { std::abort(); }

namespace boost::json::detail::charconv {

// The parser is told to convert no number, so it never calls this. Boost's own would bring strtod and locales.
from_chars_result from_chars(const char*, const char*, double&, chars_format) noexcept { std::abort(); }

}  // namespace boost::json::detail::charconv
