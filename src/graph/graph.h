/* Staging a program into a graph, and computing its log density and gradient. */
#pragma once

#include "graph/eliminate.h"
#include "graph/plan.h"
#include "graph/stage.h"
