/* Values, collections of them, and addresses. */
#pragma once

#include "value/address.h"
#include "value/array.h"
#include "value/core.h"
#include "value/family.h"
#include "value/format.h"
#include "value/map.h"
#include "value/packed.h"
#include "value/record.h"
