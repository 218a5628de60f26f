/* What the receipt says about the inputs. */
#pragma once

#include "comparison/comparison.h"

VmafxStatus vx_record_provenance(Comparison *comparison, VmafxError *error);
