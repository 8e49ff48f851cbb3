#pragma once

#define PROB_VERSION "0.2.0"
