// The one symbol that the library exports: see lltm_mixed.h.

#include <c10/macros/Export.h>

namespace lltm_mixed::detail {

C10_EXPORT bool anchor() { return true; }

}  // namespace lltm_mixed::detail
