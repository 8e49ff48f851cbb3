/* Memory, text, diagnostics and random streams. */
#pragma once

#include "base/buffer.h"
#include "base/diagnostic.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/rescue.h"
#include "base/sharing.h"
#include "base/text.h"
#include "base/threads.h"
